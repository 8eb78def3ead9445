import { SEVERITIES } from '../names/rules.js';
import type { Status } from '../report/finding.js';
import type { Decided } from './decide.js';

const URGENCY: Record<Status, number> = { failing: 3, open: 2, 'on-base': 1, waived: 0, minor: 0 };

/** Hides a problem only behind one that implies it and is at least as grave, so the verdict cannot change. */
export function collapse(decided: Decided[]): Decided[] {
  return decided.filter(
    (hidden) =>
      !hidden.impliedBy.some(
        (shown) =>
          URGENCY[shown.status] >= URGENCY[hidden.status] &&
          SEVERITIES.indexOf(shown.severity) <= SEVERITIES.indexOf(hidden.severity),
      ),
  );
}
