// The processes that steps run in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dist } from '../dist.js';

const SKIP_WAITS = new URL('skip-waits.js', import.meta.url).href;
const HOST = fileURLToPath(new URL('host.js', import.meta.url));
/** Each step makes its functions anew, so optimising them is wasted, and leaves much garbage, so a small heap is slow. */
const HOST_FLAGS = [
  '--no-opt',
  '--no-flush-bytecode',
  '--single-threaded-gc',
  '--min-semi-space-size=32',
  '--initial-old-space-size=512',
];
const END = 'the step has ended with code ';
const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
const idle = [];

/** Starts `main` as a runner does, or without one takes a host that has the built Action ready. */
export async function execute(github, { main, cwd, env }) {
  const child = main
    ? spawn(process.execPath, ['--import', SKIP_WAITS, main], { cwd, env, stdio })
    : (idle.pop() ?? spawn(process.execPath, [...HOST_FLAGS, HOST, join(dist, 'action.js'), END], { env: {}, stdio }));
  const streams = [child.stdout, child.stderr];
  const result = { log: '', secondsSkipped: 0 };
  let hasHung = false;
  github.onHang = () => ((hasHung = true), child.send('skip'));
  child.on('message', (seconds) => (result.secondsSkipped += seconds));
  const ended = new Promise((resolve) => {
    for (const stream of streams) {
      stream.setEncoding('utf8').on('data', (text) => {
        const [, code] = new RegExp(`${END}(\\d)\n$`).exec((result.log += text).slice(-100)) ?? [];
        if (code) resolve([Number(code)]);
      });
    }
  });
  if (!main) child.send({ cwd, env });
  const [code] = await Promise.race([ended, once(child, 'close')]);

  for (const stream of streams) stream.removeAllListeners('data');
  child.removeAllListeners('message').removeAllListeners('close').removeAllListeners('error');
  // A stalled transfer leaves its sockets behind.
  if (hasHung) child.kill();
  else if (child.exitCode === null && !main) idle.push(child);
  return { ...result, code, log: result.log.replace(`${END}${code}\n`, '') };
}
