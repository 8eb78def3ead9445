import { Worker } from 'node:worker_threads';
import type { ByteSource } from '../bytes/source.js';
import { breathe } from '../bytes/stream.js';
import type { ReadOptions, Task } from '../formats/format.js';
import { sum } from '../util/collections.js';
import { messageOf, UserError } from '../util/errors.js';
import { receiveError, type Reply, type Request, sendSource } from './messages.js';

/** The work that pays for starting one more worker, in the units of a task's cost. */
const COST_PER_WORKER = 48 * 2 ** 20;
/** A cheaper task is done sooner than it is sent. */
const MIN_COST_TO_SEND = 32 * 1024;
const [MIN_REQUESTS, MAX_REQUESTS] = [2, 64];

interface Job {
  task: Task<unknown, unknown>;
  source: ByteSource;
  args: unknown;
  cost: number;
  options: ReadOptions;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Lane {
  worker: Worker;
  jobs: Map<number, Job>;
}

/** Runs tasks on this thread and on up to `jobs - 1` workers, which start only when there is enough to do. */
export class Pool {
  private queue: (Job | undefined)[] = [];
  private next = 0;
  private readonly lanes: Lane[] = [];
  private totalCost = 0;
  private lastId = 0;
  /** The cost of the task that this thread is running. */
  private costHere: number | undefined;
  private failure: UserError | undefined;

  constructor(readonly jobs: number) {}

  async run<Args, Result>(
    task: Task<Args, Result>,
    source: ByteSource,
    args: Args,
    cost: number,
    options: ReadOptions,
  ): Promise<Result> {
    this.totalCost += cost;
    const result = await new Promise((resolve, reject) => {
      this.queue.push({ task, source, args, cost, options, resolve, reject });
      this.dispatch();
    });
    source.markReached();
    return result as Result;
  }

  async close(): Promise<void> {
    await Promise.all(this.lanes.map(({ worker }) => worker.removeAllListeners('exit').terminate()));
  }

  private dispatch(): void {
    for (let job; (job = this.queue[this.next]); this.queue[this.next++] = undefined) {
      if (this.failure) job.reject(this.failure);
      else if (this.costHere === undefined) void this.runHere(job);
      else if (!this.send(job)) return;
    }
    this.queue = [];
    this.next = 0;
  }

  private async runHere(job: Job): Promise<void> {
    this.costHere = job.cost;
    try {
      await breathe();
      job.resolve(await job.task.run(job.source, job.args, job.options));
    } catch (error) {
      job.reject(error);
    }
    this.costHere = undefined;
    this.dispatch();
  }

  /** A task here may block this thread, so each worker is given enough to last until it is over. */
  private laneWithRoom(): Lane | undefined {
    const load = ({ jobs }: Lane): number => sum(jobs.values(), ({ cost }) => cost);
    const [lane] = this.lanes.toSorted((a, b) => load(a) - load(b));
    if (lane?.jobs.size === 0) return lane;
    if (this.lanes.length < this.jobs - 1 && this.totalCost >= COST_PER_WORKER * (this.lanes.length + 1))
      return this.addLane();
    return lane && (lane.jobs.size < MIN_REQUESTS || (load(lane) < this.costHere! && lane.jobs.size < MAX_REQUESTS))
      ? lane
      : undefined;
  }

  private send(job: Job): boolean {
    const lane = job.cost >= MIN_COST_TO_SEND ? this.laneWithRoom() : undefined;
    if (!lane) return false;
    const source = sendSource(job.source);
    const request: Request = {
      id: ++this.lastId,
      task: job.task.name,
      source,
      args: job.args,
      kernels: job.options.kernels,
    };
    lane.jobs.set(request.id, job);
    lane.worker.postMessage(request, 'bytes' in source ? [source.bytes.buffer] : []);
    return true;
  }

  private addLane(): Lane {
    // The flags of a program that uses the library, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { execArgv: [] });
    const lane: Lane = { worker, jobs: new Map() };
    this.lanes.push(lane);

    worker.on('message', (reply: Reply) => {
      const job = lane.jobs.get(reply.id);
      lane.jobs.delete(reply.id);
      if ('error' in reply) job?.reject(receiveError(reply.error));
      else job?.resolve(reply.result);
      this.dispatch();
    });
    worker.on('error', (error) => this.fail(lane, messageOf(error)));
    worker.on('exit', (code) => this.fail(lane, `exit code ${code}`));
    return lane;
  }

  private fail(lane: Lane, cause: string): void {
    this.failure ??= new UserError(`A worker thread died (${cause}). It may have run out of memory: try --jobs 1.`);
    for (const job of lane.jobs.values()) job.reject(this.failure);
    lane.jobs.clear();
    this.dispatch();
  }
}
