// The HIP runtime reaches a bundle only through a 24-byte wrapper record:
//   magic:u32  version:u32  pointer:u64  reserved:u64
// kpack changes the magic, points the record at its marker, and puts the wrapper's index in the last field.
import { corrupt } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord } from '../../bytes/msgpack.js';
import { isZero } from '../../bytes/search.js';
import { distinct } from '../../util/collections.js';
import type { KpackMarker } from '../../inventory/code.js';
import type { FileContext } from '../format.js';
import type { Host, Place, Section } from './host.js';

const WRAPPER_SECTIONS = ['.hipFatBinSegment', '.hipFatB'];
const MARKER_SECTIONS = ['.rocm_kpack_ref', '.kpackrf'];
const WRAPPER_SIZE = 24;
const MAGIC = 0x48495046;
const KPACK_MAGIC = 0x4b504948;
const NVIDIA_MAGIC = 0x466243b1;

export function readWrappers(host: Host, file: FileContext): { places: Place[]; splitIndexes: number[] } {
  const places: Place[] = [];
  const splitIndexes: number[] = [];
  for (const section of host.sections) {
    if (!section.source || !WRAPPER_SECTIONS.includes(section.name)) continue;
    const bytes = section.source.read(0, section.source.size);
    const u32 = (at: number): number => (host.bigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at));
    const pointers: number[] = [];
    let firstInvalid = isZero(bytes) ? 0 : undefined;
    for (let at = 0; at + WRAPPER_SIZE <= bytes.length;) {
      const [magic, version] = [u32(at), u32(at + 4)];
      // Sanitizers and incremental linking pad the records with zeros.
      if (magic === 0 && version === 0) {
        at += 8;
        continue;
      }
      if (magic === KPACK_MAGIC) splitIndexes.push(u32(at + (host.bigEndian ? 20 : 16)));
      else if (magic === MAGIC && version === 1) pointers.push(at + 8);
      else firstInvalid ??= at;
      at += WRAPPER_SIZE;
    }
    if (firstInvalid !== undefined) {
      const message = 'A wrapper record has the wrong magic or version, so the runtime will refuse its bundle.';
      file.fault({ rule: 'corrupt-bundle', message, offset: section.offset + firstInvalid });
    }
    for (const place of host.follow(section, pointers)) if (place) places.push(place);
  }
  return { places, splitIndexes };
}

/** Where NVIDIA's records, which have the same layout, point in a section. Some point into other sections. */
export function nvidiaPointers(host: Host, target: Section): number[] {
  const section = host.sections.find(({ name }) => name === '.nvFatBinSegment');
  if (!section?.source || host.bigEndian) return [];
  const bytes = section.source.read(0, section.source.size);
  const pointers: number[] = [];
  for (let at = 0; at + WRAPPER_SIZE <= bytes.length; at += 8)
    if (bytes.readUInt32LE(at) === NVIDIA_MAGIC) pointers.push(at + 8);
  return host.follow(section, pointers).flatMap((place) => (place?.section === target ? place.offset : []));
}

export function readKpackMarker(host: Host, indexes: number[]): KpackMarker {
  const source = host.sections.find(({ name }) => MARKER_SECTIONS.includes(name))?.source;
  if (!source) throw corrupt('kpack has split it, but its marker section is gone');
  const marker = decodeMsgpack(source.read(0, source.size), 'its kpack marker');
  const { kernel_name: library, kpack_search_paths: searchPaths } = isRecord(marker) ? marker : {};
  if (
    typeof library !== 'string' ||
    !Array.isArray(searchPaths) ||
    !searchPaths.every((path) => typeof path === 'string')
  ) {
    throw corrupt('its kpack marker names no library or no archives');
  }
  return { library, searchPaths, indexes: distinct(indexes).sort((a, b) => a - b) };
}
