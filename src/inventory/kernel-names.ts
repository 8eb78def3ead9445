// Parts of a kernel's name that change from build to build while the kernel does not.
import { entryOf } from '../util/collections.js';
import type { Bundle } from './code.js';

const MAY_VARY = /^__nv_static_|_GLOBAL__N__|_INTERNAL_|CUB_|THRUST_/;
/** clang appends a hash of the command line to an internal name. */
const COMMAND_HASH = /(\.|__)(intern|static|anon)(\.|__)[\da-f]+$/;
const LONGEST_COMMAND_HASH = 50;
/** A length, and the start of an identifier that nvcc makes for a source file, or CUB and Thrust for a build. */
const MADE_UP = /(\d+)(?:(_GLOBAL__N__|_INTERNAL_)[\da-f]{8}_(\d+)_|(CUB|THRUST)_\d+_(?=SM_|\d))/g;

const known = new WeakMap<string[], string[]>();

export function namesKernels({ bundles }: { bundles: Bundle[] }): boolean {
  return bundles.some(({ kernelNames }) => kernelNames);
}

/** A bundle's `kernelNames`, in their order, as they are in every build. */
export function stableNames({ kernelNames = [] }: Pick<Bundle, 'kernelNames'>): string[] {
  return entryOf(known, kernelNames, () => {
    const stable = kernelNames.map(stableName);
    return stable.every((name, at) => name === kernelNames[at]) ? kernelNames : stable;
  });
}

/** It is still a valid mangled name. */
export function stableName(name: string): string {
  if (!COMMAND_HASH.test(name.slice(-LONGEST_COMMAND_HASH)) && !(name.startsWith('_') && MAY_VARY.test(name)))
    return name;
  // nvcc puts its file's id in front of an internal name.
  const [prefix = '', length = '0'] = /^__nv_static_(\d+)_/.exec(name) ?? [];
  const plain = name.slice(prefix ? prefix.length + Number(length) + 1 : 0).replace(COMMAND_HASH, '');

  let [stable, from] = ['', 0];
  for (const { 0: start, 1: digits, 2: scope, 3: fileLength, 4: library, index } of plain.matchAll(MADE_UP)) {
    if (index < from) continue;
    // The name before it may end in digits too, and no such identifier is 1,000 characters long.
    const rest = index + digits!.length;
    const own = [3, 2]
      .map((count) => digits!.slice(-count))
      .find((each) => isIdentifier(plain.slice(rest, rest + Number(each)), Number(each)));
    if (!own) continue;
    const file = plain.slice(index + start.length, index + start.length + Number(fileLength));
    const identifier = library ? `${library}_NS` : `${scope}${file}`;
    stable += `${plain.slice(from, rest - own.length)}${identifier.length}${identifier}`;
    from = rest + Number(own);
  }
  return stable + plain.slice(from);
}

function isIdentifier(text: string, length: number): boolean {
  return text.length === length && /^(_[A-Z_]+[\da-f]{8}_\d+_\w+|(CUB|THRUST)(_SM|_\d+[af]?|_NS)+)$/.test(text);
}
