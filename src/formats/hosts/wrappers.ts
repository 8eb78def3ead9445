// The HIP runtime reaches a bundle only through a 24-byte wrapper record, and NVIDIA's has the same layout:
//   magic:u32  version:u32  pointer:u64  reserved:u64
// kpack changes the magic, points the record at its marker, and puts the wrapper's index in the last field.
import { Cursor } from '../../bytes/cursor.js';
import { corrupt } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord } from '../../bytes/msgpack.js';
import { isZero } from '../../bytes/search.js';
import { distinct } from '../../util/collections.js';
import type { KpackMarker } from '../../inventory/code.js';
import type { FileContext } from '../format.js';
import { unlessDamaged } from '../hints.js';
import { type Host, type Pointee, type Section, sectionsNamed } from './host.js';

const HIP_SECTIONS = ['.hipFatBinSegment', '.hipFatB'];
const NVIDIA_SECTIONS = ['.nvFatBinSegment'];
const MARKER_SECTIONS = ['.rocm_kpack_ref', '.kpackrf'];
const RDC_HANDLE_SECTIONS = ['.hip_gpubin_handle', '.hip_gpu'];
const WRAPPER_SIZE = 24;
const POINTER_FIELD = 8;
const ALIGNMENT = 8;
const MAGIC = 0x48495046;
const KPACK_MAGIC = 0x4b504948;
const NVIDIA_MAGIC = 0x466243b1;
/** The records that nvcc or a device link makes have other symbols, and come from no file that a person wrote. */
const CLANG_WRAPPER = /^__(hip|cuda)_fatbin_wrapper/;

export interface Wrapper {
  /** Where the record is in the file. */
  offset: number;
  /** Where it points. Undefined if linking has yet to tell. */
  place: Pointee | undefined;
  /** The source file that it was compiled from, if the host's symbols tell. */
  source: string | undefined;
}

export function readHipWrappers(host: Host, file: FileContext): { wrappers: Wrapper[]; splitIndexes: number[] } {
  const splitIndexes: number[] = [];
  const wrappers = sectionsNamed(host, HIP_SECTIONS).flatMap((section) => {
    const bytes = section.source.read(0, section.source.size);
    const cursor = new Cursor(bytes, { bigEndian: host.bigEndian, wordSize: 8 });
    const starts: number[] = [];
    let firstInvalid = isZero(bytes) ? 0 : undefined;
    for (let at = 0; at + WRAPPER_SIZE <= bytes.length;) {
      const { magic, version, index } = readRecord(cursor.seek(at));
      // Sanitizers and incremental linking pad the records with zeros.
      if (magic === 0 && version === 0) {
        at += ALIGNMENT;
        continue;
      }
      if (magic === KPACK_MAGIC) splitIndexes.push(index);
      else if (magic === MAGIC && version === 1) starts.push(at);
      else firstInvalid ??= at;
      at += WRAPPER_SIZE;
    }
    if (firstInvalid !== undefined) {
      const message = 'The record that registers a bundle has the wrong magic or version, so the runtime refuses it.';
      file.fault({ rule: 'corrupt-bundle', message, offset: section.offset + firstInvalid });
    }
    return wrappersAt(host, section, starts);
  });
  return { wrappers, splitIndexes };
}

export function readNvidiaWrappers(host: Host): Wrapper[] {
  if (host.bigEndian) return [];
  return sectionsNamed(host, NVIDIA_SECTIONS).flatMap((section) => {
    const cursor = new Cursor(section.source.read(0, section.source.size));
    const starts: number[] = [];
    for (let at = 0; cursor.seek(at).remaining >= WRAPPER_SIZE; at += ALIGNMENT) {
      if (readRecord(cursor).magic === NVIDIA_MAGIC) starts.push(at);
    }
    return wrappersAt(host, section, starts);
  });
}

export function readKpackMarker(host: Host, splitIndexes: number[]): KpackMarker {
  const source = host.sections.find(({ name }) => MARKER_SECTIONS.includes(name))?.source;
  if (!source) throw corrupt('kpack has split it, but its marker section is gone');
  const marker = decodeMsgpack(source.read(0, source.size), 'its kpack marker');
  const { kernel_name: library, kpack_search_paths: searchPaths } = isRecord(marker) ? marker : {};
  const arePaths = Array.isArray(searchPaths) && searchPaths.every((path) => typeof path === 'string');
  if (typeof library !== 'string' || !arePaths) throw corrupt('its kpack marker names no library or no archives');
  // With -fgpu-rdc and the old driver, all wrappers share one bundle and one handle, and only the first is registered.
  const sharesHandle = host.sections.some(({ name }) => RDC_HANDLE_SECTIONS.includes(name));
  return { library, searchPaths, indexes: sharesHandle ? [0] : distinct(splitIndexes).sort((a, b) => a - b) };
}

function readRecord(cursor: Cursor): Record<'magic' | 'version' | 'index', number> {
  return { magic: cursor.u32(), version: cursor.u32(), index: Number(cursor.skip(8).exactU64() & 0xffffffffn) };
}

function wrappersAt(host: Host, section: Section, starts: number[]): Wrapper[] {
  if (starts.length === 0) return [];
  const places = host.follow(
    section,
    starts.map((start) => start + POINTER_FIELD),
  );
  const sources = unlessDamaged(() => host.sourcesIn?.(section, CLANG_WRAPPER));
  return starts.map((start, i) => ({ offset: section.offset + start, place: places[i], source: sources?.get(start) }));
}
