// Lists what ties a build to certain ROCm or CUDA releases: its code formats, and the runtime libraries it links to.
import type { Bundle, Image } from '../inventory/code.js';
import { containerImagesIn, isInImage } from '../inventory/inventory.js';
import type { HazardCause } from '../names/rules.js';
import { NVIDIA_GPUS } from '../targets/processors.js';
import {
  byRelease,
  fallbackForm,
  isOlder,
  type Platform,
  type Support,
  supportOf,
  vendorLibraryOf,
} from '../targets/releases.js';
import { REAL, serves } from '../targets/serves.js';
import { processorOf, SPIRV, vendorOf } from '../targets/target.js';
import { distinct, entryOf, groupBy, memoised } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { stemOf } from '../util/versions.js';
import { quote } from '../util/words.js';
import type { Build } from './build.js';
import { type Component, takenApart } from './component.js';
import { imagesFor } from './launch.js';
import { isLinked, type LinkedFile } from './loader.js';
import { type Unit, usableAs } from './unit.js';

export interface Need {
  platform: Platform;
  cause: HazardCause;
  /** What causes the need, in words, such as `code object version 6`. Backticks mark names. */
  what: string;
  support: Support;
  /** The first release that is known to meet the need, or else the first that may. `never` if none does. */
  release: string;
  /** The path of the component, or of a file with no GPU code. */
  path: string;
  component?: Component;
  /** How many bundles use the format that causes the need, such as code object version 6. */
  units?: number;
  /** For a need that comes from a PTX version, the GPUs that run that PTX. */
  gpus?: string[];
  /** The HIP or CUDA runtime library that causes the need, and the file that links to it. */
  runtime?: { name: string; major: number; user: LinkedFile };
  isSymbolVersion?: boolean;
}

/** Returns the GPUs that the settings list for a component, or undefined if there is no list and all count. */
export type ListedFor = (component: Pick<Component, 'path' | 'places'>) => string[] | undefined;

const knownSupport = memoised(supportOf, 1000);

export function needsIn({ components, inventory }: Build, listedFor: ListedFor): Need[] {
  const parts = takenApart(components);
  const owners = new Map(parts.flatMap((component) => component.files.map((file) => [file, component])));
  const images = containerImagesIn(inventory.files);
  const libraries = inventory.files.filter(isLinked).flatMap((file) => {
    const component = owners.get(file);
    // A container image holds a whole distribution, of which only the files with GPU code are the user's concern.
    if (!component && isInImage(file.path, images)) return [];
    const platforms = listedFor(component ?? file)?.map(platformOf);
    const needs = librariesOf(file).filter(({ platform }) => platforms?.includes(platform) ?? true);
    return needs.map((need) => ({ ...need, component }));
  });
  return [...libraries, ...parts.flatMap((component) => formsIn(component, listedFor(component)))];
}

/** Returns the needs for ROCm or for CUDA, newest release first, without those that no release meets. */
export function highestFirst(needs: Need[], platform: Platform): Need[] {
  return needs
    .filter((need) => need.platform === platform && need.release !== 'never')
    .sort((a, b) => byRelease(b.release, a.release));
}

/** Returns the need for a code format or library, from the table of releases, or none if every release has it. */
function needFor(fields: Omit<Need, 'support' | 'release'>, support = knownSupport(fields.what)): Need[] {
  return support ? [{ ...fields, support, release: support.from ?? support.refusedBefore }] : [];
}

function librariesOf(user: LinkedFile): Need[] {
  const { needed, versionsNeeded = [] } = user.linking;
  const common = { cause: 'runtime-library', path: user.path } as const;
  const libraries = needed.flatMap((name) => {
    const { kind, major } = vendorLibraryOf(name) ?? {};
    if (major === undefined) return [];
    const platform = kind === 'amdhip' ? 'rocm' : 'cuda';
    const runtime = kind === 'cublas' ? undefined : { name, major, user };
    return needFor({ ...common, platform, what: quote(name), runtime }, knownSupport(`${kind} ${major}`));
  });
  const versions = versionsNeeded.flatMap((each) => each.versions).filter((version) => version.startsWith('hip_'));
  const symbols = versions.flatMap((version) => {
    const what = `HIP functions of version ${quote(version)}`;
    return needFor({ ...common, platform: 'rocm', what, isSymbolVersion: true }, knownSupport(version));
  });
  return [...libraries, ...highestFirst(symbols, 'rocm').slice(0, 1)];
}

function platformOf(target: string): Platform {
  return vendorOf(target) === 'nvidia' ? 'cuda' : 'rocm';
}

/** Returns one need for each form of code that the component has, with the count of its bundles. */
function formsIn(component: Component, listed: string[] | undefined): Need[] {
  const forms = new Map<string, Need & { units: number; gpus: string[] }>();
  // Most units have the same targets, so the GPUs that run their PTX are found once.
  const knownGpus = new Map<string, string[]>();
  for (const unit of component.units) {
    const used = new Set(listed ? listed.flatMap((gpu) => imagesFor(unit, gpu)) : unit.images.filter(isUsedIn(unit)));
    const gpusOn = (ptx: Image): string[] =>
      entryOf(knownGpus, `${ptx.target} among ${unit.images.flatMap(usableAs).join()}`, () =>
        (listed ?? NVIDIA_GPUS).filter((gpu) => imagesFor(unit, gpu).includes(ptx)),
      );
    for (const bundle of unit.bundles) {
      const needs = bundle.images.flatMap((image) =>
        used.has(image) ? formsOf(image, bundle, component.path, gpusOn) : [],
      );
      for (const [what, own] of groupBy(needs, (need) => need.what)) {
        const form = entryOf(forms, what, () => ({ ...own[0]!, component, units: 0, gpus: [] }));
        form.units++;
        form.gpus = distinct([form, ...own].flatMap(({ gpus = [] }) => gpus));
      }
    }
  }
  return [...forms.values()];
}

/** Returns a filter that drops PTX which has a matching cubin. Only future GPUs run it, and their drivers are new. */
function isUsedIn({ targets }: Unit): (image: Image) => boolean {
  return ({ target, fileType }) => fileType !== 'ptx' || !serves(targets, target.replace('compute', 'sm') + REAL);
}

function formsOf(image: Image, bundle: Bundle, path: string, gpusOn: (ptx: Image) => string[]): Need[] {
  const { target, codeObjectVersion, matchedBy, toolkit, ptxVersion, isZstd } = image;
  const platform = platformOf(target);
  const processor = processorOf(target);
  const needs: Need[] = [];
  const add = (cause: HazardCause, what: string, support?: Support, gpus?: string[]): number =>
    needs.push(...needFor({ platform, path, cause, what, gpus }, support));
  if (platform === 'rocm') {
    if (codeObjectVersion) add('code-object-version', `code object version ${codeObjectVersion}`);
    if (bundle.format === 'ccob') add('ccob-version', `CCOB version ${bundle.version ?? 1}`);
    add(processor === SPIRV ? 'spirv' : 'generic-target', fallbackForm(processor, path));
    const from = matchedBy?.from;
    if (from) add('entry-id', 'the spelling of an entry ID', { from, refusedBefore: from });
  } else {
    if (toolkit) add('code-object-version', `cubins from CUDA ${parseInt(toolkit)}`);
    if (ptxVersion) add('ptx-version', `PTX ${ptxVersion}`, undefined, gpusOn(image));
    if (isZstd ?? (bundle.compression === 'zstd' && image.fileType === 'cubin'))
      add('fatbin-compression', 'zstd compression');
  }
  return needs;
}

interface Alternative {
  /** The file's name without versions. */
  stem: string;
  needs: Need[];
  /** The newest ROCm or CUDA release that the file needs. */
  release: string;
  /** The major version of the HIP or CUDA runtime that the file links to, or else of the release that it needs. */
  major: number;
}

/**
 * Drops the needs of a library's unused copies. A package may ship one for each release, and load only one that fits.
 * The copy used is the newest that `oldest` loads, or the oldest.
 */
export function withoutAlternatives(needs: Need[], oldest?: (platform: Platform) => string | undefined): Need[] {
  const unused = new Set<Need>();
  for (const inPackage of groupBy(needs, ({ platform, path }) => `${platform} ${containerOf(path)}`).values()) {
    const { platform } = inPackage[0]!;
    // An AMD file can be such a copy only if it links to the HIP runtime, since its code's format names no one release.
    const candidates = [...groupBy(highestFirst(inPackage, platform), ({ path }) => path)]
      .filter(([, own]) => platform === 'cuda' || own.some(({ runtime }) => runtime))
      .map(([path, own]): Alternative => {
        const { release } = own[0]!;
        const major = own.find(({ runtime }) => runtime)?.runtime?.major ?? parseInt(release);
        return { stem: stemOf(path), needs: own, release, major };
      })
      .sort((a, b) => a.major - b.major || byRelease(a.release, b.release));
    if (distinct(candidates.map(({ major, release }) => `${major} ${release}`)).length < 2) continue;

    const isLoaded = ({ release }: Alternative): boolean => !isOlder(oldest?.(platform) ?? '0', release);
    const bestFirst = [...candidates.filter(isLoaded).reverse(), ...candidates.filter((each) => !isLoaded(each))];
    /** Maps each kernel name to the file with the fewest kernels that has it, among the files seen so far. */
    const holders = new Map<string, { holder: Alternative; size: number }>();
    for (const candidate of bestFirst) {
      const marks = marksOf(candidate);
      const shared = marks
        .flatMap((mark) => holders.get(mark) ?? [])
        .filter(({ holder }) => areRivals(holder, candidate));
      // A file is an unused copy if it and a preferred file share most kernels. Toolkits differ in a few templates.
      if (2 * shared.length > Math.max(marks.length, shared[0]?.size ?? 0))
        for (const need of candidate.needs) unused.add(need);
      for (const mark of marks)
        if (marks.length < (holders.get(mark)?.size ?? Infinity))
          holders.set(mark, { holder: candidate, size: marks.length });
    }
  }
  return needs.filter((need) => !unused.has(need));
}

/** Whether two files may be one library built for two releases. Within a major version, their names must match. */
function areRivals(a: Alternative, b: Alternative): boolean {
  return a.major !== b.major || (a.release !== b.release && a.stem === b.stem);
}

/** Returns the names by which copies of a library are recognised: its kernels, or its file name if it lists none. */
function marksOf({ needs, stem }: Alternative): string[] {
  const kernels = [...(needs[0]!.component?.kernels().names() ?? [])];
  return kernels.length > 0 ? kernels : [stem];
}
