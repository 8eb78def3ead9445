import { formatCount, formatSize } from '../util/words.js';
import { LIMITS } from './limits.js';

/** The input cannot be read. Whoever catches it knows whether a file, a bundle or an image is to blame. */
export class FormatError extends Error {
  constructor(
    readonly kind: 'corrupt' | 'unsupported' | 'limit',
    message: string,
    readonly declared?: string,
    readonly measured?: string,
  ) {
    super(message);
  }
}

type Value = number | bigint | string;

export function corrupt(message: string, declared?: Value, measured?: Value): FormatError {
  return new FormatError('corrupt', message, declared?.toString(), measured?.toString());
}

export function unsupported(what: string): FormatError {
  return new FormatError('unsupported', `it uses ${what}`);
}

export function checkLimit(name: keyof typeof LIMITS, value: number): void {
  const { max, unit, what } = LIMITS[name];
  if (value <= max) return;
  const shown = unit === 'bytes' ? formatSize(max) : formatCount(max);
  throw new FormatError('limit', `it passes the "${name}" limit of ${shown} on ${what}`);
}
