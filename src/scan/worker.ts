import { parentPort } from 'node:worker_threads';
import { TASKS } from '../formats/registry.js';
import { receiveSource, type TaskReply, type Request, sendError } from './messages.js';

// Requests run one at a time, which bounds memory and keeps the replies in their order.
let previous = Promise.resolve();
parentPort!.on('message', (request: Request) => {
  previous = previous.then(() => answer(request));
});

async function answer({ task, source, args, kernels }: Request): Promise<void> {
  try {
    const result = await TASKS.find(({ name }) => name === task)!.run(receiveSource(source), args as never, {
      kernels,
    });
    const transfer = result instanceof Uint8Array ? [result.buffer as ArrayBuffer] : [];
    parentPort!.postMessage({ result } satisfies TaskReply, transfer);
  } catch (error) {
    parentPort!.postMessage({ error: sendError(error) } satisfies TaskReply);
  }
}
