import type { Build } from '../analysis/build.js';
import { takenApart } from '../analysis/component.js';
import { librariesOf } from '../analysis/libraries.js';
import type { Problem, Words } from '../analysis/problem.js';
import { demangle, familyOf } from '../demangle/demangle.js';
import type { FileRecord } from '../inventory/inventory.js';
import { kindOfSymbol, type LinkSymbol } from '../inventory/link-symbols.js';
import { distinct, groupBy } from '../util/collections.js';
import { withoutVersions } from '../util/versions.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { imagesInUse } from './hazards/refused-images.js';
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

const ADVICE: Record<LinkSymbol, [what: string, help: string]> = {
  stub: [
    'A kernel is launched and was never compiled',
    'Add the source file that defines the kernel to the build, or instantiate its template.',
  ],
  'nvcc-link': [
    'Objects built with `-rdc` were linked without the device link',
    'Add the device link: `nvcc -dlink`, or `CUDA_RESOLVE_DEVICE_SYMBOLS` in CMake.',
  ],
  'nvcc-object': [
    'A device link was linked without one of its objects',
    'Link every object that went into `nvcc -dlink`.',
  ],
  'hip-link': [
    'Objects built with `-fgpu-rdc` were linked without the device link',
    'Link with the HIP compiler and `-fgpu-rdc --hip-link`.',
  ],
};

interface Undefined extends Problem {
  items: string[];
  /** The libraries outside the scan that may define them. */
  outside: string[];
}

const compilerSymbols: Check<Undefined> = {
  *detect({ build }) {
    for (const [file, items] of undefinedIn(build, build.inventory.files, kindOfSymbol)) {
      const outside = outsideLibraries(file, build).filter((name) => !PLATFORM_LIBRARY.test(name));
      yield { path: file.path, items, outside, severity: outside.length > 0 ? 'warning' : 'error' };
    }
  },
  describe(problem) {
    const [what, help] = ADVICE[kindOfSymbol(problem.items[0]!)!];
    return { ...wordsFor(problem, 'no scanned file defines', ` ${what}.`), help: help + elsewhere(problem) };
  },
};

export const lostSymbols: Check<Undefined> = {
  *detect({ diff }) {
    if (!diff) return;
    const { base, head, formerFiles } = diff;
    const missing = undefinedIn(head, librariesOf(head).withGpuCode, (symbol) => !kindOfSymbol(symbol));
    const definersOf = librariesOf(base).definersOf([...missing.values()].flat(), 'strong');
    for (const [file, symbols] of missing) {
      const old = formerFiles.get(file);
      const wasDefined = (symbol: string): boolean =>
        definersOf(symbol).some(({ path }) => librariesOf(base).isInstalledWith(path, old?.path ?? path));
      const items = symbols.filter(wasDefined);
      if (items.length === 0) continue;
      const known = new Set(old?.linking?.needed.map(withoutVersions));
      const outside = outsideLibraries(file, head).filter(
        (name) => !known.has(withoutVersions(name)) && (old || !PLATFORM_LIBRARY.test(name)),
      );
      yield { path: file.path, items, outside, change: 'other', severity: outside.length > 0 ? 'warning' : 'error' };
    }
  },
  describe: (problem) => ({
    ...wordsFor(problem, 'base defined and no scanned file defines now'),
    help: `Look for a source file that left the build, or a function that is no longer exported.${elsewhere(problem)}`,
  }),
};

const deviceSymbols: Check<Problem & { symbols: string[] }> = {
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
    message: `Its code for ${ids} uses ${symbolList(symbols)}, which it does not define. The runtime supplies no symbol and refuses the whole image, so none of its kernels will launch on ${products}.`,
    help: 'Define it in the same source file, or link the files that share it with `-fgpu-rdc`.',
  }),
};

export const missingSymbol: Rule = {
  title: 'missing symbol',
  severity: 'error',
  remark: 'symbol missing',
  headline: (findings) => `${quote(shorten(findings[0]!.subject ?? '', 50))} undefined`,
  checks: [compilerSymbols, lostSymbols, deviceSymbols],
};

/** For each of these files, those of its imports that are asked about and that nothing installed with it defines. */
function undefinedIn(
  build: Build,
  files: FileRecord[],
  isAsked: (symbol: string) => unknown,
): Map<FileRecord, string[]> {
  const libraries = librariesOf(build);
  const asked = files.flatMap(
    (file) => file.linking?.imports?.filter(isAsked).map((symbol) => ({ file, symbol })) ?? [],
  );
  const definersOf = libraries.definersOf(
    asked.map(({ symbol }) => symbol),
    'all',
  );
  const missing = asked.filter(
    ({ file, symbol }) => !definersOf(symbol).some(({ path }) => libraries.isInstalledWith(path, file.path)),
  );
  return new Map(
    [...groupBy(missing, ({ file }) => file)].map(([file, own]) => [file, own.map(({ symbol }) => symbol)]),
  );
}

function outsideLibraries({ path, linking }: FileRecord, build: Build): string[] {
  return linking!.needed.filter((name) => librariesOf(build).named(name, path).length === 0);
}

function wordsFor({ items, outside }: Undefined, which: string, cause = ''): Omit<Words, 'help'> {
  const unless =
    outside.length > 0
      ? `Unless ${listOf(outside.map(quote), 3)} ${outside.length === 1 ? 'has' : 'have'} it, the`
      : 'The';
  return {
    subject: familyOf(items[0]!).replace('__device_stub__', ''),
    message: `It imports ${symbolList(items)}, which ${which}.${cause} ${unless} file will not load, or will fail at that call.`,
  };
}

function elsewhere({ outside }: Undefined): string {
  return outside.length > 0 ? ' If another library has it, add that to the scan.' : '';
}

function symbolList(symbols: string[]): string {
  const shown = symbols.slice(0, 3).map((symbol) => quote(shorten(demangle(symbol), 120)));
  return listOf([...shown, ...(symbols.length > 3 ? [plural(symbols.length - 3, 'more symbol')] : [])]);
}
