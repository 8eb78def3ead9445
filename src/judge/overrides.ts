// Narrows what the config asks for, where a library or the whole build is for fewer GPUs.
import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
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

/** What the config should ask of one component. */
interface Wanted {
  component: Component;
  gpus: string[];
  anyBundle: boolean;
}

/** Takes GPUs off the list and the overrides. A list cannot be empty, so `successors` replace the last ones. */
export function withoutGpus(settings: Settings, gpus: string[], successors: string[], isListGiven = false): Settings {
  if (!settings.targets || gpus.length === 0) return settings;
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

/** Returns settings that ask each library with a `missing-target` error for just the GPUs that it has. */
export function withOverrides(settings: Settings, build: Build, errors: Decided[]): Settings {
  const gaps = groupBy(
    errors.flatMap(({ check, problem }) => (check === lackingUnits ? problem : [])),
    ({ component }) => component,
  );
  if (gaps.size === 0) return settings;
  const policyFor = policies(settings);
  const vendors = new Set(build.components.flatMap((component) => component.vendors));
  const wanted = build.components
    .filter(({ traits }) => traits.demand === 'listed')
    .map((component): Wanted => {
      const { required, cubins, anyBundle } = policyFor(component);
      const lacking = gaps.get(component)?.map(({ target }) => target!) ?? [];
      const isPartial = (gpu: string): boolean =>
        component.coverage(cubins.includes(gpu) ? gpu + REAL : gpu).served > 0;
      // The GPUs of a vendor that this build lacks stay, since another matrix leg may have this path too.
      const isRelevant = (gpu: string): boolean => component.coverage(gpu).total > 0 || !vendors.has(vendorOf(gpu)!);
      const kept = required.filter((gpu) => isRelevant(gpu) && (!lacking.includes(gpu) || isPartial(gpu)));
      const gpus = kept.length > 0 || lacking.length === 0 ? kept : unlistedGpusOf(component);
      return { component, gpus, anyBundle: anyBundle || lacking.some(isPartial) };
    });
  return { ...settings, overrides: overridesFor(wanted, settings) };
}

/** Returns a library's own GPUs. Its override names these if it has no listed one, since a list cannot be empty. */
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

  // An override for a folder also covers the libraries in it, and the last one wins. So outer paths come first.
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
        // A component with a file for each GPU may gain another file.
        const starred = places.length > 1 ? withTagsStarred(place) : place;
        const path = last && uses.get(last)!.length <= places.length ? last.path : globFor(place, starred);
        if (!byGlob.has(path)) byGlob.set(path, overrides[overrides.push({ path }) - 1]!);
        Object.assign(byGlob.get(path)!, needed);
      }
    }
  }
  return overrides;
}
