// Which kernels a host file registers. Its constructors hand each kernel's name to the runtime, so the name is among
// its strings even after stripping. A kernel that is not registered is never looked for in an image.
import { cString } from '../../bytes/fields.js';
import { occurrences } from '../../bytes/search.js';
import { type ByteSource, CHUNK_SIZE } from '../../bytes/source.js';
import type { Bundle } from '../../inventory/code.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { hashOfName, packNameSet } from '../../inventory/name-set.js';
import { byText, distinct, memoised, once } from '../../util/collections.js';
import { bytesAt, type Host, type Pointee, sectionsNamed } from './host.js';
import { kernelEntries } from './offload-entries.js';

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
