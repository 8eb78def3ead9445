import { quote } from '../util/words.js';
import type { Waiver } from './settings.js';

/** Returns a test for an identical waiver. The reason counts, so that a new reason can accept a second loss. */
export function amongWaivers(waivers: Waiver[]): (waiver: Waiver) => boolean {
  const keyOf = (waiver: Waiver): string => JSON.stringify(waiver, Object.keys(waiver).sort());
  const keys = new Set(waivers.map(keyOf));
  return (waiver) => keys.has(keyOf(waiver));
}

export function describeWaiver({ rule, path, target, cause }: Waiver): string {
  const parts = [quote(rule), cause && `(${quote(cause)})`, target && `for ${target}`, path && `in ${quote(path)}`];
  return parts.filter(Boolean).join(' ');
}
