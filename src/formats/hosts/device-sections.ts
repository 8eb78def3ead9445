import { hasMagic } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { occurrences } from '../../bytes/search.js';
import { ByteSource } from '../../bytes/source.js';
import type { Bundle } from '../../inventory/code.js';
import { type FileRecord, hasGpuCode } from '../../inventory/inventory.js';
import { TENSILE_LIBRARIES } from '../../inventory/store-files.js';
import { vendorOf } from '../../targets/target.js';
import { groupBy, sum } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { ccob } from '../bundles/ccob.js';
import { bareCodeObject } from '../bundles/code-object.js';
import { type BundleReader, Contents, recordBundle, undecodable } from '../bundles/contents.js';
import { parseEntryId } from '../bundles/entry-id.js';
import { fatbin, storedSizesIn } from '../bundles/fatbin.js';
import { offloadBinary } from '../bundles/offload-binary.js';
import { plain, PLAIN_MAGIC } from '../bundles/plain.js';
import { readBundles } from '../bundles/walk.js';
import type { FileContext } from '../format.js';
import { sourceNames, unlessDamaged } from '../hints.js';
import { holdsCodeAsData } from './code-as-data.js';
import { type Host, type Pointee, type Section, sectionsNamed } from './host.js';
import { readRegistrations } from './registrations.js';
import { readHipWrappers, readKpackMarker, readNvidiaWrappers, type Wrapper } from './wrappers.js';

// A PE image cuts section names to 8 bytes.
const HIP = ['.hip_fatbin', '.hip_fat'];
const OFFLOADING = ['.llvm.offloading', '.llvm.of'];
const NVIDIA = ['.nv_fatbin', '.nv_fatb'];
const NVIDIA_RELOCATABLE = ['__nv_relfatbin', '__nv_rel'];
/** In a linked file, such a section holds images back to back, and its name has no whole triple: `sycl-spir64`. */
const INTEL_SECTION = /^(sycl|openmp)-\w+$/;
const RUN_TIME_COMPILERS = ['hiprtc', 'nvrtc'];

/** Reads all the device code of a host file, and what the file says of it. */
export async function readHost(host: Host, file: FileContext): Promise<void> {
  const { record } = file;
  const hipWrappers = await readHipSections(host, file);
  for (const section of sectionsNamed(host, OFFLOADING)) await readSection(section, [offloadBinary], file);
  const nvidiaWrappers = await readNvidiaSections(host, file);
  readRdcSections(host, file);
  const loadsTensile = tensileLibraryOf(host, record);
  if (loadsTensile) record.loadsTensile = loadsTensile;
  if (hasGpuCode(record)) {
    host.checkLoadable?.();
    record.isProgram = host.isProgram;
  }

  const wrappers = wrappersOf([...hipWrappers, ...nvidiaWrappers]);
  // The host's symbols name a source file more reliably than an image's DWARF.
  for (const bundle of record.bundles)
    bundle.sources = sourceNames(wrappers(bundle).flatMap(({ source }) => source ?? [])) ?? bundle.sources;
  if (!hasGpuCode(record) && unlessDamaged(() => holdsCodeAsData(host)))
    record.foreignCode ??= 'GPU code as plain data';
  const hostDebug = debugSize(host);
  if (hostDebug > 0) record.hostDebug = hostDebug;
  if (unlessDamaged(() => host.imports?.(RUN_TIME_COMPILERS))) record.compilesAtRunTime = true;
  const wrapped = record.bundles.filter((bundle) => wrappers(bundle).length > 0);
  if (file.options.kernels || record.bundles.length === 0)
    unlessDamaged(() => readRegistrations(host, record, wrapped));
  const linking = host.linking?.();
  if (linking) record.linking = linking;
}

async function readHipSections(host: Host, file: FileContext): Promise<Wrapper[]> {
  const { wrappers, splitIndexes } = readHipWrappers(host, file);
  if (splitIndexes.length > 0) file.record.kpack = readKpackMarker(host, splitIndexes);
  // After a kpack split, what is left of the HIP section is not loaded, even where it looks like a bundle.
  const own: Section[] = file.record.kpack ? [] : sectionsNamed(host, HIP);
  const places = placesBySection(wrappers);
  for (const section of new Set([...own, ...places.keys()])) {
    const pointers = places.get(section)?.map(({ offset }) => offset);
    if (section) await readSection(section, [plain, ccob, bareCodeObject], file, pointers, !own.includes(section));
    else recordDangling(pointers![0]!, file);
  }
  for (const { format, images } of file.record.bundles) {
    for (const image of images) {
      if (format === 'plain' && image.offloadKind === 'openmp' && image.fileType === 'elf' && vendorOf(image.target))
        image.unmatched = 'its kind is "openmp", which works only in a compressed bundle';
    }
  }
  return wrappers;
}

async function readNvidiaSections(host: Host, file: FileContext): Promise<Wrapper[]> {
  const wrappers = readNvidiaWrappers(host);
  const places = placesBySection(wrappers);
  // A device-linked file can keep the inputs of the link beside its result.
  const linked = sectionsNamed(host, NVIDIA);
  const own: Section[] = linked.length > 0 ? linked : sectionsNamed(host, NVIDIA_RELOCATABLE);
  for (const section of own) {
    const pointers = places.get(section)?.map(({ offset }) => offset);
    await readSection(section, [fatbin], file, pointers);
    nameCudaSources(host, section, file.record.bundles);
  }
  const inputs = linked.length > 0 ? sectionsNamed(host, NVIDIA_RELOCATABLE) : [];
  const leftover = inputs.flatMap(({ source }) => unlessDamaged(() => storedSizesIn(source)) ?? []);
  if (leftover.length > 0) file.record.leftover = leftover;

  const astray = wrappers.find(({ place }) => place && !own.includes(place.section!) && !holdsFatbin(host, place));
  if (astray) {
    const address = (astray.place!.section?.address ?? 0) + astray.place!.offset;
    const message =
      `The host code looks for its GPU code at address 0x${address.toString(16)}, where there is no fatbin. ` +
      'Some versions of patchelf cause this when they move the .nv_fatbin section.';
    file.fault({ rule: 'corrupt-bundle', message, offset: astray.offset });
  }
  return wrappers;
}

/** The host's symbols know a unit by nvcc's own file, such as `tmpxft_0311_00-6_add.compute_90.cudafe1.cpp` for `add.cu`. */
function nameCudaSources(host: Host, section: Section, bundles: Bundle[]): void {
  const files = unlessDamaged(() => host.sourcesIn?.(section, /^fatbinData$/));
  for (const bundle of bundles) {
    const [file] = sourceNames([files?.get(bundle.offset - section.offset) ?? '']) ?? [];
    const stem = /^(?:tmpxft_[\da-f]+_[\da-f]+-\d+_)?(.+?)(?:\.compute_\w+)?\.cudafe1\.cpp$/.exec(file ?? '')?.[1];
    if (stem) bundle.sources ??= [stem];
  }
}

/** patchelf may leave a section's old bytes in place when it moves it, and then they still load. */
function holdsFatbin(host: Host, { section, offset }: Pointee): boolean {
  const source = section ? section.source!.slice(offset) : unlessDamaged(() => host.mappedAt?.(offset));
  return source !== undefined && hasMagic(source.peek(0, fatbin.magic.length), fatbin.magic);
}

function placesBySection(wrappers: Wrapper[]): Map<Section | undefined, Pointee[]> {
  return groupBy(
    wrappers.flatMap(({ place }) => place ?? []),
    ({ section }) => section,
  );
}

async function readSection(
  section: Section,
  readers: BundleReader[],
  file: FileContext,
  pointers?: number[],
  pointersOnly?: boolean,
): Promise<void> {
  if (!pointersOnly) file.record.sectionSize = (file.record.sectionSize ?? 0) + section.source!.size;
  await readBundles({ source: section.source!, offset: section.offset, readers, pointers, pointersOnly }, file);
}

function recordDangling(address: number, file: FileContext): void {
  const error = corrupt(`a wrapper record points at address 0x${address.toString(16)}, where the file has no data`);
  recordBundle(file, { format: 'unknown', offset: 0, storedSize: 0 }, undecodable(error));
}

/** An object for -fgpu-rdc has one section per entry, named by the magic and the entry ID. */
function readRdcSections(host: Host, file: FileContext): void {
  const all = host.sections.filter(({ name, source }) => source && name.startsWith(PLAIN_MAGIC));
  const sections = all.filter(({ name }) => !INTEL_SECTION.test(name.slice(PLAIN_MAGIC.length)));
  if (sections.length < all.length) file.record.foreignCode = "SYCL or OpenMP code from Intel's compiler";
  if (sections.length === 0) return;
  const contents = new Contents(file.options);
  for (const { name, source } of sections) {
    try {
      const label = parseEntryId(name.slice(PLAIN_MAGIC.length), 'rdc');
      if (label) contents.add(source!, label);
    } catch (error) {
      contents.fail(error);
    }
  }
  const storedSize = sum(sections, ({ source }) => source!.size);
  recordBundle(file, { format: 'rdc', offset: sections[0]!.offset, storedSize }, contents.finish());
}

/** Gives the records that point at a bundle. That of an rdc object points nowhere yet. */
function wrappersOf(wrappers: Wrapper[]): (bundle: Bundle) => Wrapper[] {
  const byOffset = groupBy(wrappers, ({ place }) => place && (place.section?.offset ?? NaN) + place.offset);
  return ({ format, offset }) => byOffset.get(format === 'rdc' ? undefined : offset) ?? [];
}

/** Programs that only set the variable hold its name too, so the file's name must fit as well. */
function tensileLibraryOf(host: Host, { path, kind }: FileRecord): string | undefined {
  const name = /^(?:lib)?([a-z]+)(?:-[\da-f]{8}|[-_]?d)?\.(?:so|dll)\b/.exec(baseName(path).toLowerCase())?.[1];
  const library = kind === 'linked' ? TENSILE_LIBRARIES.find((each) => each.toLowerCase() === name) : undefined;
  const mentions = ({ source }: { source: ByteSource }): boolean =>
    !occurrences(source, ['TENSILE_LIBPATH']).next().done;
  return library && sectionsNamed(host, ['.rodata', '.rdata']).some(mentions) ? library : undefined;
}

/** Release builds can have .debug_frame too: by itself it is unwind data. */
function debugSize({ sections }: Host): number {
  const debug = sections.filter(({ name, source }) => source && /^(\.rela?)?\.z?debug_/.test(name));
  return debug.some(({ name }) => !name.endsWith('debug_frame')) ? sum(debug, ({ source }) => source!.size) : 0;
}
