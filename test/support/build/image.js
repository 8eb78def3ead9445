// Container images, as trees to write to a folder or pass to `tar`. A layer is members for `tar`, or finished bytes.
import { createHash } from 'node:crypto';
import { concat } from './bytes.js';
import { gzip } from './compress.js';
import { tar } from './packages.js';

const OCI = 'application/vnd.oci.image';

/** Each image is `{ layers, tag, platform, layerType }`, and `change` may alter its manifest's bytes. The index comes last. */
export function ociLayout(...images) {
  const blobs = {};
  const add = (mediaType, content) => {
    const bytes = Buffer.isBuffer(content) ? content : concat(JSON.stringify(content));
    blobs[`blobs/sha256/${sha256(bytes)}`] = bytes;
    return { mediaType, digest: `sha256:${sha256(bytes)}`, size: bytes.length };
  };
  const manifests = images.map(({ layers, tag, platform = 'linux/amd64', change = (bytes) => bytes, ...types }) => {
    const { layerType = `${OCI}.layer.v1.tar+gzip` } = types;
    const [os, architecture] = platform.split('/');
    const manifest = {
      schemaVersion: 2,
      layers: layers.map((layer) => add(layerType, Buffer.isBuffer(layer) ? layer : gzip(tar(layer)))),
      config: add(`${OCI}.config.v1+json`, { os, architecture, rootfs: { type: 'layers' } }),
    };
    const annotations = tag && { 'org.opencontainers.image.ref.name': tag };
    return { ...add(`${OCI}.manifest.v1+json`, change(concat(JSON.stringify(manifest)))), annotations };
  });
  const index = { schemaVersion: 2, manifests: [add(`${OCI}.index.v1+json`, { schemaVersion: 2, manifests })] };
  return { ...blobs, 'index.json': JSON.stringify(index), 'oci-layout': '{"imageLayoutVersion":"1.0.0"}' };
}

/** What `docker save` wrote before Docker 25. A layer that repeats is a link to the first. */
export function dockerSave(...images) {
  const [files, pathOf] = [{}, new Map()];
  const manifest = images.map(({ layers, tag = 'demo:latest' }) => {
    const paths = layers.map((layer, index) => {
      const bytes = Buffer.isBuffer(layer) ? layer : tar(layer);
      const [digest, path] = [sha256(bytes), `${sha256(`${tag} ${index}`)}/layer.tar`];
      files[path] = pathOf.has(digest) ? { link: `../${pathOf.get(digest)}` } : bytes;
      if (!pathOf.has(digest)) pathOf.set(digest, path);
      return path;
    });
    return { Config: `${sha256(tag)}.json`, RepoTags: [tag], Layers: paths };
  });
  return { ...files, 'manifest.json': JSON.stringify(manifest), repositories: '{}' };
}

function sha256(bytes) {
  return createHash('sha256').update(bytes).digest('hex');
}
