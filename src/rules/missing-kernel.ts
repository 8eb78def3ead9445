import { type Component, pathOfUnits } from '../build/component.js';
import { stableNames } from '../build/kernel-names.js';
import { loadableImages, type Unit } from '../build/unit.js';
import { nameOfKernel } from '../build/unit-name.js';
import type { ComponentPair } from '../compare/diff.js';
import { counterpartOf } from '../compare/pair-kernels.js';
import { familyOf } from '../demangle/demangle.js';
import { gpuName } from '../targets/products.js';
import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct, entryOf, groupBy, maxBy, memoised } from '../util/collections.js';
import { formatSize, listOf, plural, quote, shorten } from '../util/words.js';
import { gapHeadline, kernelList } from './gaps.js';
import type { Draft, Rule } from './rule.js';

const GUARDS =
  'Look for an architecture guard around it, or a source file that is compiled for fewer targets under `-fgpu-rdc`.';
const [HOLLOW_SHARE, HOLLOW_BYTES] = [0.9, 1024];

interface Absence {
  unit: Unit;
  target: string;
  name: string;
}

export const missingKernel: Rule = {
  title: 'missing kernel',
  kind: 'gap',
  severity: 'error',
  remark: 'kernels missing',
  headline: (findings) =>
    findings.every(({ target, targets }) => target ?? targets)
      ? gapHeadline(findings, ['lacks kernels for', 'lack kernels for'], 'lack kernels')
      : 'kernels with no code',
  *check({ build, diff, policyFor }) {
    const pairs = new Map(diff?.pairs.map((pair) => [pair.head, pair]));
    // A folder's kernels differ by target on purpose.
    for (const component of build.components.filter(({ traits }) => !traits.isFolder)) {
      const listed = policyFor(component).targets;
      const matters = (target: string): boolean => listed?.some((each) => isFor(target, each)) ?? true;
      const pair = pairs.get(component);
      const wasThere = pair ? baseLookup(pair) : () => false;
      const absences = component.units.flatMap(absencesIn).filter(({ target }) => matters(target));
      for (const [isLost, group] of groupBy(absences, wasThere)) {
        for (const [target, own] of groupBy(group, (absence) => absence.target))
          yield describe(component, target, own, isLost);
      }
      if (pair) yield* hollowed(pair, matters);
    }
  },
};

/** The kernels of each target's images. A target whose kernels are not known is left out. */
function kernelsByTarget({ bundles }: Unit): Map<string, Set<string>> {
  const held = new Map<string, Set<string>>();
  const unknown = new Set<string>();
  for (const bundle of bundles) {
    const names = stableNames(bundle);
    for (const { target, kernels, kernelCount } of loadableImages(bundle)) {
      if (!vendorOf(target) || (!kernels && kernelCount !== 0)) unknown.add(target);
      const own = entryOf(held, target, () => new Set<string>());
      for (const name of kernels?.name ?? []) own.add(names[name]!);
    }
  }
  for (const target of unknown) held.delete(target);
  return held;
}

function absencesIn(unit: Unit): Absence[] {
  const [first] = unit.bundles;
  const isComplete =
    unit.bundles.length === 1 &&
    first!.images.every(({ kernels }) => (kernels?.name.length ?? 0) === (first!.kernelNames?.length ?? 0));
  if (!unit.isUniform || unit.unreadable || isComplete) return [];
  const held = [...kernelsByTarget(unit)];
  return held.flatMap(([target, own]) => {
    const others = held.filter(([other]) => vendorOf(other) === vendorOf(target)).flatMap(([, names]) => [...names]);
    return distinct(others.filter((name) => !own.has(name))).map((name) => ({ unit, target, name }));
  });
}

/** Whether base had the kernel for that GPU: in the same unit if it was there, and else anywhere in the component. */
function baseLookup({ base, paired }: ComponentPair): (absence: Absence) => boolean {
  const predecessors = new Map(paired.map(([from, to]) => [to, from]));
  const heldBefore = memoised((unit: Unit) =>
    predecessors.has(unit) ? [...kernelsByTarget(predecessors.get(unit)!)] : [],
  );
  return ({ unit, target, name }) => {
    const inUnit = heldBefore(unit).flatMap(([each, names]) => (names.has(name) ? each : []));
    const targets =
      inUnit.length > 0
        ? inUnit
        : base
            .kernels()
            .get(name)
            .map((kernel) => kernel.target);
    const hadImage = heldBefore(unit).some(([each]) => each === target);
    return targets.some((each) => each === target || (!hadImage && vendorOf(target) === 'amd' && isFor(target, each)));
  };
}

function describe(component: Component, target: string, absences: Absence[], isLost: boolean): Draft {
  const units = distinct(absences.map(({ unit }) => unit));
  const names = distinct(absences.map(({ name }) => name));
  const sources = distinct(units.flatMap((unit) => (unit.sources.length === 1 ? unit.sources : [])));
  const [count, verb] = [plural(names.length, 'kernel'), names.length === 1 ? 'is' : 'are'];
  const where = sources.length > 0 ? ` in ${listOf(sources.map(quote), 2)}` : '';
  const lead = isLost
    ? `${count}${where} ${verb} gone for ${target}, while other targets keep ${names.length === 1 ? 'it' : 'them'}.`
    : `For ${target}, ${count}${where} ${verb} absent that some other target has.`;
  return {
    path: pathOfUnits(component, units),
    component,
    target,
    units: units.length,
    subject: shorten(sources.length === 1 ? sources[0]! : familyOf(names[0]!), 80),
    severity: isLost ? 'error' : 'warning',
    compared: isLost,
    items: names.map((name) => `${target} ${name}`),
    message: `${lead} On ${gpuName(target)}, a launch of ${kernelList(names)} would abort.`,
    help: `${GUARDS} If it is never launched there, waive this.`,
  };
}

/** Kernels that lost nearly all their code on some targets, as when a guard leaves only a trap. */
function* hollowed(pair: ComponentPair, matters: (target: string) => boolean): Generator<Draft> {
  const found: { name: string; target: string; before: number; after: number }[] = [];
  for (const { name, base, head } of pair.kernels().changed()) {
    const sizes = head.flatMap((kernel) => {
      const old = counterpartOf(kernel, base);
      return old && kernel.size > 0
        ? { name, target: kernel.target, before: old.size / old.copies, after: kernel.size / kernel.copies }
        : [];
    });
    const hollow = sizes.filter(
      ({ before, after }) => before - after >= HOLLOW_BYTES && before - after > HOLLOW_SHARE * before,
    );
    if (hollow.length < sizes.length) found.push(...hollow.filter(({ target }) => matters(target)));
  }
  for (const [target, kernels] of groupBy(found, (each) => each.target)) {
    const { name, before, after } = maxBy(kernels, (each) => each.before - each.after)!;
    yield {
      path: pair.head.path,
      component: pair.head,
      target,
      subject: shorten(familyOf(name), 80),
      severity: 'warning',
      compared: true,
      message: `${plural(kernels.length, 'kernel')} lost nearly all ${kernels.length === 1 ? 'its' : 'their'} code for ${target}, and not for all targets. ${quote(nameOfKernel(name))} went from ${formatSize(before)} to ${formatSize(after)}, and may trap or do nothing on ${gpuName(target)}.`,
      help: 'Look for an architecture guard inside the kernel. If it is never launched there, waive this.',
    };
  }
}
