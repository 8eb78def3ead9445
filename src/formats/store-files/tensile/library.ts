// A master and a shard have one shape (Tensile, Serialization/SolutionLibrary.hpp). Bytes after it are ignored.
//   { solutions: [solution], library: node }
//   { format_version: 2, solutions_index, solutions_blob, library: node }
// A solution is a map of some hundred fields, of which four matter (Tensile, Serialization/ContractionSolution.hpp):
//   index  name  kernelName (TensileLite only)  sizeMapping.sourceKernel
import { corrupt, FormatError } from '../../../bytes/format-error.js';
import type { TensileIndex, TensileRoute, TensileSolutions } from '../../../inventory/store-files.js';
import { byText, distinct } from '../../../util/collections.js';
import { formatCount } from '../../../util/words.js';
import type { IndexReader } from './index-reader.js';
import { type Reach, SolutionTree } from './tree.js';

const KEYS = ['format_version', 'solutions', 'solutions_index', 'solutions_blob', 'library'] as const;
const NEWEST_VERSION = 2;

export function readLibrary(reader: IndexReader, kernels: boolean, isShard: boolean): TensileIndex {
  try {
    return readKnownVersion(reader, kernels, isShard);
  } catch (error) {
    if (!(error instanceof FormatError) || error.kind !== 'corrupt') throw error;
    // What looks like damage may be the shape of a later version, whose number can come last.
    reader.offset = 0;
    let version = 1;
    reader.fields(['format_version'], () => (version = reader.count() ?? 1));
    if (version <= NEWEST_VERSION) throw error;
    return { unfollowed: `it has format_version ${version}, and ${NEWEST_VERSION} is the newest that is known` };
  }
}

function readKnownVersion(reader: IndexReader, kernels: boolean, isShard: boolean): TensileIndex {
  const found: { version?: number; solutions?: Solutions; tree?: SolutionTree } = {};
  const places: { solutions_index?: number; solutions_blob?: number } = {};
  reader.fields(KEYS, (key) => {
    if (key === 'solutions') found.solutions = readSolutionList(reader, kernels);
    else if (key === 'library') found.tree = new SolutionTree(reader);
    else if (key === 'format_version') {
      found.version = reader.count() ?? Infinity;
      if (found.version > NEWEST_VERSION) throw corrupt('its format_version is no known number');
    } else {
      places[key] = reader.offset;
      reader.skip();
    }
  });
  const { solutions_index: listAt, solutions_blob: blobAt } = places;
  const hasBlob = found.version === 2 && listAt !== undefined && blobAt !== undefined;
  const solutions = hasBlob ? readSolutionBlob(reader, listAt, blobAt, kernels) : found.solutions;
  const { tree } = found;
  if (!solutions || !tree) throw corrupt(`it is MessagePack, but has no "${solutions ? 'library' : 'solutions'}"`);

  // An unknown node may lead to any solution. A shard's are all built for whoever opens it; a master's need not be.
  if (tree.unfollowed && isShard && tree.byProcessor.size === 0) {
    for (const number of solutions.keys()) tree.common.solutions.add(number);
  }
  return { unfollowed: tree.unfollowed, ...routesOf(tree, solutions, kernels) };
}

function routesOf(tree: SolutionTree, solutions: Solutions, kernels: boolean): TensileIndex {
  const { common, byProcessor, unreached } = tree;
  const reaches = [...byProcessor.values()].sort((a, b) => byText(a.processor!, b.processor!));
  if (common.shards.size + common.solutions.size > 0) reaches.push(common);
  solutionsOf(unreached, solutions);
  const reached = reaches.map((reach) => solutionsOf(reach, solutions));

  const kernelNames = kernels ? distinct(reached.flat().map(({ kernel }) => kernel!)).sort() : undefined;
  const positions = kernelNames && new Map(kernelNames.map((name, position) => [name, position]));
  const summarise = (group: Solution[]): TensileSolutions | undefined => {
    if (group.length === 0) return undefined;
    const named = positions && distinct(group.map(({ kernel }) => positions.get(kernel!)!)).sort((a, b) => a - b);
    return { count: group.length, kernels: named };
  };
  const routes = reaches.map(({ processor, shards }, i): TensileRoute => {
    const assembly = summarise(reached[i]!.filter(({ isSource }) => !isSource));
    const source = summarise(reached[i]!.filter(({ isSource }) => isSource));
    return { processor, shards: [...shards].sort(), assembly, source };
  });
  return { routes, kernelNames };
}

function solutionsOf(reach: Reach, solutions: Solutions): Solution[] {
  return Array.from(reach.solutions, (number) => {
    const solution = solutions.get(number);
    if (!solution) throw corrupt(`a table names solution ${formatCount(number)}, which it does not list`);
    return solution;
  });
}

interface Solution {
  isSource: boolean;
  /** Absent where kernels are not listed. */
  kernel: string | undefined;
}

/** By their numbers. */
type Solutions = Map<number, Solution>;

const SOLUTION_KEYS = ['index', 'name', 'kernelName', 'sizeMapping'] as const;
const SOURCE_KERNEL = ['sourceKernel'] as const;

function readSolutionList(reader: IndexReader, kernels: boolean): Solutions {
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
function readSolutionBlob(reader: IndexReader, listAt: number, blobAt: number, kernels: boolean): Solutions {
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
  reader.fields(SOLUTION_KEYS, (key) => {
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
