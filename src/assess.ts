// The middle of the program: analyse each side once, compare them, judge the head, and sum it up for the renderers.
import version from 'inline:version';
import { analyse, type Build } from './build/build.js';
import { comparisonOf } from './compare/comparison.js';
import { type Diff, diffBuilds } from './compare/diff.js';
import { commonGround } from './compare/recorded.js';
import type { Inventory } from './inventory/inventory.js';
import { type Report, SCHEMA_VERSION } from './report/report.js';
import { coverageByTarget } from './rules/coverage.js';
import { judge } from './rules/judge.js';
import { loosenedSettings } from './rules/loosened.js';
import { summaryOfNeeds } from './rules/needs-summary.js';
import { notesOn } from './rules/notes.js';
import type { Outcome } from './rules/outcome.js';
import { statusOf } from './rules/status.js';
import type { Settings } from './settings/settings.js';
import { STORES } from './stores/registry.js';
import { isOlder } from './targets/releases.js';

/** The release whose reports name no tool. */
const FIRST_RELEASE = '1.0.0';
/** The first release that recorded the runtime libraries, without which a need would be too low. */
const RECORDS_NEEDS = '1.2.0';

/** Judges a scan, by itself or against a base. `commit` goes into the report. */
export function assess(
  head: Inventory | Report,
  settings: Settings,
  base?: Inventory | Report,
  commit?: string,
): Outcome {
  const build = analyse(head, settings.exclude, STORES);
  const [older] = base ? [scannerOf(base), scannerOf(head)].sort((a, b) => (isOlder(a, b) ? -1 : 1)) : [];
  const common = base && commonGround(base, head, older!);
  const compared = common?.leftOut.length ? analyse(common.head, settings.exclude, STORES) : build;
  const diff = common && diffBuilds(analyse(common.base, settings.exclude, STORES), compared);
  const baseSettings = base && 'settings' in base ? base.settings : undefined;

  const { findings, stories, unusedWaivers } = judge(build, settings, diff, baseSettings?.waivers);
  const loosened = baseSettings ? loosenedSettings(baseSettings, settings, diff!) : [];
  const { files, links, otherFiles } = build.inventory;
  const report: Report = {
    schemaVersion: SCHEMA_VERSION,
    tool: { name: 'fatcheck', version, scannedBy: scannerOf(head) === version ? undefined : scannerOf(head) },
    commit,
    passed: !findings.some((finding) => statusOf(finding, settings.failOn, diff !== undefined) === 'failing'),
    settings,
    findings,
    stories,
    ...(!isOlder(scannerOf(head), RECORDS_NEEDS) && summaryOfNeeds(build, settings)),
    notes: [
      ...notesOn(build, settings, unusedWaivers, diff !== undefined),
      ...(common?.leftOut.length
        ? [
            `fatcheck ${older} made one of the two scans, so these were not compared: ${common.leftOut.map(({ what }) => what).join('; ')}.`,
          ]
        : []),
    ],
    comparison: diff && comparisonOf(diff, loosened, common!.leftOut, settings.targets),
    links,
    otherFiles,
    files,
  };
  return summarise(report, build, diff);
}

/** A stored report as it was judged, ready to render. */
export function reopen(report: Report): Outcome {
  return summarise(report, analyse(report, report.settings.exclude, STORES));
}

function summarise(report: Report, build: Build, diff?: Diff): Outcome {
  const { settings, comparison } = report;
  const findings = report.findings.map((each) => ({
    ...each,
    status: statusOf(each, settings.failOn, comparison !== undefined),
  }));
  const isUnchecked = !settings.targets && !comparison?.size.base;
  const coverage = coverageByTarget(report, build, findings, isUnchecked);

  const coverageOf: Outcome['coverageOf'] = (component, own) =>
    coverageByTarget(report, { ...build, components: component ? [component] : [] }, own, isUnchecked);
  return { report, findings, build, diff, coverage, coverageOf, isUnchecked };
}

function scannerOf(scan: Inventory | Report): string {
  return 'schemaVersion' in scan ? (scan.tool?.scannedBy ?? scan.tool?.version ?? FIRST_RELEASE) : version;
}
