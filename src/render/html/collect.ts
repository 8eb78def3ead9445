// Gathers the data that the size map's page is drawn from.
import type { Component } from '../../analysis/component.js';
import { rollup } from '../../analysis/size-rows.js';
import { causesOf } from '../../changes/causes/causes.js';
import type { SizeChange } from '../../changes/causes/size-change.js';
import { pairMembers } from '../../changes/file-changes.js';
import type { ComponentSides } from '../../compare/types.js';
import type { Outcome } from '../../judge/outcome.js';
import { WHOLE_SCAN } from '../../report/finding.js';
import { productOf } from '../../targets/products.js';
import { distinct, groupBy, sum } from '../../util/collections.js';
import { containersOf } from '../../util/paths.js';
import { listOf, plural, quote } from '../../util/words.js';
import { BYTE_KINDS } from '../byte-kinds.js';
import { whyOf } from '../causes.js';
import { homeFinder } from '../homes.js';
import { factsOf, notesOf } from '../remarks.js';
import { shortPaths } from '../short-paths.js';
import { storiesOf } from '../stories.js';
import { verdictOf } from '../verdict.js';
import { detailsOf } from './details.js';
import type { Cell, ComponentData, MapLink, PageData, Path, TargetData } from './page-data.js';

const MAX_STORIES = 1000;
const MAX_PATHS = 50;

export function pageDataOf(outcome: Outcome): PageData {
  const { build, diff, report } = outcome;
  const shortPath = shortPaths(outcome);
  const named = (path: string): Path => ({ path, shortPath: shortPath(path) });

  const rows: ComponentSides[] = diff?.components ?? build.components.map((head) => ({ head }));
  const targets = targetsOf(outcome);
  const components = cellsOf(outcome, rows, targets).map((cells, index): ComponentData => {
    const row = rows[index]!;
    return {
      ...named((row.head ?? row.base)!.path),
      remark: remarkOn(row),
      isUnread: row.state === 'unreadable',
      cells,
    };
  });
  const unread = components.filter(({ isUnread }) => isUnread).map((each) => quote(each.shortPath));
  const { details, omissions } = detailsOf(outcome, rows);
  if (unread.length > 0) omissions.unshift(`The map leaves out ${listOf(unread, 3)}, which could not be read.`);

  const stories = storiesOf(outcome);
  const notes = [...(report.comparison?.loosened ?? []), ...factsOf(outcome), ...notesOf(outcome)];
  if (stories.length > MAX_STORIES)
    notes.push(`The JSON report has ${plural(stories.length - MAX_STORIES, 'more finding')}.`);

  const why = whyOf(outcome);
  const causes = why && diff ? causesOf(diff, pairMembers(diff)) : [];
  return {
    hasBase: diff !== undefined,
    verdict: verdictOf([outcome]),
    totals: {
      shipped: { base: diff?.base.shipped ?? 0, head: build.shipped },
      installed: { base: diff?.base.installed ?? 0, head: build.installed },
      unpacked: { base: sum(targets, ({ base }) => base), head: sum(targets, ({ head }) => head) },
    },
    findings: stories.slice(0, MAX_STORIES).map((story) => ({
      ...story,
      file: story.path === WHOLE_SCAN ? undefined : named(story.path),
      otherPaths: story.otherPaths.slice(0, MAX_PATHS).map(named),
      morePaths: Math.max(0, story.otherPaths.length - MAX_PATHS),
    })),
    notes,
    why,
    causeLinks:
      why?.causes.map(({ label }) => linkTo(causes.find((each) => each.label === label)?.entries, components)) ?? [],
    targets,
    components,
    omissions,
    details,
  };
}

function remarkOn({ state, head }: ComponentSides): string | undefined {
  if (!head) return state === 'unreadable' ? 'could not be read' : 'removed';
  if (head.state === 'elsewhere') return 'its code is in archives that were not scanned';
  return head.state === 'damaged' ? 'without the parts that could not be read' : undefined;
}

/** Returns where in the size map a cause links to: the component, target, file and family that its changes share. */
function linkTo(entries: SizeChange[] = [], components: Path[]): MapLink {
  const shared = <T>(valueOf: (entry: SizeChange) => T): T | undefined => {
    const values = distinct(entries.map(valueOf));
    return values.length === 1 ? values[0] : undefined;
  };
  const indexes = new Map(components.map(({ path }, index) => [path, index]));
  return {
    component: shared(({ path }) => indexes.get(path) ?? components.length),
    target: shared(({ target }) => target),
    file: shared(({ kind, name }) => (kind.startsWith('unit-') ? name : undefined)),
    family: shared(({ kind, name }) => (kind === 'family' ? name : (BYTE_KINDS as Record<string, string>)[kind])),
  };
}

/** Returns the coverage grid's columns. Targets with a finding come first. */
function targetsOf({ report, build, diff, coverage }: Outcome): TargetData[] {
  const rank = ({ level }: TargetData): number => (level === 'failed' ? 0 : level === 'warning' ? 1 : 2);
  return coverage
    .map((each) => ({
      ...each,
      product: productOf(each.target),
      required: report.settings.targets?.includes(each.target) ?? false,
      base: diff?.base.targets.get(each.target) ?? 0,
      head: build.targets.get(each.target) ?? 0,
    }))
    .sort((a, b) => rank(a) - rank(b));
}

/** Returns the coverage grid's cells: for each component, its coverage and its size on each target. */
function cellsOf(outcome: Outcome, rows: ComponentSides[], targets: TargetData[]): (Cell | null)[][] {
  // Base's components are included, so that a finding about a removed file still finds its row.
  const components = [...rows.flatMap(({ base }) => base ?? []), ...outcome.build.components];
  const byHome = groupBy(outcome.findings, homeFinder(components));
  return rows.map((row) => {
    const { path, sharedFiles = [] } = (row.head ?? row.base)!;
    const homes = [
      path,
      row.base?.path ?? path,
      ...sharedFiles.map((file) => file.path),
      ...containersOf(path),
      WHOLE_SCAN,
    ];
    const findings = distinct(homes).flatMap((home) => byHome.get(home) ?? []);
    const coverage = outcome.coverageOf(row.head, findings);
    const isPacked = [row.base, row.head].every((side) => !side?.sizes.unpacked) || undefined;
    const before = sizesOf(row.state === 'unreadable' ? undefined : row.base, isPacked);
    const after = sizesOf(row.head, isPacked);
    return targets.map(({ target }) => {
      const { level, remark = '' } = coverage.find((each) => each.target === target) ?? {};
      const [base, head] = [before.get(target) ?? 0, after.get(target) ?? 0];
      return level || base + head > 0 ? { level, remark: level ? remark : '', base, head, isPacked } : null;
    });
  });
}

function sizesOf(component: Component | undefined, isPacked = false): Map<string, number> {
  const totals = rollup(component?.rows ?? [], ({ target }) => target);
  return new Map([...totals].map(([target, each]) => [target, isPacked ? Math.round(each.installed) : each.unpacked]));
}
