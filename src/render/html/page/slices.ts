import type { SizeLabel } from '../../../analysis/size-rows.js';
import { PART_NAMES } from '../../../inventory/code.js';
import type { Change } from '../../../report/report.js';
import { entryOf, groupBy, memoised } from '../../../util/collections.js';
import { plural } from '../../../util/words.js';
import type { Label, Packed, PageData, MapPlace } from '../page-data.js';

/** The levels of the size map, from the outermost to the innermost. */
export const LEVELS = ['component', 'target', 'group', 'file', 'family', 'kernel'] as const;
export type Level = (typeof LEVELS)[number];

export const NOUNS: Record<Level, [one: string, many: string]> = {
  component: ['component', 'components'],
  target: ['target', 'targets'],
  group: ['kind of file', 'kinds of file'],
  file: ['file', 'files'],
  family: ['family', 'families'],
  kernel: ['kernel', 'kernels'],
};

const NO_TARGET = 'No single target';
const NO_GROUP = 'Other files';

export const MEASURES = ['unpacked', 'kernels', 'installed'] as const;
export type Measure = (typeof MEASURES)[number];

/** The size map's smallest item: one kernel or category of bytes, in one file, for one target. Names are indexes. */
export interface Slice extends Change, Record<Level, number> {
  /** Whether this is a kernel that was added, removed or edited for this target. */
  isChanged: boolean;
  /** Whether this is a kernel that base and head both have, with different code. */
  isEdited: boolean;
}

export interface Model {
  hasBase: boolean;
  names: Record<Level, string[]>;
  /** The full path of each component. `names.component` has the shortened ones. */
  paths: string[];
  /** The text, kernel family and former name of each entry of `names.kernel`, at the same index. */
  labels: Label[];
  slicesIn(measure: Measure): Slice[];
}

export interface Group extends Change {
  /** The index of the group's name in `Model.names`, such as in `names.target` for a group of one target. */
  key: number;
  slices: Slice[];
}

export async function modelOf({ hasBase, components, details }: PageData): Promise<Model> {
  const families = await unpack<string>(details.families);
  const labels = await unpack<Label>(details.labels);
  const places = await unpack<MapPlace>(details.places);
  const keys = { target: new Map<string, number>(), group: new Map<string, number>(), file: new Map<string, number>() };
  const keyOf = (level: keyof typeof keys, name: string): number => entryOf(keys[level], name, () => keys[level].size);
  // Where a component's files are grouped, as Tensile's are by problem type, an ungrouped file is its own group.
  const withGroups = new Set(places.filter(({ group }) => group).map(({ component }) => component));
  const addresses = places.map((place) => ({
    component: place.component,
    target: keyOf('target', place.target || NO_TARGET),
    group: keyOf('group', place.group || (withGroups.has(place.component) ? place.file : NO_GROUP)),
    file: keyOf('file', place.file),
  }));

  const measured = (measure: Measure): Slice[] => {
    const slices: Slice[] = [];
    for (const [index, place] of places.entries()) {
      const { component, target, group, file } = addresses[index]!;
      const changed = new Set(place.changed);
      const edited = new Set(place.edited);
      for (const [row, kernel] of place.label.entries()) {
        const { family, part = 'kernels' } = labels[kernel]!;
        if (measure === 'kernels' ? part !== 'kernels' : measure === 'unpacked' && !isOfImage(part)) continue;
        const scale = measure === 'installed' && isOfImage(part) ? place.scale : { base: 1, head: 1 };
        const [base, head] = [place.base[row]! * scale.base, place.head[row]! * scale.head];
        const isChanged = changed.has(kernel);
        const isEdited = edited.has(kernel);
        slices.push({ component, target, group, file, family, kernel, base, head, isChanged, isEdited });
      }
    }
    return slices;
  };
  return {
    hasBase,
    names: {
      component: [...components.map(({ shortPath }) => shortPath), 'Other packaged files'],
      target: [...keys.target.keys()],
      group: [...keys.group.keys()],
      file: [...keys.file.keys()],
      family: families,
      kernel: labels.map(({ text }) => text),
    },
    paths: components.map(({ path }) => path),
    labels,
    slicesIn: memoised(measured),
  };
}

async function unpack<Item>(packed: Packed): Promise<Item[]> {
  const pieces = packed.map((piece) => {
    const gzipped = new Response(Uint8Array.from(atob(piece), (character) => character.charCodeAt(0)));
    return new Response(gzipped.body!.pipeThrough(new DecompressionStream('gzip'))).json();
  });
  return (await Promise.all(pieces)).flat() as Item[];
}

function isOfImage(part: SizeLabel): boolean {
  return (PART_NAMES as readonly string[]).includes(part);
}

export function divide(slices: Slice[], level: Level): Group[] {
  return [...groupBy(slices, (slice) => slice[level])].map(([key, own]) => groupOf(own, key));
}

export function groupOf(slices: Slice[], key = -1): Group {
  let [base, head] = [0, 0];
  for (const slice of slices) {
    base += slice.base;
    head += slice.head;
  }
  return { key, slices, base: Math.round(base), head: Math.round(head) };
}

export function isDivided(slices: Slice[], level: Level): boolean {
  return slices.some((slice) => slice[level] !== slices[0]![level]);
}

/** Counts rows in words, such as `3 kernels and 2 other parts`. Other parts are rows such as padding or symbols. */
export function countOfRows(groups: Pick<Group, 'key'>[], level: Level, { labels }: Model, adjective = ''): string {
  const parts = level === 'kernel' ? groups.filter(({ key }) => labels[key]!.part).length : 0;
  const [one, many] = NOUNS[level].map((noun) => adjective + noun) as [string, string];
  const counts = [
    parts < groups.length && plural(groups.length - parts, one, many),
    parts > 0 && plural(parts, 'other part'),
  ];
  return counts.filter(Boolean).join(' and ');
}
