import { Worker } from 'node:worker_threads';
import type { ByteSource } from '../bytes/source.js';
import { breathe } from '../bytes/stream.js';
import type { ReadOptions, Task } from '../formats/format.js';
import { sum } from '../util/collections.js';
import { messageOf, shortageOf, UserError } from '../util/errors.js';
import { receiveError, type TaskReply, type Request, sendSource } from './messages.js';

/** The work that pays for workers, which must start and compile their code anew, in the units of a task's cost. */
const COST_FOR_WORKERS = 128 * 2 ** 20;
/** A cheaper task is done sooner than it is sent. */
const MIN_COST_TO_SEND = 32 * 1024;
/** A worker with less than this to do may be given its next task already. */
const SHORT_COST = 2 ** 20;
/**
 * Little of what a task allocates outlives it, and its code is small. V8's far larger defaults would only take memory,
 * and address space that `ulimit -v` may not leave.
 */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 12, codeRangeSizeMb: 32 };

interface Job {
  task: Task<unknown, unknown>;
  source: ByteSource;
  args: unknown;
  cost: number;
  /** Whether a worker may run it, once there is enough work for workers. */
  maySend: boolean;
  options: ReadOptions;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Lane {
  worker: Worker;
  /** A worker answers in this order. */
  jobs: Job[];
}

/**
 * Runs tasks on this thread until their cost would pay for workers. From then on up to `jobs` workers run them, and
 * this thread only finds the next.
 */
export class Pool {
  private queue: (Job | undefined)[] = [];
  private next = 0;
  private readonly lanes: Lane[] = [];
  private totalCost = 0;
  private isBusy = false;
  private failure: UserError | undefined;

  /** `inputSize` is the bytes of all files on disk. */
  constructor(
    readonly jobs: number,
    private readonly inputSize: number,
  ) {}

  async run<Args, Result>(
    task: Task<Args, Result>,
    source: ByteSource,
    args: Args,
    cost: number,
    options: ReadOptions,
  ): Promise<Result> {
    // A first bundle that is most of the input stays on this thread, since starting a worker would only delay it.
    const isAlone = this.totalCost === 0 && source.size > this.inputSize / 2;
    const maySend = this.jobs > 1 && cost >= MIN_COST_TO_SEND && !isAlone;
    this.totalCost += cost;
    const result = await new Promise((resolve, reject) => {
      this.queue.push({ task, source, args, cost, maySend, options, resolve, reject });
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
      else if (job.maySend && this.totalCost > COST_FOR_WORKERS) {
        if (!this.send(job)) return;
      } else if (this.isBusy) return;
      else void this.runHere(job);
    }
    this.queue = [];
    this.next = 0;
  }

  private async runHere(job: Job): Promise<void> {
    this.isBusy = true;
    try {
      await breathe();
      job.resolve(await job.task.run(job.source, job.args, job.options));
    } catch (error) {
      job.reject(error);
    }
    this.isBusy = false;
    this.dispatch();
  }

  private laneWithRoom(): Lane | undefined {
    const [lane] = this.lanes.toSorted((a, b) => loadOf(a) - loadOf(b));
    if (lane?.jobs.length === 0) return lane;
    if (this.lanes.length + Number(this.isBusy) < this.jobs) return this.addLane();
    return lane && loadOf(lane) < SHORT_COST ? lane : undefined;
  }

  private send(job: Job): boolean {
    const lane = this.laneWithRoom();
    if (!lane) return false;
    const source = sendSource(job.source);
    const request: Request = { task: job.task.name, source, args: job.args, kernels: job.options.kernels };
    lane.jobs.push(job);
    lane.worker.postMessage(request, 'bytes' in source ? [source.bytes.buffer] : []);
    return true;
  }

  private addLane(): Lane {
    // The flags of a program that uses the library, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL('./worker.js', import.meta.url), { execArgv: [], resourceLimits: WORKER_LIMITS });
    const lane: Lane = { worker, jobs: [] };
    this.lanes.push(lane);

    worker.on('message', (reply: TaskReply) => {
      const job = lane.jobs.shift();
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
    for (const job of lane.jobs.splice(0)) job.reject(this.failure);
    this.dispatch();
  }
}

function loadOf({ jobs }: Lane): number {
  return sum(jobs, ({ cost }) => cost);
}
