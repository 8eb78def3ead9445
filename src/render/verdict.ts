import { mayHideCode } from '../analysis/damage.js';
import { type JudgedFinding, needsAttention } from '../report/finding.js';
import { type Change, type Comparison, isNotable } from '../report/report.js';
import type { Outcome } from '../judge/outcome.js';
import { ruleOf } from '../rules/registry.js';
import type { Growth } from '../settings/settings.js';
import { overlap } from '../targets/serves.js';
import { distinct, groupBy, sum } from '../util/collections.js';
import { formatChange, formatCount, formatSize, listOf, plural } from '../util/words.js';
import type { CommentOptions, Leg } from './leg.js';

export interface Verdict {
  level: 'failed' | 'warning' | 'passed';
  /** The one-line summary, such as `` `gemv.hip` lost gfx1100 · +96.0 MiB (+25.9%) ``. */
  headline: string;
  /** Whether there is a problem or a notable change. Only then does `comment: changes` start a comment. */
  isNews: boolean;
}

export const ICONS = { failed: '❌', warning: '⚠️', passed: '✅' };
const MAX_PHRASES = 2;

/** Returns the verdict on one report, or on all the legs of a matrix. */
export function verdictOf(outcomes: readonly Leg[], options: CommentOptions = {}): Verdict {
  const { absentLegs = [], mayLackLegs, threshold } = options;
  const comparisons = outcomes.flatMap(({ report }) => report.comparison ?? []);
  const open = outcomes.flatMap(({ findings }) => findings.filter(needsAttention));
  const errors = open.filter(({ severity }) => severity === 'error');
  const hasError = errors.length > 0;
  const uncompared = distinct(comparisons.flatMap((each) => each.uncompared ?? []));
  const concerns = [
    ...phrasesFor(hasError ? errors : open, outcomes),
    ...(hasError ? [] : distinct(outcomes.flatMap(({ caveat }) => caveat ?? []))),
    ...(absentLegs.length > 0 ? [`${plural(absentLegs.length, 'leg')} not reported`] : []),
    ...(mayLackLegs ? ['legs may be missing'] : []),
    ...(comparisons.some(({ loosened }) => loosened.length > 0) ? ['settings changed'] : []),
    ...(uncompared.length > 0 && !hasError ? [`${listOf(uncompared, 2)} not compared`] : []),
    ...(outcomes.some(({ isUnchecked }) => isUnchecked) && !hasError ? ['coverage not checked'] : []),
  ];
  const level = outcomes.some(({ report }) => !report.passed) ? 'failed' : concerns.length > 0 ? 'warning' : 'passed';

  const sizes = comparisons.map(headlineSize);
  const total = { base: sum(sizes, ({ base }) => base), head: sum(sizes, ({ head }) => head) };
  const isSame = comparisons.length === outcomes.length && comparisons.every(isIdentical);
  const summary = concerns.join(', ') || goodNews(outcomes, isSame);
  let size = isSame ? '' : total.base === total.head ? 'same size' : 'about the same size';
  if (comparisons.length === 0) size = formatSize(sum(outcomes, ({ build }) => build.shipped));
  else if (isNotable(total))
    size = formatChange(total.base, total.head) + (comparisons.some((each) => each.isRepackaged) ? ' installed' : '');
  if (uncompared.includes('sizes')) size = '';

  const hasChanged = threshold ? sizes.some((each) => reaches(each, threshold)) : comparisons.some(hasNotableChange);
  return { level, headline: size ? `${summary} · ${size}` : summary, isNews: level !== 'passed' || hasChanged };
}

function headlineSize({ size, installed, isRepackaged }: Comparison): Change {
  return isRepackaged && installed ? installed : size;
}

function reaches({ base, head }: Change, threshold: Growth): boolean {
  return (
    head !== base &&
    Math.abs(head - base) >= ('percent' in threshold ? (base * threshold.percent) / 100 : threshold.bytes)
  );
}

/** Whether the GPU code is the same, and so is the size of every file. */
function isIdentical(comparison: Comparison): boolean {
  const { targets, files, kernels, resources, unlisted, changedTargets = [] } = comparison;
  return (
    changedTargets.length === 0 &&
    [headlineSize(comparison), ...targets].every(({ base, head }) => base === head) &&
    files.every(({ base, head }) => base?.size === head?.size) &&
    kernels.length + resources.length + (unlisted?.minor ?? 0) === 0
  );
}

function hasNotableChange(comparison: Comparison): boolean {
  const { targets, kernels, resources, files, changedCode } = comparison;
  return (
    Boolean(changedCode?.kernels.length) ||
    [headlineSize(comparison), ...targets].some(isNotable) ||
    kernels.length + resources.length > 0 ||
    files.some(({ deviceCode, base, head }) =>
      deviceCode ? !(base && head) : Math.abs((head?.size ?? 0) - (base?.size ?? 0)) >= 2 ** 20,
    )
  );
}

/** Returns the headline's words when nothing needs attention. */
function goodNews(outcomes: readonly Outcome[], isSame: boolean): string {
  const findings = outcomes.flatMap((outcome) => outcome.findings);
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.some(({ status }) => status !== 'waived')) return 'no new errors';
  if (isSame) return 'no change';
  if (errors.length > 0) return `${plural(errors.length, 'error')} waived`;
  if (outcomes.every(({ report }) => report.settings.targets)) {
    const isCovered = ({ report, coverage }: Outcome): string[] =>
      report.settings.targets!.filter((gpu) => coverage.some(({ target, level }) => level && overlap(target, gpu)));
    return `${plural(distinct(outcomes.flatMap(isCovered)).length, 'target')} covered`;
  }
  const passedOver = findings.some(({ rule }) => rule === 'not-inspected');
  return passedOver && outcomes.some(mayHaveUnreadCode) ? 'some files not inspected' : 'no target lost';
}

function mayHaveUnreadCode({ build }: Outcome): boolean {
  return build.inventory.files.some((file) => mayHideCode(file) || file.placeholder || file.tensile?.unfollowed);
}

function phrasesFor(findings: JudgedFinding[], outcomes: readonly Outcome[]): string[] {
  const libraries = distinct(outcomes.flatMap(({ build }) => build.components.map(({ path }) => path)));
  const phrases = [...groupBy(findings, ({ rule }) => rule)].map(([id, own]) => {
    const rule = ruleOf(id);
    return rule?.headline?.(own, libraries) ?? rule?.title ?? id.replaceAll('-', ' ');
  });
  return phrases.length > MAX_PHRASES ? [...phrases.slice(0, MAX_PHRASES), 'and more'] : phrases;
}

/** Returns a sentence such as `64 bundles verified.` */
export function tally({ build }: Outcome): string {
  const { files } = build.inventory;
  const bundles = files.flatMap((file) => {
    const faulty = new Set(file.faults?.map(({ offset }) => offset));
    return file.bundles.map(({ offset }) => !faulty.has(offset));
  });
  const sound = bundles.filter(Boolean).length;
  const packs = files.filter(({ pack, faults }) => pack && !faults).length;
  return `${sound < bundles.length ? `${formatCount(sound)} of ` : ''}${plural(bundles.length, 'bundle')}${packs > 0 ? ` and ${plural(packs, 'pack')}` : ''} verified.`;
}
