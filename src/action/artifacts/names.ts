// Stored artifacts outlive a release, so these forms are permanent:
//   fatcheck-report-<leg key>-<attempt>
//   fatcheck-map-<leg key>-<attempt>.html
//   fatcheck-baseline-<leg key>-<hash>
// With the attempt in the name, a re-run never conflicts with what an earlier attempt stored.
import { createHash } from 'node:crypto';

const MARKER_PREFIX = 'fatcheck-baseline-';

/** The events whose builds can be baselines. Nightly and manual runs often build other targets than pushes do. */
export const TRIGGERS = { push: ['push', 'merge_group'], occasional: ['schedule', 'workflow_dispatch'] };
export type Trigger = keyof typeof TRIGGERS;

export interface OwnName {
  kind: 'report' | 'map';
  key: string;
  attempt: number;
}

/** An upload that broke off holds its name for good. The next `spare` name has one more zero before the attempt. */
export function formatName({ kind, key, attempt }: OwnName, spare = 0): string {
  return `fatcheck-${kind}-${key}-${'0'.repeat(spare)}${attempt}${kind === 'map' ? '.html' : ''}`;
}

/** GitHub lists artifacts across runs only by exact name, so the baselines of one check and branch share a marker. */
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

/** A leg's name is any text and an artifact's is not, so the key is a legible part and a hash. */
export function legKey(name: string): string {
  const legible = name.replace(/[^\w.-]/g, '_').slice(0, 60);
  return `${legible}-${shortHash(name)}`;
}

export function legiblePart(key: string): string {
  return key.slice(0, key.lastIndexOf('-'));
}

function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 10);
}
