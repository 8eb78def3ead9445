import { type Component, isOrphan } from '../analysis/component.js';
import type { Problem } from '../analysis/problem.js';
import type { Piece } from '../analysis/store.js';
import type { ComponentPair, Diff } from '../compare/diff.js';
import type { Bundle } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { namesKernels, stableNames } from '../inventory/kernel-names.js';
import { isForListed, overlap, serves } from '../targets/serves.js';
import { type Vendor, vendorOf } from '../targets/target.js';
import { distinct, entryOf, groupBy, sum } from '../util/collections.js';
import { baseName, containersOf, nameOf } from '../util/paths.js';
import { formatCount, formatSize, listOf, plural, quote, shorten } from '../util/words.js';
import { unitsIn } from './gaps.js';
import { type Check, diffsOf, type Rule } from './rule.js';

const HELP =
  'If it should still ship, check the build and install rules. Otherwise nothing is needed: the warning ends with the merge.';
const MAX_SEPARATE = 5;

/** A component is gone, and its kernels did not move. It is an error if users lose a library, package or Tensile folder. */
export const removedComponents: Check<Problem & { component: Component }> = {
  *detect(scene) {
    for (const diff of diffsOf(scene)) {
      const moved = diff.removed.filter((component) => diff.followed.has(component));
      const gone = diff.removed.filter((component) => !diff.followed.has(component));
      const copied = withCopyIn(
        diff.head.components.filter((each) => !isOrphan(each)),
        gone,
      );
      const kept = new Set(
        [...moved, ...copied, ...diff.pairs.map(({ base }) => base)].flatMap(({ path }) => containersOf(path)),
      );
      const isPackageGone = ({ path }: Component): boolean =>
        containersOf(path).some((container) => !kept.has(container) && !diff.paths.has(container));

      for (const component of gone) {
        const { path, targets, listsKernels } = component;
        const isNeeded = isLibrary(component) || component.loadedBy !== undefined || isPackageGone(component);
        const isLoss = isNeeded && listsKernels && namesKernels(component) && !copied.has(component);
        const matters = scene.policyFor(component).targets?.some((gpu) => component.coverage(gpu).served > 0) ?? true;
        yield {
          path,
          component,
          targets,
          ...(isLoss && matters ? { severity: 'error', change: 'loss' } : { change: 'other' }),
        };
      }
    }
  },
  describe({ component: { targets, sizes, traits }, severity }) {
    const held = targets.length > 0 ? `, with code for ${listOf(targets, 6)}` : '';
    const effect =
      traits.effect?.('each of those GPUs') ?? (severity ? 'None of its kernels is in any other file.' : '');
    return {
      message:
        `${traits.isFolder ? 'The whole folder' : 'It'} was on base and is gone. It was ${formatSize(sizes.size)}${held}. ${effect}`.trim(),
      help: severity ? 'Check the build and install rules. If it is meant to go, waive this.' : HELP,
    };
  },
};

/** A split library's archives count as that library. */
function isLibrary({ members, own, traits }: Component): boolean {
  if (members) return members.some(isLibrary);
  if (!own) return !traits.isFolder;
  return (
    own.kind === 'archive' || (own.kind === 'linked' && !(own.isProgram ?? !/\.(so(\.\d+)*|dll|pyd)$/.test(own.path)))
  );
}

/** Those holders of which some kernel is in one of these places, for the same vendor. */
function withCopyIn<T extends { bundles: Bundle[] }>(places: { bundles: Bundle[] }[], holders: T[]): Set<T> {
  const keysOf = (bundle: Bundle): [Vendor | undefined, string[]] => [
    vendorOf(bundle.images[0]?.target ?? ''),
    stableNames(bundle),
  ];
  const wanted = new Map<Vendor | undefined, Map<string, boolean>>();
  for (const [vendor, names] of holders.flatMap(({ bundles }) => bundles.map(keysOf)))
    for (const name of names) entryOf(wanted, vendor, () => new Map()).set(name, false);
  for (const bundle of wanted.size > 0 ? places.flatMap(({ bundles }) => bundles) : []) {
    const [vendor, names] = keysOf(bundle);
    for (const name of names) if (wanted.get(vendor)?.has(name)) wanted.get(vendor)!.set(name, true);
  }
  return new Set(
    holders.filter(({ bundles }) =>
      bundles.map(keysOf).some(([vendor, names]) => names.some((name) => wanted.get(vendor)!.get(name))),
    ),
  );
}

/** Files for single GPUs that a component has lost while it is still there. */
export const removedPieces: Check<Problem & { files: FileRecord[]; effect?: string }> = {
  *detect(scene) {
    for (const diff of diffsOf(scene)) {
      const replaced = new Set(diff.replaced.map(({ from }) => from.path));
      for (const pair of diff.pairs.filter(({ head }) => head.state === 'read')) {
        const listed = scene.policyFor(pair.head).targets;
        const missed = missedPieces(pair, diff).filter(
          ({ file, target }) =>
            ![file.path, ...containersOf(file.path)].some((path) => replaced.has(path)) &&
            (target === undefined || isForListed(target, listed)),
        );
        const gone = [...groupBy(missed, ({ file }) => file)].map(([file, pieces]) => ({
          file,
          targets: distinct(pieces.flatMap(({ target }) => target ?? [])),
          effect: pieces[0]!.effect,
        }));
        for (const group of groupBy(gone, ({ targets }) => targets.join()).values()) {
          const { targets } = group[0]!;
          const common = {
            component: pair.head,
            target: targets.length === 1 ? targets[0] : undefined,
            targets,
            change: 'other' as const,
          };
          if (group.length > MAX_SEPARATE)
            yield { ...common, path: pair.head.path, units: group.length, files: group.map(({ file }) => file) };
          else for (const { file, effect } of group) yield { ...common, path: file.path, files: [file], effect };
        }
      }
    }
  },
  describe({ files, effect = 'Loading it by name will fail.', targets }, { full }) {
    const gpus = targets!.length > 0 ? ` for ${full}` : '';
    if (files.length === 1) return { message: `It was on base${gpus} and is gone. ${effect}`, help: HELP };
    const names = listOf(
      files.map(({ path }) => quote(baseName(path))),
      3,
    );
    const size = formatSize(sum(files, (file) => file.size));
    return {
      message: `${formatCount(files.length)} files${gpus} were on base and are gone. They are ${names}, ${size} in all.`,
      help: HELP,
    };
  },
};

function missedPieces({ base, head }: ComponentPair, diff: Diff): Piece[] {
  const roles = groupBy(head.pieces ?? [], ({ role }) => role);
  const gone = (base.pieces ?? []).filter(({ role, target, file, effect }) => {
    const twins = roles.get(role) ?? [];
    if (target === undefined) return effect !== undefined && twins.length === 0;
    if (
      twins.some((twin) => twin.target !== undefined && (overlap(twin.target, target) || serves([twin.target], target)))
    )
      return false;
    return effect === undefined
      ? !diff.files.has(file)
      : head.traits.demand === 'none' || head.coverage(target).served > 0;
  });
  // A file that went for every GPU at once may only have a new name.
  const isAlone = ({ role, effect }: Piece): boolean => effect === undefined && !roles.has(role);
  const renamed = withCopyIn(
    head.files,
    gone.filter(isAlone).map(({ file }) => file),
  );
  return gone.filter(({ file }) => !renamed.has(file));
}

export const removedFile: Rule = {
  title: 'removed file',
  severity: 'warning',
  gravest: 'error',
  needsBase: true,
  remark: 'file removed',
  headline: (findings) =>
    `${unitsIn(findings) === 1 ? quote(shorten(nameOf(findings[0]!.path), 50)) : plural(unitsIn(findings), 'file')} removed`,
  checks: [removedComponents, removedPieces],
};
