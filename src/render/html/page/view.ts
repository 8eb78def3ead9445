// The state of the size map: zoom, search and sorting. It is kept in the URL, so that Back, reload and links work.
import { LEVELS, MEASURES, type Level, type Measure, type Model } from './slices.js';
import { isRun, type Zoom } from './zoom.js';

const COLUMNS = ['name', 'base', 'head', 'change'] as const;
export type Column = (typeof COLUMNS)[number];

export interface View {
  steps: Zoom[];
  query: string;
  measure: Measure;
  /** Whether a tile's area shows its change in size, instead of its size. */
  byChange: boolean;
  /** Whether to show only the kernels that were added, removed or edited. */
  onlyChanged: boolean;
  /** What the table lists and how it is sorted, if the reader chose. */
  list?: Level;
  sort?: Column;
  isReversed: boolean;
}

/** Changes the view. With `replace`, no new entry is added to the browser's history. */
export type Go = (change: Partial<View>, replace?: boolean) => void;

/** Reads a view from a URL's hash, and ignores any value that the page could not have written. */
export function viewFrom(hash: string, { names, hasBase }: Model): View {
  const fields = new URLSearchParams(hash.slice(1));
  const oneOf = <T>(choices: readonly T[], value: unknown): T | undefined => choices.find((each) => each === value);
  const steps = fields.getAll('in').flatMap((text): Zoom[] => {
    const [, name, first, to] = /^(\w+)\.(\d+)(?:-(\d+))?$/.exec(text) ?? [];
    const level = oneOf(LEVELS, name);
    if (!level || Number(first) >= names[level].length) return [];
    return [to ? { level, from: Number(first), to: Number(to) } : { level, key: Number(first) }];
  });
  return {
    steps,
    query: fields.get('q') ?? '',
    measure: oneOf(MEASURES, fields.get('measure')) ?? 'unpacked',
    byChange: hasBase && fields.get('area') === 'change',
    onlyChanged: hasBase && fields.get('only') === 'changed',
    list: oneOf(LEVELS, fields.get('list')),
    sort: oneOf(COLUMNS, fields.get('sort')),
    isReversed: fields.get('order') === 'reversed',
  };
}

export function hashOf({ steps, query, measure, byChange, onlyChanged, list, sort, isReversed }: View): string {
  const fields = new URLSearchParams(
    steps.map((step) => ['in', `${step.level}.${isRun(step) ? `${step.from}-${step.to}` : step.key}`]),
  );
  const optional = {
    q: query,
    measure: measure !== 'unpacked' && measure,
    area: byChange && 'change',
    only: onlyChanged && 'changed',
    list,
    sort,
    order: isReversed && 'reversed',
  };
  for (const [name, value] of Object.entries(optional)) if (value) fields.set(name, value);
  // The default view is `#everything`, because a bare `#` would scroll the page to the top.
  return `#${fields.toString() || 'everything'}`;
}
