import { takenApart } from '../analysis/component.js';
import { loaderOf, stemOfLibrary, withoutVersion } from '../analysis/loader.js';
import { demangle, familyOf } from '../demangle/demangle.js';
import type { FileRecord } from '../inventory/inventory.js';
import { distinct, groupBy } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { imagesInUse } from './hazards/refused-images.js';
import { isGone, type Judged, perLibrary, type Sides, sidesOf } from './linking.js';
import type { Check, Rule } from './rule.js';

/** The libraries of the system, ROCm and CUDA. They define none of a project's own symbols. */
const PLATFORM_STEMS = [
  String.raw`c|m|mvec|dl|rt|pthread|util|resolv|anl|atomic|stdc\+\+|c\+\+(abi)?|unwind|gcc_s|gomp|omp`,
  String.raw`amdhip64|amd_comgr|hsa-[\w-]+?|rccl|MIOpen|rocm[_-][\w-]+?`,
  String.raw`(hip|roc)(blas|fft|rand|solver|sparse|rtc|tensor|alution|dnn|tx|tracer|profiler|decode|jpeg|shmem)[\w-]*?`,
  String.raw`cuda|cudart|nccl|nvidia-ml|(cu(blas|dnn|fft|rand|solver|sparse|pti|file|tensor)|npp)[\w-]*?`,
  String.raw`nv(rtc|JitLink|ToolsExt|jpeg|fatbin|shmem)[\w-]*?`,
];
const PLATFORM_LIBRARY = new RegExp(String.raw`^(ld-linux|ld64\.|lib(${PLATFORM_STEMS.join('|')})(-[\da-f]{8})*\.so)`);

const ADD_TO_SCAN = ' If another library defines the symbol, add that library to the scan.';

/** The symbols by which a GPU compiler ties host code to device code. A correct build leaves none undefined. */
const LINK_SYMBOLS = [
  {
    pattern: /__device_stub__/,
    what: 'A kernel is launched and was never compiled',
    help: 'Add the source file that defines the kernel to the build, or instantiate its template.',
  },
  {
    pattern: /^__cudaRegisterLinkedBinary_/,
    what: 'Objects built with `-rdc` were linked without the device link',
    help: 'Add the device link: `nvcc -dlink`, or `CUDA_RESOLVE_DEVICE_SYMBOLS` in CMake.',
  },
  {
    pattern: /^__fatbinwrap_/,
    what: 'A device link was linked without one of its objects',
    help: 'Link every object that went into `nvcc -dlink`.',
  },
  {
    pattern: /^__hip_(fatbin|gpubin_handle)(_|$)/,
    what: 'Objects built with `-fgpu-rdc` were linked without the device link',
    help: 'Link with the HIP compiler and `-fgpu-rdc --hip-link`.',
  },
];

function kindOfSymbol(name: string): (typeof LINK_SYMBOLS)[number] | undefined {
  return LINK_SYMBOLS.find(({ pattern }) => pattern.test(name));
}

/** Finds undefined symbols that tie host to device code. `outside` lists unscanned libraries that may have them. */
const compilerSymbols: Check<{ items: string[]; outside: string[] }> = {
  *detect({ build }) {
    const loader = loaderOf(build);
    const imports = new Map(loader.linked.map((file) => [file, file.linking.imports?.filter(kindOfSymbol) ?? []]));
    const definers = loader.definersOf([...imports.values()].flat());
    for (const [file, symbols] of imports) {
      const items = symbols.filter((symbol) => !symbol.includes('@') && definers(symbol, file).length === 0);
      if (items.length === 0) continue;
      const outside = loader.dependenciesOf(file).outside.filter((name) => !PLATFORM_LIBRARY.test(name));
      yield { path: file.path, items, outside, severity: outside.length > 0 ? 'warning' : 'error' };
    }
  },
  describe({ items, outside }) {
    const { what, help } = kindOfSymbol(items[0]!)!;
    return {
      subject: familyOf(items[0]!).replace('__device_stub__', ''),
      message: `The file imports ${symbolList(items)}, which no scanned file defines. ${what}. ${effectUnless(outside)}`,
      help: help + (outside.length > 0 ? ADD_TO_SCAN : ''),
    };
  },
};

/** Finds imported symbols that a file of base defined, and that no shipped file defines now. */
export const lostSymbols = perLibrary(
  { change: 'loss' },
  function* (scene) {
    const sides = sidesOf(scene);
    if (!sides) return;
    const { base, head } = sides;
    const imports = sides.judged.flatMap((judged) =>
      head
        .importsOf(judged.file)
        .filter((symbol) => head.definers()(symbol, judged.file).length === 0 && !kindOfSymbol(symbol))
        .map((symbol) => ({ judged, symbol, name: withoutVersion(symbol) })),
    );
    const asked = imports.flatMap(({ symbol, name }) => [symbol, name]);
    const definers = base.definersOf(asked);
    const strongDefiners = base.definersOf(asked, ['exports']);
    const namesakes = head.definersOf(asked);
    for (const { judged, symbol, name } of imports) {
      const { file, old, onBase } = judged;
      const before = definers(name, onBase);
      if (before.length === 0 || !head.dependenciesOf(file).isAllRead) continue;
      // Whether the import failed on base too. If base's report has no symbol versions, only a lost name is new.
      const wasInVain = base.isComplete
        ? definers(symbol, onBase).length === 0 && old?.linking.imports?.includes(symbol)
        : namesakes(name, file).length > 0;
      if (wasInVain || before.every((definer) => goneWithLibrary(definer, judged, sides))) continue;
      const outside = mayHaveTakenOver(strongDefiners(name, onBase), judged, sides);
      const severity = outside.length > 0 ? ('warning' as const) : ('error' as const);
      yield { file, library: baseName(before[0]!.path), symbol, outside, severity };
    }
  },
  (failures, users, plural) => {
    const { library, symbol, outside } = failures[0]!;
    return {
      subject: familyOf(withoutVersion(symbol)),
      message: `${users} ${plural ? 'import' : 'imports'} ${symbolList(distinct(failures.map((each) => each.symbol)))}, which no shipped file defines now. In the base build, ${quote(library)} did. ${effectUnless(outside)}`,
      help: `Look for a source file that left the build, a function that is no longer exported, or a file that was not linked again.${outside.length > 0 ? ADD_TO_SCAN : ''}`,
    };
  },
);

/** Whether base's library for a symbol is gone, and `missing-file` already reports it or a library that needed it. */
function goneWithLibrary(definer: FileRecord, judged: Judged, sides: Sides): boolean {
  const { base, head } = sides;
  const gone = head.dependenciesOf(judged.file).outside.filter((name) => isGone(name, judged, sides));
  const libraries = gone.flatMap((name) => base.alike(name, judged.onBase).flatMap(({ file }) => file ?? []));
  if (libraries.includes(definer)) return true;
  const isShipped = head.alike(baseName(definer.path), judged.file).length > 0;
  return !isShipped && libraries.some((library) => base.dependenciesOf(library).files.has(definer));
}

/**
 * Returns the unscanned libraries that may now define a lost symbol. Any newly needed library may. So may any but the
 * system's, ROCm's and CUDA's, unless on base the file linked to a library with a strong definition of the symbol.
 */
function mayHaveTakenOver(strongDefiners: FileRecord[], { file, old }: Judged, { base, head }: Sides): string[] {
  const before = old && base.dependenciesOf(old);
  const wasBound = strongDefiners.some((definer) => before?.files.has(definer));
  const known = new Set([...(before?.files ?? [])].flatMap((each) => each?.linking?.needed ?? []).map(stemOfLibrary));
  return head
    .dependenciesOf(file)
    .outside.filter((name) => (old && !known.has(stemOfLibrary(name))) || (!wasBound && !PLATFORM_LIBRARY.test(name)));
}

/** Finds symbol versions that a file needs and the shipped library lacks. The file then fails to load at all. */
const lostVersions = perLibrary(
  { change: 'loss' },
  function* (scene) {
    const sides = sidesOf(scene);
    if (!sides?.base.isComplete) return;
    const { base, head } = sides;
    for (const { file, old, onBase } of sides.judged) {
      const inVain = old?.linking.versionsNeeded?.flatMap(({ library, versions }) =>
        versions.filter((each) => base.named(library, old).length === 0 || base.lacksVersion(library, each, old)),
      );
      for (const { library, versions } of file.linking.versionsNeeded ?? []) {
        if (base.alike(library, onBase).length === 0) continue;
        for (const version of versions)
          if (head.lacksVersion(library, version, file) && !inVain?.includes(version)) yield { file, library, version };
      }
    }
  },
  (failures, users, plural) => ({
    subject: failures[0]!.version,
    message: `${users} ${plural ? 'need' : 'needs'} the symbol version ${listOf(distinct(failures.map(({ version }) => quote(version))), 3)}, which the shipped ${quote(failures[0]!.library)} lacks. ${plural ? 'These files' : 'The file'} will not load.`,
    help: "Link against the library that is shipped, or put the version back in the library's version script.",
  }),
);

const deviceSymbols: Check<{ symbols: string[] }> = {
  *detect({ build, policyFor }) {
    for (const component of takenApart(build.components)) {
      const images = imagesInUse(component, policyFor).filter(({ unresolved }) => unresolved);
      for (const [target, own] of groupBy(images, (image) => image.target)) {
        const symbols = distinct(own.flatMap(({ unresolved }) => unresolved!));
        yield { path: component.path, component, target, symbols, items: symbols.map((each) => `${target} ${each}`) };
      }
    }
  },
  describe: ({ symbols }, { ids, products }) => ({
    subject: shorten(demangle(symbols[0]!), 80),
    message: `The GPU code for ${ids} uses ${symbolList(symbols)}, which that code does not define. The HIP runtime refuses such a code object, so none of its kernels will launch on ${products}.`,
    help: 'Define the symbol in the same source file, or link the files that share it with `-fgpu-rdc`.',
  }),
};

export const missingSymbol: Rule = {
  title: 'missing symbol',
  severity: 'error',
  findsLosses: true,
  remark: 'symbol missing',
  headline: (findings) => `${quote(shorten(findings[0]!.subject ?? '', 50))} undefined`,
  checks: [compilerSymbols, lostSymbols, lostVersions, deviceSymbols],
};

function effectUnless(outside: string[]): string {
  if (outside.length === 0) return 'Loading, or the first call, will fail.';
  return `Loading, or the first call, will fail unless the symbol is in ${listOf(outside.map(quote), 3)}.`;
}

function symbolList(symbols: string[]): string {
  const shown = symbols.slice(0, 3).map((symbol) => quote(shorten(symbol.replace(/^[^@]+/, demangle), 120)));
  return listOf([...shown, ...(symbols.length > 3 ? [plural(symbols.length - 3, 'more symbol')] : [])]);
}
