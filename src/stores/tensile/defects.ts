// Turns the faults of a Tensile folder into findings, which name the file, the GPUs, the effect and the fix.
import { placeholderIn } from '../../analysis/damage.js';
import { folderPath, type Layout, pathIn } from '../../analysis/layout.js';
import type { Defect } from '../../analysis/store.js';
import { loadsAs } from '../../analysis/unit.js';
import { byTarget, processorOf, targetInName } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { formatCount, listOf, plural, quote } from '../../util/words.js';
import type { Folder, FolderFile } from './folder.js';
import type { Role, Trouble } from './loader.js';

type Of<Kind> = Extract<Trouble, { kind: Kind }>;

/** If more files than this have the same fault for the same GPUs, they are reported as one finding. */
const MAX_SEPARATE = 5;
const REBUILD =
  'Package the whole folder from one build. To ship fewer GPUs, build for fewer, because deleting files by name breaks the folder.';

export function effectOf(role: Role, library: Folder['library']): string {
  const isLite = library !== 'rocBLAS';
  const failure = isLite ? 'return an error' : 'return an error, or up to ROCm 6.1 compute nothing';
  return {
    master: isLite
      ? `Every ${library} matrix multiplication returns an error`
      : 'rocBLAS aborts at the first matrix multiplication',
    shard: `${library} crashes with a segfault at a matrix multiplication of that data type`,
    code: `Matrix multiplications that use those kernels ${failure}`,
    helpers: `Matrix multiplications that need its helper kernels ${failure}`,
    mapping: 'Saved tunings, which ask for a solution by number, find nothing',
    operations: 'The first softmax, layer norm or amax call ends the process',
    'operation-code': 'Softmax, layer norm and amax calls return an error',
    transform: '`hipblasLtMatrixTransform` returns an error',
  }[role];
}

export function defectsOf(troubles: Trouble[], folder: Folder, layout: Layout, isListed: boolean): Defect[] {
  const of = <Kind extends Trouble['kind']>(kind: Kind, keyOf: (trouble: Of<Kind>) => unknown): Of<Kind>[][] => [
    ...groupBy(
      troubles.filter((trouble): trouble is Of<Kind> => trouble.kind === kind),
      keyOf,
    ).values(),
  ];
  const absent = of('absent', ({ near, name }) => `${near.place.folders.join('/')}/${name}`).filter(([first]) => {
    const { near, name, otherNames = [] } = first!;
    const isExcluded = [name, ...otherNames].some((each) => layout.isExcluded(absentPath({ near, name: each })));
    return !isExcluded && !layout.isInDamagedPackage(near.path);
  });
  return [
    ...of('unusable', ({ entry }) => entry).map((same) => unusable(same, folder)),
    ...grouped(absent, missingFile, folder, 'are missing'),
    ...grouped(
      of('no-kernels', ({ entry }) => entry),
      missingKernels,
      folder,
      'lack kernels that their indexes name',
    ),
    ...of('no-entry', ({ entry, gpu }) => `${processorOf(gpu)} ${entry.path}`).map((same) =>
      noEntry(same, folder, isListed),
    ),
    ...of('unfollowed', ({ entry }) => entry.file!.tensile?.unfollowed).map(unfollowed),
    ...oddNames(folder),
  ];
}

function missingFile(same: Of<'absent'>[], { library, isPartial }: Folder): Defect {
  const { name, role, askedBy, refused } = same[0]!;
  const gpus = gpusOf(same);
  const isShared = isPartial && targetInName(name) === undefined;
  return {
    rule: 'missing-file',
    severity: isShared ? 'notice' : role === 'mapping' ? 'warning' : 'error',
    path: absentPath(same[0]!),
    ...targetFields(gpus),
    items: gpus.map((gpu) => `${name} ${gpu}`),
    files: [name],
    describe({ full, isMany }) {
      const held = refused?.file!.bundles.flatMap(({ images }) => images.map(loadsAs)) ?? [];
      const lead = refused
        ? `${quote(name)} holds code for ${listOf(distinct(held)) || 'no GPU'}, which does not load on ${full}.`
        : `${quote(name)} is missing, and ${full} ${isMany ? 'need' : 'needs'} it.`;
      const asker = askedBy ? ` ${quote(askedBy.place.name)} asks for it.` : '';
      return {
        subject: name,
        message: `${lead}${asker} ${effectOf(role, library)}.`,
        help: isShared ? 'The file may be in the package that all GPUs share. Add that package to the scan.' : REBUILD,
      };
    },
  };
}

function missingKernels(same: Of<'no-kernels'>[], { library }: Folder): Defect {
  const { entry, askedBy, role } = same[0]!;
  const names = distinct(same.flatMap((each) => each.names));
  return {
    rule: 'missing-kernel',
    path: entry.path,
    ...targetFields(gpusOf(same)),
    items: names.map((name) => `${entry.place.name} ${name}`),
    describe: ({ full }) => ({
      subject: entry.place.name,
      message: `${quote(entry.place.name)} lacks ${plural(names.length, 'kernel')} that ${quote(askedBy.place.name)} names for ${full}. ${names.length === 1 ? 'That is' : 'One is'} ${quote(names[0]!)}. ${effectOf(role, library)}.`,
      help: 'The index and the code object are from different builds. Build the folder again from clean, and package all of it.',
    }),
  };
}

function unusable(same: Of<'unusable'>[], { library }: Folder): Defect {
  const { entry, role, why } = same[0]!;
  return {
    rule: 'corrupt-file',
    path: entry.path,
    targets: gpusOf(same),
    items: [entry.place.name],
    describe: ({ full }) => ({
      message: `${why ? `The index is damaged: ${why}` : `The file is ${placeholderIn(entry.file!)}, and not a code object`}. ${effectOf(role, library)} on ${full}.`,
      help: 'Build or download the file again, and check for a full disk or a packaging step that rewrites it.',
    }),
  };
}

function noEntry(same: Of<'no-entry'>[], { library }: Folder, isListed: boolean): Defect {
  const { entry, role, has } = same[0]!;
  const [gpu] = gpusOf(same) as [string];
  return {
    rule: isListed ? 'missing-target' : 'uneven-targets',
    path: entry.path,
    target: gpu,
    units: 1,
    items: [`${role} ${gpu}`],
    describe({ full, isMany }, wasServed) {
      const what = role === 'master' ? 'solution' : role === 'transform' ? 'code' : 'operation';
      const effect =
        role === 'master' ? `${library} finds no tuned kernel for any matrix multiplication` : effectOf(role, library);
      const others = has.length > 0 ? ` It has only ${listOf(distinct(has).sort(byTarget), 12)}.` : '';
      return {
        subject: entry.place.name,
        message: `${quote(entry.place.name)} ${wasServed ? 'lost its' : 'has no'} ${what} for ${full}.${others} ${effect} on ${isMany ? 'those GPUs' : 'that GPU'}.`,
        help: entry.target
          ? 'Generate this file again, and check the step that copies or renames it.'
          : 'This one file must hold every target. Check that the build does not overwrite it for each GPU.',
      };
    },
  };
}

function unfollowed(same: Of<'unfollowed'>[]): Defect {
  const entries = distinct(same.map(({ entry }) => entry));
  const reason = entries[0]!.file!.tensile?.unfollowed;
  const more =
    entries.length > 1 ? ` The same holds for ${plural(entries.length - 1, 'more index', 'more indexes')}.` : '';
  return {
    rule: 'not-inspected',
    path: entries[0]!.path,
    items: ['unfollowed'],
    describe: () => ({
      message: `This Tensile index was not read, because ${reason ?? 'an older fatcheck made the scan'}. A file or kernel that it names may be missing.${more}`,
      help: reason
        ? 'To have it checked, ship it as a plain MessagePack file (`Tensile_LIBRARY_FORMAT=msgpack`), or upgrade fatcheck for a newer format.'
        : 'Scan the build again.',
    }),
  };
}

function oddNames({ entries, path }: Folder): Defect[] {
  const odd = entries.filter(({ place }) => /(sramecc|:).*\.(co|hsaco)$/.test(place.name));
  if (odd.length === 0) return [];
  return [
    {
      rule: 'runtime-hazard',
      cause: 'file-name',
      path,
      units: odd.length,
      items: odd.map(({ place }) => place.name),
      describe: () => ({
        message: `${plural(odd.length, 'code object')} ${odd.length === 1 ? 'has' : 'have'} \`sramecc\` or \`:\` in the name, such as ${quote(odd[0]!.place.name)}. The loader tries no such name, only the endings \`-xnack-\` and \`-xnack+\`.`,
        help: "Leave `sramecc` out of the targets that Tensile is given, and keep its files' names when packaging.",
      }),
    },
  ];
}

/** Returns one defect for each file, or one for the folder where many files are at fault for the same GPUs. */
function grouped<T extends Trouble>(
  files: T[][],
  defectOf: (same: T[], folder: Folder) => Defect,
  folder: Folder,
  what: string,
): Defect[] {
  const all = files.map((same) => ({ role: same[0]!.role, defect: defectOf(same, folder) }));
  const kinds = groupBy(all, ({ defect }) => `${defect.severity} ${defect.targets!.join()}`);
  return [...kinds.values()].flatMap((group) => {
    const defects = group.map(({ defect }) => defect);
    // The first file's effect is shown. It is the gravest, since Tensile's master index is opened before what it names.
    const { role, defect: first } = group[0]!;
    if (group.length <= (first.severity === 'notice' ? 1 : MAX_SEPARATE)) return defects;
    const names = listOf(
      defects.map(({ path }) => quote(baseName(path))),
      3,
    );
    return {
      ...first,
      path: folder.path,
      units: group.length,
      items: defects.flatMap(({ items }) => items),
      files: defects.flatMap((defect) => defect.files ?? []),
      describe: (gpus) => ({
        message: `${formatCount(group.length)} files for ${gpus.full} ${what}. They are ${names}. ${effectOf(role, folder.library)}.`,
        help: first.describe(gpus).help,
      }),
    };
  });
}

function absentPath({ near, name }: { near: FolderFile; name: string }): string {
  return pathIn(folderPath(near.place), name);
}

/** Returns one target for each affected GPU, in the first xnack mode that failed. The default mode is tried first. */
function gpusOf(same: Trouble[]): string[] {
  return [...groupBy(same, ({ gpu }) => processorOf(gpu)).values()].map(([first]) => first!.gpu).sort(byTarget);
}

function targetFields(gpus: string[]): Pick<Defect, 'target' | 'targets'> {
  return { target: gpus.length === 1 ? gpus[0] : undefined, targets: gpus };
}
