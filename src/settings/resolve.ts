import { aliasesIn } from '../targets/list.js';
import { REAL } from '../targets/serves.js';
import { byText, distinct } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { DEFAULTS, describeIssue, settingsSchema } from './schema.js';
import type { Requirements, Settings, Waiver } from './settings.js';

/** Validates and parses settings from flags, inputs, the argument of `check()` or a stored report. */
export function checkSettings(given: object): Partial<Settings> {
  const { data, error } = settingsSchema('program').safeParse(given);
  if (error) throw new UserError(describeIssue(error.issues[0]!, 'the settings'));
  return withAliases(data, given);
}

/** Adds `aliases`: names in `targets` as they were typed, such as `MI300X`, which parsing turned into `gfx942`. */
export function withAliases(parsed: Partial<Settings>, given: object): Partial<Settings> {
  const aliases = parsed.targets?.length && 'targets' in given ? aliasesIn([given.targets].flat().join('\n')) : [];
  return aliases.length > 0 ? { ...parsed, aliases } : parsed;
}

/** Merges several sources of settings over the defaults. A later source wins, except that `exclude` lists add up. */
export function resolveSettings(...layers: Partial<Settings>[]): Settings {
  const merged = Object.assign({ targets: undefined }, DEFAULTS, ...layers) as Settings;
  const listing = layers.findLast((layer) => layer.targets) ?? {};
  const { targets, cubins } = requirementsOf(listing);
  return {
    ...merged,
    targets,
    cubins,
    aliases: listing.aliases,
    exclude: distinct(layers.flatMap(({ exclude = [] }) => exclude)),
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
