// A solution is a map of some hundred fields, of which four matter (Tensile, Serialization/ContractionSolution.hpp):
//   index  name  kernelName (TensileLite only)  sizeMapping.sourceKernel
import { corrupt } from '../../../bytes/format-error.js';
import { formatCount } from '../../../util/words.js';
import type { IndexReader } from './index-reader.js';

export interface Solution {
  isSource: boolean;
  /** Absent where kernels are not listed. */
  kernel: string | undefined;
}

/** By their numbers. */
export type Solutions = Map<number, Solution>;

const KEYS = ['index', 'name', 'kernelName', 'sizeMapping'] as const;
const SOURCE_KERNEL = ['sourceKernel'] as const;

export function readSolutionList(reader: IndexReader, kernels: boolean): Solutions {
  const solutions: Solutions = new Map();
  reader.items(() => {
    const { number, solution } = readSolution(reader, kernels);
    if (number === undefined) throw corrupt('one of its solutions has no number');
    reader.keep();
    solutions.set(number, solution);
  });
  return solutions;
}

/** Format version 2: a flat list of number, offset and length, and a blob in which each solution is packed alone. */
export function readSolutionBlob(reader: IndexReader, listAt: number, blobAt: number, kernels: boolean): Solutions {
  reader.goTo(listAt);
  const spans = readSpans(reader);
  reader.goTo(blobAt);
  const blobSize = reader.binaryLength();
  const blobStart = reader.offset;

  const solutions: Solutions = new Map();
  for (const { number, offset, length } of spans.sort((a, b) => a.offset - b.offset)) {
    const damage = (words: string): Error => corrupt(`its solution ${formatCount(number)} ${words}`);
    if (solutions.has(number)) throw damage('is listed twice');
    if (offset + length > blobSize) throw damage('passes the end of solutions_blob');
    reader.goTo(blobStart + offset);
    solutions.set(number, readSolution(reader, kernels).solution);
    if (reader.offset > blobStart + offset + length) throw damage('is longer than solutions_index says');
  }
  return solutions;
}

function readSpans(reader: IndexReader): { number: number; offset: number; length: number }[] {
  const count = reader.arrayLength();
  if (count % 3 !== 0) throw corrupt('its solutions_index is not in threes');
  const next = (): number => {
    const value = reader.count();
    if (value === undefined) throw corrupt('its solutions_index holds something else than counts');
    return value;
  };
  const spans = [];
  while (spans.length < count / 3) {
    reader.keep();
    spans.push({ number: next(), offset: next(), length: next() });
  }
  return spans;
}

function readSolution(reader: IndexReader, kernels: boolean): { number: number | undefined; solution: Solution } {
  let number: number | undefined;
  let nameAt: number | undefined;
  let isLite = false;
  let isSource = false;
  reader.fields(KEYS, (key) => {
    if (key === 'index') number = reader.integer();
    else if (key === 'sizeMapping' && !isLite) reader.fields(SOURCE_KERNEL, () => (isSource = reader.flag()));
    else {
      if (key === 'kernelName' || (key === 'name' && !isLite)) nameAt = reader.isString() ? reader.offset : undefined;
      isLite ||= key === 'kernelName';
      reader.skip();
    }
  });
  if (nameAt === undefined) throw corrupt('one of its solutions has no name');
  // TensileLite looks for every kernel in the `.co` file, whatever the flag says.
  return {
    number,
    solution: { isSource: isSource && !isLite, kernel: kernels ? nameFrom(reader, nameAt) : undefined },
  };
}

/** Only at its end is it known which of a solution's names is the kernel's, and decoding both would cost more. */
function nameFrom(reader: IndexReader, offset: number): string {
  const end = reader.offset;
  reader.offset = offset;
  const name = reader.name();
  reader.offset = end;
  return name;
}
