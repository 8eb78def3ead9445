// Which kernels a host file registers. Its constructors hand each kernel's name to the runtime, so the name is among
// its strings even after stripping. A kernel that is not registered is never looked for in an image.
import { Cursor } from '../../bytes/cursor.js';
import { cString } from '../../bytes/fields.js';
import { occurrences } from '../../bytes/search.js';
import { type ByteSource, CHUNK_SIZE } from '../../bytes/source.js';
import type { Bundle } from '../../inventory/code.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { hashOfName, packNameSet } from '../../inventory/name-set.js';
import { byText, distinct, memoised, once } from '../../util/collections.js';
import { bytesAt, type Host, type Pointee, sectionsNamed } from './host.js';

const NAME_LENGTHS = [1024, 65_536];
/** Each name that is not mangled costs a search of its own. Names past this limit count as registered. */
const MAX_PLAIN_NAMES = 64;
/** `.rodata`, `.lrodata` under -mcmodel=large, and a DLL's `.rdata`. */
const STRING_SECTION = /\.l?ro?data\b/;
/** These sections show nvcc's device link, which drops the kernels that nothing launches and leaves them registered. */
const DEVICE_LINK_SECTIONS = ['__nv_relfatbin', '__nv_rel'];

/** `wrapped` are the bundles that the file hands to the runtime. Any kernel of another bundle may be asked for. */
export function readRegistrations(host: Host, record: FileRecord, wrapped: Bundle[]): void {
  const sources = host.sections.flatMap(({ name, source }) => (source && STRING_SECTION.test(name) ? source : []));
  const mangled = once(() => new Set(sources.flatMap(mangledNamesIn)));
  let searches = 0;
  const isInStrings = memoised((name: string): boolean | undefined => {
    if (name.startsWith('_Z')) return mangled().has(name);
    if (++searches > MAX_PLAIN_NAMES) return undefined;
    return sources.some((source) => !occurrences(source, [`${name}\0`]).next().done);
  });
  // If no kernel's name is found, the file keeps the names in some other place, and any kernel may be registered.
  const areNamesFound = once(() => wrapped.some(({ kernelNames = [] }) => kernelNames.some(isInStrings)));
  for (const bundle of wrapped) {
    const unregistered = notInEveryImage(bundle).filter((index) => isInStrings(bundle.kernelNames![index]!) === false);
    if (unregistered.length > 0 && areNamesFound()) bundle.unregistered = unregistered;
  }

  if (!listsEveryKernel(host, record)) return;
  // An object's calls are not resolved yet, and its records are for a device link that is still to come.
  const isLinked = record.kind === 'linked';
  const calls = isLinked && wrapped.length > 0 ? (host.registerCalls?.() ?? []) : [];
  const registered = [...(isLinked ? kernelEntries(host) : []), ...calls].flatMap((place) => nameAt(place) ?? []);
  const held = new Set(record.bundles.flatMap(({ kernelNames = [] }) => kernelNames));
  const unheld = (names: Iterable<string>): string[] => distinct([...names].filter((name) => !held.has(name)));
  const unlinked = unheld(registered).sort(byText);
  if (unlinked.length > 0) record.unlinkedKernels = unlinked;
  // Variables are registered by name too, so only a base can tell which of these are kernels.
  if (wrapped.length > 0 && (registered.length === 0 || calls.includes(undefined)))
    record.unheldNames = packNameSet(unheld(mangled()).map(hashOfName));
}

function notInEveryImage({ images, kernelNames = [] }: Bundle): number[] {
  if (images.every(({ kernels }) => kernels?.name.length === kernelNames.length)) return [];
  const holders = new Int32Array(kernelNames.length);
  for (const { kernels } of images) for (const name of new Set(kernels?.name)) holders[name]!++;
  return [...holders.keys()].filter((name) => holders[name]! < images.length);
}

/** Bitcode, SPIR-V, PTX alone, a damaged bundle and a kpack archive may hold any kernel. */
function listsEveryKernel(host: Host, { kpack, faults, bundles }: FileRecord): boolean {
  const isListed = ({ images }: Bundle): boolean =>
    images.every(({ kernels, kernelCount, offloadKind }) => kernels || kernelCount === 0 || offloadKind === 'openmp') &&
    (images.length === 0 || images.some(({ fileType }) => fileType !== 'ptx'));
  return !kpack && !faults && bundles.every(isListed) && sectionsNamed(host, DEVICE_LINK_SECTIONS).length === 0;
}

function nameAt(place: Pointee | undefined): string | undefined {
  for (const length of NAME_LENGTHS) {
    const bytes = bytesAt(place, length);
    if (bytes.includes(0)) return /^[^\0- \ufffd]+$/.exec(cString(bytes))?.[0];
  }
  return undefined;
}

function mangledNamesIn(source: ByteSource): string[] {
  const names: string[] = [];
  for (let start = 0, next = 0; start < source.size; start = next) {
    const bytes = source.peek(start, CHUNK_SIZE);
    const last = bytes.lastIndexOf(0);
    next = start + (last < 0 ? bytes.length : last + 1);
    for (let at = bytes.indexOf('_Z'), end; at >= 0 && at < last; at = bytes.indexOf('_Z', end))
      names.push(bytes.toString('utf8', at, (end = bytes.indexOf(0, at))));
  }
  return names;
}

// With clang's new driver, each object lists the kernels and variables to register (LLVM, Offloading/Utility.h):
//   llvm_offload_entries:    reserved:u64  version:u16  kind:u16  flags:u32  address  name  size:u64  data:u64  aux
//   hip_offloading_entries:  address  name  size:u64  flags:u32  data:u32   (up to LLVM 19)
// A link that leaves out the device link keeps these records and drops the code, with no error.

/** HIP changed from 3 to 4 with no new version. */
const HIP_KINDS = [3, 4];

/** The size of each table's records, and the offsets of their fields. Only the newer table has other kinds than HIP. */
const TABLES = [
  { section: 'llvm_offload_entries', entrySize: 56, version: 8, flags: 12, name: 24, size: 32 },
  { section: 'hip_offloading_entries', entrySize: 32, name: 8, size: 16, flags: 24 },
];

/** Returns the places of the names of the HIP kernels in these records. */
function kernelEntries(host: Host): (Pointee | undefined)[] {
  return TABLES.flatMap(({ section: sectionName, entrySize, version, flags, name, size }) =>
    sectionsNamed(host, [sectionName]).flatMap((section) => {
      const cursor = new Cursor(section.source.read(0, section.source.size), {
        bigEndian: host.bigEndian,
        wordSize: 8,
      });
      // Records of another size, as a later LLVM or a sanitizer's padding would make them, cannot be told apart.
      if (cursor.remaining % entrySize !== 0) return [];
      const nameFields: number[] = [];
      for (let at = 0; cursor.seek(at).remaining > 0; at += entrySize) {
        const isHip = !version || (cursor.seek(at + version).u16() === 1 && HIP_KINDS.includes(cursor.u16()));
        // A variable has a size, and a texture, surface or external variable has flags.
        if (isHip && cursor.seek(at + size).u64() === 0 && cursor.seek(at + flags).u32() === 0)
          nameFields.push(at + name);
      }
      return host.follow(section, nameFields);
    }),
  );
}
