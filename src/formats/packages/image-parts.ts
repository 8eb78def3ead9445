// The files that a container image is made of. Its manifest may come last, so until then they are known only by name.
import { breathe } from '../../bytes/stream.js';
import { createHash } from '../../util/hash.js';
import type { Task } from '../format.js';

/** An OCI blob; a layer as `docker save` names it; one as Podman, Skopeo and crane do. */
const LAYER = String.raw`(^|/)(blobs/\w+/[\da-f]{32,}|layer\.tar|[\da-f]{64}\.tar(\.\w+)?)`;
const IS_LAYER = new RegExp(`${LAYER}$`);
const IN_LAYER = new RegExp(`${LAYER}!/`);
const MAX_MANIFEST = 4 * 2 ** 20;

export function mayBeLayer(path: string): boolean {
  return IS_LAYER.test(path);
}

export function mayBeInLayer(path: string): boolean {
  return IN_LAYER.test(path);
}

/** The files at the top of an image, which lead to the rest. */
export function isImageIndexName(path: string): boolean {
  return /(^|\/)(oci-layout|index\.json|manifest\.json)$/.test(path);
}

/** An index, a manifest or a configuration. */
export function mayBeManifest(head: Buffer, path: string, size: number): boolean {
  return (
    size <= MAX_MANIFEST &&
    /^\s*[[{]/.test(head.toString('latin1', 0, 32)) &&
    (isImageIndexName(path) || mayBeLayer(path))
  );
}

/** The SHA-256 that a blob's name promises. */
export function promisedDigest(path: string): string | undefined {
  return /(?:^|\/)blobs\/sha256\/([\da-f]{64})$/.exec(path)?.[1];
}

export const digestTask: Task<undefined, string> = {
  name: 'sha256',
  async run(source) {
    const hash = createHash('sha256');
    for (const chunk of source.chunks()) {
      hash.update(chunk);
      await breathe();
    }
    return hash.digest('hex');
  },
};
