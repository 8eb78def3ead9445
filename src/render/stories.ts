// A report has one finding for each target, since waivers match on it. A reader wants each story once.
import type { JudgedFinding } from '../report/finding.js';
import { ruleOf } from '../rules/registry.js';
import { gpuName, productOf, withProduct } from '../targets/products.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { distinct, groupBy, maxBy } from '../util/collections.js';
import { listOf } from '../util/words.js';

/** Findings that differ only in their targets, or in their paths too, told as one. */
export interface Story extends JudgedFinding {
  findings: JudgedFinding[];
  paths: string[];
}

const MAX_WITH_PRODUCT = 3;

export function storiesOf(findings: JudgedFinding[]): Story[] {
  const byPath = [...groupBy(findings, keyOf).values()].map(overTargets);
  const alike = groupBy(byPath, ({ rule, severity, status, waived, message, help }) =>
    [rule, severity, status, waived, message, help].join('\0'),
  );
  return [...alike.values()].map((stories) => ({
    ...stories[0]!,
    findings: stories.flatMap((story) => story.findings),
    paths: distinct(stories.map(({ path }) => path)),
  }));
}

function keyOf(finding: JudgedFinding): unknown {
  const { rule, severity, status, waived, path, target, message } = finding;
  if (target === undefined || target.length > 60 || !vendorOf(target)) return finding;
  const words = ruleOf(rule)?.alsoOn ? '' : retold(message, target, { full: '\0', name: '\0', product: '\0' });
  return [rule, severity, status, waived, path, words].join('\0');
}

function overTargets(findings: JudgedFinding[]): Story {
  const first = maxBy(findings, ({ units = 0 }) => units)!;
  const story = { ...first, findings, paths: [first.path] };
  const targets = distinct(findings.flatMap(({ target }) => target ?? [])).sort(byTarget);
  if (targets.length <= 1) return story;

  const { alsoOn } = ruleOf(first.rule) ?? {};
  if (alsoOn)
    return {
      ...story,
      message: `${first.message} ${alsoOn(
        listOf(
          targets.filter((each) => each !== first.target),
          12,
        ),
      )}`,
    };
  const isFew = targets.length <= MAX_WITH_PRODUCT;
  const hasProductsLater = first.message.split(gpuName(first.target!)).length > 2;
  const products = distinct(targets.map((target) => productOf(target) ?? target));
  const names = {
    full: listOf(isFew || !hasProductsLater ? targets.map(withProduct) : targets, 24),
    name: listOf(targets, 24),
    product: listOf(products, 6),
  };
  return {
    ...story,
    message: retold(first.message, first.target!, names).replace(
      /^([^.`]*) was built on base and is /,
      '$1 were built on base and are ',
    ),
    help: retold(first.help, first.target!, { ...names, name: isFew ? names.name : 'those targets' }),
  };
}

/** Puts other words for a target and its GPUs. Names in backticks, and the target's other modes, stay as they are. */
function retold(text: string, target: string, words: Record<'full' | 'name' | 'product', string>): string {
  const forms = new Map([
    [withProduct(target), words.full],
    [target, words.name],
    [gpuName(target), words.product],
  ]);
  const escaped = [...forms.keys()].map((form) => form.replace(/[^\w\s]/g, '\\$&'));
  return text.replace(
    new RegExp(`\`[^\`]*\`|(?<![\\w-])(?:${escaped.join('|')})(?![\\w:+-])`, 'g'),
    (found) => forms.get(found) ?? found,
  );
}

/** A full stop inside backticks ends none. */
export function sentencesOf(text: string): string[] {
  return (
    text
      .slice(0, 3000)
      .match(/(?:`[^`]*`|[^`.]|\.(?! |$)|`)+\.?/g)
      ?.map((sentence) => sentence.trim())
      .filter(Boolean) ?? []
  );
}
