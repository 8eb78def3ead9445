// Decides which GPUs are checked in a component. With a base, a GPU that `targets` does not list is still checked,
// unless it was dropped on purpose: base's `targets` (or with none, base's code) had it, and the head's does not.
import type { Component } from '../analysis/component.js';
import type { Guard } from '../compare/losses.js';
import { type Diff, keptIn } from '../compare/types.js';
import type { Settings } from '../settings/settings.js';
import { isForListed, overlap, serves } from '../targets/serves.js';
import { processorOf, vendorOf } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';
import { policies, type Policy } from './policy.js';

export interface GuardedPolicy extends Policy, Guard {
  targets: string[] | undefined;
  /** Whether a problem with the code for this target is reported. */
  counts: (target: string) => boolean;
}

export type GuardFor = (component: Pick<Component, 'path' | 'places'>) => GuardedPolicy;

/** Returns a lookup of each component's settings and checked GPUs. `stored` is the settings in base's report. */
export function guards(settings: Settings, diff?: Diff, stored?: Settings): GuardFor {
  const policyFor = policies(settings);
  const storedPolicyFor = stored && policies(stored);
  const formers = new Map(keptIn(diff).map(({ base, head }) => [head.path, base]));
  const heldByBase = distinct(diff?.base.components.flatMap(({ targets }) => targets) ?? []);
  const stillBuilt = new Set(diff?.head.components.flatMap(({ targets }) => targets.map(processorOf)));
  const droppedByBuild = droppedFrom(stored?.targets, heldByBase, settings.targets);

  return memoised((component) => {
    const policy = policyFor(component);
    const listed = policy.targets;
    const former = formers.get(component.path);
    const held = former?.targets ?? heldByBase;
    const storedList = storedPolicyFor?.(former ?? component).targets;
    const dropped = [...droppedByBuild, ...droppedFrom(storedList, held, listed)];

    const isDropped = (gpu: string): boolean => names(dropped, gpu) && !names(listed ?? [], gpu);
    const givesUp = memoised((gpu: string): boolean => {
      if (!listed || !diff) return listed !== undefined;
      const servers = held.filter((target) => serves([target], gpu));
      return isDropped(gpu) || (servers.length > 0 && servers.every(isDropped) && !names(listed, gpu));
    });
    return {
      ...policy,
      counts: (target) => isForListed(target, listed) || (vendorOf(target) !== undefined && !givesUp(target)),
      severityOfLoss(gpu) {
        if (!givesUp(gpu)) return 'error';
        // If base had no `targets` and other code is still built for the GPU, leaving it out may be a slip, so warn.
        return !storedList && stillBuilt.has(processorOf(gpu)) ? 'warning' : undefined;
      },
    };
  });
}

/** Returns the GPUs removed from `targets` since base, and their PTX. With no list, base's built targets are used. */
function droppedFrom(before: string[] | undefined, held: string[], listed: string[] | undefined): string[] {
  if (!listed) return [];
  const gpuOf = (target: string): string => target.replace('compute_', 'sm_');
  const named = before ?? held.filter((target) => !target.startsWith('compute_') || !names(listed, gpuOf(target)));
  const dropped = named.filter((target) => !listed.includes(target));
  const withoutGpu = dropped.filter((target) => !names(listed, target));
  return [...dropped, ...withoutGpu.map((target) => target.replace('sm_', 'compute_'))];
}

/** Whether a list names a GPU: by itself, in one of its modes, or by a generic target. */
function names(list: string[], gpu: string): boolean {
  return list.some((each) => overlap(each, gpu) || (vendorOf(each) === 'amd' && serves([each], gpu)));
}
