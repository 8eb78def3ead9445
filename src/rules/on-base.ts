import type { Diff } from '../compare/diff.js';
import { lossesOf } from '../compare/losses.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import { groupBy, sum } from '../util/collections.js';
import { judge, type Judgement } from './judge.js';
import type { Draft } from './rule.js';

type Judged = [Finding, Draft];

/**
 * Marks the findings that base had too.
 * Base is judged with the head's settings, so that the pull request that adopts a list is not blamed for old gaps.
 */
export function markOnBase({ findings }: Judgement, settings: Settings, diff: Diff): void {
  const current = new Map([
    ...[...diff.files].map(([from, to]): [string, string] => [from.path, to.path]),
    ...diff.pairs.map(({ base, head }): [string, string] => [base.path, head.path]),
  ]);
  const old = [...judge(diff.base, settings).findings];
  const oldPath = (path: string): string => current.get(path) ?? path;
  const oldItems = new Set(old.flatMap((judged) => itemKeys(judged, oldPath)));
  const oldGroups = groupBy(old, (judged) => keyOf(judged, oldPath));

  const pairs = new Map(diff.pairs.map((pair) => [pair.head.path, pair]));
  // As many units may lack a target as before, but not the same ones.
  const isLoss = ([{ rule, target }, { component, items }]: Judged): boolean => {
    const pair = rule === 'missing-target' && !items ? pairs.get(component?.path ?? '') : undefined;
    return pair !== undefined && lossesOf(pair, [target!]).length > 0;
  };
  const candidates = [...findings].filter((judged) => !judged[1].compared && !isLoss(judged));
  for (const [key, group] of groupBy(candidates, (judged) => keyOf(judged))) {
    const isNoWorse = weightOf(oldGroups.get(key) ?? []) >= weightOf(group);
    for (const judged of group) {
      if (judged[1].items ? itemKeys(judged).every((item) => oldItems.has(item)) : isNoWorse) judged[0].onBase = true;
    }
  }
}

/** Replaces the findings of a head that was cut down for comparing by those of the whole. One that only the whole has is not known to be new. */
export function addUncompared(judgement: Judgement, whole: Judgement): void {
  const compared = new Map([...judgement.findings].map((judged) => [keyOf(judged), judged[0]]));
  judgement.findings = new Map([...judgement.findings].filter(([, draft]) => draft.compared));
  for (const [finding, draft] of whole.findings) {
    const twin = compared.get(keyOf([finding, draft]));
    if (twin && judgement.findings.has(twin)) continue;
    judgement.findings.set({ ...finding, onBase: twin ? twin.onBase : true }, draft);
  }
  judgement.unusedWaivers = judgement.unusedWaivers.filter((waiver) => whole.unusedWaivers.includes(waiver));
}

/** What makes two findings the same one, in whichever words. */
function keyOf([{ rule, target, cause, path }, { key }]: Judged, pathNow = (same: string): string => same): string {
  return [rule, pathNow(path), target, cause, key].join('\0');
}

function itemKeys(
  [{ rule, path }, { component, items = [] }]: Judged,
  pathNow = (same: string): string => same,
): string[] {
  return items.map((item) => [rule, pathNow(component?.path ?? path), item].join('\0'));
}

function weightOf(group: Judged[]): number {
  return sum(group, ([{ units }, { weight }]) => weight ?? units ?? 1);
}
