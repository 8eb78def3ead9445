// Code that a file carries in its own bundles: a library, an executable, a static archive or a loose bundle.
import { isLoose, isSingleTarget } from '../../analysis/damage.js';
import type { Layout } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import type { Unit } from '../../analysis/unit.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { vendorOf } from '../../targets/target.js';
import { groupBy } from '../../util/collections.js';
import { baseName, containerOf } from '../../util/paths.js';
import { quote } from '../../util/words.js';
import { folderUnit } from '../folder/folder.js';
import { joinPerGpu } from './per-gpu.js';

const traits: Traits = {
  isFolder: false,
  demand: 'listed',
  isCompiled: true,
  howToBuild({ first, brief }, isPartial) {
    const [variable, flag] =
      vendorOf(first) === 'nvidia' ? ['CMAKE_CUDA_ARCHITECTURES', '-gencode'] : ['GPU_TARGETS', '--offload-arch'];
    return isPartial
      ? `Check the \`${flag}\` flags that this source is compiled with`
      : `Add ${brief} to the build's \`${variable}\` or \`${flag}\``;
  },
};

export const library: Store = {
  claim(files, layout) {
    const archives = new Map(files.filter(({ kind }) => kind === 'archive').map((file) => [file.path, file]));
    const claims: Claim[] = [];
    for (const [archive, group] of groupBy(files, ({ path }) => archives.get(containerOf(path) ?? ''))) {
      if (archive) claims.push(archiveClaim(archive, group, layout));
      else for (const file of group) if (!isLoose(file)) claims.push(fileClaim(file, layout));
    }
    const withCode = claims.filter(({ units, own }) => units.length > 0 || own?.unlinkedKernels);
    return joinPerGpu(withCode.map(excuseEmptyUnits), layout);
  },
};

function fileClaim(file: FileRecord, layout: Layout): Claim {
  return { path: file.path, traits, own: file, files: [file], units: unitsOf(file, layout) };
}

function archiveClaim(archive: FileRecord, members: FileRecord[], layout: Layout): Claim {
  const singles = members.filter(isSingleTarget);
  const units = members
    .filter((member) => !isSingleTarget(member))
    .flatMap((member) => unitsOf(member, layout).map((unit) => ({ ...unit, place: quote(baseName(member.path)) })));
  if (singles.length > 0) units.push(folderUnit(singles, layout));
  return { path: archive.path, traits, own: archive, files: [archive, ...members], units };
}

/** Each bundle is a unit, except that OffloadBinaries hold one target each and so form one together. */
function unitsOf({ bundles, faults }: FileRecord, { units }: Layout): Unit[] {
  const binaries = bundles.filter(({ format }) => format === 'offload-binary');
  const others = bundles.filter(({ format }) => format !== 'offload-binary').map((bundle) => units.of([bundle]));
  if (binaries.length === 0) return others;
  const unit = units.of(binaries);
  // A corrupt bundle in the file may have been one of the OffloadBinaries.
  unit.unreadable ||= faults?.some(({ rule }) => rule === 'corrupt-bundle') === true;
  return [...others, unit];
}

/** Asks nothing of an empty bundle, unless the library has other AMD code, in which it is a gap. */
function excuseEmptyUnits(claim: Claim): Claim {
  if (claim.units.some(({ targets }) => targets.some((target) => vendorOf(target) === 'amd'))) return claim;
  const units = claim.units.map((unit) => (unit.targets.length === 0 ? { ...unit, needs: () => false } : unit));
  return { ...claim, units };
}
