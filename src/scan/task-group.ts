/** Runs at most `limit` operations at once. `finish` waits for all of them, and throws the first failure. */
export class TaskGroup {
  private readonly running = new Set<Promise<void>>();
  private failure: { error: unknown } | undefined;
  private wake = (): void => {};

  constructor(private readonly limit: number) {}

  /** Starts an operation, and resolves when there is room for another. */
  async start(operation: () => Promise<void>): Promise<void> {
    const run: Promise<void> = operation()
      .catch((error: unknown) => void (this.failure ??= { error }))
      .finally(() => {
        this.running.delete(run);
        this.wake();
      });
    this.running.add(run);
    while (this.running.size >= this.limit) await new Promise<void>((resolve) => (this.wake = resolve));
    if (this.failure) await this.finish();
  }

  async finish(): Promise<void> {
    await Promise.all(this.running);
    if (this.failure) throw this.failure.error;
  }
}
