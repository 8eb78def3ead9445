import { isSharedOut } from '../analysis/size-rows.js';
import { THE_REST } from '../changes/causes/causes.js';
import { bytesOf } from '../changes/causes/labels.js';
import type { Outcome } from '../judge/outcome.js';
import { type Cause, isNotable } from '../report/report.js';
import { formatDelta } from '../util/words.js';

/** Why the size changed, as every output shows it. */
export interface Why {
  /** The heading above the causes, such as `Why +1.21 GiB`. */
  title: string;
  causes: Cause[];
  remark?: string;
}

export const ESTIMATED = 'Sizes inside a compressed bundle are estimates.';
const MAX_LINES = 5;

/** Returns the main causes of the change in size, or undefined if there is no base or the change is too small. */
export function whyOf({ report: { comparison }, build }: Outcome): Why | undefined {
  const { installed, causes = [], size } = comparison ?? {};
  if (!installed || !size) return undefined;
  const isWorthALine = ({ bytes }: Cause): boolean => isNotable({ base: installed.base, head: installed.base + bytes });
  if (!isNotable(installed) && !causes.some(isWorthALine)) return undefined;

  const rest = { label: THE_REST, bytes: bytesOf(causes.slice(MAX_LINES - 1)) };
  const change = installed.head - installed.base;
  const measure = change === size.head - size.base ? '' : ' installed';
  return {
    title: change === 0 ? 'What changed' : `Why ${formatDelta(change)}${measure}`,
    causes: causes.length <= MAX_LINES ? causes : [...causes.slice(0, MAX_LINES - 1), rest],
    remark: build.components.some(({ bundles }) => bundles.some(isSharedOut)) ? ESTIMATED : undefined,
  };
}
