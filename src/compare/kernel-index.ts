import { entryOf } from '../util/collections.js';
import { bundlesOf, type Component, imagesOf } from '../build/components.js';
import { RESOURCES } from '../inventory/code.js';
import { type KernelRow, kernelsOf } from '../build/kernels.js';
import { processorOf } from '../targets/target.js';
import type { ComponentPair } from './pairing.js';

/** By name, then by target. */
export type KernelIndex = Map<string, Map<string, KernelRow>>;

const cache = new WeakMap<Component, KernelIndex>();

/** A template instance may be in several units. Its copies' sizes add up, and its resources are the worst of them. */
export function kernelIndexOf(component: Component): KernelIndex {
  let index = cache.get(component);
  if (index) return index;
  cache.set(component, (index = new Map() as KernelIndex));
  for (const bundle of bundlesOf(component)) {
    for (const image of bundle.images) {
      for (const kernel of kernelsOf(bundle, image)) {
        const known = entryOf(
          entryOf(index, kernel.name, () => new Map<string, KernelRow>()),
          image.target,
          () => kernel,
        );
        if (known === kernel) continue;
        known.size += kernel.size;
        for (const resource of RESOURCES)
          if ((kernel[resource] ?? -1) > (known[resource] ?? -1)) known[resource] = kernel[resource];
      }
    }
  }
  return index;
}

/** False after `--no-kernels`, and for bitcode. */
export function listsKernels(component: Component): boolean {
  return !component.external && imagesOf(component).every(({ kernels, kernelCount }) => kernels || kernelCount === 0);
}

/** Each kernel that both sides have for the same target, or else for another mode of its processor. */
export function* kernelPairs(pair: ComponentPair): Generator<{ target: string; base: KernelRow; head: KernelRow }> {
  const before = kernelIndexOf(pair.base);
  for (const [name, targets] of kernelIndexOf(pair.head)) {
    for (const [target, head] of targets) {
      const earlier = before.get(name);
      const base = earlier?.get(target) ?? (earlier && worstMode(earlier, processorOf(target)));
      if (base) yield { target, base, head };
    }
  }
}

function worstMode(kernels: Map<string, KernelRow>, processor: string): KernelRow | undefined {
  const spills = ({ vgprSpills = 0, sgprSpills = 0 }: KernelRow): number => vgprSpills + sgprSpills;
  const modes = [...kernels].filter(([target]) => processorOf(target) === processor).map(([, kernel]) => kernel);
  return modes.sort((a, b) => spills(b) - spills(a))[0];
}
