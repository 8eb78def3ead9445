// What the rules on missing code share: how they name units, and what they say follows.
import { type Component, pathOfUnits } from '../build/component.js';
import type { Unit } from '../build/unit.js';
import { nameOfKernel, nameOfUnit } from '../build/unit-name.js';
import { type Finding, targetsOf, WHOLE_SCAN } from '../report/finding.js';
import { gpuName } from '../targets/products.js';
import { isFor } from '../targets/serves.js';
import { byTarget } from '../targets/target.js';
import { distinct, sum } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { formatCount, listOf, plural, quote } from '../util/words.js';
import type { Draft } from './rule.js';

const MAX_NAMED = 3;

export interface Gap {
  fields: Pick<Draft, 'path' | 'component' | 'target' | 'units' | 'subject'>;
  /** What lacks the target, to start a sentence with: `gemv.hip`, `2 of 64 units`. */
  who: string;
  isPlural: boolean;
  /** A sentence or two that let the reader find the source files, and say what a user would see. */
  effect: string;
}

/** `units` are those of the `count` that can be told. */
export function describeGap(component: Component, target: string, units: Unit[], count = units.length): Gap {
  const path = pathOfUnits(component, units);
  const total = Math.max(count, component.coverage(target).total);
  const isWhole = count === total && (component.traits.isFolder || count > MAX_NAMED || units.length === 0);
  const hasSources =
    !isWhole && units.length === count && count <= MAX_NAMED && units.every(({ sources }) => sources.length === 1);
  const sources = distinct(units.flatMap((unit) => (unit.sources.length === 1 ? unit.sources : [])));
  const share = `${formatCount(count)} of ${plural(total, 'unit')}`;
  const isOneUnit = !isWhole && count === 1 && units.length === 1 && (hasSources || total > 1);
  return {
    fields: {
      path,
      component,
      target,
      units: count,
      subject: (isOneUnit ? nameOfUnit(units[0]!) : undefined) ?? nameOf(path),
    },
    who: component.traits.isFolder ? 'The folder' : hasSources ? listOf(sources.map(quote)) : share,
    isPlural: !component.traits.isFolder && (hasSources ? sources.length : count) > 1,
    effect: [
      !hasSources && !isWhole && sources.length > 0
        ? `Among them ${sources.length === 1 ? 'is' : 'are'} ${listOf(sources.slice(0, MAX_NAMED).map(quote))}.`
        : '',
      effectOf(component, units, gpuName(target)),
    ]
      .filter(Boolean)
      .join(' '),
  };
}

function effectOf({ traits, own }: Component, units: Unit[], gpu: string): string {
  if (traits.effect) return traits.effect(gpu);
  if (units.length === 0) return `Their kernels will not launch on ${gpu}.`;
  if (units.every(({ onlyVariables }) => onlyVariables)) {
    const remark = own?.compilesAtRunTime
      ? 'The library compiles its kernels at run time, but its'
      : 'There are no kernels, but the';
    return `${remark} device variables need code for each GPU, and using one will fail on ${gpu}.`;
  }
  const remark = own?.compilesAtRunTime
    ? ' The library also compiles kernels at run time, and those are not affected.'
    : '';
  const names = units.slice(0, MAX_NAMED).flatMap((unit) => unit.kernelNames().slice(0, 1));
  if (names.length === 0) {
    const places = listOf(units.slice(0, MAX_NAMED).map(({ place }) => place));
    return `The kernels of ${places}${units.length > MAX_NAMED ? ', among others,' : ''} will not launch on ${gpu}.${remark}`;
  }
  const all = new Set(units.flatMap((unit) => unit.kernelNames()));
  return `${kernelList(names.slice(0, units.length > MAX_NAMED ? 1 : MAX_NAMED), all.size)} will not launch on ${gpu}.${remark}`;
}

/** `a`, `b` and 11 more kernels */
export function kernelList(names: string[], count = names.length): string {
  const shown = distinct(names.slice(0, MAX_NAMED).map(nameOfKernel)).map(quote);
  return listOf([...shown, ...(count > shown.length ? [plural(count - shown.length, 'more kernel')] : [])]);
}

/** Whether one of these findings is about this target, or about a wider one that takes it in. */
export function isAmong(findings: Finding[], target: string): boolean {
  return findings.some(
    ({ severity, ...finding }) => severity === 'error' && targetsOf(finding).some((each) => isFor(each, target)),
  );
}

/** `` `gemv.hip` lost gfx1100 ``. `verbs` are for one subject and for several. */
export function gapHeadline(findings: Finding[], verbs: [string, string], absent: string): string {
  const targets = listOf(distinct(findings.flatMap(targetsOf)).sort(byTarget), 3);
  const subjects = distinct(
    findings.flatMap(({ path, subject }) => (path === WHOLE_SCAN ? [] : (subject ?? nameOf(path)))),
  );
  if (subjects.length === 0) return `${targets} ${absent}`;
  const who =
    subjects.length <= 2
      ? listOf(subjects.map(quote))
      : `${quote(subjects[0]!)} and ${formatCount(subjects.length - 1)} more`;
  return `${who} ${verbs[subjects.length === 1 ? 0 : 1]} ${targets}`;
}

export function unitsIn(findings: Finding[]): number {
  return sum(findings, ({ units }) => units ?? 1);
}
