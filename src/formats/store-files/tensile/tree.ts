// The tree that chooses a solution. Each node is a map with a `type` (Tensile, Serialization/*Library.hpp):
//   Hardware, Problem      rows: [{ predicate, library: node }]
//   ProblemMap             map: { operation: node }
//   Placeholder            value: a shard's prefix
//   Single                 index: a solution, or -1
//   Matching, FreeSize     table: [{ index } or { value: node }]
//   DecisionTree           trees: [{ value: node }], nullValue: node
//   GranularitySelection   indices: solutions
//   Prediction             table: solutions
// Predicates and properties use `type`, `index` and `value` too, for other things.
import { checkLimit, corrupt } from '../../../bytes/format-error.js';
import { entryOf } from '../../../util/collections.js';
import { quote } from '../../../util/words.js';
import type { IndexReader } from './index-reader.js';

/** Where the rows for one processor lead, or those for every GPU. */
export interface Reach {
  processor: string | undefined;
  shards: Set<string>;
  solutions: Set<number>;
}

/** The keys that lead on from each type of node. */
const LEADS = {
  Single: ['index'],
  Matching: ['table'],
  Problem: ['rows'],
  Placeholder: ['value'],
  ProblemMap: ['map'],
  Hardware: ['rows'],
  DecisionTree: ['trees', 'nullValue'],
  FreeSize: ['table'],
  Prediction: ['table'],
  GranularitySelection: ['indices'],
} as const;
type NodeType = keyof typeof LEADS;
const NODE_TYPES = Object.keys(LEADS) as NodeType[];

const TYPE = ['type'] as const;
const VALUE = ['value'] as const;
const ENTRY_KEYS = ['index', 'value'] as const;
const NO_SOLUTION = -1;

/** Walks the tree once, and notes what each processor can reach. */
export class SolutionTree {
  readonly common = reachOf(undefined);
  readonly byProcessor = new Map<string, Reach>();
  /** Rows that no GPU is known to take. The loader checks their numbers all the same. */
  readonly unreached = reachOf(undefined);
  /** Why a part of the tree was passed over. */
  unfollowed: string | undefined;

  constructor(private readonly reader: IndexReader) {
    this.node(this.common, 1);
  }

  private node(reach: Reach, depth: number): void {
    const { reader } = this;
    checkLimit('index-depth', depth);
    const typeIndex = reader.lookAhead(TYPE, () => reader.key(NODE_TYPES));
    if (typeIndex === undefined) throw corrupt('a node of its library has no type');
    const type = NODE_TYPES[typeIndex];
    if (type === undefined) {
      reader.fields(TYPE, () => {
        const name = reader.name();
        this.unfollowed ??= `it has a node of the unknown type ${quote(name)}`;
      });
      return;
    }
    let leadsOn = false;
    reader.fields(LEADS[type], (key) => {
      leadsOn = true;
      if (key === 'nullValue') this.node(reach, depth + 1);
      else this.content(type, reach, depth + 1);
    });
    if (!leadsOn) throw corrupt(`a ${type} node of its library has no "${LEADS[type][0]}"`);
  }

  private content(type: NodeType, reach: Reach, depth: number): void {
    const { reader } = this;
    switch (type) {
      case 'Single':
        return this.solution(reach);
      case 'Placeholder':
        return this.add(reach.shards, reader.name());
      case 'Hardware':
        return reader.items(() => this.row(this.narrow(reach, depth), depth));
      case 'Problem':
        return reader.items(() => this.row(reach, depth));
      case 'ProblemMap':
        return reader.values(() => this.node(reach, depth));
      case 'DecisionTree':
        return reader.items(() => reader.fields(VALUE, () => this.node(reach, depth)));
      case 'Matching':
      case 'FreeSize':
        return this.table(reach, depth);
      case 'Prediction':
      case 'GranularitySelection':
        return reader.items(() => this.solution(reach));
    }
  }

  private table(reach: Reach, depth: number): void {
    const { reader } = this;
    const follow = (key: string): void => (key === 'index' ? this.solution(reach) : this.node(reach, depth));
    for (let left = reader.arrayLength(); (left = reader.plainEntries(left, reach.solutions)) > 0; left--) {
      reader.fields(ENTRY_KEYS, follow);
    }
  }

  private row(reach: Reach, depth: number): void {
    let leadsOn = false;
    this.reader.fields(['library'], () => {
      leadsOn = true;
      this.node(reach, depth);
    });
    if (!leadsOn) throw corrupt('a row of its library leads nowhere');
  }

  /** Who takes the hardware row ahead. Terms other than the processor, such as a count of units, are taken as true. */
  private narrow(reach: Reach, depth: number): Reach {
    const terms = this.reader.lookAhead(['predicate'], () => this.processorTerms(depth));
    if (!terms) throw corrupt('a hardware row of its library has no predicate');
    if (terms.has(undefined)) this.unfollowed ??= 'it has a row that tests the processor in an unknown way';
    if (reach.processor !== undefined) terms.add(reach.processor);
    if (terms.size === 0) return reach;
    const [processor] = terms;
    if (reach === this.unreached || terms.size > 1 || processor === undefined) return this.unreached;
    return entryOf(this.byProcessor, processor, () => {
      checkLimit('index-processors', this.byProcessor.size + 1);
      return reachOf(processor);
    });
  }

  /** The processors that a predicate demands, all at once. One under `Or`, `Not` or the like is undefined. */
  private processorTerms(depth: number, terms = new Set<string | undefined>(), isPlain = true): typeof terms {
    const { reader } = this;
    checkLimit('index-depth', depth);
    const type = reader.lookAhead(TYPE, () => reader.name());
    const inner = (): void => {
      if (reader.isMap()) this.processorTerms(depth + 1, terms, isPlain && (type === 'AMDGPU' || type === 'And'));
      else reader.skip();
    };
    reader.fields(VALUE, () => {
      if (type === 'Processor') {
        const processor = reader.name();
        this.add(terms, isPlain ? processor : undefined);
      } else if (reader.isArray()) reader.items(inner);
      else inner();
    });
    return terms;
  }

  private solution(reach: Reach): void {
    const number = this.reader.integer();
    if (number === undefined) throw corrupt('a table names a solution by something else than a number');
    if (number !== NO_SOLUTION) this.add(reach.solutions, number);
  }

  private add<T>(set: Set<T>, item: T): void {
    if (set.size < set.add(item).size) this.reader.keep();
  }
}

function reachOf(processor: string | undefined): Reach {
  return { processor, shards: new Set(), solutions: new Set() };
}
