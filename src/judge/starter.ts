// The settings that `init` writes and the comment offers. The build passes them today, and fails them on any loss.
import type { Build } from '../analysis/build.js';
import { mustServeList } from '../analysis/component.js';
import type { Settings } from '../settings/settings.js';
import { expand } from '../targets/list.js';
import { GENERIC_MEMBERS, NVIDIA_GPUS } from '../targets/processors.js';
import { byTarget, processorOf } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';
import { accept, hasCodeFor } from './accept.js';
import { judge } from './judge.js';

const REASON = 'It was so when the check was set up.';

/** Returns the settings, or undefined if the build has no kernels or is damaged. */
export function starterSettings(build: Build, settings: Settings): Settings | undefined {
  const held = distinct(build.components.filter(mustServeList).flatMap(({ targets }) => targets));
  const targets = gpusFor(held).filter((gpu) => hasCodeFor(build, gpu));
  if (targets.length === 0) return undefined;
  const judgeWith = memoised((each: Settings) => judge(build, each));
  return accept({ ...settings, targets }, { build, judgeWith, reason: () => REASON })?.settings;
}

/** Returns the GPUs that these targets name, with generics expanded, and all NVIDIA GPUs but unnamed Jetsons. */
function gpusFor(held: string[]): string[] {
  const named = held
    .filter((name) => expand(name) && !name.startsWith('compute_'))
    .flatMap((name) => {
      const processor = processorOf(name);
      const members = GENERIC_MEMBERS.get(processor);
      // `gfx90a` alone requires only the GPU's usual mode, so an unusual mode such as `xnack+` is listed as well.
      const modes = /xnack\+|sramecc-/.test(name) ? name.slice(processor.length) : '';
      return (members?.length ? members : [processor]).flatMap((gpu) => [gpu, gpu + modes]);
    });
  return distinct([...named, ...NVIDIA_GPUS]).sort(byTarget);
}
