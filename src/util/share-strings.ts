/** V8 hashes a longer string by its length alone, so many of them would make its table slow. */
const LONGEST_SHARED = 16_383;

/**
 * Replaces each string in a list, at any depth, by the one copy of it in memory. Kernel names are most of a report,
 * and recur in a Tensile index, from target to target and from base to head.
 *
 * The engine keeps one flat copy of each property key and drops it when nothing uses it. So a name that has been a key
 * is shared between reports too, with no cache of ours to keep or to clear.
 */
export function shareStrings(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  if (!Array.isArray(value)) return Object.values(value).forEach(shareStrings);
  if (typeof value[0] === 'number') return;
  if (typeof value[0] !== 'string') return value.forEach(shareStrings);

  const positions: Record<string, number> = Object.create(null);
  for (const [position, text] of value.entries()) {
    if (typeof text === 'string' && text.length <= LONGEST_SHARED) positions[text] = position;
  }
  for (const key in positions) value[positions[key]!] = key;
}
