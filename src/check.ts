import { posix } from 'node:path';
import { comparisonOf } from './compare/compare.js';
import { loosenedSettings } from './compare/loosened.js';
import { pairScans } from './compare/pairing.js';
import { byText } from './util/collections.js';
import { componentsOf } from './build/components.js';
import { type Finding, isFailing, SEVERITIES } from './report/finding.js';
import type { FileRecord, Inventory } from './inventory/inventory.js';
import { pathMatcher } from './util/paths.js';
import { type Report, SCHEMA_VERSION } from './report/report.js';
import { DEFAULT_SETTINGS, type Settings } from './settings/settings.js';
import { parseTargetList } from './targets/list.js';
import { byTarget } from './targets/target.js';

import { judge } from './rules/judge.js';
import { notesOn } from './rules/notes.js';
import { markOnBase } from './rules/on-base.js';
import { RULE_IDS } from './rules/registry.js';

/** Judges a scan, by itself or against a base. A base that is a report also shows which settings were loosened. */
export function check(head: Inventory, given: Partial<Settings> = {}, base?: Inventory | Report): Report {
  const settings = complete(given);
  const files = withoutExcluded(head.files, settings.exclude);
  const pairing = base && pairScans(withoutExcluded(base.files, settings.exclude), files);
  const baseSettings = base && 'settings' in base ? base.settings : undefined;

  const judgement = judge(files, settings, pairing, baseSettings?.waivers);
  if (pairing) markOnBase(judgement, settings, pairing);
  const findings = judgement.findings.sort(byImportance);
  return {
    schemaVersion: SCHEMA_VERSION,
    passed: !findings.some((finding) => isFailing(finding, settings.failOn, base !== undefined)),
    settings,
    findings,
    notes: notesOn(files, settings, judgement.unusedWaivers, base !== undefined),
    comparison:
      pairing &&
      comparisonOf(
        pairing,
        baseSettings
          ? loosenedSettings(
              baseSettings,
              settings,
              componentsOf(files).map(({ path }) => path),
            )
          : [],
      ),
    links: head.links,
    otherFiles: head.otherFiles,
    files,
  };
}

function complete({
  targets,
  exclude,
  failOn,
  kernels,
  maxSize,
  maxGrowth,
  overrides,
  waivers,
}: Partial<Settings>): Settings {
  return {
    targets: targets && parseTargetList(targets.join(';')),
    exclude: exclude ?? [],
    failOn: failOn ?? DEFAULT_SETTINGS.failOn,
    kernels: kernels ?? DEFAULT_SETTINGS.kernels,
    maxSize,
    maxGrowth,
    overrides: overrides ?? [],
    waivers: waivers ?? [],
  };
}

/** A stored report may hold files that are excluded now. */
function withoutExcluded(files: FileRecord[], exclude: string[]): FileRecord[] {
  if (exclude.length === 0) return files;
  const isExcluded = pathMatcher(exclude);
  return files
    .filter(({ path }) => !isExcluded(path))
    .map((file) => ({
      ...file,
      // The code of an excluded library that kpack has split is in an archive that others share.
      bundles: file.bundles.filter(
        ({ owner }) => !owner || ![owner.library, posix.join(file.path, '../..', owner.library)].some(isExcluded),
      ),
      otherMembers: file.otherMembers?.filter(([name]) => !isExcluded(`${file.path}!/${name}`)),
    }));
}

function byImportance(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    RULE_IDS.indexOf(a.rule) - RULE_IDS.indexOf(b.rule) ||
    byText(a.path, b.path) ||
    (a.offset ?? 0) - (b.offset ?? 0) ||
    byTarget(a.target ?? '', b.target ?? '')
  );
}
