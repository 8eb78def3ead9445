// Loaded ahead of the Action. Each message means that the stand-in has left a request hanging, and ends the long wait
// that would end first. The reply is how many seconds that wait was for.
const LONG_MS = 15_000;
const { setTimeout: startTimer, clearTimeout: stopTimer } = globalThis;
const waits = new Map();

globalThis.setTimeout = (callback, ms, ...rest) => {
  const timer = startTimer(callback, ms, ...rest);
  if (ms >= LONG_MS) waits.set(timer, { callback, ms, due: Date.now() + ms });
  return timer;
};

globalThis.clearTimeout = (timer) => {
  waits.delete(timer);
  stopTimer(timer);
};

process.on('message', () => {
  const [first] = [...waits].filter(([timer]) => timer.hasRef()).sort(([, a], [, b]) => a.due - b.due);
  if (!first) return;
  const [timer, { callback, ms }] = first;
  clearTimeout(timer);
  process.send(ms / 1000, callback);
});
process.channel?.unref();
