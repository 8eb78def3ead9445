// Shortens long kernel names that differ in only a few words, as instances of one template do.
import { groupBy } from '../../../util/collections.js';

/** A stretch of text that the names share is replaced by `…` only if it has more characters than this. */
const MAX_KEPT = 14;
/** Matches namespace prefixes such as `std::`. Without the `\b`, a long word would take quadratic time. */
const NAMESPACES = /(?:\b\w+|\(anonymous namespace\))::/g;

/** Shortens each name to the words in which it differs from the others. Different names stay different. */
export function differences(names: string[]): string[] {
  if (names.length < 2) return names;
  const split = names.map(piecesOf);
  const telling = names.map(() => new Set<number>());
  // The names are compared from the left. Wherever a group of names disagrees, it splits into smaller groups.
  const groups = [{ members: [...names.keys()], from: 0 }];
  for (const { members, from } of groups) {
    const first = split[members[0]!]!;
    let at = from;
    while (at < first.length && members.every((each) => split[each]![at] === first[at])) at++;
    const branches = groupBy(members, (each) => split[each]![at]);
    if (branches.size === 1) continue;
    // Where names differ at a separator (an odd index), the words on both sides are kept too.
    for (const each of members)
      for (const near of at % 2 ? [at - 1, at, at + 1] : [at]) if (near < split[each]!.length) telling[each]!.add(near);
    for (const branch of branches.values()) if (branch.length > 1) groups.push({ members: branch, from: at + 1 });
  }

  const short = split.map((pieces, index) => elided(pieces, telling[index]!));
  const bare = short.map(withoutNamespaces);
  return new Set(bare).size === new Set(short).size ? bare : short;
}

export function withoutNamespaces(name: string): string {
  return name.includes('::') ? name.replace(NAMESPACES, '') : name;
}

/** Splits a name into alternating words and separators. A C++ argument such as `float const*` is one word. */
function piecesOf(name: string): string[] {
  return name.split(name.includes('(') ? /((?:, |[<>]|(?<=[\w>])\((?![\w:]+\)-?\d))+)/ : /(_+)/);
}

function elided(pieces: string[], telling: Set<number>): string {
  let [text, from] = ['', 0];
  for (const at of [...[...telling].sort((a, b) => a - b), pieces.length]) {
    const stretch = pieces.slice(from, at);
    const space = pieces[1]?.startsWith('_') ? '_' : ' ';
    const [before, after] = [from > 0 ? space : '', at < pieces.length ? space : ''];
    text += stretch.join('').length > MAX_KEPT ? `${before}…${after}` : stretch.join('');
    text += pieces[at] ?? '';
    from = at + 1;
  }
  return text;
}
