// The names of the artifacts that the Action stores. Later releases must find them, so these forms are permanent:
//   fatcheck-report-<leg key>-<attempt>
//   fatcheck-map-<leg key>-<attempt>.html
//   fatcheck-baseline-<leg key>-<hash>
// With the attempt in the name, a re-run never conflicts with what an earlier attempt stored.
import { createHash } from 'node:crypto';

const MARKER_PREFIX = 'fatcheck-baseline-';

/** The kinds of run whose builds can be baselines. Nightly and manual runs often build other targets than pushes do. */
export type Trigger = 'push' | 'occasional';

export interface OwnName {
  kind: 'report' | 'map';
  key: string;
  attempt: number;
}

export function triggerOf(event: string): Trigger | undefined {
  if (event === 'push' || event === 'merge_group') return 'push';
  return event === 'schedule' || event === 'workflow_dispatch' ? 'occasional' : undefined;
}

/** Returns an artifact's name. `spare` zeros go before the attempt, to get past a name that a failed upload holds. */
export function formatName({ kind, key, attempt }: OwnName, spare = 0): string {
  return `fatcheck-${kind}-${key}-${'0'.repeat(spare)}${attempt}${kind === 'map' ? '.html' : ''}`;
}

/** Names the small artifact that marks a run as a baseline. GitHub searches across runs only by exact name. */
export function markerName(key: string, workflow: string, branch: string, trigger: Trigger): string {
  return `${MARKER_PREFIX}${key}-${shortHash(`${workflow}\n${branch}\n${trigger}`)}`;
}

export function isMarker(name: string): boolean {
  return name.startsWith(MARKER_PREFIX);
}

export function parseName(name: string): OwnName | undefined {
  const match = /^fatcheck-(report|map)-([\w.-]{1,60}-[\da-f]{10})-(\d{1,6})(?:\.html)?$/.exec(name);
  return match ? { kind: match[1] as OwnName['kind'], key: match[2]!, attempt: Number(match[3]) } : undefined;
}

/** Turns a leg's name, which may be any text, into a part of an artifact's name: its safe characters and a hash. */
export function legKey(name: string): string {
  const legible = name.replace(/[^\w.-]/g, '_').slice(0, 60);
  return `${legible}-${shortHash(name)}`;
}

export function legiblePart(key: string): string {
  return key.slice(0, key.lastIndexOf('-'));
}

export function shortHash(text: string, digits = 10): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits);
}
