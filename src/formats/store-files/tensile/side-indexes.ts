// The two indexes that hipBLASLt has beside its masters and shards.
import { corrupt } from '../../../bytes/format-error.js';
import type { TensileIndex } from '../../../inventory/store-files.js';
import { byText, entryOf } from '../../../util/collections.js';
import type { IndexReader } from './index-reader.js';

/** `{ first solution number: shard prefix }`, where a number may be written as a string of digits. */
export function readMapping(reader: IndexReader): string[] {
  const shards = new Set<string>();
  for (let left = reader.mapLength(); left > 0; left--) {
    const isNumber = reader.isString() ? /^\d+$/.test(reader.name()) : reader.count() !== undefined;
    if (!isNumber || !reader.isString()) throw corrupt('it is MessagePack, but no map from numbers to shards');
    reader.keep();
    shards.add(reader.name());
  }
  return [...shards].sort();
}

/** `{ processor: { operation: { type: [{ func_name, co_path, … }] } } }` */
export function readOperations(reader: IndexReader, withKernels: boolean): TensileIndex['operations'] {
  const operations: NonNullable<TensileIndex['operations']> = [];
  for (let left = reader.mapLength(); left > 0; left--) {
    const processor = reader.name();
    for (const [file, kernels] of readKernelsByFile(reader)) {
      operations.push({ processor, file, kernels: withKernels ? [...kernels].sort() : [] });
    }
  }
  return operations.sort((a, b) => byText(a.processor, b.processor) || byText(a.file, b.file));
}

function readKernelsByFile(reader: IndexReader): Map<string, Set<string>> {
  const kernelsByFile = new Map<string, Set<string>>();
  const readKernel = (): void => {
    const kernel: { func_name?: string; co_path?: string } = {};
    reader.fields(['func_name', 'co_path'], (key) => (kernel[key] = reader.name()));
    if (kernel.func_name === undefined || kernel.co_path === undefined) {
      throw corrupt('one of its operations has no func_name or no co_path');
    }
    reader.keep();
    entryOf(kernelsByFile, kernel.co_path, () => new Set()).add(kernel.func_name);
  };
  reader.values(() => reader.values(() => reader.items(readKernel)));
  return kernelsByFile;
}
