const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function formatSize(bytes: number): string {
  let value = bytes;
  let unit = 0;
  for (; Math.abs(value) >= 999.95 && unit < UNITS.length - 1; unit++) value /= 1024;
  const digits =
    unit === 0 ? Math.round(value) : unit < 3 || Math.abs(value) >= 99.95 ? value.toFixed(1) : value.toPrecision(3);
  return `${digits} ${UNITS[unit]}`;
}

/** `+96.0 MiB` */
export function formatDelta(bytes: number): string {
  return `${bytes === 0 ? '' : bytes > 0 ? '+' : '−'}${formatSize(Math.abs(bytes))}`;
}

export function formatGrowth(growth: { bytes: number } | { percent: number }): string {
  return 'percent' in growth ? `${growth.percent}%` : formatSize(growth.bytes);
}

/** `+96.0 MiB (+25.9%)` */
export function formatChange(base: number, head: number): string {
  if (base === head) return '0 B';
  const sign = head > base ? '+' : '−';
  const bytes = Math.abs(head - base);
  // A share of nearly nothing, or all of what is gone, says nothing.
  const share = head === 0 || head > 100 * base ? '' : ` (${sign}${((100 * bytes) / base).toFixed(1)}%)`;
  return `${sign}${formatSize(bytes)}${share}`;
}

export function formatCount(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 unit`, `2,048 units` */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** `a, b and 3 more` */
export function listOf(items: readonly string[], max = Infinity): string {
  const shown = items.length > max ? [...items.slice(0, max), `${formatCount(items.length - max)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** Marks a name in a message. Renderers escape what is between the backticks. */
export function quote(name: string): string {
  return `\`${shorten(name, 300).replaceAll('`', "'")}\``;
}

export function shortCommit(commit: string): string {
  return quote(commit.slice(0, 7));
}

/** Cuts the middle out, since both ends of a path or a signature say the most. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  const tail = Math.floor((max - 1) / 2);
  const start = text.slice(0, max - 1 - tail).replace(/[\ud800-\udbff]$/, '');
  return `${start}…${text.slice(-tail).replace(/^[\udc00-\udfff]/, '')}`;
}

/** ` Did you mean "x"?` for the known word nearest to a mistyped one, or nothing. */
export function suggestion(word: string, known: readonly string[]): string {
  const typed = word.toLowerCase().slice(0, 64);
  const [best] = known
    .map((name) => ({ name, distance: editDistance(typed, name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(2, typed.length / 3) ? ` Did you mean "${best.name}"?` : '';
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + Number(a[i] !== b[j])));
    row = next;
  }
  return row[b.length]!;
}

export function countOf(character: string, text: string): number {
  let found = 0;
  for (let at = -1; (at = text.indexOf(character, at + 1)) >= 0;) found++;
  return found;
}
