// Small Tensile folders in every layout, as trees from path to bytes, and ways to change one thing in them.
// The indexes have the real keys and nesting, with invented names. No function changes its argument.
import { deflateSync, inflateSync } from 'node:zlib';
import { decode, encode } from '@msgpack/msgpack';
import { under } from '../tree.js';
import { ccob, unit } from './bundle.js';
import { concat, integer, u8 } from './bytes.js';
import { codeObject } from './code-object.js';

export const TARGETS = ['gfx90a', 'gfx1100'];
export const TRUE = { type: 'TruePred' };
const OPERATION = 'Contraction_l_Ailk_Bljk_Cijk_Dijk';
const TYPES = { S: 'Float', H: 'Half', D: 'Double' };
const HELPERS = ['Cijk_S', 'Cijk_S_PostGSU'];
/** rocBLAS's solution for every GPU. */
const FALLBACK = solution(0, kernelName('D', 16, true), { source: true });

/** One `TensileLibrary.dat`. Each target has two assembly kernels and, unless `lite`, the source fallback. */
export function merged(targets = TARGETS, { lite = false, fallbackOnly = [], separate = false } = {}) {
  const next = numbering(1);
  const fallback = lite ? [] : [FALLBACK];
  const lastRows = lite ? [] : [[TRUE, byType({ D: table(fallback) })]];
  const master = (tuned) =>
    index(
      [...fallback, ...tuned.flatMap(({ own }) => own)],
      rows('Hardware', [...tuned.map(({ row }) => row), ...lastRows]),
    );
  const tuned = targets.map((target) => {
    const own = [32, 64].map((tile) => solution(next(), kernelName('S', tile), { lite }));
    return { target, own, row: [hardware(target), byType({ S: table(own, 'Nested') })] };
  });

  const folder = separate ? {} : { 'TensileLibrary.dat': master(tuned) };
  for (const { target, own } of tuned) folder[`TensileLibrary_${target}.co`] = codeObject(target, namesOf(own));
  for (const target of [...targets, ...fallbackOnly]) {
    if (separate) folder[`TensileLibrary_${target}.dat`] = master(tuned.filter((each) => each.target === target));
    Object.assign(folder, compiled(`Kernels.so-000-${target}`, target, [...HELPERS, ...namesOf(fallback, true)]));
  }
  return folder;
}

/** As `merged`, with one `TensileLibrary_<target>.dat` each. */
export function separate(targets, options) {
  return merged(targets, { ...options, separate: true });
}

/** rocBLAS. Each target has an assembly shard (SS), a mixed shard (HH) and the fallback shard (DD). */
export function lazy(targets = TARGETS, { fallbackOnly = [], ownFallback = false } = {}) {
  const next = numbering(1);
  const folder = {};
  for (const target of [...targets, ...fallbackOnly]) {
    const fallback = shardName('D', ownFallback ? `fallback_${target}` : 'fallback');
    const masterRows = [[TRUE, byType({ D: placeholder(fallback) })]];
    folder[`${fallback}.dat`] = index([FALLBACK], table([FALLBACK]));
    Object.assign(folder, compiled(shardName('D', `fallback_${target}`), target, [FALLBACK.name]));
    Object.assign(folder, compiled(`Kernels.so-000-${target}`, target, HELPERS));

    if (targets.includes(target)) {
      const [plain, mixed] = ['S', 'H'].map((letter) => shardName(letter, target));
      const assembly = [32, 64].map((tile) => solution(next(), kernelName('S', tile)));
      const both = [
        solution(next(), kernelName('H', 32)),
        solution(next(), kernelName('H', 16, true), { source: true }),
      ];
      folder[`${plain}.dat`] = index(assembly, table(assembly));
      folder[`${plain}.co`] = codeObject(target, namesOf(assembly));
      folder[`${mixed}.dat`] = index(both, table(both, 'DecisionTree'));
      folder[`${mixed}.co`] = codeObject(target, namesOf(both));
      Object.assign(folder, compiled(mixed, target, namesOf(both, true)));
      masterRows.unshift([hardware(target), byType({ S: placeholder(plain), H: placeholder(mixed) })]);
    }
    folder[`TensileLibrary_lazy_${target}.dat`] = index([], rows('Hardware', masterRows));
  }
  return folder;
}

/**
 * hipBLASLt, flat. Each target has the shards SS and HH, and gfx90a one more for 104 units. Two solutions of each
 * share a kernel. `extras` are the ExtOp and transform files; `ownNames` puts the first target in the shared names.
 */
export function lite(targets = TARGETS, { mapping = true, extras = true, ownNames = false, version = 1 } = {}) {
  const next = numbering(0);
  const folder = {};
  const starts = [];
  const shard = (letter, tail, target) => {
    const prefix = shardName(letter, tail);
    const own = [32, 32, 64].map((tile) => solution(next(), kernelName(letter, tile), { lite: true }));
    folder[`${prefix}.dat`] = index(own, table(own, letter === 'S' ? 'Matching' : 'Prediction'), { version });
    folder[`${prefix}.co`] = ccob(unit([target], namesOf(own)));
    starts.push([own[0].index, prefix]);
    return placeholder(prefix);
  };
  for (const target of targets) {
    const masterRows = [];
    if (target === 'gfx90a')
      masterRows.push([hardware(target, 104), byType({ S: shard('S', 'CU104_gfx90a', target) })]);
    masterRows.push([hardware(target), byType({ S: shard('S', target, target), H: shard('H', target, target) })]);
    folder[`TensileLibrary_lazy_${target}.dat`] = index([], rows('Hardware', masterRows), { version });
    folder[`Kernels.so-000-${target}.hsaco`] = codeObject(target, HELPERS);
  }

  const tail = ownNames ? `_${targets[0]}` : '';
  if (mapping) folder[`TensileLiteLibrary_lazy${tail}_Mapping.dat`] = packPairs(starts);
  if (extras) {
    const softmax = (target) => ({ Softmax: { S: [{ func_name: 'Softmax_Demo', co_path: `extop_${target}.co` }] } });
    for (const target of targets) folder[`extop_${target}.co`] = codeObject(target, ['Softmax_Demo']);
    folder[`hipblasltExtOpLibrary${tail}.dat`] = packPairs(targets.map((target) => [target, softmax(target)]));
    folder[`hipblasltTransform${tail}.hsaco`] = unit(targets, ['Transform_Demo']);
  }
  return folder;
}

/** Each `.dat` becomes a `.dat.zlib`. */
export function deflated(folder) {
  return rename(replace(folder, /\.dat$/, deflateSync), /\.dat$/, '.dat.zlib');
}

/** hipBLASLt of 2026: each target in its own folder, with compressed indexes. */
export function liteSubfolders(targets = TARGETS, options = {}) {
  const folderOf = (target) => under(target, deflated(lite([target], { ownNames: true, ...options })));
  return Object.assign({}, ...targets.map(folderOf));
}

/** rocBLAS of 2026: gfx90a in a subfolder and gfx1100 flat, each with a fallback shard of its own. */
export function lazySubfolders() {
  return { ...under('gfx90a', lazyAlone('gfx90a')), ...lazyAlone('gfx1100') };
}

/** As `lazySubfolders`, with one folder for each xnack mode. */
export function xnackSubfolders() {
  return {
    ...under('gfx90a-xnack-', remove(lazyAlone('gfx90a'), /xnack\+/)),
    ...under('gfx90a-xnack+', remove(lazyAlone('gfx90a'), /xnack-/)),
    ...lazyAlone('gfx1100'),
  };
}

// Changes. A pattern is a RegExp or its source, and must match a path.

export function remove(folder, pattern) {
  const gone = matches(folder, pattern);
  return Object.fromEntries(Object.entries(folder).filter(([path]) => !gone.includes(path)));
}

export function keep(folder, pattern) {
  return Object.fromEntries(matches(folder, pattern).map((path) => [path, folder[path]]));
}

/** `change` is the new content, or a function of the old. */
export function replace(folder, pattern, change) {
  const contentOf = (path) => (typeof change === 'function' ? change(folder[path]) : change);
  return { ...folder, ...Object.fromEntries(matches(folder, pattern).map((path) => [path, contentOf(path)])) };
}

export function rename(folder, pattern, to) {
  const renamed = matches(folder, pattern).map((path) => [path.replace(new RegExp(pattern), to), folder[path]]);
  return { ...remove(folder, pattern), ...Object.fromEntries(renamed) };
}

export function truncate(folder, pattern) {
  return replace(folder, pattern, (bytes) => bytes.subarray(0, bytes.length >> 1));
}

/** `change` alters each decoded index in place. */
export function edit(folder, pattern, change) {
  return replace(folder, pattern, (bytes) => {
    const isDeflated = bytes[0] === 0x78;
    const value = decode(isDeflated ? inflateSync(bytes) : bytes);
    change(value);
    return isDeflated ? deflateSync(pack(value)) : pack(value);
  });
}

// The parts of an index.

export function index(solutions, library, { version = 1 } = {}) {
  if (version === 1) return pack({ solutions, library });
  const packed = solutions.map(pack);
  let end = 0;
  const spans = packed.flatMap(({ length }, i) => [solutions[i].index, (end += length) - length, length]);
  return pack({ format_version: version, solutions_index: spans, solutions_blob: Buffer.concat(packed), library });
}

export function solution(number, kernel, { source = false, lite = false } = {}) {
  return {
    ...(lite ? { name: `${kernel}_WGM${number}`, kernelName: kernel } : { name: kernel }),
    problemType: { operationIdentifier: OPERATION, stridedBatched: true },
    hardwarePredicate: TRUE,
    problemPredicate: { type: 'And', value: [{ type: 'StrideAEqual', index: 777, value: 1 }] },
    sizeMapping: { macroTile: [32, 32, 1], globalSplitU: 1, sourceKernel: source, globalAccumulation: 0 },
    index: number,
  };
}

/** The node that chooses among solutions. `style` is a node type, or `Nested` for a Matching table of nodes. */
export function table(solutions, style = 'Matching') {
  const numbers = solutions.map((each) => each.index);
  const properties = [{ type: 'FreeSizeA', index: 888 }];
  const matching = (entry) => ({
    type: 'Matching',
    properties,
    table: numbers.map((number, i) => ({ key: [64 * (i + 1)], ...entry(number), speed: 1.5 })),
  });
  const tree = [{ featureIdx: 0, threshold: 64.5, nextIdxLTE: -1, nextIdxGT: -2 }];
  const trees = numbers.map((number) => ({ tree, value: single(number) }));
  const node = {
    Matching: matching((number) => ({ index: number })),
    Nested: matching((number) => ({ value: single(number) })),
    DecisionTree: { type: style, features: properties, trees, nullValue: single(-1) },
    GranularitySelection: { type: style, indices: numbers },
    FreeSize: { type: style, table: numbers.map((number) => ({ index: number })) },
    Prediction: { type: style, table: numbers },
  }[style];
  return rows('Problem', [[TRUE, node]]);
}

/** A `Hardware` or `Problem` node of `[predicate, node]` pairs. */
export function rows(type, pairs) {
  return { type, rows: pairs.map(([predicate, library]) => ({ predicate, library })) };
}

export function hardware(target, units) {
  const processor = { type: 'Processor', value: target };
  const both = { type: 'And', value: [processor, { type: 'CUCount', value: units }] };
  return { type: 'AMDGPU', value: units ? both : processor };
}

export function single(number) {
  return { type: 'Single', index: number };
}

export function placeholder(prefix) {
  return { type: 'Placeholder', value: prefix };
}

/** `letter` is the data type: S, H or D. `tail` is a target, `fallback`, or such as `CU104_gfx90a`. */
export function shardName(letter, tail) {
  return `TensileLibrary_Type_${letter}${letter}_${OPERATION}_${tail}`;
}

export function kernelName(letter, tile, source = false) {
  return `Cijk_Demo_${letter}_MT${tile}_${source ? 'KLS' : 'KLA'}`;
}

export function pack(value) {
  return Buffer.from(encode(value, { maxDepth: 1000 }));
}

/** A map whose keys may be integers, which those of an object cannot. */
export function packPairs(pairs) {
  return concat(u8(0xde), integer(2, pairs.length, true), pairs.flat().map(pack));
}

function byType(nodes) {
  const pairs = Object.entries(nodes).map(([letter, node]) => [{ type: 'TypesEqual', value: [TYPES[letter]] }, node]);
  return {
    type: 'ProblemMap',
    property: { type: 'OperationIdentifier' },
    map: { [OPERATION]: rows('Problem', pairs) },
  };
}

/** Source kernels. gfx90a gets one file for each xnack mode, as in rocBLAS. */
function compiled(stem, target, names) {
  if (target !== 'gfx90a') return { [`${stem}.hsaco`]: codeObject(target, names) };
  const fileOf = (mode) => [`${stem}-${mode}.hsaco`, codeObject(`${target}:${mode}`, names)];
  return Object.fromEntries(['xnack-', 'xnack+'].map(fileOf));
}

function namesOf(solutions, source = false) {
  const chosen = solutions.filter(({ sizeMapping }) => sizeMapping.sourceKernel === source);
  return [...new Set(chosen.map((each) => each.kernelName ?? each.name))];
}

function lazyAlone(target) {
  return lazy([target], { ownFallback: true });
}

function numbering(first) {
  return () => first++;
}

function matches(folder, pattern) {
  const found = Object.keys(folder).filter((path) => new RegExp(pattern).test(path));
  if (found.length === 0) throw new Error(`No path matches ${pattern}`);
  return found;
}
