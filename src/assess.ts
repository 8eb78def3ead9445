// The middle of the program: analyse each side once, compare them, judge the head, and sum it up for the renderers.
import version from 'inline:version';
import { analyse, type Build, withoutExcluded, withoutFiles } from './analysis/build.js';
import { comparisonOf } from './changes/comparison.js';
import { diffBuilds } from './compare/diff.js';
import { mendBase } from './compare/mend.js';
import { hasOldDigests, limitingRelease, withoutDigests, withoutLayers } from './compare/older-base.js';
import { staleFiles } from './compare/stale.js';
import type { Diff } from './compare/types.js';
import type { Inventory } from './inventory/inventory.js';
import { type Comparison, type Report, SCHEMA_VERSION } from './report/report.js';
import { collapse } from './judge/collapse.js';
import { coverageByTarget } from './judge/coverage.js';
import { describeAll } from './judge/describe.js';
import { editFor, offeredReason } from './judge/edit.js';
import { type Base, judge } from './judge/judge.js';
import { loosenedSettings } from './judge/loosened.js';
import { summaryOfNeeds } from './rules/needs-summary.js';
import { notesOn } from './judge/notes.js';
import type { Outcome } from './judge/outcome.js';
import { statusOf } from './judge/status.js';
import type { ConfigFile } from './settings/load.js';
import type { Settings } from './settings/settings.js';
import { STORES } from './stores/registry.js';
import { isOlder } from './targets/releases.js';
import { memoised, once } from './util/collections.js';

/** The release whose reports name no tool. */
const FIRST_RELEASE = '1.0.0';
/** The first release that recorded the runtime libraries, without which a need would be too low. */
const RECORDS_NEEDS = '1.2.0';

export interface AssessOptions {
  base?: Inventory | Report;
  /** Earlier reports. A file that is damaged on base is taken from the first of these in which it was whole. */
  standIns?: Report[];
  /** With a config, the report also says how to edit it so that the build passes. */
  config?: ConfigFile;
  /** The commit that was built, and the number of its pull request. */
  commit?: string;
  pull?: number;
}

/** Judges a scan, by itself or against a base. */
export function assess(head: Inventory | Report, settings: Settings, options: AssessOptions = {}): Outcome {
  const { standIns = [], config, commit, pull } = options;
  // Digests that cannot be compared are left out on both sides, so that no kernel seems edited.
  const oldDigestsBy = options.base && [head, options.base, ...standIns].map(scannerOf).find(hasOldDigests);
  const build = analyse(oldDigestsBy ? withoutDigests(head) : head, settings.exclude, STORES);
  const base = options.base && chooseBase(options.base, standIns, head, build, settings, oldDigestsBy);
  const judgeWith = memoised((each: Settings) => judge(build, each, base));
  const { decided, unusedWaivers } = judgeWith(settings);
  const { findings, stories } = describeAll(collapse(decided));
  // The report keeps the head's digests, since it becomes a baseline.
  const { files, links, otherFiles } = oldDigestsBy ? withoutExcluded(head, settings.exclude) : build.inventory;
  const report: Report = {
    schemaVersion: SCHEMA_VERSION,
    tool: { name: 'fatcheck', version, scannedBy: scannerOf(head) === version ? undefined : scannerOf(head) },
    commit,
    passed: !findings.some((finding) => statusOf(finding, settings.failOn, base !== undefined) === 'failing'),
    settings,
    findings,
    stories,
    ...(!isOlder(scannerOf(head), RECORDS_NEEDS) && summaryOfNeeds(build, settings)),
    notes: notesOn(build, settings, unusedWaivers, base),
    comparison: base && comparisonFor(base, settings),
    edit:
      config &&
      editFor(settings, config, { build, base, judgeWith, reason: once(() => offeredReason(build, commit, pull)) }),
    links,
    otherFiles,
    files,
  };
  return summarise(report, build, base?.limitedBy ? undefined : base?.diff);
}

/** Mends the base, leaves out the head's stale files, and compares the two. */
function chooseBase(
  base: Inventory | Report,
  standIns: Report[],
  head: Inventory | Report,
  build: Build,
  { exclude }: Settings,
  oldDigestsBy: string | undefined,
): Base {
  const limitedBy = limitingRelease([head, base, ...standIns].map(scannerOf));
  let mended = mendBase(base, standIns, head);
  if (oldDigestsBy) mended = withoutDigests(mended);
  const before = analyse(limitedBy ? withoutLayers(mended) : mended, exclude, STORES);
  const stale = staleFiles(before.inventory, build.inventory);
  return {
    diff: diffBuilds(before, withoutFiles(build, stale)),
    settings: 'settings' in base ? base.settings : undefined,
    limitedBy,
    oldDigestsBy,
    stale: stale.map(({ path }) => path),
  };
}

function comparisonFor({ diff, settings: stored, limitedBy }: Base, settings: Settings): Comparison {
  const loosened = stored ? loosenedSettings(stored, settings, diff) : [];
  // An older release counted other bytes, so the head's own sizes stand in for base's.
  const sized = limitedBy ? diffBuilds(analyse(diff.head.inventory, [], STORES), diff.head) : diff;
  return comparisonOf(sized, loosened, settings.targets, limitedBy !== undefined);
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
  // Code that is sized by file is in no target's size.
  const hadCode = comparison?.targets.length ? comparison.targets.some(({ base }) => base > 0) : comparison?.size.base;
  const isUnchecked = !settings.targets && !hadCode;
  const coverage = coverageByTarget(report, build, findings, isUnchecked);

  const coverageOf: Outcome['coverageOf'] = (component, own) =>
    coverageByTarget(report, { ...build, components: component ? [component] : [] }, own, isUnchecked);
  return { report, findings, build: diff?.head ?? build, diff, coverage, coverageOf, isUnchecked };
}

function scannerOf(scan: Inventory | Report): string {
  return 'schemaVersion' in scan ? (scan.tool?.scannedBy ?? scan.tool?.version ?? FIRST_RELEASE) : version;
}
