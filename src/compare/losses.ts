// Asks a question of every GPU and mode that some code served on base, and gives the answers under the fewest names.
import { GENERIC_MEMBERS, NVIDIA_GPUS, PROCESSORS, WITHOUT_XNACK_MODES } from '../targets/processors.js';
import { serves } from '../targets/serves.js';
import { formatTarget, parseTarget, vendorOf } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';

const FUTURE_SM = 'sm_999';

type Losses<T> = [target: string, lost: T[]][];
/** What is lost on one GPU in one mode. */
type LostOn<T> = (gpu: string) => T[];

/** `held` are base's targets. With `listed`, only those GPUs are asked about, in every mode that base served. */
export function lossesOf<T>(
  held: readonly string[],
  listed: readonly string[] | undefined,
  lostOn: LostOn<T>,
): Losses<T> {
  const ask = memoised(lostOn);
  const losses = new Map(
    listed
      ? listed.flatMap((gpu) => lossesOfListed(gpu, ask))
      : held.filter(vendorOf).flatMap((target) => lossesWithin(target, ask)),
  );
  // Where some units had `gfx90a` and others `gfx90a:xnack-`, the wider name covers both.
  return [...losses].filter(([target]) => !target.includes(':') || !losses.has(target.split(':')[0]!));
}

/** The targets that one list served and another does not. */
export function targetsLost(before: readonly string[], after: readonly string[], listed?: readonly string[]): string[] {
  return lossesOf(before, listed, (gpu) => (serves(before, gpu) && !serves(after, gpu) ? [gpu] : [])).map(
    ([target]) => target,
  );
}

function lossesOfListed<T>(gpu: string, ask: LostOn<T>): Losses<T> {
  const isNvidia = vendorOf(gpu) === 'nvidia';
  const whole = at(gpu, ask(gpu));
  if (whole.length > 0) return whole;
  // `sm_90` guards the `sm_90a` code that base had.
  if (isNvidia) return /^sm_\d+$/.test(gpu) ? ['a', 'f'].flatMap((suffix) => at(gpu + suffix, ask(gpu + suffix))) : [];
  return lossesWithin(gpu, ask);
}

function lossesWithin<T>(target: string, ask: LostOn<T>): Losses<T> {
  if (vendorOf(target) === 'nvidia') return nvidiaLosses(target, ask);
  const splits = splitsOf(target);
  if (splits.length === 0) return at(target, ask(target));
  const namings = splits.map((parts): Losses<T> => {
    const losses = parts.flatMap((part) => lossesWithin(part, ask));
    const isAllLost = parts.every((part) => losses.some(([each]) => each === part));
    return isAllLost ? [[target, distinct(losses.flatMap(([, lost]) => lost))]] : losses;
  });
  return namings.sort((a, b) => a.length - b.length)[0]!;
}

/** Plain PTX is lost only if no PTX is left for GPUs to come: moving it up beside new cubins loses nothing. */
function nvidiaLosses<T>(target: string, ask: LostOn<T>): Losses<T> {
  const whole = at(target, ask(/^compute_\d+$/.test(target) ? FUTURE_SM : target));
  return whole.length > 0
    ? whole
    : NVIDIA_GPUS.filter((gpu) => serves([target], gpu)).flatMap((gpu) => at(gpu, ask(gpu)));
}

function at<T>(target: string, lost: T[]): Losses<T> {
  return lost.length > 0 ? [[target, lost]] : [];
}

/** The ways to divide a target: a generic into its members, a processor by a feature that it leaves open. */
function splitsOf(name: string): string[][] {
  const target = parseTarget(name);
  if (target?.vendor !== 'amd') return [];
  const members = GENERIC_MEMBERS.get(target.processor);
  if (members) return members.length === 0 ? [] : [members.map((processor) => formatTarget({ ...target, processor }))];
  return (['xnack', 'sramecc'] as const)
    .filter((feature) => !target[feature] && PROCESSORS.get(target.processor)?.[feature])
    .filter((feature) => feature !== 'xnack' || !WITHOUT_XNACK_MODES.includes(target.processor))
    .map((feature) => (['+', '-'] as const).map((mode) => formatTarget({ ...target, [feature]: mode })));
}
