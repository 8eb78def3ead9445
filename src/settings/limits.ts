// The settings that `accept` raises when a build goes past them: sizes, growth and the oldest releases.
import { isOlder } from '../targets/releases.js';
import type { Settings } from './settings.js';

export const LIMIT_NAMES = ['maxSize', 'maxGrowth', 'maxFileSize', 'minRocm', 'minCuda'] as const;

export type Limits = Pick<Settings, (typeof LIMIT_NAMES)[number]>;
type Limit = NonNullable<Limits[keyof Limits]>;

const UNITS = ['B', 'KiB', 'MiB', 'GiB'];

/** Returns the limits in `wanted` that are higher than in `current`. A limit that `current` lacks is left out. */
export function higherThan(current: Limits, wanted: Limits): Limits {
  const isHigher = (name: keyof Limits): boolean => {
    const was = current[name];
    const now = wanted[name];
    if (was === undefined || now === undefined) return false;
    // A wanted limit in another unit counts as higher, since percent and bytes cannot be compared.
    if (isPercent(was) !== isPercent(now)) return true;
    return typeof was === 'string' ? isOlder(was, now as string) : amountOf(was) < amountOf(now);
  };
  return Object.fromEntries(LIMIT_NAMES.filter(isHigher).map((name) => [name, wanted[name]]));
}

/** Rounds a size up to two digits, so that it reads well in a config. */
export function roundedUp(bytes: number): number {
  const unit =
    1024 **
    Math.max(
      0,
      UNITS.findLastIndex((_, power) => bytes >= 10 * 1024 ** power),
    );
  const step = unit * 10 ** Math.max(0, String(Math.floor(bytes / unit)).length - 2);
  return Math.ceil(bytes / step) * step;
}

/** Writes a limit as a config has it, without rounding. */
export function limitText(limit: Limit): string {
  if (typeof limit === 'string') return limit;
  if (isPercent(limit)) return `${limit.percent}%`;
  const bytes = amountOf(limit);
  const power = UNITS.findLastIndex((_, each) => bytes % 1024 ** each === 0);
  return `${bytes / 1024 ** power} ${UNITS[power]}`;
}

function isPercent(limit: Limit): limit is { percent: number } {
  return typeof limit === 'object' && 'percent' in limit;
}

function amountOf(limit: Limit): number {
  if (isPercent(limit)) return limit.percent;
  return typeof limit === 'object' ? limit.bytes : Number(limit);
}
