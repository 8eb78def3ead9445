import type { Component } from '../../build/component.js';
import { type Sides, sidesOf } from '../../compare/diff.js';
import type { Finding } from '../../report/finding.js';
import type { Outcome } from '../../report/outcome.js';
import { ruleOf } from '../../rules/registry.js';
import { productOf } from '../../targets/products.js';
import { byTarget } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { verdictOf } from '../verdict.js';
import type { Cell, Coverage, PageData } from './page-data.js';
import { Labeller, type BundledImage } from './sizes.js';

export function pageDataOf(outcome: Outcome): PageData {
  const { report, build, diff } = outcome;
  const sides: Sides[] = diff ? sidesOf(diff) : build.components.map((head) => ({ head }));
  const pairs = sides.map((pair) => ({
    ...pair,
    path: (pair.head ?? pair.base)!.path,
    baseImages: imagesByTarget(pair.base),
    headImages: imagesByTarget(pair.head),
  }));
  const required = report.settings.targets ?? [];
  const built = pairs.flatMap(({ baseImages, headImages }) => [...baseImages.keys(), ...headImages.keys()]);
  const gaps = report.findings.filter(({ rule, waived }) => ruleOf(rule)?.kind === 'gap' && waived === undefined);
  const gapsAt = groupBy(gaps, ({ path, target }) => `${target} ${path}`);
  // A wide grid scrolls, so the columns that decide the verdict come first.
  const ranks = [gaps.flatMap(({ target }) => target ?? []), required, built];
  const targets = distinct(ranks.flatMap((names) => distinct(names).sort(byTarget)));
  const labeller = new Labeller();

  return {
    hasBase: diff !== undefined,
    verdict: verdictOf([outcome]),
    shipped: report.comparison?.size,
    findings: report.findings,
    notes: notesOf(outcome),
    targets: targets.map((name) => ({ name, product: productOf(name), required: required.includes(name) })),
    components: pairs.map((pair) => ({
      path: pair.path,
      remark: remarkOn(pair),
      cells: targets.map((target) => ({
        coverage: countServing(pair.head, target),
        baseCoverage: countServing(pair.base, target),
        severity: worstOf(gapsAt.get(`${target} ${pair.path}`) ?? []),
        ...labeller.sizesOf(pair.baseImages.get(target) ?? [], pair.headImages.get(target) ?? []),
      })),
    })),
    labels: labeller.labels,
  };
}

function imagesByTarget(component?: Component): Map<string, BundledImage[]> {
  const bundles = component?.bundles ?? [];
  const images = bundles.flatMap((bundle) => bundle.images.map((image) => ({ bundle, image })));
  return groupBy(images, ({ image }) => image.target);
}

function notesOf({ report, listToPaste }: Outcome): string[] {
  const list = listToPaste.join(';');
  const advice = `With no base and no list of targets, a lost target would go unseen. To require these, set \`targets: ${list}\`.`;
  return [...(list ? [advice] : []), ...(report.comparison?.loosened ?? []), ...report.notes];
}

function remarkOn({ head }: Sides): string | undefined {
  if (!head) return 'removed';
  if (head.state === 'elsewhere') return 'its code is in kpack archives that were not scanned';
  return head.state === 'damaged' ? 'what could not be read is left out' : undefined;
}

function countServing(component: Component | undefined, target: string): Coverage | undefined {
  const coverage = component?.coverage(target);
  return coverage?.total ? { served: coverage.served, total: coverage.total } : undefined;
}

function worstOf(findings: Finding[]): Cell['severity'] {
  return (['error', 'warning'] as const).find((severity) => findings.some((finding) => finding.severity === severity));
}
