// One pass over the code of an AMDGPU code object, function by function.
import { checksum } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { isZero } from '../../bytes/search.js';
import { CHUNK_SIZE } from '../../bytes/source.js';
import { TRAITS } from '../../inventory/code.js';
import { groupBy } from '../../util/collections.js';
import { type Elf, SHF } from '../elf.js';
import { endWithoutPadding, type Isa, isHollow, referencesIn } from './amdgpu-code.js';
import type { Placed } from './amdgpu-symbols.js';

export interface FunctionBody {
  /** Of its code, without the addresses in it. */
  sum: number;
  /** Where those addresses lead. */
  targets: number[];
  traits: number;
  firstWord: number;
  isZero: boolean;
}

/** Reads each code section once, from front to back. */
export function readBodies(
  elf: Elf,
  functions: Placed[],
  isa: Isa,
  mayRefer: boolean,
): { bodies: Map<number, FunctionBody>; unnamed: number[] } {
  const bodies = new Map<number, FunctionBody>();
  const unnamed: number[] = [];
  const bySection = groupBy(functions, ({ section }) => section);
  for (const section of elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code)) {
    const source = elf.window(section).recycling();
    let bytes: Buffer = Buffer.alloc(0);
    let view = viewOf(bytes);
    let origin = 0;
    /** Gives the position in `view` of these bytes of the section. */
    const load = (offset: number, size: number): number => {
      if (offset < origin || offset + size > origin + bytes.length) {
        bytes = source.peek((origin = offset), Math.max(size, CHUNK_SIZE / 4));
        view = viewOf(bytes);
      }
      return offset - origin;
    };
    const readGap = (from: number, to: number): void => {
      for (let offset = from; offset < to; offset += CHUNK_SIZE) {
        const start = load(offset, Math.min(CHUNK_SIZE, to - offset));
        const end = endWithoutPadding(view, start, start + Math.min(CHUNK_SIZE, to - offset));
        if (end > start) unnamed.push(checksum(view, start, end));
      }
    };

    let reached = 0;
    for (const { value, size: declared } of (bySection.get(section.index) ?? []).sort((a, b) => a.value - b.value)) {
      const offset = value - section.address;
      const size = Math.min(declared, section.size - offset);
      // A symbol inside another function is an alias or a label, and is read with that function.
      if (offset < reached || size <= 0) continue;
      readGap(reached, offset);
      reached = offset + size;
      const start = load(offset, size);
      const end = endWithoutPadding(view, start, start + size);
      const body: FunctionBody = {
        sum: 0,
        targets: [],
        traits: isHollow(view, start, end, isa) ? TRAITS.hollow : 0,
        firstWord: end - start < 4 ? 0 : view.getInt32(start, true),
        isZero: false,
      };
      body.isZero = body.firstWord === 0 && isZero(bytes.subarray(start, start + size));
      let from = start;
      for (const { literals, target } of mayRefer ? referencesIn(view, start, end, isa) : []) {
        if ((target >= start && target < start + size) || literals[0]! < from) continue;
        body.targets.push(value + target - start);
        for (const literal of literals) [body.sum, from] = [checksum(view, from, literal, body.sum), literal + 4];
      }
      body.sum = checksum(view, from, end, body.sum);
      bodies.set(value, body);
    }
    readGap(reached, section.size);
  }
  return { bodies, unnamed };
}
