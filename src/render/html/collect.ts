import type { ComponentSides } from '../../compare/types.js';
import { WHOLE_SCAN } from '../../report/finding.js';
import type { Outcome } from '../../judge/outcome.js';
import { sum } from '../../util/collections.js';
import { listOf, plural, quote } from '../../util/words.js';
import { explanationOf } from '../causes.js';
import { changedCodeLine } from '../changed-code.js';
import { registersLine } from '../registers.js';
import { abridged, shortPaths } from '../short-paths.js';
import { storiesOf, type Story } from '../stories.js';
import { verdictOf } from '../verdict.js';
import { causeLinksOf } from './cause-links.js';
import { cellsOf, targetsOf } from './cells.js';
import { detailsOf } from './details.js';
import type { ComponentData, PageData, Path, StoryData } from './page-data.js';

const MAX_STORIES = 1000;
const MAX_PATHS = 50;

export function pageDataOf(outcome: Outcome): PageData {
  const { build, diff } = outcome;
  const sides: ComponentSides[] = diff
    ? diff.components.filter(({ state }) => state !== 'unreadable')
    : build.components.map((head) => ({ head }));
  const unread = diff?.components.flatMap(({ state, base }) => (state === 'unreadable' ? base : [])) ?? [];
  const shortPath = shortPaths(outcome);
  const named = (path: string): Path => ({ path, shortPath: abridged(shortPath(path)) });

  const targets = targetsOf(outcome);
  const rows: ComponentSides[] = [...sides, ...unread.map((base) => ({ base }))];
  const components = cellsOf(outcome, rows, targets).map((cells, index): ComponentData => {
    const { base, head } = rows[index]!;
    const state = index >= sides.length ? UNREAD : { remark: remarkOn({ head }) };
    return { ...named((head ?? base)!.path), ...state, cells };
  });
  const explanation = explanationOf(outcome);
  const stories = storiesOf(outcome);
  const { details, omissions } = detailsOf(outcome, sides, components.length);
  const unreadNames = unread.map(({ path }) => quote(named(path).shortPath));

  return {
    hasBase: diff !== undefined,
    verdict: verdictOf([outcome]),
    totals: {
      shipped: { base: diff?.base.shipped ?? 0, head: build.shipped },
      installed: { base: diff?.base.installed ?? 0, head: build.installed },
      unpacked: { base: sum(targets, ({ base }) => base), head: sum(targets, ({ head }) => head) },
    },
    findings: stories.slice(0, MAX_STORIES).map((story) => storyData(story, named)),
    notes: notesOf(outcome, stories.slice(MAX_STORIES)),
    explanation,
    causeLinks:
      diff && explanation
        ? causeLinksOf(
            diff,
            components.map(({ path }) => path),
          )
        : [],
    targets,
    components,
    omissions: [
      ...(unread.length > 0 ? [`The map leaves out ${listOf(unreadNames, 3)}, which could not be read.`] : []),
      ...omissions,
    ],
    details,
  };
}

const UNREAD = { remark: 'could not be read', isUnread: true } as const;

function remarkOn({ head }: ComponentSides): string | undefined {
  if (!head) return 'removed';
  if (head.state === 'elsewhere') return 'its code is in archives that were not scanned';
  return head.state === 'damaged' ? 'what could not be read is left out' : undefined;
}

function storyData(story: Story, named: (path: string) => Path): StoryData {
  const { path, otherPaths } = story;
  const others = otherPaths.slice(0, MAX_PATHS).map(named);
  return {
    ...story,
    file: path === WHOLE_SCAN ? undefined : named(path),
    otherPaths: others,
    morePaths: otherPaths.length - others.length,
  };
}

function notesOf(outcome: Outcome, leftOut: Story[]): string[] {
  const { report, isUnchecked } = outcome;
  const advice =
    'With no target list and no base, a lost target would pass. `fatcheck init` writes a list for this build.';
  const more = leftOut.length;
  return [
    ...(isUnchecked && report.passed ? [advice] : []),
    ...(report.comparison?.loosened ?? []),
    ...[changedCodeLine(outcome), registersLine(outcome), report.needsSummary].flatMap((line) => line ?? []),
    ...report.notes,
    ...(more > 0 ? [`The JSON report has ${plural(more, 'more finding')}.`] : []),
  ];
}
