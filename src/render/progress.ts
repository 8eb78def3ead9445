import type { Progress } from '../scan/options.js';
import { formatSize, shorten } from '../util/words.js';
import { logText } from './escape.js';

const BAR_WIDTH = 20;
const TERMINAL_DELAY_MS = 500;
const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = '\r\x1b[K';

/** Runs a scan, and shows a bar on a terminal or an occasional line in a log. A short scan shows neither. */
export function showingProgress<T>(
  stream: { write(text: string): unknown },
  terminal: boolean,
  scan: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  let due = Date.now() + (terminal ? TERMINAL_DELAY_MS : LOG_INTERVAL_MS);
  let hasBar = false;
  return scan(({ done, total, path }) => {
    if (Date.now() < due) return;
    const share = Math.min(0.99, done / Math.max(1, total));
    const text = `${Math.floor(100 * share)}% of ${formatSize(total)}`;
    if (terminal) {
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      stream.write(`${CLEAR_LINE}${bar} ${text} ${shorten(logText(path), 36)}`);
      hasBar = true;
    } else {
      stream.write(`${logText(`Scanning: ${text}, at ${shorten(path, 200)}`)}\n`);
      due = Date.now() + LOG_INTERVAL_MS;
    }
  }).finally(() => hasBar && stream.write(CLEAR_LINE));
}
