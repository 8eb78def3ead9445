import type { Progress } from '../scan/options.js';
import { formatSize, shorten } from '../util/words.js';
import { logText } from './escape.js';

const BAR_WIDTH = 20;
const TERMINAL_DELAY_MS = 500;
const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = '\r\x1b[K';

/** A bar on a terminal, and an occasional line in a log. A short scan shows neither. */
export function progressReporter(
  write: (text: string) => void,
  terminal: boolean,
): { update(progress: Progress): void; finish(): void } {
  let due = Date.now() + (terminal ? TERMINAL_DELAY_MS : LOG_INTERVAL_MS);
  let hasBar = false;
  return {
    update({ done, total, path }) {
      if (Date.now() < due) return;
      const share = Math.min(0.99, done / Math.max(1, total));
      const text = `${Math.floor(100 * share)}% of ${formatSize(total)}`;
      if (terminal) {
        const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
        write(`${CLEAR_LINE}${bar} ${text} ${shorten(logText(path), 36)}`);
        hasBar = true;
      } else {
        write(`${logText(`Scanning: ${text}, at ${shorten(path, 200)}`)}\n`);
        due = Date.now() + LOG_INTERVAL_MS;
      }
    },
    finish() {
      if (hasBar) write(CLEAR_LINE);
      hasBar = false;
    },
  };
}
