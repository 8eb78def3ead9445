export class TimeoutError extends Error {}

/** Puts a time limit on the calls to one of GitHub's services. Each service can hang while the others work. */
export class Service {
  #timeoutsInARow = 0;

  /** After `maxTimeouts` in a row, calls fail at once, so that many calls do not each wait out the limit. */
  constructor(
    private readonly subject: string,
    private readonly seconds: number,
    private readonly maxTimeouts: number,
  ) {}

  /**
   * Runs `call`, and rejects if it goes too long without calling `progress`. The artifact client cannot be cancelled,
   * so its work may go on until the process ends.
   */
  async ask<T>(call: (progress: () => void, ended: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#timeoutsInARow >= this.maxTimeouts) throw this.timeout();
    const end = new AbortController();
    try {
      const result = await new Promise<T>((resolve, reject) => {
        const timer = setTimeout(() => reject(this.timeout()), 1000 * this.seconds);
        end.signal.addEventListener('abort', () => clearTimeout(timer));
        call(() => timer.refresh(), end.signal).then(resolve, reject);
      });
      this.#timeoutsInARow = 0;
      return result;
    } catch (error) {
      this.#timeoutsInARow = error instanceof TimeoutError ? this.#timeoutsInARow + 1 : 0;
      throw error;
    } finally {
      end.abort();
    }
  }

  timeout(): TimeoutError {
    return new TimeoutError(`${this.subject} timed out after ${this.seconds} s without progress`);
  }
}
