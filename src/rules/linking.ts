// Compares what the dynamic loader finds on base and in the head. Only the libraries and symbols that base shipped
// itself are judged, since any other may come from the system, another package or the interpreter.
import { isLinked, type LinkedFile, type Loader, loaderOf, stemOfLibrary, withoutVersion } from '../analysis/loader.js';
import type { Problem, Words } from '../analysis/problem.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { Severity } from '../names/rules.js';
import { isDriver } from '../targets/releases.js';
import { distinct, groupBy } from '../util/collections.js';
import { baseName, containerOf, innerPath } from '../util/paths.js';
import { listOf, quote } from '../util/words.js';
import type { Check, Scene } from './rule.js';

/** A library or program of the head whose linking is checked, because its package has GPU code or had some. */
export interface Judged {
  file: LinkedFile;
  /** The file's earlier version on base. */
  old?: LinkedFile;
  /** The base file whose view of libraries is compared: this file's earlier version, or else one from its package. */
  onBase: FileRecord;
}

export interface Sides {
  base: Loader;
  head: Loader;
  judged: Judged[];
}

/** A file that cannot find a library that it needs, or a symbol in that library. */
export interface Failure {
  file: LinkedFile;
  library: string;
  severity?: Severity;
}

/** Models the dynamic loader for both builds. Undefined with no base, or if only base records all linking facts. */
export function sidesOf({ diff }: Scene): Sides | undefined {
  if (!diff) return undefined;
  const base = loaderOf(diff.base);
  const head = loaderOf(diff.head);
  if (base.isComplete && !head.isComplete) return undefined;
  const judged = [...groupBy(head.linked, ({ path }) => containerOf(path)).values()].flatMap((files) => {
    const olds = files.map((file) => diff.files.previous(file));
    const neighbour = olds.find(isLinked);
    if (!neighbour || !(head.isInGpuPackage(files[0]!) || base.isInGpuPackage(neighbour))) return [];
    return files.map((file, index): Judged => {
      const old = olds[index];
      return isLinked(old) ? { file, old, onBase: old } : { file, onBase: neighbour };
    });
  });
  return { base, head, judged };
}

/** Makes a check that merges the linking failures from `find` into one problem for each library in each package. */
export function perLibrary<F extends Failure>(
  fields: Pick<Problem, 'cause' | 'change'>,
  find: (scene: Scene) => Iterable<F>,
  describe: (failures: F[], users: string, plural: boolean) => Words,
): Check<{ failures: F[] }> {
  return {
    *detect(scene) {
      const keyOf = ({ file, library, severity }: F): string => [containerOf(file.path), library, severity].join('\0');
      for (const failures of groupBy(find(scene), keyOf).values()) {
        const { file, library, severity } = failures[0]!;
        yield { ...fields, path: file.path, items: [library], severity, failures };
      }
    },
    describe({ failures }) {
      const users = distinct(failures.map(({ file }) => quote(baseName(file.path))));
      return describe(failures, listOf(users, 5), users.length > 1);
    },
  };
}

/** Whether base shipped this library in some version, and the head does not ship it under the name that is needed. */
export function isGone(name: string, { file, old, onBase }: Judged, { base, head }: Sides): boolean {
  // A GPU driver library never counts as gone, since any shipped copy is only a stub to link against.
  if (head.named(name, file).length > 0 || isDriver(name)) return false;
  const needed = old?.linking.needed ?? [];
  const asked = needed.includes(name) ? [name] : needed.filter((each) => stemOfLibrary(each) === stemOfLibrary(name));
  const wasInVain = asked.some((each) => base.named(each, onBase).length === 0);
  return !wasInVain && base.alike(name, onBase).some((library) => library.file);
}

export const goneLibraries = perLibrary(
  { change: 'loss' },
  function* (scene) {
    const sides = sidesOf(scene);
    if (!sides) return;
    for (const judged of sides.judged) {
      const { file } = judged;
      for (const library of file.linking.needed.filter((name) => isGone(name, judged, sides)))
        yield { file, library, shipped: sides.head.alike(library, file)[0]?.name };
    }
  },
  ([failure], users, plural) => {
    const { library, shipped } = failure!;
    const state = shipped ? `the build ships only as ${quote(shipped)}` : 'the build no longer ships';
    return {
      subject: library,
      message: `${users} ${plural ? 'need' : 'needs'} ${quote(library)}, which ${state}. ${plural ? 'These files' : 'The file'} will not load.`,
      help: `${shipped ? 'Link against the library that is shipped' : 'Ship that library again'}.`,
    };
  },
);

/** Finds needed libraries that are shipped, but whose symbolic link is broken. This check needs no base. */
export const danglingLinks = perLibrary(
  {},
  function* ({ build }) {
    const loader = loaderOf(build);
    for (const file of loader.linked.filter((each) => loader.isInGpuPackage(each))) {
      for (const library of file.linking.needed) {
        const named = loader.named(library, file);
        const real = named.find((each) => loader.isDangling(library, each, file));
        if (real && named.every(({ isSoname }) => isSoname)) yield { file, library, real: baseName(real.path) };
      }
    }
  },
  ([failure], users, plural) => ({
    subject: failure!.library,
    message: `${users} ${plural ? 'need' : 'needs'} ${quote(failure!.library)}, which is a link to nothing. ${plural ? 'These files' : 'The file'} will not load.`,
    help: `Point the link at ${quote(failure!.real)}, which is in the same folder.`,
  }),
);

/** Finds libraries and symbols that are still shipped, but that the dynamic loader found on base and now cannot. */
export const unreachedLibraries = perLibrary(
  { cause: 'library-path', change: 'other' },
  function* (scene) {
    const sides = sidesOf(scene);
    if (!sides) return;
    const { base, head } = sides;
    const topLevel = new Set(head.topLevel());
    const loads = sides.judged.flatMap(({ file, old }) => {
      // Files are skipped if only base was scanned as a whole file system, in which absolute paths can be resolved.
      const isComparable = old && topLevel.has(file) && (head.isRooted(file.path) || !base.isRooted(old.path));
      return isComparable ? { top: file, old, before: base.load(old), after: head.load(file) } : [];
    });
    const definersOnBase = base.definersOf(
      loads.flatMap(({ after }) => after.unresolved.map(({ symbol }) => withoutVersion(symbol))),
    );
    for (const { top, old, before, after } of loads) {
      const reached = new Set(before.found.map(stemOfLibrary));
      for (const { name } of before.unfound) reached.delete(stemOfLibrary(name));
      const unfound = after.unfound.filter(({ name }) => reached.has(stemOfLibrary(name)));
      for (const { file, name } of unfound) {
        const [shipped] = head.named(name, top);
        if (shipped) yield { file, library: name, place: shipped.path };
      }
      // If a library is not found, its missing symbols are not reported as well.
      if (unfound.length > 0) continue;
      const inVain = new Set(before.unresolved.map(({ symbol }) => symbol));
      for (const { file, symbol, definer } of after.unresolved) {
        if (!inVain.has(symbol) && definersOnBase(withoutVersion(symbol), old).some((each) => before.files.has(each)))
          yield { file, library: baseName(definer.path), place: definer.path };
      }
    }
  },
  ([failure], users, plural) => ({
    message: `${users} no longer ${plural ? 'reach' : 'reaches'} ${quote(failure!.library)}, which is shipped as ${quote(innerPath(failure!.place))}. ${plural ? 'These files load' : 'The file loads'} only if something else has loaded that library first.`,
    help: 'Link against that library, and put its folder in the run path, relative to `$ORIGIN`, as with `INSTALL_RPATH`. If the library has another name than the one that is needed, add a link with that name.',
  }),
);
