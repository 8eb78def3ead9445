import type { Change } from '../../../report/report.js';
import { formatChange, formatSize } from '../../../util/words.js';
import { el } from './dom.js';

/** The legend of the map when there is a base to compare with. Each key also names a colour in the style sheet. */
export const TRENDS = {
  added: 'New',
  soared: 'Grew 10% or more',
  grew: 'Grew',
  same: 'Within 0.1%',
  shrank: 'Shrank',
  plunged: 'Shrank 10% or more',
  removed: 'Removed',
};

export function trendOf({ base, head }: Change): keyof typeof TRENDS {
  const share = Math.abs(head - base) / base;
  if (base === head || share < 0.001) return 'same';
  if (head > base) return base === 0 ? 'added' : share >= 0.1 ? 'soared' : 'grew';
  return head === 0 ? 'removed' : share >= 0.1 ? 'plunged' : 'shrank';
}

function describeChange({ base, head }: Change): string {
  if (base === head) return 'no change';
  if (head === 0) return `−${formatSize(base)} (removed)`;
  return formatChange(base, head) + (base === 0 ? ' (new)' : '');
}

export function drawChange(change: Change): HTMLElement {
  const direction = trendOf(change) === 'same' ? 'quiet' : change.head > change.base ? 'up' : 'down';
  // The percentage gets its own element, so that a phone can put it on a second line.
  const [bytes, share] = describeChange(change).split(/(?= \()/);
  return el(`span.${direction}`, bytes, share && el('span.share', share));
}
