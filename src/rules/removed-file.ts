import type { Component } from '../analysis/component.js';
import type { StorePiece } from '../analysis/store.js';
import { type Fate, fateOf } from '../compare/fate.js';
import { targetsLost } from '../compare/losses.js';
import { type Diff, type KeptChange, keptIn } from '../compare/types.js';
import type { FileRecord } from '../inventory/inventory.js';
import { namesKernels, stableNames } from '../inventory/kernel-names.js';
import { overlap, serves } from '../targets/serves.js';
import { distinct, groupBy, sum } from '../util/collections.js';
import { baseName, containersOf, nameOf, outermostIn } from '../util/paths.js';
import { formatCount, formatSize, listOf, plural, quote, shorten } from '../util/words.js';
import { unitsIn } from './gaps.js';
import { isNoBinary } from './lost-unfollowed.js';
import type { Check, Rule } from './rule.js';

const HELP =
  'If it should still ship, check the build and install rules. Otherwise nothing is needed: the warning ends with the merge.';
const MAX_SEPARATE = 5;

/** Finds removed components whose kernels did not move. Removing a library, package or Tensile folder is an error. */
export const removedComponents: Check<{ component: Component; fate: Fate }> = {
  *detect({ diff, policyFor }) {
    if (!diff) return;
    const removed = diff.components.flatMap(({ state, base }) =>
      state === 'removed' ? { component: base, fate: fateOf(base, diff, policyFor(base)) } : [],
    );
    // A package is not gone if the head has a version of it, or has some of its code.
    const livingOn = new Set([
      ...[...diff.files].map(([from]) => from.path),
      ...keptIn(diff).flatMap(({ base }) => containersOf(base.path)),
      ...removed.flatMap(({ component, fate }) => (fate === 'lost' ? [] : containersOf(component.path))),
    ]);

    for (const { component, fate } of removed.filter((each) => each.fate !== 'moved')) {
      const { path, targets, listsKernels, loadedBy } = component;
      const isPackageGone = containersOf(path).some((container) => !livingOn.has(container));
      const isNeeded = isLibrary(component) || loadedBy !== undefined || isPackageGone;
      const isGuarded = targetsLost(targets, [], policyFor(component)).some(({ severity }) => severity === 'error');
      const problem = { path, component, targets, fate };
      if (fate === 'lost' && isNeeded && isGuarded && listsKernels && namesKernels(component))
        yield { ...problem, severity: 'error', change: 'loss' };
      else yield { ...problem, change: 'other' };
    }
  },
  describe({ component: { targets, sizes, traits }, severity, fate }) {
    const held = targets.length > 0 ? `, with code for ${listOf(targets, 6)}` : '';
    const whereKernels = severity ? 'Its kernels did not move to another file.' : '';
    const effect =
      fate === 'copy' ? 'Other files have the same kernels.' : (traits.effect?.('each of those GPUs') ?? whereKernels);
    return {
      message:
        `The ${traits.isFolder ? 'whole folder' : 'file'} was on base and is gone. It was ${formatSize(sizes.size)}${held}. ${effect}`.trim(),
      help: severity ? 'Check the build and install rules.' : HELP,
    };
  },
};

/** Whether a component is a library, and not a program, object or folder. kpack archives count as their library. */
function isLibrary({ members, own, traits }: Component): boolean {
  if (members) return members.some(isLibrary);
  if (!own) return !traits.isFolder;
  return (
    own.kind === 'archive' || (own.kind === 'linked' && !(own.isProgram ?? !/\.(so(\.\d+)*|dll|pyd)$/.test(own.path)))
  );
}

/** Finds files for single GPUs that are gone from a component which is still there, such as a folder's code object. */
export const removedPieces: Check<{ files: FileRecord[]; effect?: string }> = {
  *detect({ diff, policyFor }) {
    if (!diff) return;
    const replaced = new Set([...diff.files].filter(([, to]) => isNoBinary(to)).map(([from]) => from.path));
    const isReplaced = ({ path }: FileRecord): boolean => outermostIn(replaced, path) !== undefined;
    for (const change of keptIn(diff).filter(({ head }) => head.state === 'read')) {
      const component = change.head;
      const missed = missedPieces(change, diff).filter(
        ({ file, target }) => !isReplaced(file) && (target === undefined || policyFor(component).counts(target)),
      );
      const gone = [...groupBy(missed, ({ file }) => file)].map(([file, pieces]) => ({
        file,
        targets: distinct(pieces.flatMap(({ target }) => target ?? [])),
        effect: pieces[0]!.effect,
      }));
      for (const group of groupBy(gone, ({ targets }) => targets.join()).values()) {
        const { targets } = group[0]!;
        const target = targets.length === 1 ? targets[0] : undefined;
        const common = { component, target, targets, change: 'other' as const };
        if (group.length > MAX_SEPARATE)
          yield { ...common, path: component.path, units: group.length, files: group.map(({ file }) => file) };
        else for (const { file, effect } of group) yield { ...common, path: file.path, files: [file], effect };
      }
    }
  },
  describe({ files, effect = 'Loading it by name will fail.', targets }, { full }) {
    const gpus = targets!.length > 0 ? ` for ${full}` : '';
    if (files.length === 1) return { message: `The file was on base${gpus} and is gone. ${effect}`, help: HELP };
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

function missedPieces({ base, head }: KeptChange, diff: Diff): StorePiece[] {
  const roles = groupBy(head.pieces ?? [], ({ role }) => role);
  const gone = (base.pieces ?? []).filter(({ role, target, file, effect }) => {
    const twins = roles.get(role) ?? [];
    if (target === undefined) return effect !== undefined && twins.length === 0;
    if (
      twins.some((twin) => twin.target !== undefined && (overlap(twin.target, target) || serves([twin.target], target)))
    )
      return false;
    return effect === undefined
      ? !diff.files.next(file)
      : head.traits.demand === 'none' || head.coverage(target).served > 0;
  });
  // A file that is gone for every GPU at once is not reported if it seems renamed or repacked: the component still has
  // one of its kernels or, if the file listed none, has a new kind of file.
  const oldRoles = new Set(base.pieces?.map(({ role }) => role));
  const hasNewRole = [...roles.keys()].some((role) => !oldRoles.has(role));
  const livesOn = (file: FileRecord): boolean =>
    namesKernels(file) ? file.bundles.flatMap(stableNames).some((name) => head.kernels().has(name)) : hasNewRole;
  return gone.filter(({ role, effect, file }) => effect !== undefined || roles.has(role) || !livesOn(file));
}

export const removedFile: Rule = {
  title: 'removed file',
  severity: 'warning',
  gravest: 'error',
  needsBase: true,
  findsLosses: true,
  remark: 'file removed',
  headline: (findings) =>
    `${unitsIn(findings) === 1 ? quote(shorten(nameOf(findings[0]!.path), 50)) : plural(unitsIn(findings), 'file')} removed`,
  checks: [removedComponents, removedPieces],
};
