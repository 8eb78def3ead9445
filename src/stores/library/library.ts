// Code that a file carries in its own bundles: a library, an executable, a static archive or a loose bundle.
import { isLoose, isSingleTarget } from '../../analysis/damage.js';
import type { Layout } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import type { Unit } from '../../analysis/unit.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { isFor } from '../../targets/serves.js';
import { tagOf, targetsOfTag, withoutTags, withTagsStarred } from '../../targets/tags.js';
import { vendorOf } from '../../targets/target.js';
import { distinct, groupBy, memoised } from '../../util/collections.js';
import { baseName, containerOf } from '../../util/paths.js';
import { quote } from '../../util/words.js';
import { folderUnit } from '../folder/folder.js';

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

export const library: Store = (files, layout) => {
  const archives = new Map(files.filter(({ kind }) => kind === 'archive').map((file) => [file.path, file]));
  const claims: Claim[] = [];
  for (const [archive, group] of groupBy(files, ({ path }) => archives.get(containerOf(path) ?? ''))) {
    if (archive) claims.push(archiveClaim(archive, group, layout));
    else for (const file of group) if (!isLoose(file)) claims.push(fileClaim(file, layout));
  }
  const withCode = claims.filter(({ units, own }) => units.length > 0 || own?.unlinkedKernels);
  return joinPerGpu(withCode.map(excuseEmptyUnits), layout);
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

/** Returns a file's units: one for each bundle, but one for all LLVM OffloadBinaries, which hold one target each. */
function unitsOf({ bundles, faults }: FileRecord, { units }: Layout): Unit[] {
  const binaries = bundles.filter(({ format }) => format === 'offload-binary');
  const others = bundles.filter(({ format }) => format !== 'offload-binary').map((bundle) => units.of([bundle]));
  if (binaries.length === 0) return others;
  const unit = units.of(binaries);
  // The unit counts as unreadable if any bundle of the file is corrupt, since that may have been an OffloadBinary.
  unit.unreadable ||= faults?.some(({ rule }) => rule === 'corrupt-bundle') === true;
  return [...others, unit];
}

/** Lets empty bundles pass in a library with no AMD code. Beside AMD code, an empty bundle counts as missing code. */
function excuseEmptyUnits(claim: Claim): Claim {
  if (claim.units.some(({ targets }) => targets.some((target) => vendorOf(target) === 'amd'))) return claim;
  const units = claim.units.map((unit) => (unit.targets.length === 0 ? { ...unit, needs: () => false } : unit));
  return { ...claim, units };
}

/** Makes one component of libraries whose paths differ only by a target, such as one plugin for each GPU. */
function joinPerGpu(claims: Claim[], layout: Layout): Claim[] {
  const sets = groupBy(claims, (claim) => {
    if (tagOf(claim.path) === undefined) return claim;
    const { root, folders, name } = layout.placeOf(claim.path);
    // The hash that auditwheel adds, as in `libfoo-1a2b3c4d.so`, is ignored, because it differs for each library.
    return `${root}${withoutTags([...folders, name.replace(/-[\da-f]{8}(?=\.so)/, '')].join('/'))}`;
  });
  return [...sets.values()].map((members) => (members.length === 1 ? members[0]! : join(members)));
}

function join(members: Claim[]): Claim {
  const named = new Map(members.map((member) => [member, targetsOfTag(tagOf(member.path)!)]));
  /** Returns the libraries that must serve a GPU: those named after it, else those with code for it, else all. */
  const responsibleFor = memoised((target: string): Claim[] => {
    const gpu = target.replace(/-real$/, '');
    const choices = [
      members.filter((member) => named.get(member)!.includes(gpu)),
      members.filter((member) => named.get(member)!.some((tag) => isFor(tag, gpu) && !tag.includes(':'))),
      members.filter(({ units }) => units.some((unit) => unit.serves(target))),
    ];
    return choices.find((choice) => choice.length > 0) ?? members;
  });
  const { path, traits } = members[0]!;
  return {
    path: withTagsStarred(path),
    traits: {
      ...traits,
      howToBuild: (gpus, isPartial) =>
        isPartial
          ? traits.howToBuild(gpus, true)
          : `There is one such file for each GPU: build and install the one for ${gpus.brief}`,
    },
    members,
    places: members.map((member) => member.path),
    files: members.flatMap(({ files }) => files),
    units: members.flatMap((member) =>
      member.units.map((unit) => ({
        ...unit,
        member: member.own,
        needs: (target: string) => unit.needs(target) && responsibleFor(target).includes(member),
      })),
    ),
    pieces: members.flatMap((member) => {
      // A library whose name gives no particular target, such as `generic`, counts for the targets that it holds.
      const targets =
        named.get(member)!.length > 0 ? named.get(member)! : distinct(member.units.flatMap((unit) => unit.targets));
      return targets.map((target) => ({ role: '', target, file: member.own! }));
    }),
  };
}
