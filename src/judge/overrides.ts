// Edits `targets` and `overrides` in the settings to match a library, or a whole build, that is for fewer GPUs.
import type { Build } from '../analysis/build.js';
import { type Component, mustServeList } from '../analysis/component.js';
import { lackingUnits } from '../rules/missing-target.js';
import { policies } from '../rules/policy.js';
import type { Override, Settings } from '../settings/settings.js';
import { expand } from '../targets/list.js';
import { REAL } from '../targets/serves.js';
import { withTagsStarred } from '../targets/tags.js';
import { byTarget, processorOf, vendorOf } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { globIndex } from '../util/globs.js';
import { lastingGlobs } from '../util/lasting-glob.js';
import type { Decided } from './decide.js';

/** The GPUs that the config should require of one component, and whether code in any one bundle is enough. */
interface Wanted {
  component: Component;
  gpus: string[];
  anyBundle: boolean;
}

/** Removes GPUs from `targets` and the overrides. If that would empty `targets`, it becomes `successors`. */
export function withoutGpus(settings: Settings, gpus: string[], successors: string[], isListGiven = false): Settings {
  if (!settings.targets) return settings;
  const without = (list: string[]): string[] => list.filter((gpu) => !gpus.includes(gpu));
  const targets = [without(settings.targets), successors].find(({ length }) => length > 0) ?? settings.targets;
  const overrides = settings.overrides.flatMap((override): Override[] => {
    const { targets: own, ...rest } = override;
    if (!own || without(own).length === 0 || isListGiven) return [override];
    const isNeeded = !targets.every((gpu) => own.includes(gpu)) || settings.targets!.every((gpu) => own.includes(gpu));
    if (isNeeded) return [{ ...override, targets: without(own) }];
    return Object.keys(rest).length > 1 ? [rest] : [];
  });
  return { ...settings, targets, overrides };
}

/** Adds overrides so that each library with a `missing-target` error needs only the GPUs that it has. */
export function withOverrides(settings: Settings, build: Build, errors: Decided[]): Settings {
  const gaps = groupBy(
    errors.flatMap(({ check, problem }) => (check === lackingUnits ? problem : [])),
    ({ component }) => component,
  );
  if (gaps.size === 0) return settings;
  const policyFor = policies(settings);
  const vendors = new Set(build.components.flatMap((component) => component.vendors));
  const wanted = build.components.filter(mustServeList).map((component): Wanted => {
    const { required, cubins, anyBundle } = policyFor(component);
    const lacking = gaps.get(component)?.map(({ target }) => target!) ?? [];
    const isPartial = (gpu: string): boolean => component.coverage(cubins.includes(gpu) ? gpu + REAL : gpu).served > 0;
    // The override keeps the GPUs of a vendor that this build lacks, since another leg may build this path for them.
    const isRelevant = (gpu: string): boolean => component.coverage(gpu).total > 0 || !vendors.has(vendorOf(gpu)!);
    const kept = required.filter((gpu) => isRelevant(gpu) && (!lacking.includes(gpu) || isPartial(gpu)));
    const gpus = kept.length > 0 || lacking.length === 0 ? kept : unlistedGpusOf(component);
    return { component, gpus, anyBundle: anyBundle || lacking.some(isPartial) };
  });
  return { ...settings, overrides: overridesFor(wanted, settings) };
}

/** Returns the GPUs that a library has code for. Its override lists these if it has none of those in `targets`. */
function unlistedGpusOf({ targets }: Component): string[] {
  return distinct(targets.map(processorOf).filter(expand)).sort(byTarget);
}

function overridesFor(wanted: Wanted[], settings: Settings): Override[] {
  const placesOf = ({ path, places = [] }: Component): string[] => (places.length > 1 ? places : [path]);
  const wantedAt = new Map(
    wanted.flatMap(({ component, gpus, anyBundle }) =>
      placesOf(component).map((place) => [place, `${gpus.join()} ${anyBundle}`]),
    ),
  );
  const globFor = lastingGlobs([...wantedAt.keys()], (place) => wantedAt.get(place));
  const written = globIndex(settings.overrides, ({ path }) => path);
  const uses = groupBy([...wantedAt.keys()].flatMap(written), (override) => override);
  const overrides = settings.overrides.map((override) => ({ ...override }));
  const byGlob = new Map(overrides.map((override) => [override.path, override]));

  // Outer paths are handled first, since a folder's override also covers the libraries in it and the last one wins.
  const byDepth = groupBy(wanted, ({ component }) => component.path.split('/').filter(Boolean).length);
  for (const [, level] of [...byDepth].sort(([a], [b]) => a - b)) {
    const policyFor = policies({ ...settings, overrides: overrides.map((override) => ({ ...override })) });
    for (const { component, gpus, anyBundle } of level) {
      const policy = policyFor(component);
      const isAlike = (gpu: string): boolean =>
        gpus.includes(gpu) === policy.required.includes(gpu) || component.coverage(gpu).total === 0;
      const needed: Omit<Override, 'path'> = {};
      if (![...gpus, ...policy.required].every(isAlike)) needed.targets = gpus;
      if (policy.anyBundle !== anyBundle) needed.coverage = anyBundle ? 'any-bundle' : 'every-bundle';
      if (gpus.length === 0 || !(needed.targets || needed.coverage)) continue;
      const places = placesOf(component);
      for (const place of places) {
        const last = written(place).at(-1);
        // If a component has a file for each GPU, the GPU's name becomes `*`, so that the glob covers future GPUs too.
        const starred = places.length > 1 ? withTagsStarred(place) : place;
        const path = last && uses.get(last)!.length <= places.length ? last.path : globFor(place, starred);
        if (!byGlob.has(path)) byGlob.set(path, overrides[overrides.push({ path }) - 1]!);
        Object.assign(byGlob.get(path)!, needed);
      }
    }
  }
  return overrides;
}
