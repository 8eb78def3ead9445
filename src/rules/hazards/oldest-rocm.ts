// What the release in `min-rocm` does not load.
import type { Component } from '../../build/component.js';
import { isFor, standInFor } from '../../targets/serves.js';
import { ccobSupport, codeObjectSupport, fallbackSupport, isOlder, type Support } from '../../targets/rocm.js';
import { processorOf, SPIRV } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { plural } from '../../util/words.js';
import type { Hazard } from './hazard.js';

interface Need {
  cause: Hazard['cause'];
  /** `code object version 6` */
  what: string;
  support: Support;
  units: number;
  /** How to do without it, as the start of a sentence. */
  cure: string;
}

export function* onOldestRocm(
  component: Component,
  release: string,
  listed: readonly string[] | undefined,
): Generator<Hazard> {
  for (const { cause, what, support, units, cure } of needsOf(component, release, listed)) {
    const { refusedBefore, loadedFrom } = support;
    if (loadedFrom !== undefined && !isOlder(release, loadedFrom)) continue;
    const isRefused = isOlder(release, refusedBefore);
    const needed = loadedFrom
      ? `It needs ROCm ${loadedFrom}.`
      : isRefused && refusedBefore === 'never'
        ? 'No release does.'
        : 'No release is confirmed to.';
    yield {
      cause,
      units,
      key: what,
      severity: isRefused ? 'error' : 'warning',
      message: `ROCm ${release} ${isRefused ? 'does not' : 'is not confirmed to'} load ${what}, which it has in ${plural(units, 'bundle')}. ${needed} Those kernels ${isRefused ? 'will' : 'may'} not launch there.`,
      help: `${cure}${loadedFrom ? `, or raise \`min-rocm\` to ${loadedFrom}` : ''}.`,
    };
  }
}

function* needsOf(
  { bundles, units, path }: Component,
  release: string,
  listed: readonly string[] | undefined,
): Generator<Need> {
  // Code for a GPU that is not asked for may be of any kind.
  const used = bundles
    .map((bundle) => ({
      bundle,
      images: bundle.images.filter(({ target }) => listed?.some((each) => isFor(target, each)) ?? true),
    }))
    .filter(({ images }) => images.length > 0);

  for (const [version, found] of groupBy(
    used.filter(({ bundle }) => bundle.format === 'ccob'),
    ({ bundle }) => bundle.version ?? 1,
  )) {
    const cure = isOlder(release, '6.2')
      ? 'Build without `--offload-compress`'
      : 'Compile with LLVM 19 or later and `COMPRESSED_BUNDLE_FORMAT_VERSION=2`';
    yield {
      cause: 'ccob-version',
      what: `CCOB version ${version}`,
      support: ccobSupport(version),
      units: found.length,
      cure,
    };
  }

  const versions = used.flatMap(({ images }) =>
    distinct(images.flatMap(({ codeObjectVersion }) => codeObjectVersion ?? [])),
  );
  for (const [version, found] of groupBy(versions, (each) => each)) {
    const loadable = [6, 5, 4].find((each) => !isOlder(release, codeObjectSupport(each).refusedBefore)) ?? 3;
    const cure = `Pass \`-mcode-object-version=${loadable}\``;
    yield {
      cause: 'code-object-version',
      what: `code object version ${version}`,
      support: codeObjectSupport(version),
      units: found.length,
      cure,
    };
  }

  const fallbacks = units.flatMap(({ targets }) => {
    const relied = listed
      ? listed.flatMap((each) => standInFor(targets, each) ?? (targets.includes(each) ? each : []))
      : targets;
    return distinct(relied.map(processorOf).filter((name) => name === SPIRV || name.endsWith('-generic')));
  });
  for (const [name, found] of groupBy(fallbacks, (each) => each)) {
    const support = fallbackSupport(name, path);
    yield {
      cause: name === SPIRV ? 'spirv' : 'generic-target',
      what: name,
      support,
      units: found.length,
      cure: 'Build for each GPU by its own name',
    };
  }
}
