// A master and a shard have one shape (Tensile, Serialization/SolutionLibrary.hpp). Bytes after it are ignored.
//   { solutions: [solution], library: node }
//   { format_version: 2, solutions_index, solutions_blob, library: node }
import { corrupt, FormatError } from '../../../bytes/format-error.js';
import type { TensileIndex, TensileRoute, TensileSolutions } from '../../../inventory/store-files.js';
import { byText, distinct } from '../../../util/collections.js';
import { formatCount } from '../../../util/words.js';
import type { IndexReader } from './index-reader.js';
import { readSolutionBlob, readSolutionList, type Solution, type Solutions } from './solutions.js';
import { type Reach, Tree } from './tree.js';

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
  const found: { version?: number; solutions?: Solutions; tree?: Tree } = {};
  const places: { solutions_index?: number; solutions_blob?: number } = {};
  reader.fields(KEYS, (key) => {
    if (key === 'solutions') found.solutions = readSolutionList(reader, kernels);
    else if (key === 'library') found.tree = new Tree(reader);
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

function routesOf(tree: Tree, solutions: Solutions, kernels: boolean): TensileIndex {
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
