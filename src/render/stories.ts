import type { JudgedFinding } from '../report/finding.js';
import type { Outcome } from '../judge/outcome.js';
import { distinct, groupBy } from '../util/collections.js';

/** Findings that differ only in their targets, or in their paths too, told as one. */
export interface Story extends JudgedFinding {
  findings: JudgedFinding[];
  paths: string[];
}

export function storiesOf({ findings, report }: Outcome): Story[] {
  const byPath = [...groupBy(findings, (finding) => finding.story ?? finding).values()].map((own): Story => {
    const [first] = own as [JudgedFinding];
    return { ...first, ...report.stories?.[first.story ?? -1], findings: own, paths: own.map(({ path }) => path) };
  });
  const alike = groupBy(byPath, ({ rule, severity, status, waived, message, help }) =>
    [rule, severity, status, waived, message, help].join('\0'),
  );
  return [...alike.values()].map((stories) => ({
    ...stories[0]!,
    findings: stories.flatMap((story) => story.findings),
    paths: distinct(stories.flatMap(({ paths }) => paths)),
  }));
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
