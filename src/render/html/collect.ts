import { pairFiles } from '../../compare/pair-files.js';
import { distinct, groupBy } from '../../model/collections.js';
import { componentsOf, type Component } from '../../model/components.js';
import { coverageOf } from '../../model/coverage.js';
import type { Finding } from '../../model/finding.js';
import type { Inventory } from '../../model/inventory.js';
import type { Report } from '../../model/report.js';
import { productOf } from '../../model/targets/products.js';
import { byTarget } from '../../model/targets/target.js';
import { listOf, plural } from '../../model/words.js';
import type { Cell, PageData } from './page-data.js';
import { Labeller, type BundledImage } from './sizes.js';

interface Pair {
  base?: Component;
  head?: Component;
}

export function pageDataOf(report: Report, base?: Inventory): PageData {
  const pairs = pairComponents(base ?? { files: [] }, report).map((pair) => ({
    ...pair,
    path: (pair.head ?? pair.base)!.path,
    baseImages: imagesByTarget(pair.base),
    headImages: imagesByTarget(pair.head),
  }));
  const required = report.settings.targets ?? [];
  const built = pairs.flatMap(({ baseImages, headImages }) => [...baseImages.keys(), ...headImages.keys()]);
  const targets = distinct([...required, ...built]).sort(byTarget);
  const open = report.findings.filter((finding) => finding.waived === undefined);
  const findingsAt = groupBy(open, ({ path, target }) => `${target} ${path}`);
  const labeller = new Labeller();

  return {
    hasBase: base !== undefined,
    verdict: verdictOf(report, open),
    shipped: report.comparison?.size,
    findings: report.findings,
    notes: [...(report.comparison?.loosened ?? []), ...report.notes],
    targets: targets.map((name) => ({ name, product: productOf(name), required: required.includes(name) })),
    components: pairs.map((pair) => ({
      path: pair.path,
      removed: !pair.head,
      cells: targets.map((target) => ({
        coverage: pair.head ? coverageOf(pair.head, target) : { served: 0, total: 0 },
        baseCoverage: pair.base && coverageOf(pair.base, target),
        severity: worstOf(findingsAt.get(`${target} ${pair.path}`) ?? []),
        ...labeller.sizesOf(pair.baseImages.get(target) ?? [], pair.headImages.get(target) ?? []),
      })),
    })),
    labels: labeller.labels,
  };
}

function pairComponents(base: Inventory, head: Inventory): Pair[] {
  const partners = pairFiles(base.files, head.files);
  const pairs: Pair[] = componentsOf(head.files).map((head) => ({ head }));
  const byPath = new Map(pairs.map((pair) => [pair.head!.path, pair]));
  const byFile = new Map(pairs.flatMap((pair) => pair.head!.files.map((file) => [file, pair])));
  for (const component of componentsOf(base.files)) {
    const candidates = [byPath.get(component.path), ...component.files.map((file) => byFile.get(partners.get(file)!))];
    const pair = candidates.find((candidate) => candidate && !candidate.base);
    if (pair) pair.base = component;
    else pairs.push({ base: component });
  }
  return pairs;
}

function imagesByTarget(component?: Component): Map<string, BundledImage[]> {
  const bundles = component?.units.flatMap((unit) => unit.bundles) ?? [];
  const images = bundles.flatMap((bundle) => bundle.images.map((image) => ({ bundle, image })));
  return groupBy(images, ({ image }) => image.target);
}

function verdictOf(report: Report, open: Finding[]): PageData['verdict'] {
  const counts = ['error', 'warning'].flatMap((severity) => {
    const count = open.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [plural(count, severity)] : [];
  });
  const counted = counts.length > 0 ? ` with ${listOf(counts)}` : '';
  if (!report.passed) return { level: 'error', text: `failed${counted}` };
  if (!report.comparison && !report.settings.targets) {
    return { level: 'warning', text: `coverage not checked, as there is no list of targets and no base` };
  }
  return { level: counted ? 'warning' : 'passed', text: `passed${counted}` };
}

function worstOf(findings: Finding[]): Cell['severity'] {
  return (['error', 'warning'] as const).find((severity) => findings.some((finding) => finding.severity === severity));
}
