// The middle of the program: analyse each side once, compare them, judge the head, and sum it up for the renderers.
import version from 'inline:version';
import { analyse, type Build } from './analysis/build.js';
import { comparisonOf } from './changes/comparison.js';
import { type Diff, diffBuilds } from './compare/diff.js';
import { mendedBase } from './compare/mend.js';
import { type BlindSpot, commonGround } from './compare/recorded.js';
import type { Inventory } from './inventory/inventory.js';
import { type Report, SCHEMA_VERSION } from './report/report.js';
import { coverageByTarget } from './judge/coverage.js';
import { judge } from './judge/judge.js';
import { loosenedSettings } from './judge/loosened.js';
import { summaryOfNeeds } from './rules/needs-summary.js';
import { notesOn } from './judge/notes.js';
import type { Outcome } from './judge/outcome.js';
import { statusOf } from './judge/status.js';
import type { Settings } from './settings/settings.js';
import { STORES } from './stores/registry.js';
import { isOlder } from './targets/releases.js';

/** The release whose reports name no tool. */
const FIRST_RELEASE = '1.0.0';
/** The first release that recorded the runtime libraries, without which a need would be too low. */
const RECORDS_NEEDS = '1.2.0';

/**
 * Judges a scan, by itself or against a base. `commit` goes into the report. For a loss in a file that is damaged on
 * base, the first of `standIns` in which it was whole takes base's place.
 */
export function assess(
  head: Inventory | Report,
  settings: Settings,
  base?: Inventory | Report,
  commit?: string,
  standIns: Report[] = [],
): Outcome {
  const build = analyse(head, settings.exclude, STORES);
  const compare = (other: Inventory, release: string): { diff: Diff; leftOut: BlindSpot[] } => {
    const { leftOut, ...common } = commonGround(other, head, release);
    const compared = leftOut.length > 0 ? analyse(common.head, settings.exclude, STORES) : build;
    return { diff: diffBuilds(analyse(common.base, settings.exclude, STORES), compared), leftOut };
  };
  const older = oldestScanner([head, base ?? head]);
  const { diff, leftOut = [] } = base ? compare(base, older) : {};
  const whole = base && mendedBase(base, standIns, diff!);
  const wholeDiff = whole && compare(whole, oldestScanner([head, base, ...standIns])).diff;
  const baseSettings = base && 'settings' in base ? base.settings : undefined;

  const { findings, stories, unusedWaivers } = judge(build, settings, diff, baseSettings?.waivers, wholeDiff);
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
      ...(leftOut.length > 0
        ? [
            `fatcheck ${older} made one of the two scans, so these were not compared: ${leftOut.map(({ what }) => what).join('; ')}.`,
          ]
        : []),
    ],
    comparison:
      diff && comparisonOf(diff, loosened, leftOut, { listed: settings.targets, held: [...build.targets.keys()] }),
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

function oldestScanner(scans: (Inventory | Report)[]): string {
  return scans.map(scannerOf).reduce((a, b) => (isOlder(a, b) ? a : b));
}

function scannerOf(scan: Inventory | Report): string {
  return 'schemaVersion' in scan ? (scan.tool?.scannedBy ?? scan.tool?.version ?? FIRST_RELEASE) : version;
}
