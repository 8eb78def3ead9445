// Checks every GPU and mode that base had code for, and names the losses briefly: if both xnack modes of gfx90a go,
// the loss is reported as gfx90a.
import { GENERIC_MEMBERS, NVIDIA_GPUS, PROCESSORS, WITHOUT_XNACK_MODES } from '../targets/processors.js';
import { serves } from '../targets/serves.js';
import { formatTarget, parseTarget, processorOf, vendorOf } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';

const FUTURE_SM = 'sm_999';

/** Decides which GPUs it is a fault to lose code for. */
export interface Guard {
  /** The GPUs in the `targets` setting. A loss on one of them is reported with the setting's spelling. */
  targets?: readonly string[];
  /** Returns the severity of losing a GPU that `targets` lacks, or undefined if it was dropped on purpose. */
  severityOfLoss(gpu: string): 'error' | 'warning' | undefined;
}

export interface Loss<T> {
  target: string;
  lost: T[];
  severity: 'error' | 'warning';
}

/** Returns the things, such as kernels, that one GPU in one mode could run on base and cannot run now. */
type LostOn<T> = (gpu: string) => T[];
type Answers<T> = [target: string, lost: T[]][];

/** Collects the losses of each GPU in the `targets` setting, and of each GPU that runs `held`, base's targets. */
export function lossesOf<T>(held: readonly string[], guard: Guard, lostOn: LostOn<T>): Loss<T>[] {
  const ask = memoised(lostOn);
  const listed = new Set<string>();
  const askListed: LostOn<T> = (gpu) => {
    listed.add(gpu);
    return ask(gpu);
  };
  const ofListed = (guard.targets ?? []).flatMap((gpu) =>
    vendorOf(gpu) === 'nvidia' ? at(gpu, askListed(gpu)) : lossesWithin(gpu, askListed),
  );
  const ofUnlisted = (severity: Loss<T>['severity']): Answers<T> => {
    const askIfDue: LostOn<T> = (gpu) => (!listed.has(gpu) && guard.severityOfLoss(gpu) === severity ? ask(gpu) : []);
    return held.filter(vendorOf).flatMap((target) => lossesWithin(target, askIfDue));
  };

  const losses = new Map<string, Loss<T>>();
  for (const [target, lost] of ofUnlisted('warning')) losses.set(target, { target, lost, severity: 'warning' });
  for (const [target, lost] of [...ofUnlisted('error'), ...ofListed])
    losses.set(target, { target, lost, severity: 'error' });
  // A loss of `gfx90a:xnack-` is left out if `gfx90a` is reported as lost too, since that covers it.
  return [...losses.values()].filter(({ target }) => !target.includes(':') || !losses.has(processorOf(target)));
}

/** Returns the GPUs that code for the targets `before` serves, and code for the targets `after` does not. */
export function targetsLost(before: readonly string[], after: readonly string[], guard: Guard): Loss<string>[] {
  return lossesOf(before, guard, (gpu) => (serves(before, gpu) && !serves(after, gpu) ? [gpu] : []));
}

function lossesWithin<T>(target: string, ask: LostOn<T>): Answers<T> {
  if (vendorOf(target) === 'nvidia') return nvidiaLosses(target, ask);
  const splits = splitsOf(target);
  if (splits.length === 0) return at(target, ask(target));
  const namings = splits.map((parts): Answers<T> => {
    const losses = parts.flatMap((part) => lossesWithin(part, ask));
    const isAllLost = parts.every((part) => losses.some(([each]) => each === part));
    return isAllLost ? [[target, distinct(losses.flatMap(([, lost]) => lost))]] : losses;
  });
  return namings.sort((a, b) => a.length - b.length)[0]!;
}

/** Finds an NVIDIA target's losses. `sm_90a` is lost if sm_90 has no code, and PTX if future GPUs have none. */
function nvidiaLosses<T>(target: string, ask: LostOn<T>): Answers<T> {
  const gpu = /^compute_\d+$/.test(target) ? FUTURE_SM : processorOf(target).replace('compute_', 'sm_');
  const whole = at(target, ask(gpu));
  if (whole.length > 0) return whole;
  return NVIDIA_GPUS.filter((each) => serves([target], each)).flatMap((each) => at(each, ask(each)));
}

function at<T>(target: string, lost: T[]): Answers<T> {
  return lost.length > 0 ? [[target, lost]] : [];
}

/** Lists the ways to divide an AMD target: `gfx11-generic` into its GPUs, or `gfx90a` into `xnack+` and `xnack-`. */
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
