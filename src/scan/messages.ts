// What passes between the pool and its workers.
import { FormatError } from '../bytes/format-error.js';
import { ByteSource } from '../bytes/source.js';
import { messageOf, shortageOf, UserError } from '../util/errors.js';

export interface Request {
  task: string;
  source: SentSource;
  args: unknown;
  kernels: boolean;
}

export type TaskReply = { result: unknown } | { error: SentError };

type SentSource = { fd: number; start: number; size: number } | { bytes: Uint8Array<ArrayBuffer> };
type SentError = Pick<FormatError, 'message' | 'declared' | 'measured'> & {
  kind: FormatError['kind'] | 'user' | 'bug';
};

export function sendSource(source: ByteSource): SentSource {
  const { store, start, size } = source;
  return store.fd === undefined ? { bytes: new Uint8Array(source.read(0, size)) } : { fd: store.fd, start, size };
}

export function receiveSource(sent: SentSource): ByteSource {
  if ('bytes' in sent) return ByteSource.ofBytes(sent.bytes);
  return ByteSource.ofFile(sent.fd, sent.start + sent.size, 'the file').slice(sent.start);
}

export function sendError(error: unknown): SentError {
  if (!(error instanceof FormatError)) {
    const shortage = shortageOf(error);
    return { kind: shortage || error instanceof UserError ? 'user' : 'bug', message: shortage ?? messageOf(error) };
  }
  const { kind, message, declared, measured } = error;
  return { kind, message, declared, measured };
}

export function receiveError({ kind, message, declared, measured }: SentError): Error {
  if (kind === 'user') return new UserError(message);
  return kind === 'bug' ? new Error(message) : new FormatError(kind, message, declared, measured);
}
