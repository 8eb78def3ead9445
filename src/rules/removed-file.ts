import type { Piece } from '../build/store.js';
import type { ComponentPair, Diff } from '../compare/diff.js';
import { targetsOf } from '../report/finding.js';
import { withProduct } from '../targets/products.js';
import { isFor, overlap, serves } from '../targets/serves.js';
import { distinct, groupBy, sum } from '../util/collections.js';
import { baseName, containersOf, nameOf } from '../util/paths.js';
import { formatCount, formatSize, listOf, plural, quote, shorten } from '../util/words.js';
import { unitsIn } from './gaps.js';
import type { Context, Draft, Rule } from './rule.js';

const HELP =
  'If it should still ship, check the build and install rules. Otherwise nothing is needed: the warning ends with the merge.';
const MAX_SEPARATE = 5;

export const removedFile: Rule = {
  title: 'removed file',
  kind: 'gap',
  severity: 'warning',
  needsBase: true,
  remark: 'file removed',
  headline: (findings) =>
    `${unitsIn(findings) === 1 ? quote(shorten(nameOf(findings[0]!.path), 50)) : plural(unitsIn(findings), 'file')} removed`,
  *check(context) {
    const { diff } = context;
    if (!diff) return;
    for (const { path, targets, sizes, traits } of diff.removed) {
      if (context.reported(['lost-target'], path).length > 0) continue;
      const held = targets.length > 0 ? `, with code for ${listOf(targets, 6)}` : '';
      yield {
        path,
        targets,
        compared: true,
        message:
          `${traits.isFolder ? 'The whole folder' : 'It'} was on base and is gone. It was ${formatSize(sizes.size)}${held}. ${traits.effect?.('each of those GPUs') ?? ''}`.trim(),
        help: HELP,
      };
    }
    const replaced = new Set(diff.replaced.map(({ from }) => from.path));
    for (const pair of diff.pairs) yield* removedPieces(context, diff, replaced, pair);
  },
};

/** The files for single GPUs that a component has lost while it is still there. */
function* removedPieces(
  context: Context,
  { files }: Diff,
  replaced: Set<string>,
  { base, head }: ComponentPair,
): Generator<Draft> {
  if (!base.pieces || head.state !== 'read') return;
  const listed = context.policyFor(head).targets;
  const roles = groupBy(head.pieces ?? [], ({ role }) => role);
  const said = context.reported(['missing-file', 'missing-target', 'lost-target'], head.path);
  const isMissed = ({ role, target, file, effect }: Piece): boolean => {
    const twins = roles.get(role) ?? [];
    if ([file.path, ...containersOf(file.path)].some((path) => replaced.has(path))) return false;
    if (target === undefined) return effect !== undefined && twins.length === 0;
    if (
      twins.some((twin) => twin.target !== undefined && (overlap(twin.target, target) || serves([twin.target], target)))
    )
      return false;
    if (
      said.some((finding) => targetsOf(finding).some((each) => isFor(each, target))) ||
      listed?.some((each) => isFor(target, each)) === false
    )
      return false;
    return effect === undefined
      ? twins.length > 0 && !files.has(file)
      : head.traits.demand === 'none' || head.coverage(target).served > 0;
  };

  const gone = [...groupBy(base.pieces.filter(isMissed), ({ file }) => file)].map(([file, pieces]) => ({
    file,
    targets: distinct(pieces.flatMap(({ target }) => target ?? [])),
    effect: pieces[0]!.effect ?? 'Its twins for other GPUs are still there, so loading it by name will fail.',
  }));
  for (const group of groupBy(gone, ({ targets }) => targets.join()).values()) {
    const { targets, effect } = group[0]!;
    const common = { target: targets.length === 1 ? targets[0] : undefined, targets, compared: true, help: HELP };
    const gpus = targets.length > 0 ? ` for ${listOf(targets.map(withProduct), 4)}` : '';
    if (group.length <= MAX_SEPARATE) {
      for (const { file } of group)
        yield { ...common, path: file.path, message: `It was on base${gpus} and is gone. ${effect}` };
      continue;
    }
    const names = listOf(
      group.map(({ file }) => quote(baseName(file.path))),
      3,
    );
    const size = formatSize(sum(group, ({ file }) => file.size));
    const message = `${formatCount(group.length)} files${gpus} were on base and are gone. They are ${names}, ${size} in all.`;
    yield { ...common, path: head.path, units: group.length, message };
  }
}
