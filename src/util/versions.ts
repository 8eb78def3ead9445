import { baseName } from './paths.js';

const VERSION =
  /^(v|b|r|a|d|rc|dev|post|rocm|cu|fc|el)?\d+((a|b|rc)\d+)?$|^(g|git|h)?[\da-f]{7,64}$|^g[\da-f]{6}$|^[\da-z]{32}$/;
const COMPRESSION = /^(gz|xz|zst|zlib|bz2)$/;

/** Leaves out versions, dates, commit and auditwheel hashes, the glibc tag and the choice of compressor. Targets stay. */
export function withoutVersions(path: string): string {
  const isKept = (word: string): boolean => word !== '' && !VERSION.test(word) && !COMPRESSION.test(word);
  return path
    .replace(/\b(sm|compute)_(?=\d)|(?<=_)(sm|compute)_(?=\d)/g, '$1$2')
    .replace(/\.tgz\b/g, '.tar')
    .replace(/-manylinux[\w.]{0,99}?_(x86_64|aarch64|ppc64le)(?=\.whl)/g, '-linux_$1')
    .split('/')
    .map((name) =>
      name
        .split(/[-_.+~!]+/)
        .filter(isKept)
        .join('-'),
    )
    .join('/');
}

/** Also the numbers that end a word, as in `librocrand1` or `cp312`. */
export function withoutNumbers(path: string): string {
  return path.replace(/[a-z\d]+/gi, (word) => (/^(gfx|sm\d)/.test(word) ? word : word.replace(/(?<!\d)\d+$/, '')));
}

/** What a file's name keeps from one version or Python to the next. */
export function stemOf(path: string): string {
  return withoutNumbers(withoutVersions(baseName(path)));
}

/** Returns the tags in a path that name a Python or a toolkit, such as `cu126 cp312`. They are part of a package's name. */
export function variantOf(path: string): string {
  const tags = path.match(
    /(?<![a-z\d])(?:cp3\d+t?|py3\d+|cpython-3\d+|python3\.\d+|cu\d+|(?:cuda|rocm)[-_]?\d+(?:\.\d+)?)/g,
  );
  return [...new Set(tags)].join(' ');
}

/** Whether two variants are installed one at a time, so that neither makes up for the other. `cu126` goes with `cu126 cp312`. */
export function areAlternatives(a: string, b: string): boolean {
  const hasOwnTag = (one: string, other: string): boolean =>
    one.split(' ').some((tag) => !other.split(' ').includes(tag));
  return a !== '' && b !== '' && hasOwnTag(a, b) && hasOwnTag(b, a);
}
