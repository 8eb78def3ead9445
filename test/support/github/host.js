// Runs one step of the Action after another. Starting Node and compiling dist/action.js takes most of a step's time,
// so that is done once. Each step evaluates the whole file anew, with its own environment and no state from the last.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import './skip-waits.js';

const [path, END] = process.argv.slice(2);
const url = pathToFileURL(path).href;
// Blanks keep every offset, which coverage goes by.
const body = readFileSync(path, 'utf8')
  .replace(/^import .*?;/, (text) => 'async () => {'.padEnd(text.length))
  .replaceAll('import.meta', 'import_meta');
Object.assign(globalThis, { __createRequire: createRequire, import_meta: { url } });
const step = runInThisContext(`${body}\n}`, { filename: url });

// The Action makes V8 collect garbage often, which suits one large scan and slows many small ones.
createRequire(url)('node:v8').setFlagsFromString = () => {};
// Each step would compile the same HTTP parser.
const { compile } = WebAssembly;
const modules = new Map();
WebAssembly.compile = (bytes) => {
  const key = createHash('sha1').update(bytes).digest('hex');
  if (!modules.has(key)) modules.set(key, compile(bytes));
  return modules.get(key);
};

const startTimer = setTimeout;
const timers = [];

process.on('message', (message) => {
  if (!message.env) return;
  for (const name in process.env) delete process.env[name];
  Object.assign(process.env, message.env);
  process.chdir(message.cwd);
  process.exitCode = 0;
  process.exit = finish;
  // A step's timer must not end the next one.
  globalThis.setTimeout = (...args) => timers[timers.push(startTimer(...args)) - 1];
  process.channel.unref();
  process.once('beforeExit', finish);
  void step();
});
process.channel.ref();

function finish() {
  process.off('beforeExit', finish);
  for (const timer of timers.splice(0)) clearTimeout(timer);
  process.channel.ref();
  process.stdout.write(`${END}${process.exitCode}\n`);
}
