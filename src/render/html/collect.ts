import { pairScans, type Sides, sidesOf } from '../../compare/pairing.js';
import { distinct, groupBy } from '../../util/collections.js';
import { bundlesOf, componentsOf, isUnreadable, type Component } from '../../build/components.js';
import { coverageOf } from '../../build/coverage.js';
import { type Finding, GAP_RULES } from '../../report/finding.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { Report } from '../../report/report.js';
import { productOf } from '../../targets/products.js';
import { byTarget } from '../../targets/target.js';
import { isUnchecked, listToPaste, verdictOf } from '../verdict.js';
import type { Cell, Coverage, PageData } from './page-data.js';
import { Labeller, type BundledImage } from './sizes.js';

export function pageDataOf(report: Report, base?: Inventory): PageData {
  const pairs = pairComponents(report, base).map((pair) => ({
    ...pair,
    path: (pair.head ?? pair.base)!.path,
    baseImages: imagesByTarget(pair.base),
    headImages: imagesByTarget(pair.head),
  }));
  const required = report.settings.targets ?? [];
  const built = pairs.flatMap(({ baseImages, headImages }) => [...baseImages.keys(), ...headImages.keys()]);
  const gaps = report.findings.filter(({ rule, waived }) => GAP_RULES.includes(rule) && waived === undefined);
  const gapsAt = groupBy(gaps, ({ path, target }) => `${target} ${path}`);
  // A wide grid scrolls, so the columns that decide the verdict come first.
  const ranks = [gaps.flatMap(({ target }) => target ?? []), required, built];
  const targets = distinct(ranks.flatMap((names) => distinct(names).sort(byTarget)));
  const labeller = new Labeller();

  return {
    hasBase: base !== undefined,
    verdict: verdictOf([report]),
    shipped: report.comparison?.size,
    findings: report.findings,
    notes: notesOf(report),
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

function pairComponents(head: Inventory, base?: Inventory): Sides[] {
  if (!base) return componentsOf(head.files).map((head) => ({ head }));
  return sidesOf(pairScans(base.files, head.files));
}

function imagesByTarget(component?: Component): Map<string, BundledImage[]> {
  const bundles = component ? bundlesOf(component) : [];
  const images = bundles.flatMap((bundle) => bundle.images.map((image) => ({ bundle, image })));
  return groupBy(images, ({ image }) => image.target);
}

function notesOf(report: Report): string[] {
  const list = isUnchecked(report) && listToPaste(report);
  const advice = `With no base and no list of targets, a lost target would go unseen. To require these, set \`targets: ${list}\`.`;
  return [...(list ? [advice] : []), ...(report.comparison?.loosened ?? []), ...report.notes];
}

function remarkOn({ head }: Sides): string | undefined {
  if (!head) return 'removed';
  if (head.external) return 'its code is in kpack archives that were not scanned';
  return isUnreadable(head) ? 'what could not be read is left out' : undefined;
}

function countServing(component: Component | undefined, target: string): Coverage | undefined {
  const coverage = component && coverageOf(component, target);
  return coverage?.total ? { served: coverage.served, total: coverage.total } : undefined;
}

function worstOf(findings: Finding[]): Cell['severity'] {
  return (['error', 'warning'] as const).find((severity) => findings.some((finding) => finding.severity === severity));
}
