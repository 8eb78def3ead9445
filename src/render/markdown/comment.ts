import { plural, quote, shorten } from '../../util/words.js';
import type { CommentOptions, Leg } from '../leg.js';
import { ICONS, type Verdict, verdictOf } from '../verdict.js';
import { editSection } from './edit.js';
import { comparedLine, LegBlocks, noteBlocks } from './leg.js';
import { type Fold, folded, inline, opened, table } from './markup.js';
import { firstOf, Room } from './room.js';

/** GitHub refuses a comment of more than 65,536 characters. The Action adds a marker of up to 200 bytes. */
const MAX_COMMENT_BYTES = 65_000;
/** The size limit of a comment when the check passes. With the Action's hidden marker, it comes to 4 kB. */
const MAX_PASSING_BYTES = 3_800;
/** The runner drops a job summary of more than 1 MiB. */
const MAX_SUMMARY_BYTES = 2 ** 20 - 1024;
/** When a comment is shortened to N findings a leg, it still shows N times this many legs. */
const LEGS_PER_ACTION = 16;

type Sections = Record<'overview' | 'actions' | 'body', string[]> & { folds: Fold[] };

/** The pull request comment: the verdict, what to do, what changed, the targets, and at most three folds. */
export function renderComment(legs: Leg[], options: CommentOptions = {}): string {
  const hasPassed = legs.every(({ report }) => report.passed);
  return render(legs, options, hasPassed ? MAX_PASSING_BYTES : MAX_COMMENT_BYTES, [8, 6, 4, 3, 2, 1]);
}

/** Renders the job summary, which is the PR comment with longer lists. */
export function renderSummary(legs: Leg[], options: CommentOptions): string {
  return render(legs, options, MAX_SUMMARY_BYTES, [200, 50, 8]);
}

/** Renders the longest comment that fits `maxBytes`. Lists of details are cut first, then findings to act on. */
function render(legs: Leg[], options: CommentOptions, maxBytes: number, detailLengths: number[]): string {
  const verdict = verdictOf(legs, options);
  const parts = legs.map((leg) => new LegBlocks(leg, options));
  const only = legs.length === 1 && !options.absentLegs?.length ? parts[0] : undefined;
  const commit = options.commit ?? only?.leg.report.commit;
  const hasOneBase = new Set(legs.map(({ base }) => comparedLine(commit, base))).size === 1;
  const compared = comparedLine(commit, hasOneBase ? legs[0]!.base : undefined);
  const heading = title(verdict, only?.leg.name);
  const isQuiet = !verdict.isNews && legs.every(({ report }) => report.comparison);
  const edit = editSection(legs);
  const rooms = [
    ...detailLengths.map((details) => new Room(details, Infinity)),
    ...[1024, 256, 64, 16, 8, 6, 4, 3, 2, 1, 0].map((actions) => new Room(0, actions)),
  ];
  for (const room of rooms) {
    const { overview, actions, body, folds } = only
      ? singleLayout(only, options, room)
      : matrixLayout(parts, options, room, hasOneBase);
    body.push(...(room.details > 0 ? edit.whole : edit.short));
    // If nothing notable changed, the verdict is a plain line, and the details are in one collapsed section.
    const details = { title: 'Details', blocks: [...overview, ...body, ...folds.flatMap(opened)] };
    const blocks = isQuiet
      ? [`${heading}${compared && ` · ${compared}`}`, ...actions, ...folded(details)]
      : [`### ${heading}${compared && `\n${compared}`}`, ...overview, ...actions, ...body, ...folds.flatMap(folded)];
    const text = `${blocks.join('\n\n')}\n`;
    if (Buffer.byteLength(text) <= maxBytes) return text;
  }
  return `### ${title(verdict)}\n\n_The details are too long to show. The JSON report has them._\n`;
}

/** The comment that replaces an earlier verdict when a commit could not be judged. */
export function renderUnchecked(commit: string, reason: string): string {
  const lines = reason.split('\n').map(inline);
  return `### ${ICONS.warning} GPU code: not checked\n${comparedLine(commit, undefined)}\n\n${lines.join('\n\n')}\n`;
}

function title({ level, headline }: Verdict, name?: string): string {
  return `${ICONS[level]} ${inline(`GPU code${name === undefined ? '' : ` (${legName(name)})`}: ${headline}`)}`;
}

function singleLayout(part: LegBlocks, { notes = [] }: CommentOptions, room: Room): Sections {
  const actions = [...part.actions(room), ...noteBlocks(notes, room)];
  return { overview: [], actions, body: [...part.changes(room), ...part.targets(room)], folds: part.folds(room) };
}

/** Lays out a comment for several legs: a table of verdicts, a section for each notable leg, and collapsed details. */
function matrixLayout(parts: LegBlocks[], options: CommentOptions, room: Room, hasOneBase: boolean): Sections {
  const { absentLegs = [], notes = [], threshold } = options;
  const order = Object.keys(ICONS);
  const judged = parts
    .map((part) => ({ part, name: legName(part.leg.name ?? 'default'), ...verdictOf([part.leg], { threshold }) }))
    .sort((a, b) => order.indexOf(a.level) - order.indexOf(b.level) || Number(b.isNews) - Number(a.isNews));
  const results = [
    ...absentLegs.map((name) => [legName(name), `${ICONS.warning} not reported, so its size is not counted`]),
    ...judged.map(({ name, level, headline }) => [name, `${ICONS[level]} ${headline}`]),
  ];
  const overview = firstOf(results, LEGS_PER_ACTION * (room.actions + 1), 'leg', (rows) => [
    table({ header: ['Leg', 'Result'], wordColumns: 2, rows }),
  ]);
  const advice =
    'A leg is not reported when its job failed, was skipped or could not store its report. Look at that job, and run it again.';
  const actions = noteBlocks(absentLegs.length > 0 ? [advice, ...notes] : notes, room);

  const details: string[][] = [];
  for (const { part, name, level, isNews } of judged.slice(0, LEGS_PER_ACTION * room.actions)) {
    const heading = `#### ${ICONS[level]} ${inline(name)}${hasOneBase ? '' : `\n${comparedLine(undefined, part.leg.base)}`}`;
    const open = part.actions(room);
    const hidden: string[] = [];
    (isNews && room.details > 0 ? open : hidden).push(...part.changes(room));
    (level === 'failed' ? open : hidden).push(...part.targets(room));
    hidden.push(...part.folds(room).flatMap(opened));
    if (open.length > 0) actions.push(heading, ...open);
    if (hidden.length > 0 && details.length < room.actions) details.push([heading, ...hidden]);
  }

  return {
    overview,
    actions,
    body: [],
    folds: [{ title: `Details of ${plural(details.length, 'leg')}`, blocks: details.flat() }],
  };
}

function legName(name: string): string {
  return quote(shorten(name, 100));
}
