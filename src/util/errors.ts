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

/** Why a file operation failed, without the absolute path that Node's message holds. */
export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
}
