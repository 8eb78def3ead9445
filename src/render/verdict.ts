import { distinct, sum } from '../util/collections.js';
import { componentsOf } from '../build/components.js';
import { coverageOf } from '../build/coverage.js';
import { type Finding, isFailing } from '../report/finding.js';
import type { Report } from '../report/report.js';
import { isNotable, shippedSize, targetSizes } from '../build/sizes.js';
import { byTarget, processorOf, vendorOf } from '../targets/target.js';
import { formatChange, formatCount, formatSize, listOf, plural } from '../util/words.js';

export interface Verdict {
  level: 'failed' | 'warning' | 'passed';
  /** `gfx1100 lost in 1 unit · +96.0 MiB (+25.9%)` */
  headline: string;
  /** Whether a reviewer has anything to learn from it. */
  isNews: boolean;
}

export const ICONS = { failed: '❌', warning: '⚠️', passed: '✅' };

/** One verdict for one report, or for all the legs of a matrix. */
export function verdictOf(reports: readonly Report[], absentLegs = 0): Verdict {
  const open = reports.flatMap(openFindings);
  const hasError = open.some(({ severity }) => severity === 'error');
  const gravest = open.filter(({ severity }) => severity === (hasError ? 'error' : 'warning'));
  const concerns = [
    ...summarise(gravest),
    ...(absentLegs > 0 ? [`${plural(absentLegs, 'leg')} not reported`] : []),
    ...(reports.some(({ comparison }) => comparison?.loosened.length) ? ['settings changed'] : []),
    ...(reports.some(isUnchecked) && !hasError ? ['coverage not checked'] : []),
  ];
  const level = reports.some(({ passed }) => !passed) ? 'failed' : concerns.length > 0 ? 'warning' : 'passed';
  const changed = reports.some(hasChanged);
  const compared = reports.flatMap(({ comparison }) => comparison?.size ?? []);
  const [base, head] = [sum(compared, (size) => size.base), sum(compared, (size) => size.head)];

  let size = changed ? 'same size' : '';
  if (compared.length === 0) size = formatSize(sum(reports, ({ files }) => shippedSize(files)));
  else if (isNotable({ base, head })) size = formatChange(base, head);
  const summary =
    concerns.join(', ') || (compared.length === reports.length && !changed ? 'no change' : goodNews(reports));
  return { level, headline: size ? `${summary} · ${size}` : summary, isNews: level !== 'passed' || changed };
}

/** The errors and warnings that ask for attention: those that are new, and old ones that fail the check. */
export function openFindings({ findings, settings, comparison }: Report): Finding[] {
  return findings.filter(
    (finding) =>
      finding.severity !== 'notice' &&
      finding.waived === undefined &&
      (!finding.onBase || isFailing(finding, settings.failOn, comparison !== undefined)),
  );
}

/** With neither a list nor a base that has GPU code, a lost target would pass unseen. */
export function isUnchecked({ settings, comparison }: Report): boolean {
  return !settings.targets && !comparison?.size.base;
}

/** The targets that were found and that every unit serves: a list that this build passes. */
export function listToPaste({ files }: Report): string {
  const held = [...targetSizes(files).keys()].filter((target) => vendorOf(target) && !target.startsWith('lto_'));
  const isServed = (target: string): boolean =>
    componentsOf(files).every((each) => coverageOf(each, target).lacking.length === 0);
  const served = distinct(held.flatMap((target) => [target, processorOf(target)].find(isServed) ?? []));
  return (served.length > 0 ? served : held).sort(byTarget).join(';');
}

function hasChanged({ comparison }: Report): boolean {
  if (!comparison) return false;
  const { size, targets, kernels, files } = comparison;
  return (
    [size, ...targets].some(isNotable) ||
    kernels.length > 0 ||
    files.some(
      ({ deviceCode, base, head }) =>
        (deviceCode && !(base && head)) || (!deviceCode && Math.abs((head?.size ?? 0) - (base?.size ?? 0)) >= 2 ** 20),
    )
  );
}

function goodNews(reports: readonly Report[]): string {
  const findings = reports.flatMap((report) => report.findings).filter(({ severity }) => severity === 'error');
  if (findings.some(({ waived }) => waived === undefined)) return 'no new errors';
  if (findings.length > 0) return `${plural(findings.length, 'error')} waived`;
  const listed = distinct(reports.flatMap(({ settings }) => settings.targets ?? []));
  return reports.every(({ settings }) => settings.targets)
    ? `${plural(listed.length, 'target')} covered`
    : 'no target lost';
}

const PHRASES: Partial<Record<string, (count: number) => string>> = {
  'total-size': (count) => `wrong totalSize in ${plural(count, 'bundle')}`,
  'corrupt-bundle': (count) => plural(count, 'corrupt bundle'),
  'corrupt-image': (count) => plural(count, 'corrupt image'),
  'corrupt-file': (count) => plural(count, 'corrupt file'),
  'no-device-code': () => 'no device code',
  'target-mismatch': (count) => plural(count, 'mislabelled image'),
  'size-budget': () => 'over budget',
  'external-code': () => 'kpack archives not scanned',
  'removed-file': (count) => `${plural(count, 'file')} removed`,
  'link-limit': () => 'near the link limit',
  'register-spill': () => 'more register spills',
  'debug-info': () => 'debug info added',
};
const TARGET_VERBS: Partial<Record<string, string>> = {
  'missing-target': 'missing',
  'lost-target': 'lost',
  'uneven-targets': 'absent',
};
const MAX_PHRASES = 2;

function summarise(findings: Finding[]): string[] {
  const phrases = distinct(findings.map(({ rule }) => rule)).map((rule) => {
    const own = findings.filter((finding) => finding.rule === rule);
    if (!Object.hasOwn(TARGET_VERBS, rule))
      return Object.hasOwn(PHRASES, rule) ? PHRASES[rule]!(own.length) : rule.replaceAll('-', ' ');
    const targets = distinct(own.map(({ target }) => target ?? '')).sort(byTarget);
    const units = targets.length === 1 ? sum(own, (finding) => finding.units ?? 0) : 0;
    return `${listOf(targets, 3)} ${TARGET_VERBS[rule]}${units > 0 ? ` in ${plural(units, 'unit')}` : ''}`;
  });
  return phrases.length > MAX_PHRASES ? [...phrases.slice(0, MAX_PHRASES), 'and more'] : phrases;
}

/** `64 bundles verified.` */
export function tally({ files }: Report): string {
  const bundles = files.flatMap((file) => {
    const faulty = new Set(file.faults?.map(({ offset }) => offset));
    return file.bundles.map(({ offset }) => !faulty.has(offset));
  });
  const sound = bundles.filter(Boolean).length;
  return `${sound < bundles.length ? `${formatCount(sound)} of ` : ''}${plural(bundles.length, 'bundle')} verified.`;
}
