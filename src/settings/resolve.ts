import { REAL } from '../targets/serves.js';
import { byText, distinct } from '../util/collections.js';
import { settingsType } from './schema.js';
import type { Requirements, Settings, Waiver } from './settings.js';
import type { Value } from './value.js';

/** Where settings come from, they come through here. A later layer wins, except that exclusions add up. */
export function resolveSettings(...layers: Value[]): Settings {
  const read = layers.map((layer): Partial<Settings> => settingsType.read(layer)!);
  const merged = Object.assign(
    { exclude: [], failOn: 'error', kernels: true, overrides: [], waivers: [] },
    ...read,
  ) as Settings;
  const { targets, cubins } = requirementsOf(read.findLast((layer) => layer.targets) ?? {});
  return {
    targets,
    ...merged,
    ...(targets && { targets, cubins }),
    exclude: distinct(read.flatMap(({ exclude = [] }) => exclude)),
    overrides: merged.overrides.map((override) => ({ ...override, ...requirementsOf(override) })),
    waivers: merged.waivers.flatMap(onePerTarget),
  };
}

function requirementsOf({ targets, cubins = [] }: Requirements): Requirements {
  if (!targets) return {};
  const names = (list: string[]): string[] => distinct(list.map((name) => name.replace(REAL, ''))).sort(byText);
  const real = names([...cubins, ...targets.filter((name) => name.endsWith(REAL))]);
  return { targets: names(targets), ...(real.length > 0 && { cubins: real }) };
}

function onePerTarget(waiver: Waiver): Waiver[] {
  return (
    requirementsOf({ targets: waiver.target?.split(' ') }).targets?.map((target) => ({ ...waiver, target })) ?? [waiver]
  );
}
