// What the code and data of a cubin refer to. Two kernels may have the same bytes, and call different functions.
import { checksumOfText, mix } from '../../bytes/checksum.js';
import { cString } from '../../bytes/fields.js';
import { stableName } from '../../inventory/kernel-names.js';
import { groupBy, memoised, sum } from '../../util/collections.js';
import { type Elf, type ElfSection, SHT } from '../elf.js';

const MAX_NAME_LENGTH = 1024;

/** Gives a checksum of a section's relocations, which depends on neither their order nor their symbols' numbers. */
export function referencesIn(elf: Elf): (section: ElfSection) => number {
  const symbols = elf.sectionOfType(SHT.symtab);
  const tables = groupBy(
    symbols ? elf.sections.filter(({ type, stored }) => stored && (type === SHT.rel || type === SHT.rela)) : [],
    ({ info }) => info,
  );
  const symbolAt = memoised((index: number) => {
    const { name = 0, section } = elf.symbolAt(symbols!, index) ?? {};
    // nvcc puts `$_` before the mangled name of a function's own variable.
    const text = cString(elf.namesOf(symbols!).peek(name, MAX_NAME_LENGTH)).replace(/^\$_*(?=_Z)/, '');
    return { section, name: checksumOfText(stableName(text)) };
  });

  const sumOf = (table: ElfSection): number => {
    let total = 0;
    elf.eachRelocation(table, ({ at, type, symbol: index, addend }) => {
      const symbol = symbolAt(index);
      // A kernel refers to itself for its return addresses, and is the same under another name.
      total = (total + [at, type, addend].reduce(mix, symbol.section === table.info ? 0 : symbol.name)) | 0;
    });
    return total;
  };
  return ({ index }) => sum(tables.get(index) ?? [], sumOf) | 0;
}
