// With clang's new driver, each object lists the kernels and variables to register (LLVM, Offloading/Utility.h):
//   llvm_offload_entries:    reserved:u64  version:u16  kind:u16  flags:u32  address  name  size:u64  data:u64  aux
//   hip_offloading_entries:  address  name  size:u64  flags:u32  data:u32   (up to LLVM 19)
// A link that leaves out the device link keeps these records and drops the code, with no error.
import { Cursor } from '../../bytes/cursor.js';
import { type Host, type Pointee, sectionsNamed } from './host.js';

/** HIP changed from 3 to 4 with no new version. */
const HIP_KINDS = [3, 4];

/** The size of each table's records, and the offsets of their fields. Only the newer table has other kinds than HIP. */
const TABLES = [
  { section: 'llvm_offload_entries', entrySize: 56, version: 8, flags: 12, name: 24, size: 32 },
  { section: 'hip_offloading_entries', entrySize: 32, name: 8, size: 16, flags: 24 },
];

/** Returns the places of the names of the HIP kernels in these records. */
export function kernelEntries(host: Host): (Pointee | undefined)[] {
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
