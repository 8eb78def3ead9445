// The history of the shipped size. Each build adds a point to its baseline's history, so it outlives old artifacts.
import type { Outcome } from '../../judge/outcome.js';
import type { Leg } from '../../render/leg.js';
import { distinct } from '../../util/collections.js';
import { formatChange, formatSize, shortCommit } from '../../util/words.js';
import type { LegFile } from '../artifacts/files.js';
import type { Baseline } from '../base/baseline.js';

const MAX_POINTS = 100;
/** The most points that are labelled with commit hashes. Beyond it they would overlap, so numbers are used. */
const MAX_LABELS = 9;

type History = NonNullable<LegFile['history']>;

export function extendHistory({ history, base }: Baseline, { report, build }: Outcome, commit: string): History {
  // A baseline stored by release 1.0.0 has no history, so its own size becomes the first point.
  const first = base?.commit && report.comparison ? [{ commit: base.commit, size: report.comparison.size.base }] : [];
  return [...(history ?? first), { commit, size: build.shipped }].slice(-MAX_POINTS);
}

/** Draws the size history as a Mermaid chart. It holds only numbers and hashes, so a fork cannot inject text. */
export function chartOf(history: History = []): Leg['chart'] {
  const points = history.slice(-MAX_POINTS);
  if (points.length < 2) return undefined;
  const [first, last] = [points[0]!, points.at(-1)!];
  const largest = Math.max(...points.map(({ size }) => size));
  const [unit, bytes] = largest < 2 ** 20 ? ['KiB', 2 ** 10] : ['MiB', 2 ** 20];
  const values = points.map(({ size }) => Number((size / bytes).toFixed(2)));
  // The y-axis gets a margin of 1%, so that a tiny change in size does not fill the chart.
  const [low, high] = [Math.floor(0.99 * Math.min(...values)), Math.floor(1.01 * Math.max(...values)) + 1];
  const labels = distinct(points.map(({ commit }) => `"${commit.slice(0, 7)}"`));
  const isLabelled = labels.length === points.length && labels.length <= MAX_LABELS;
  const lines = [
    // This sentence is for e-mail, which shows no chart.
    `From ${formatSize(first.size)} at ${shortCommit(first.commit)} to ${formatSize(last.size)} at ${shortCommit(last.commit)}: ${formatChange(first.size, last.size)}.`,
    '',
    '```mermaid',
    '---',
    'config:',
    '  xyChart: { height: 260 }',
    "  themeVariables: { xyChart: { plotColorPalette: '#2f81f7' } }",
    '---',
    'xychart-beta',
    `  x-axis "Builds, ending with this one" ${isLabelled ? `[${labels.join(', ')}]` : `1 --> ${points.length}`}`,
    `  y-axis "${unit}" ${low} --> ${high}`,
    `  line [${values.join(', ')}]`,
    '```',
  ];
  return { title: `Shipped size over the last ${points.length} builds`, markdown: lines.join('\n') };
}
