import { lossesOf } from '../compare/losses.js';
import type { Pairing } from '../compare/pairing.js';
import { groupBy, sum } from '../util/collections.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import { judge, type Judgement } from './judge.js';

/**
 * Marks the findings that base had too: the same rule, paired path and target, in at least as many units.
 * Base is judged with the head's settings, so that the pull request that adopts a list is not blamed for old gaps.
 */
export function markOnBase({ findings, compared }: Judgement, settings: Settings, pairing: Pairing): void {
  const current = new Map([
    ...[...pairing.files].map(([from, to]): [string, string] => [from.path, to.path]),
    ...pairing.pairs.map(({ base, head }): [string, string] => [base.path, head.path]),
  ]);
  // The help text tells apart the hazards that share a rule.
  const keyOf = ({ rule, target, help }: Finding, path: string): string =>
    [rule, path, target, rule === 'runtime-hazard' ? help : ''].join('\0');
  const weight = (group: Finding[] = []): number => sum(group, ({ units }) => units ?? 1);

  const before = groupBy(judge(pairing.base, settings).findings, (finding) =>
    keyOf(finding, current.get(finding.path) ?? finding.path),
  );
  const pairs = new Map(pairing.pairs.map((pair) => [pair.head.path, pair]));
  // As many units may lack a target as before, but not the same ones.
  const isLoss = ({ rule, path, target }: Finding): boolean =>
    rule === 'missing-target' && pairs.has(path) && lossesOf(pairs.get(path)!, [target!]).length > 0;
  const own = findings.filter((finding) => !compared.has(finding) && !isLoss(finding));
  for (const [key, group] of groupBy(own, (finding) => keyOf(finding, finding.path))) {
    if (weight(before.get(key)) >= weight(group)) for (const finding of group) finding.onBase = true;
  }
}
