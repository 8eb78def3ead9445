import { corrupt } from '../../bytes/format-error.js';
import { groupBy, sum } from '../../util/collections.js';
import type { BundleReader } from '../bundles/bundle-format.js';
import { ccob } from '../bundles/ccob.js';
import { Contents, recordBundle, undecodable } from '../bundles/contents.js';
import { parseEntryId } from '../bundles/entry-id.js';
import { fatbin } from '../bundles/fatbin.js';
import { offloadBinary } from '../bundles/offload-binary.js';
import { plain, PLAIN_MAGIC } from '../bundles/plain.js';
import { readBundles } from '../bundles/walk.js';
import type { FileContext } from '../format.js';
import type { Host, Section } from './host.js';
import { nvidiaPointers, readKpackMarker, readWrappers } from './wrappers.js';

// A PE image cuts section names to 8 bytes.
const HIP = ['.hip_fatbin', '.hip_fat'];
const OFFLOADING = ['.llvm.offloading', '.llvm.of'];
const NVIDIA = ['.nv_fatbin', '.nv_fatb'];
const NVIDIA_RELOCATABLE = ['__nv_relfatbin', '__nv_rel'];

/** Reads all the device code of a host file. */
export async function readDeviceSections(host: Host, file: FileContext): Promise<void> {
  const { record } = file;
  const named = (names: string[]): Section[] =>
    host.sections.filter(({ name, source }) => source && names.includes(name));
  const read = async (
    section: Section,
    readers: BundleReader[],
    pointers?: number[],
    pointersOnly?: boolean,
  ): Promise<void> => {
    if (!pointersOnly) record.sectionSize = (record.sectionSize ?? 0) + section.source!.size;
    await readBundles({ source: section.source!, offset: section.offset, readers, pointers, pointersOnly }, file);
  };

  const wrappers = readWrappers(host, file);
  if (wrappers.splitIndexes.length > 0) record.kpack = readKpackMarker(host, wrappers.splitIndexes);
  // After a kpack split, what is left of the HIP section is not loaded, even where it looks like a bundle.
  const hipSections = record.kpack ? [] : named(HIP);
  const places = groupBy(wrappers.places, ({ section }) => section);
  for (const section of new Set([...hipSections, ...places.keys()])) {
    const pointers = places.get(section)?.map(({ offset }) => offset);
    if (section) await read(section, [plain, ccob], pointers, !hipSections.includes(section));
    else recordDangling(pointers!, file);
  }

  for (const section of named(OFFLOADING)) await read(section, [offloadBinary]);
  // A device-linked file can keep the inputs of the link beside its result.
  const nvidia = named(NVIDIA);
  for (const section of nvidia.length > 0 ? nvidia : named(NVIDIA_RELOCATABLE)) {
    await read(section, [fatbin], nvidiaPointers(host, section));
  }
  readRdcSections(host, file);
  if (record.bundles.length > 0 || record.kpack) host.checkSegments?.();
}

function recordDangling(addresses: number[], file: FileContext): void {
  const error = corrupt(
    `a wrapper record points at address 0x${addresses[0]!.toString(16)}, where the file has no data`,
  );
  recordBundle(file, { format: 'unknown', offset: 0, storedSize: 0 }, undecodable(error));
}

/** An object for -fgpu-rdc has one section per entry, named by the magic and the entry ID. */
function readRdcSections(host: Host, file: FileContext): void {
  const sections = host.sections.filter(({ name, source }) => source && name.startsWith(PLAIN_MAGIC));
  if (sections.length === 0) return;
  const contents = new Contents(file.options);
  for (const { name, source } of sections) {
    try {
      const label = parseEntryId(name.slice(PLAIN_MAGIC.length));
      if (label) contents.add(source!, label);
    } catch (error) {
      contents.fail(error);
    }
  }
  const storedSize = sum(sections, ({ source }) => source!.size);
  recordBundle(file, { format: 'rdc', offset: sections[0]!.offset, storedSize }, contents.finish());
}
