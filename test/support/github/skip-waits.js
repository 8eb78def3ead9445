// Loaded ahead of the Action, so that its deadlines depend on no clock. A long wait never ends by itself. Each message
// means that the stand-in has left a request hanging, and ends the wait that would end first. The reply is its length.
const LONG_MS = 15_000;
const NEVER = 2 ** 31 - 1;
const { setTimeout: startTimer, clearTimeout: stopTimer } = globalThis;
const waits = new Map();

globalThis.setTimeout = (callback, ms, ...rest) => {
  const timer = startTimer(callback, ms >= LONG_MS ? NEVER : ms, ...rest);
  if (ms >= LONG_MS) waits.set(timer, { callback, ms, due: Date.now() + ms });
  return timer;
};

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
