// What a build asks of the machine: each form of code, and each runtime library, that only some releases have.
import type { Bundle, Image } from '../inventory/code.js';
import { containerImagesIn, isInImage } from '../inventory/container-images.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { HazardCause } from '../names/rules.js';
import {
  ccobSupport,
  codeObjectSupport,
  fallbackSupport,
  isOlder,
  type Platform,
  ptxSupport,
  runtimeIn,
  since,
  type Support,
  ZSTD_ENTRIES,
} from '../targets/releases.js';
import { REAL, serves } from '../targets/serves.js';
import { processorOf, SPIRV, vendorOf } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { quote } from '../util/words.js';
import type { Build } from './build.js';
import { type Component, takenApart } from './component.js';
import { imagesFor } from './launch.js';
import type { Unit } from './unit.js';

export interface Need {
  platform: Platform;
  cause: HazardCause;
  /** `code object version 6`. Backticks mark names. */
  what: string;
  support: Support;
  /** The component, or a file with no GPU code. */
  path: string;
  component?: Component;
  /** Of an AMD code object or a CCOB header. */
  version?: number;
  /** How many bundles have that form. */
  units?: number;
  /** The runtime library that it asks for. */
  library?: { name: string; major: number; user: FileRecord };
}

type Form = Pick<Need, 'platform' | 'cause' | 'what' | 'support' | 'version'>;
/** The GPUs that matter for a path. Undefined: all do. */
export type ListedFor = (component: Pick<Component, 'path' | 'places'>) => string[] | undefined;

export function needsIn({ components, inventory }: Build, listedFor: ListedFor): Need[] {
  const parts = takenApart(components);
  const owners = new Map(parts.flatMap((component) => component.files.map((file) => [file, component])));
  const images = containerImagesIn(inventory.files);
  const libraries = inventory.files.flatMap((file) => {
    const component = owners.get(file);
    // A container image holds a whole distribution, of which only the files with GPU code are the user's concern.
    if (!file.linking || (!component && isInImage(file.path, images))) return [];
    return runtimesOf(file, listedFor(component ?? file)).map((need) => ({ ...need, component }));
  });
  return [...libraries, ...parts.flatMap((component) => formsIn(component, listedFor(component)))];
}

/** The release that is known to load it, or else the first that may. Undefined if none ever does. */
export function releaseFor({ support: { loadedFrom, refusedBefore } }: Need): string | undefined {
  return loadedFrom ?? (refusedBefore === 'never' ? undefined : refusedBefore);
}

/** Those that some release meets, the highest first. */
export function highestFirst(needs: Need[], platform: Platform): Need[] {
  return needs
    .filter((need) => need.platform === platform && releaseFor(need))
    .sort((a, b) => Number(isOlder(releaseFor(a)!, releaseFor(b)!)) - Number(isOlder(releaseFor(b)!, releaseFor(a)!)));
}

function runtimesOf(user: FileRecord, listed: string[] | undefined): Need[] {
  const { path, linking } = user;
  return linking!.needed.flatMap((name) => {
    const runtime = runtimeIn(name);
    if (!runtime || listed?.some((gpu) => platformOf(gpu) === runtime.platform) === false) return [];
    const { platform, major } = runtime;
    const support = since(`${major}.0`);
    return { platform, cause: 'runtime-library', what: quote(name), support, path, library: { name, major, user } };
  });
}

function platformOf(target: string): Platform {
  return vendorOf(target) === 'nvidia' ? 'cuda' : 'rocm';
}

function formsIn(component: Component, listed: string[] | undefined): Need[] {
  const { path, units } = component;
  const forms = units.flatMap((unit) => {
    const used = new Set(listed ? listed.flatMap((gpu) => imagesFor(unit, gpu)) : unit.images.filter(isUsedIn(unit)));
    return unit.bundles.flatMap((bundle) => {
      const images = bundle.images.filter((image) => used.has(image));
      const all = images.flatMap((image) => formsOf(image, bundle, path));
      return [...new Map(all.map((form) => [form.what, form])).values()];
    });
  });
  return [...groupBy(forms, ({ what }) => what).values()].map((own) => ({
    ...own[0]!,
    path,
    component,
    units: own.length,
  }));
}

/** PTX beside a cubin for its own architecture is for GPUs to come, whose drivers will be new enough. */
function isUsedIn({ targets }: Unit): (image: Image) => boolean {
  return ({ target, fileType }) => fileType !== 'ptx' || !serves(targets, target.replace('compute', 'sm') + REAL);
}

function formsOf(image: Image, { format, version = 1, compression }: Bundle, path: string): Form[] {
  const { target, codeObjectVersion, matchedBy, toolkit, ptxVersion, isZstd } = image;
  const [platform, processor] = [platformOf(target), processorOf(target)];
  const forms: Form[] = [];
  const add = (cause: HazardCause, what: string, support: Support, number?: number): number =>
    forms.push({ platform, cause, what, support, version: number });
  if (platform === 'rocm') {
    if (codeObjectVersion)
      add(
        'code-object-version',
        `code object version ${codeObjectVersion}`,
        codeObjectSupport(codeObjectVersion),
        codeObjectVersion,
      );
    if (format === 'ccob') add('ccob-version', `CCOB version ${version}`, ccobSupport(version), version);
    if (processor === SPIRV || processor.endsWith('-generic'))
      add(processor === SPIRV ? 'spirv' : 'generic-target', processor, fallbackSupport(processor, path));
    if (matchedBy?.from) add('entry-id', 'the spelling of an entry ID', since(matchedBy.from));
  } else {
    const major = parseInt(toolkit ?? '');
    if (major >= 11) add('code-object-version', `cubins from CUDA ${major}`, since(`${major}.0`));
    if (ptxVersion) add('ptx-version', `PTX ${ptxVersion}`, ptxSupport(ptxVersion));
    if (isZstd ?? (compression === 'zstd' && image.fileType === 'cubin'))
      add('fatbin-compression', 'zstd compression', ZSTD_ENTRIES);
  }
  return forms;
}
