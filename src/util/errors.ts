/** The job cannot be done as asked: a bad flag or config, an absent path, a full disk. Shown without a stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or zlib error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EISDIR: 'it is a folder',
  EEXIST: 'a file is in the way',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file size limit was reached',
  EROFS: 'the file system is read-only',
  EMFILE: 'this process has run out of file descriptors. Raise `ulimit -n`, or lower --jobs',
  ENFILE: 'the system has run out of file descriptors. Close other programs, or lower --jobs',
  ELOOP: 'its links form a loop',
};

/** No fault of the file or folder at hand, so advice about that would mislead. */
export function isOutOfDescriptors(error: unknown): boolean {
  return ['EMFILE', 'ENFILE'].includes(codeOf(error) ?? '');
}

/** Returns what to tell the user about an error that ended the job. */
export function describeFailure(error: unknown): string {
  if (error instanceof UserError) return error.message;
  return shortageOf(error) ?? `Unexpected failure: ${messageOf(error)}. Please report it, with the input if you can.`;
}

/** What to tell the user if the process has run into a limit of the system. Loading code can do that too. */
export function shortageOf(error: unknown): string | undefined {
  const message = messageOf(error);
  // A worker that cannot start, or a library that wraps an error, has the code only in its message.
  const code = /\b(EMFILE|ENFILE|ENOSPC|EDQUOT)\b/.exec(`${codeOf(error)} ${message}`)?.[1];
  if (code) return `Cannot go on: ${CAUSES[code]}.`;
  if (!/^WebAssembly\..*memory/i.test(message)) return undefined;
  return (
    'Cannot go on: there is no address space for a WebAssembly decoder, which reserves about 10 GB and uses little of it. ' +
    'Raise `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler.'
  );
}

/** Why a file operation failed, without the absolute path that Node's message holds. */
export function causeOf(error: unknown): string {
  const message = messageOf(error);
  return CAUSES[codeOf(error) ?? /\bENOSPC\b/.exec(message)?.[0] ?? ''] ?? message;
}
