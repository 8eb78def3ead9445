// The config that `init` writes and the comment offers. The build passes it today, and fails it on any loss.
import type { Component } from '../analysis/component.js';
import type { Finding } from '../report/finding.js';
import { judge } from '../judge/judge.js';
import type { Outcome } from '../judge/outcome.js';
import { policies } from '../rules/policy.js';
import type { Override, Settings } from '../settings/settings.js';
import { expand } from '../targets/list.js';
import { GENERIC_MEMBERS, NVIDIA_GPUS } from '../targets/processors.js';
import { withTagsStarred } from '../targets/tags.js';
import { byTarget, processorOf } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { lastingGlobs } from '../util/lasting-glob.js';
import { waiversFor } from './waivers.js';

export interface StarterConfig {
  settings: Settings;
  /** The YAML. It holds no text from a scanned file that is not a plain glob or a known form of target. */
  lines: string[];
}

/** What one component has, and so what is asked of it. */
interface Offer {
  component: Component;
  gpus: string[];
  /** Some of its units are for some of those GPUs only. */
  hasGaps: boolean;
}

const REASON = 'It was so when the check was set up.';

/** Undefined if no code needs a target. */
export function starterConfig(outcome: Outcome): StarterConfig | undefined {
  const { build, report } = outcome;
  const components = build.components.filter(({ traits }) => traits.demand === 'listed');
  const targets = gpusFor(distinct(components.flatMap((component) => component.targets))).filter((gpu) =>
    components.some((component) => component.coverage(gpu).served > 0),
  );
  if (targets.length === 0) return undefined;

  const offers = components.map((component): Offer => {
    const gpus = targets.filter((gpu) => component.coverage(gpu).served > 0);
    return { component, gpus, hasGaps: gpus.some((gpu) => component.coverage(gpu).lacking.length > 0) };
  });
  const overrides = overridesFor(offers, { ...report.settings, targets });
  const settings = { ...report.settings, targets, overrides: [...report.settings.overrides, ...overrides] };

  const isError = ({ severity, waived }: Finding): boolean => severity === 'error' && waived === undefined;
  const known = new Set(report.findings.filter(isError).map(({ rule, path }) => `${rule} ${path}`));
  // The errors that only its list brings out.
  const waived = judge(build, settings).findings.filter(
    (each) => isError(each) && !known.has(`${each.rule} ${each.path}`),
  );
  const waivers = waiversFor(waived, build, REASON).flat();
  const lines = [
    '# The GPUs that the build must serve.',
    `targets: ${targets.join(';')}`,
    ...(overrides.length > 0
      ? ['', '# These are for fewer GPUs. With `any-bundle`, one source file for each GPU is enough.', 'overrides:']
      : []),
    ...overrides.flatMap(({ path, targets: own, coverage }) => [
      `  - path: '${path}'`,
      ...(own ? [`    targets: ${own.join(';')}`] : []),
      ...(coverage ? [`    coverage: ${coverage}`] : []),
    ]),
    ...(waivers.length > 0
      ? ['', '# These look like faults. Delete each waiver when its fault is mended.', 'waivers:', ...waivers]
      : []),
  ];
  return { settings, lines };
}

/** The GPUs that code for these targets may serve. PTX reaches all later ones, but a Jetson only counts by name. */
function gpusFor(held: string[]): string[] {
  const named = held
    .filter((name) => expand(name) && !name.startsWith('compute_'))
    .flatMap((name) => {
      const processor = processorOf(name);
      const members = GENERIC_MEMBERS.get(processor);
      // A bare name asks only for the mode that the GPU usually runs in.
      const modes = /xnack\+|sramecc-/.test(name) ? name.slice(processor.length) : '';
      return (members?.length ? members : [processor]).flatMap((gpu) => [gpu, gpu + modes]);
    });
  return distinct([...named, ...NVIDIA_GPUS]).sort(byTarget);
}

/** Returns the overrides under which each component is asked for just what it has. */
function overridesFor(offers: Offer[], settings: Settings): Override[] {
  const placesOf = ({ path, places = [] }: Component): string[] => (places.length > 1 ? places : [path]);
  const offerAt = new Map(
    offers.flatMap(({ component, gpus, hasGaps }) =>
      placesOf(component).map((place) => [place, `${gpus.join()} ${hasGaps}`]),
    ),
  );
  const globFor = lastingGlobs([...offerAt.keys()], (place) => offerAt.get(place));
  const overrides: Override[] = [];
  // An override for a folder also covers the libraries in it, and the last one wins. So outer paths come first.
  const byDepth = groupBy(offers, ({ component }) => component.path.split('/').filter(Boolean).length);
  for (const [, level] of [...byDepth].sort(([a], [b]) => a - b)) {
    const policyFor = policies({ ...settings, overrides: [...settings.overrides, ...overrides] });
    const added = new Map<string, Override>();
    for (const { component, gpus, hasGaps } of level) {
      const { required, anyBundle } = policyFor(component);
      const asked = required.filter((gpu) => component.coverage(gpu).total > 0);
      const needed: Omit<Override, 'path'> = {};
      if (asked.length !== gpus.length || gpus.some((gpu) => !asked.includes(gpu))) needed.targets = gpus;
      if (anyBundle !== hasGaps) needed.coverage = hasGaps ? 'any-bundle' : 'every-bundle';
      if (gpus.length === 0 || !(needed.targets || needed.coverage)) continue;
      const places = placesOf(component);
      for (const place of places) {
        // A component with a file for each GPU may gain another file.
        const path = globFor(place, places.length > 1 ? withTagsStarred(place) : place);
        added.set(path, { path, ...added.get(path), ...needed });
      }
    }
    overrides.push(...added.values());
  }
  return overrides;
}
