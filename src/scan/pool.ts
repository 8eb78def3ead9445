import { Worker } from 'node:worker_threads';
import type { ByteSource } from '../bytes/source.js';
import { breathe } from '../bytes/stream.js';
import { MAX_KEPT, releaseSpare } from '../bytes/zstd-at-once.js';
import type { ReadOptions, Task } from '../formats/format.js';
import { sum } from '../util/collections.js';
import { messageOf, shortageOf, UserError } from '../util/errors.js';
import { receiveError, type Reply, type Request, sendSource } from './messages.js';

/** The work that pays for one more worker, which must start and compile its code anew, in the units of a task's cost. */
const COST_PER_WORKER = 128 * 2 ** 20;
/** A cheaper task is done sooner than it is sent. */
const MIN_COST_TO_SEND = 32 * 1024;
/** The work that workers may miss, while this thread is busy with a task, before one more takes its place. */
const MAX_MISSED_COST = 2 * COST_PER_WORKER;
/** A worker with less than this to do may be given its next task already. */
const SHORT_COST = 2 ** 20;
const [MIN_REQUESTS, MAX_REQUESTS] = [2, 64];
/**
 * Little of what a task allocates outlives it, and its code is small. V8's far larger defaults would only take memory,
 * and address space that `ulimit -v` may not leave.
 */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 8, codeRangeSizeMb: 32 };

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

/**
 * Runs up to `jobs` tasks at once: on this thread, and on workers that start only when there is enough to do.
 * This thread also finds the tasks. Where they come a few at a time, as from a folder of files, its own tasks leave
 * the workers idle, so it soon hands them all over.
 */
export class Pool {
  private queue: (Job | undefined)[] = [];
  private next = 0;
  private readonly lanes: Lane[] = [];
  private totalCost = 0;
  private missedCost = 0;
  private lastId = 0;
  /** The cost of the task that this thread is running. */
  private costHere: number | undefined;
  private failure: UserError | undefined;

  /** `isLongWalk` says that there are many files, which this thread should only find from the start. */
  constructor(
    readonly jobs: number,
    private readonly isLongWalk = false,
  ) {}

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
    releaseSpare();
    await Promise.all(this.lanes.map(({ worker }) => worker.removeAllListeners('exit').terminate()));
  }

  private get hasHandedOver(): boolean {
    return (this.isLongWalk && this.jobs > 1) || this.missedCost > MAX_MISSED_COST;
  }

  private dispatch(): void {
    for (let job; (job = this.queue[this.next]); this.queue[this.next++] = undefined) {
      if (this.failure) job.reject(this.failure);
      else if (this.costHere === undefined && (!this.hasHandedOver || job.cost < MIN_COST_TO_SEND))
        void this.runHere(job);
      else if (!this.send(job)) return;
    }
    this.queue = [];
    this.next = 0;
  }

  private async runHere(job: Job): Promise<void> {
    this.costHere = job.cost;
    try {
      await breathe();
      this.countMissed(job);
      job.resolve(await job.task.run(job.source, job.args, job.options));
    } catch (error) {
      job.reject(error);
    }
    this.costHere = undefined;
    if (this.hasHandedOver) releaseSpare();
    this.dispatch();
  }

  private countMissed({ cost }: Job): void {
    if (this.lanes.length > 0 && this.queue.length === 0)
      this.missedCost += Math.max(0, cost - Math.min(...this.lanes.map(loadOf)));
  }

  private laneWithRoom(): Lane | undefined {
    const [lane] = this.lanes.toSorted((a, b) => loadOf(a) - loadOf(b));
    if (lane?.jobs.size === 0) return lane;
    const maxLanes = this.hasHandedOver ? this.jobs : this.jobs - 1;
    const paidLanes = Math.floor(this.totalCost / COST_PER_WORKER) + (this.isLongWalk ? 2 : 0);
    if (this.lanes.length < Math.min(maxLanes, paidLanes)) return this.addLane();
    if (!lane || lane.jobs.size >= MAX_REQUESTS) return undefined;
    if (this.hasHandedOver) return loadOf(lane) < SHORT_COST ? lane : undefined;
    // A task here may block this thread, so each worker is given enough to last until it is over.
    return lane.jobs.size < MIN_REQUESTS || loadOf(lane) < this.costHere! ? lane : undefined;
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
      isMemoryTight: this.lanes.some(({ jobs }) => [...jobs.values()].some(({ cost }) => cost > MAX_KEPT)),
    };
    lane.jobs.set(request.id, job);
    lane.worker.postMessage(request, 'bytes' in source ? [source.bytes.buffer] : []);
    return true;
  }

  private addLane(): Lane {
    // The flags of a program that uses the library, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { execArgv: [], resourceLimits: WORKER_LIMITS });
    const lane: Lane = { worker, jobs: new Map() };
    this.lanes.push(lane);

    worker.on('message', (reply: Reply) => {
      const job = lane.jobs.get(reply.id);
      lane.jobs.delete(reply.id);
      if ('error' in reply) job?.reject(receiveError(reply.error));
      else job?.resolve(reply.result);
      this.dispatch();
    });
    worker.on('error', (error) => this.fail(lane, error));
    worker.on('exit', (code) => this.fail(lane, `exit code ${code}`));
    return lane;
  }

  private fail(lane: Lane, cause: unknown): void {
    this.failure ??= new UserError(
      shortageOf(cause) ?? `A worker thread died (${messageOf(cause)}). It may have run out of memory: try --jobs 1.`,
    );
    for (const job of lane.jobs.values()) job.reject(this.failure);
    lane.jobs.clear();
    this.dispatch();
  }
}

function loadOf({ jobs }: Lane): number {
  return sum(jobs.values(), ({ cost }) => cost);
}
