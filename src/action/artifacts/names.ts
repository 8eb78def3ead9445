// Stored artifacts outlive a release, so these forms are permanent:
//   fatcheck-report-<leg key>-<attempt>
//   fatcheck-map-<leg key>-<attempt>.html
// With the attempt in the name a re-run never conflicts, so a conflict always means that two steps share a `name`.
import { createHash } from 'node:crypto';

export interface OwnName {
  kind: 'report' | 'map';
  key: string;
  attempt: number;
}

export function formatName({ kind, key, attempt }: OwnName): string {
  return `fatcheck-${kind}-${key}-${attempt}${kind === 'map' ? '.html' : ''}`;
}

export function parseName(name: string): OwnName | undefined {
  const match = /^fatcheck-(report|map)-([\w.-]{1,60}-[\da-f]{10})-(\d{1,6})(?:\.html)?$/.exec(name);
  return match ? { kind: match[1] as OwnName['kind'], key: match[2]!, attempt: Number(match[3]) } : undefined;
}

/** A leg's name is any text and an artifact's is not, so the key is a legible part and a hash. */
export function legKey(name: string): string {
  const legible = name.replace(/[^\w.-]/g, '_').slice(0, 60);
  return `${legible}-${createHash('sha256').update(name).digest('hex').slice(0, 10)}`;
}

export function legiblePart(key: string): string {
  return key.slice(0, key.lastIndexOf('-'));
}
