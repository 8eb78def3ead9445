import type { JudgedFinding } from '../report/finding.js';
import type { Outcome } from '../judge/outcome.js';
import { distinct, groupBy } from '../util/collections.js';

/** Findings that have one cause, shown as a single finding. `otherPaths` lists the further files affected. */
export interface Story extends JudgedFinding {
  otherPaths: string[];
}

export function storiesOf({ findings, report }: Outcome): Story[] {
  return [...groupBy(findings, (finding) => finding.story ?? finding).values()].map((own) => {
    const story = { ...own[0]!, ...report.stories?.[own[0]!.story ?? -1] };
    return { ...story, otherPaths: distinct(own.map(({ path }) => path)).filter((path) => path !== story.path) };
  });
}

/** Splits a message into sentences. A full stop inside backticks does not end one. */
export function sentencesOf(text: string): string[] {
  return (
    text
      .slice(0, 3000)
      .match(/(?:`[^`]*`|[^`.]|\.(?! |$)|`)+\.?/g)
      ?.map((sentence) => sentence.trim())
      .filter(Boolean) ?? []
  );
}
