import type { Bundle } from '../inventory/code.js';
import type { FileRecord, FileSizes } from '../inventory/inventory.js';
import { standInFor } from '../targets/serves.js';
import { byTarget, type Vendor, vendorOf } from '../targets/target.js';
import { distinct, memoised, once, sum } from '../util/collections.js';
import { hidesCode } from './damage.js';
import { KernelIndex } from './kernel-index.js';
import { type SizeRow, sizeRowsOf } from './size-rows.js';
import type { Claim, Defect } from './store.js';
import type { Unit } from './unit.js';

/** A library, a folder of kernels, or a split library with its archives. Findings name components. */
export interface Component extends Claim {
  /**
   * `damaged`: part of the component could not be read, so what it lacks is unknown. `uninspected`: an older
   * fatcheck scanned it, and did not open such files. `elsewhere`: its GPU code is in files outside the scan.
   */
  state: 'read' | 'damaged' | 'uninspected' | 'elsewhere';
  members?: Component[];
  bundles: Bundle[];
  /** The targets of all the units, oldest generation first. */
  targets: string[];
  vendors: Vendor[];
  rows: SizeRow[];
  sizes: FileSizes;
  coverage(target: string): Coverage;
  /** Returns faults such as files that an index names in vain, for the given GPUs or else the component's own. */
  defects(listed: readonly string[] | undefined): Defect[];
  kernels(): KernelIndex;
  /** Whether the names of all kernels are known. They are not after `--no-kernels`, or for bitcode. */
  listsKernels: boolean;
}

export interface Coverage {
  served: number;
  /** How many readable units need code for this target. */
  total: number;
  lacking: Unit[];
  /** The fallback that some units have in place of the target's own code, such as `gfx11-generic` or `PTX`. */
  through?: string;
}

/** Makes a component from a group of files and units, and works out its state, targets and sizes. */
export function componentOf(claim: Claim, rows = sizeRowsOf(claim)): Component {
  const { units, files } = claim;
  const bundles = units.flatMap((unit) => unit.bundles);
  const isDamaged = units.some(({ unreadable }) => unreadable) || files.some(hidesCode);
  const state = claim.state ?? (isDamaged ? 'damaged' : 'read');
  const targets = distinct(units.flatMap((unit) => unit.targets)).sort(byTarget);
  // Cubins with no kernels do not make NVIDIA a vendor of the component. nvcc writes them for any source file.
  const isUsable = (target: string): boolean => vendorOf(target) === 'amd' || units.some((unit) => unit.needs(target));
  const follow = memoised((list: string | undefined) => claim.follow?.(list?.split(' ').filter(Boolean)) ?? []);
  return {
    ...claim,
    state,
    members: claim.members?.map((member) => componentOf(member)),
    bundles,
    targets,
    vendors: claim.vendors ?? distinct(targets.filter(isUsable).flatMap((target) => vendorOf(target) ?? [])),
    rows,
    sizes: {
      size: Math.round(sum(rows, ({ installed }) => installed)),
      stored: sum(bundles, ({ storedSize }) => storedSize),
      unpacked: sum(rows, ({ unpacked }) => unpacked),
    },
    coverage: memoised((target: string) => coverageOf(claim, target)),
    defects: (listed) => follow(listed?.join(' ')),
    kernels: once(() => new KernelIndex(units)),
    listsKernels:
      state !== 'elsewhere' &&
      units.every(({ images }) => images.every(({ kernels, kernelCount }) => kernels || kernelCount === 0)),
  };
}

function coverageOf(claim: Claim, target: string): Coverage {
  const judged = claim.units.filter((unit) => !unit.unreadable && unit.needs(target));
  const lacking = judged.filter((unit) => !unit.serves(target));
  const standIn = distinct(judged.map(({ usableAs }) => usableAs))
    .map((targets) => standInFor(targets, target))
    .find(Boolean);
  return {
    served: judged.length - lacking.length,
    total: judged.length,
    lacking,
    through: claim.through?.(target) ?? standIn?.replace(/^compute_.*/, 'PTX').replace('amdgcnspirv', 'SPIR-V'),
  };
}

/** Returns the path of the per-GPU library that holds all these units, or else the component's path. */
export function pathOfUnits({ path, members }: Component, units: Unit[]): string {
  const holders = distinct(units.map(({ member }) => member));
  return (members && holders.length === 1 ? holders[0]?.path : undefined) ?? path;
}

/** Replaces each component that is a set of per-GPU libraries with those libraries. */
export function takenApart(components: Component[]): Component[] {
  return components.flatMap((component) => component.members ?? component);
}

export function filesOf(components: Component[]): Set<FileRecord> {
  return new Set(components.flatMap(({ files }) => files));
}

/** Whether the component is kpack archives scanned without their library, so that nothing loads their kernels. */
export function isOrphan({ own, sharedFiles }: Component): boolean {
  return sharedFiles !== undefined && !own;
}

/** Whether the component must have code for every GPU in `targets`, unlike an optional kernel store. */
export function mustServeList({ traits }: Component): boolean {
  return traits.demand === 'listed';
}

/** Whether any of these components has code for the GPU. */
export function anyServes(components: Component[], gpu: string): boolean {
  return components.some((component) => component.coverage(gpu).served > 0);
}
