// With clang's new driver, each object lists the kernels and variables to register (LLVM, Offloading/Utility.h):
//   llvm_offload_entries:    reserved:u64  version:u16  kind:u16  flags:u32  address  name  size:u64  data:u64  aux
//   hip_offloading_entries:  address  name  size:u64  flags:u32  data:u32   (up to LLVM 19)
// A link that leaves out the device link keeps these records and drops the code, with no error.
import { Cursor } from '../../bytes/cursor.js';
import { type Host, type Pointee, sectionsNamed } from './host.js';

const POINTER_SIZE = 8;
/** HIP changed from 3 to 4 with no new version. */
const HIP_KINDS = [3, 4];

interface Registration {
  isHip: boolean;
  /** The offset of the pointer to its name. */
  nameField: number;
  size: number;
  flags: number;
}

const TABLES: { section: string; entrySize: number; read: (cursor: Cursor) => Registration }[] = [
  {
    section: 'llvm_offload_entries',
    entrySize: 56,
    read(cursor) {
      const start = { reserved: cursor.u64(), version: cursor.u16(), kind: cursor.u16(), flags: cursor.u32() };
      return {
        isHip: start.version === 1 && HIP_KINDS.includes(start.kind),
        flags: start.flags,
        ...readSubject(cursor),
      };
    },
  },
  {
    section: 'hip_offloading_entries',
    entrySize: 32,
    read: (cursor) => ({ isHip: true, ...readSubject(cursor), flags: cursor.u32() }),
  },
];

/** Where the names of the HIP kernels in these records are. */
export function kernelEntries(host: Host): (Pointee | undefined)[] {
  return TABLES.flatMap(({ section: name, entrySize, read }) =>
    sectionsNamed(host, [name]).flatMap((section) => {
      const cursor = new Cursor(section.source.read(0, section.source.size), {
        bigEndian: host.bigEndian,
        wordSize: 8,
      });
      // Records of another size, as a later LLVM or a sanitizer's padding would make them, cannot be told apart.
      if (cursor.remaining % entrySize !== 0) return [];
      const nameFields: number[] = [];
      for (let at = 0; cursor.seek(at).remaining > 0; at += entrySize) {
        const { isHip, nameField, size, flags } = read(cursor);
        // A variable has a size, and a texture, surface or external variable has flags.
        if (isHip && size === 0 && flags === 0) nameFields.push(nameField);
      }
      return host.follow(section, nameFields);
    }),
  );
}

/** Reads  address  name  size:u64 */
function readSubject(cursor: Cursor): Pick<Registration, 'nameField' | 'size'> {
  return { nameField: cursor.skip(POINTER_SIZE).offset, size: cursor.skip(POINTER_SIZE).u64() };
}
