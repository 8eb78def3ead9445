import { type Component, pathOfUnits } from '../analysis/component.js';
import { isComplete, isRegistered, rowsOf } from '../analysis/launch.js';
import type { Problem } from '../analysis/problem.js';
import type { Unit } from '../analysis/unit.js';
import { lostLaunches } from '../compare/lost-launches.js';
import { familyOf } from '../demangle/demangle.js';
import { stableName } from '../inventory/kernel-names.js';
import { hashesIn, hashOfName } from '../inventory/name-set.js';
import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct, groupBy, once } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { fromStores } from './from-stores.js';
import { gapHeadline, kernelList, movedFrom, sourcesOf } from './gaps.js';
import { hollowKernels } from './hollow-kernels.js';
import type { Check, Rule } from './rule.js';

interface Absence extends Problem {
  target: string;
  holders: Unit[];
  kernels: string[];
}

/** Finds kernels that a GPU's image lacks: an error if the GPU could launch them on base, and otherwise a warning. */
const absentKernels: Check<Absence> = {
  *detect({ build, diff, policyFor }) {
    const losses = diff ? lostLaunches(diff, 'absent', policyFor).filter(({ severity }) => severity === 'error') : [];
    const lostIn = groupBy(losses, ({ component }) => component);
    for (const { component, target, source, holders, kernels } of losses)
      yield { ...absenceOf(component, target, holders, kernels), change: 'loss', formerPath: source?.path };

    for (const component of build.components.filter(({ traits }) => !traits.isFolder)) {
      for (const [target, all] of groupBy(component.units.flatMap(gapsIn), (gap) => gap.target)) {
        if (!policyFor(component).counts(target)) continue;
        const own = (lostIn.get(component) ?? []).filter((loss) => isFor(target, loss.target));
        const lost = new Set(own.flatMap((each) => each.kernels));
        const gaps = all.filter(({ kernel }) => !lost.has(kernel));
        const [holders, kernels] = [distinct(gaps.map(({ unit }) => unit)), distinct(gaps.map(({ kernel }) => kernel))];
        if (gaps.length > 0) yield { ...absenceOf(component, target, holders, kernels), severity: 'warning' };
      }
    }
  },
  oldAmong(absences, earlier) {
    const keysOf = ({ target, kernels }: Absence): string[] => kernels.map((kernel) => `${target} ${kernel}`);
    const old = new Set(earlier.flatMap(keysOf));
    return absences.filter((absence) => keysOf(absence).every((key) => old.has(key)));
  },
  describe(absence, gpus) {
    const { kernels, holders, change, target } = absence;
    const rdc = vendorOf(target) === 'nvidia' ? '`-rdc`' : '`-fgpu-rdc`';
    const sources = sourcesOf(holders);
    const count = plural(kernels.length, 'kernel');
    const [verb, them] = kernels.length === 1 ? ['is', 'it'] : ['are', 'them'];
    const where = sources.length > 0 ? ` in ${listOf(sources.map(quote), 2)}` : '';
    const lead = change
      ? `${count}${where} ${verb} gone for ${gpus.ids}, while other targets keep ${them}.`
      : `${count}${where} ${verb} missing for ${gpus.ids}, while other targets have ${them}.`;
    return {
      subject: shorten(sources.length === 1 ? sources[0]! : familyOf(kernels[0]!), 80),
      message: `${lead}${movedFrom(absence)} On ${gpus.products}, a launch of ${kernelList(kernels)} would abort.`,
      help: `Look for an \`#if\` on the architecture around the kernel, or a source file that is compiled for fewer targets under ${rdc}. Nothing fails if the kernel is never launched on that GPU.`,
    };
  },
};

function absenceOf(component: Component, target: string, holders: Unit[], kernels: string[]): Absence {
  const path = pathOfUnits(component, holders);
  return { path, component, target, units: holders.length, holders, kernels, gist: kernels.join() };
}

/** Returns the kernels that one image of a unit lacks and another of the same vendor has. */
function gapsIn(unit: Unit): { unit: Unit; target: string; kernel: string }[] {
  if (!unit.isUniform || unit.unreadable || isComplete(unit)) return [];
  const held = [...groupBy(unit.images, ({ target }) => target)].flatMap(([target, images]) => {
    const tables = images.map((image) => rowsOf(unit, image));
    return vendorOf(target) && tables.every(Boolean)
      ? { target, kernels: new Set(tables.flatMap((rows) => [...rows!.keys()])) }
      : [];
  });
  return [...groupBy(held, ({ target }) => vendorOf(target)).values()].flatMap((own) => {
    const all = distinct(own.flatMap(({ kernels }) => [...kernels])).filter((kernel) => isRegistered(unit, kernel));
    return own.flatMap(({ target, kernels }) =>
      all.filter((kernel) => !kernels.has(kernel)).map((kernel) => ({ unit, target, kernel })),
    );
  });
}

/** Finds kernels that the host code registers and that no image holds. */
export const unlinkedKernels: Check<{ items: string[]; hasImages: boolean }> = {
  *detect({ build, diff }) {
    const onBase = once(() => new Set(diff?.base.components.flatMap((each) => [...each.kernels().names()])));
    for (const file of build.inventory.files) {
      const { path, bundles, unlinkedKernels: registered = [], unheldNames } = file;
      const old = diff?.files.previous(file);
      const hasImages = bundles.some(({ images }) => images.length > 0);
      const wasUnlinked = new Set(old?.unlinkedKernels?.map(stableName));
      const isLost = (name: string): boolean => !wasUnlinked.has(stableName(name)) && onBase().has(stableName(name));
      const unheld = new Set(old ? hashesIn(unheldNames) : []);
      const held = unheld.size > 0 ? old!.bundles.flatMap(({ kernelNames = [] }) => kernelNames) : [];
      const lost = distinct([...registered.filter(isLost), ...held.filter((name) => unheld.has(hashOfName(name)))]);
      const others = registered.filter((name) => !isLost(name)).map(stableName);
      if (lost.length > 0) yield { path, items: lost, hasImages, change: 'loss' };
      if (others.length > 0) yield { path, items: others, hasImages, severity: hasImages ? 'warning' : 'error' };
    }
  },
  describe: ({ path, items, hasImages, change }) => ({
    subject: baseName(path),
    message: `The file registers ${plural(items.length, 'kernel')} that it has no code for${change ? ' any more' : ''}. Launching ${kernelList(items)} aborts on every GPU.`,
    help: hasImages
      ? 'Look for an `#if` that hides the kernel from the device compiler, or an object built with `-fgpu-rdc` that missed the device link.'
      : 'Objects built with `-fgpu-rdc` need the device link. Link with the HIP compiler and `-fgpu-rdc --hip-link`.',
  }),
};

export const missingKernel: Rule = {
  title: 'missing kernel',
  severity: 'error',
  findsLosses: true,
  remark: 'kernels missing',
  headline: (findings, libraries) =>
    findings.every(({ target, targets }) => target ?? targets)
      ? gapHeadline(['lacks kernels for', 'lack kernels for'])(findings, libraries)
      : 'kernels with no code',
  checks: [absentKernels, unlinkedKernels, hollowKernels, fromStores('missing-kernel')],
};
