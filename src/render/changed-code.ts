import type { Outcome } from '../judge/outcome.js';
import { byTarget } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { formatCount, listOf, plural, quote, shorten } from '../util/words.js';

const MAX_GROUPS = 3;

/** On which GPUs how many kernels changed, as one line in which backticks mark names. Undefined with no base. */
export function changedCodeLine({ report: { comparison, settings }, build, findings }: Outcome): string | undefined {
  const { changedTargets, changedCode } = comparison ?? {};
  const all = (settings.targets ?? [...build.targets.keys()]).toSorted(byTarget);
  if (!changedTargets || !changedCode || all.length === 0) return undefined;
  // All the code that is left may be the same, which would read as if nothing were lost.
  if (changedTargets.length === 0 && findings.some(({ rule }) => rule === 'lost-target')) return undefined;
  if (changedTargets.length === 0)
    return `The GPU code is the same on ${all.length <= 2 ? names(all) : `all ${all.length} targets`}.`;

  const known = changedCode.kernels.toSorted((a, b) => b.count - a.count || byTarget(a.target, b.target));
  const unknown = all.filter((gpu) => changedTargets.includes(gpu) && !known.some(({ target }) => target === gpu));
  const same = all.filter((gpu) => !changedTargets.includes(gpu));
  const where = (some: string[]): string =>
    some.length === all.length && all.length > 4 ? `all ${all.length} targets` : names(some);
  const withKernels = known.filter(({ count }) => count > 0);
  const groups = [...groupBy(withKernels, ({ count }) => count).values()];
  const counts = (groups.length > MAX_GROUPS ? [withKernels] : groups).map((group) => {
    const [most, least] = [group[0]!.count, group.at(-1)!.count];
    return `${least < most ? `${formatCount(least)} to ` : ''}${plural(most, 'kernel')} on ${where(group.map(({ target }) => target).sort(byTarget))}`;
  });
  const others = known.filter(({ count }) => count === 0).map(({ target }) => target);
  const largest = changedCode.largest.map((name) => quote(shorten(name, 60)));
  const changes = [...counts, ...(others.length > 0 ? [`functions, data, indexes or PTX on ${where(others)}`] : [])];
  return [
    changes.length > 0 && `Changed: ${changes.join('; ')}.`,
    counts.length > 0 &&
      `${withKernels[0]!.count === 1 && largest.length === 1 ? 'That is' : largest.length === 1 ? 'All are' : 'The largest are'} ${listOf(largest)}.`,
    unknown.length > 0 && `Whether the code changed is not known for ${where(unknown)}.`,
    same.length > 0 && `Unchanged: ${names(same)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function names(targets: string[]): string {
  return listOf(
    targets.map((target) => shorten(target.replaceAll('`', "'"), 60)),
    12,
  );
}
