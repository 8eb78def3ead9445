// Helpers for the rules on missing code. They name the source files that lack a GPU, and say what a user would see.
import { type Component, pathOfUnits } from '../analysis/component.js';
import type { Problem } from '../analysis/problem.js';
import { nameOfKernel, nameOfUnit } from '../analysis/unit-name.js';
import type { Unit } from '../analysis/unit.js';
import type { Diff, Trail } from '../compare/types.js';
import { type Finding, targetsOf, WHOLE_SCAN } from '../report/finding.js';
import { byTarget } from '../targets/target.js';
import { distinct, groupBy, sum } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { formatCount, listOf, plural, quote } from '../util/words.js';

const MAX_NAMED = 3;

/** A problem in which some or all of a component's units have no code for a GPU. */
export interface Gap extends Problem {
  component: Component;
  target: string;
  units: number;
  /** The units that lack the GPU. The list is shorter than the count in `units` if not all could be identified. */
  lacking: Unit[];
}

export function gapIn(component: Component, target: string, lacking: Unit[], units = lacking.length): Gap {
  // Gaps with the same `gist` share one message: all libraries that wholly lack the GPU, or copies of a source file.
  const gist =
    component.coverage(target).served > 0 ? lacking.map((unit) => nameOfUnit(unit) ?? unit.place).join() : undefined;
  return { path: pathOfUnits(component, lacking), component, target, units, lacking, gist };
}

/** Picks the missing-GPU problems that base had too: the same kernels lacked that GPU on base, in whatever file. */
export function oldGaps<T extends Gap>(gaps: T[], earlier: T[], diff: Diff): T[] {
  const before = new Map(earlier.map((gap) => [`${diff.pathNow(gap.component.path)} ${gap.target}`, gap]));
  const lacked = groupBy(
    earlier.flatMap(({ lacking, target }) => lacking.map((unit) => ({ unit, target }))),
    ({ unit }) => unit,
  );
  return gaps.filter(({ component, target, lacking }) => {
    const old = before.get(`${component.path} ${target}`);
    const origins = lacking.flatMap(diff.trailsAt);
    // If code has moved between libraries, a gap also counts as old where base lacked the GPU without a finding.
    const hasMoved = component.units.some((unit) => diff.trailsAt(unit).some(({ hasLeft }) => hasLeft));
    const wasLacking = ({ from: { unit } }: Trail): boolean =>
      (lacked.get(unit) ?? []).some((each) => each.target === target) || (hasMoved && !unit.serves(target));
    // Units that cannot be matched with base's by their kernels count as old if base had at least as many.
    const countUnfollowed = (units: Unit[] = []): number =>
      units.filter((unit) => diff.trailsAt(unit).length === 0).length;
    return origins.every(wasLacking) && countUnfollowed(lacking) <= countUnfollowed(old?.lacking);
  });
}

export interface GapWords {
  subject: string;
  /** What lacks the target, to start a sentence with: `gemv.hip`, `2 of 64 source files`. */
  who: string;
  isPlural: boolean;
  /** A sentence or two that name the affected source files or kernels, and say what fails on the GPU. */
  effect: string;
}

/** Returns the parts of a message on units that lack a GPU. Pass `kernels` if only some kernels cannot launch. */
export function wordsFor(
  { path, component, target, units: count, lacking: units }: Gap,
  gpu: string,
  kernels?: string[],
): GapWords {
  const total = Math.max(count, component.coverage(target).total);
  const isWhole = count === total && (component.traits.isFolder || count > MAX_NAMED || units.length === 0);
  const hasSources =
    !isWhole && units.length === count && count <= MAX_NAMED && units.every(({ sources }) => sources.length === 1);
  const sources = sourcesOf(units);
  const whole = component.traits.isFolder ? 'The folder' : 'The file';
  const isAll = component.traits.isFolder || (count === total && !hasSources);
  const share = `${formatCount(count)} of ${plural(total, 'source file')}`;
  const isOneUnit = count === 1 && units.length === 1 && total > 1;
  const among =
    !hasSources && !isWhole && sources.length > 0
      ? `That includes ${listOf(sources.slice(0, MAX_NAMED).map(quote))}. `
      : '';
  return {
    subject: (isOneUnit ? nameOfUnit(units[0]!) : undefined) ?? nameOf(path),
    who: isAll ? whole : hasSources ? listOf(sources.map(quote)) : share,
    isPlural: !isAll && (hasSources ? sources.length : count) > 1,
    effect: among + (kernels ? `${kernelList(kernels)} will not launch on ${gpu}.` : effectOf(component, units, gpu)),
  };
}

export function sourcesOf(units: Unit[]): string[] {
  return distinct(units.flatMap((unit) => (unit.sources.length === 1 ? unit.sources : [])));
}

/** Returns a sentence on where the code moved from and to, or '' if it did not move. */
export function movedFrom({ formerPath, path }: Problem): string {
  if (formerPath === undefined) return '';
  const [was, is] = nameOf(formerPath) === nameOf(path) ? [formerPath, path] : [nameOf(formerPath), nameOf(path)];
  return ` That code moved from ${quote(was)} to ${quote(is)}.`;
}

function effectOf({ traits, own }: Component, units: Unit[], gpu: string): string {
  if (traits.effect) return traits.effect(gpu);
  if (units.length === 0) return `The kernels there will not launch on ${gpu}.`;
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

/** Names a few kernels and counts the rest: `a`, `b` and 11 more kernels. */
export function kernelList(names: string[], count = names.length): string {
  const shown = distinct(names.slice(0, MAX_NAMED).map(nameOfKernel)).map(quote);
  return listOf([...shown, ...(count > shown.length ? [plural(count - shown.length, 'more kernel')] : [])]);
}

/**
 * Makes a rule's headline, such as `` `gemv.hip` lost gfx1100 ``. It blames a source file, or its library if several
 * source files are at fault, or the build if all libraries are. `verbs` has the singular and the plural.
 */
export function gapHeadline(verbs: [string, string]): (findings: Finding[], libraries: string[]) => string {
  return (findings, libraries) => {
    const targets = listOf(distinct(findings.flatMap(targetsOf)).sort(byTarget), 3);
    const byPath = groupBy(findings, ({ path }) => path);
    const subjectAt = (path: string): string => {
      const subjects = distinct(byPath.get(path)!.map(({ subject }) => subject ?? nameOf(path)));
      return subjects.length === 1 ? subjects[0]! : nameOf(path);
    };
    const subjects = distinct([...byPath.keys()].filter((path) => path !== WHOLE_SCAN).map(subjectAt));
    const isAtFault = (path: string): boolean => byPath.has(path) && subjectAt(path) === nameOf(path);
    if (subjects.length === 0 || (libraries.length > 1 && libraries.every(isAtFault)))
      return `the build ${verbs[0]} ${targets}`;
    return `${listOf(subjects.map(quote), subjects.length > 2 ? 1 : 2)} ${verbs[subjects.length === 1 ? 0 : 1]} ${targets}`;
  };
}

export function unitsIn(findings: Finding[]): number {
  return sum(findings, ({ units }) => units ?? 1);
}
