import type { Outcome } from '../judge/outcome.js';
import { byTarget } from '../targets/target.js';
import { listOf, plural, quote, shorten } from '../util/words.js';

/** One line on which GPUs' code changed, in which backticks mark names. Undefined with no base. */
export function changedCodeLine({ report: { comparison, settings }, build, findings }: Outcome): string | undefined {
  const { changedTargets, changedCode } = comparison ?? {};
  const all = (settings.targets ?? [...build.targets.keys()]).toSorted(byTarget);
  if (!changedTargets || !changedCode || all.length === 0) return undefined;
  const names = (some: string[]): string =>
    some.length > 3 && some.length === all.length
      ? `all ${all.length} targets`
      : listOf(
          some.toSorted(byTarget).map((target) => shorten(target.replaceAll('`', "'"), 60)),
          12,
        );
  // Beside a lost target, "the same" would read as if nothing were lost.
  if (changedTargets.length === 0)
    return findings.some(({ rule }) => rule === 'lost-target') ? undefined : `GPU code is the same for ${names(all)}.`;

  const changed = changedCode.kernels.map(({ target }) => target);
  const unknown = all.filter((gpu) => changedTargets.includes(gpu) && !changed.includes(gpu));
  const same = all.filter((gpu) => !changedTargets.includes(gpu));
  const counts = changedCode.kernels.map(({ count }) => count);
  return [
    changed.length > 0 && `GPU code changed for ${names(changed)}, ${whereChanged(counts, changedCode.largest)}.`,
    unknown.length > 0 && `It is not known whether GPU code changed for ${names(unknown)}.`,
    same.length > 0 && `Unchanged: ${names(same)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `in up to 845 kernels each`. `counts` has the changed kernels of each target, and `largest` their families. */
function whereChanged(counts: number[], largest: string[]): string {
  const most = counts.reduce((a, b) => Math.max(a, b));
  if (most === 0) return 'in device functions, data, indexes or PTX';
  if (most === 1 && largest.length === 1) return `in ${quote(shorten(largest[0]!, 60))}`;
  return `in ${counts.every((count) => count === most) ? '' : 'up to '}${plural(most, 'kernel')}${counts.length > 1 ? ' each' : ''}`;
}
