// Loaded ahead of the Action, so that its deadlines depend on no clock. A long wait never ends by itself. Each message
// means that the stand-in has left a request hanging, and ends the wait that would end first. The reply is its length.
// The pauses between tries, the Action's own and the artifact client's, end at once.
import timers from 'node:timers/promises';

const SHORTEST_PAUSE_MS = 4000;
const LONG_MS = 15_000;
const NEVER = 2 ** 31 - 1;
const { setTimeout: startTimer, clearTimeout: stopTimer } = globalThis;
const waits = new Map();

globalThis.setTimeout = (callback, ms, ...rest) => {
  if (!(ms >= LONG_MS)) return startTimer(callback, ms >= SHORTEST_PAUSE_MS ? 0 : ms, ...rest);
  const timer = startTimer(callback, NEVER, ...rest);
  waits.set(timer, { callback, ms, due: Date.now() + ms });
  return timer;
};

timers.setTimeout = () => timers.setImmediate();

globalThis.clearTimeout = (timer) => {
  waits.delete(timer);
  stopTimer(timer);
};

process.on('message', (message) => {
  if (message !== 'skip') return;
  const [first] = [...waits].filter(([timer]) => timer.hasRef()).sort(([, a], [, b]) => a.due - b.due);
  if (!first) return;
  const [timer, { callback, ms }] = first;
  clearTimeout(timer);
  process.send(ms / 1000, callback);
});
process.channel?.unref();
