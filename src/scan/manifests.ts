// Which images a layout holds, and their layers.
//   OCI (image-spec, image-layout.md): index.json → further indexes → a manifest → `layers`, each in blobs/ALGORITHM/HEX
//   `docker save`: manifest.json is a list of images, each with `RepoTags` and the paths of its `Layers`
import * as z from 'zod/mini';
import { checkLimit, corrupt, unsupported } from '../bytes/format-error.js';
import { groupBy } from '../util/collections.js';
import { quote } from '../util/words.js';
import type { FileEntry } from './entries.js';

export interface ImageManifest {
  tag?: string;
  platform?: string;
  /** The lowest first. A foreign layer is fetched from elsewhere, and is usually left out. */
  layers: { path: string; isForeign?: boolean }[];
}

/** Finds a file by its path in the layout. */
export type ImageLayout = (path: string) => FileEntry | undefined;

const platformSchema = z.object({ os: z.string(), architecture: z.string(), variant: z.optional(z.string()) });
const descriptorSchema = z.object({
  mediaType: z.optional(z.string()),
  digest: z.string(),
  platform: z.catch(z.optional(platformSchema), undefined),
  annotations: z.nullish(z.record(z.string(), z.string())),
});
const manifestSchema = z.object({
  manifests: z.nullish(z.array(descriptorSchema)),
  config: z.optional(descriptorSchema),
  layers: z.nullish(z.array(descriptorSchema)),
});
const savedSchema = z.array(z.object({ RepoTags: z.nullish(z.array(z.string())), Layers: z.array(z.string()) }));

type Descriptor = z.output<typeof descriptorSchema>;

/** An attestation, a Helm chart or another artifact has layers too, which are no file systems. */
const FILE_SYSTEM_LAYER = /^application\/vnd\.(oci\.image\.layer|docker\.image\.rootfs)\./;
const NOT_A_MANIFEST = /^(?!.*(manifest|index))./;

/** Empty if these files are no container image. */
export function imagesIn(layout: ImageLayout): ImageManifest[] {
  const saved = savedImages(layout);
  const listed = layout('oci-layout') ? ociImages(layout, saved.length > 0) : [];
  // Docker writes both forms, and manifest.json then names only one platform of each image.
  return listed.length > saved.length ? listed : saved;
}

/** Throws if a blob is not what its name promises. */
export function verifyBlob({ name, digest }: FileEntry): void {
  const promised = name.slice(-64);
  if (digest !== undefined && digest !== promised)
    throw corrupt(`its blob ${promised.slice(0, 12)} is cut short or fails its digest`, promised, digest);
}

function savedImages(layout: ImageLayout): ImageManifest[] {
  const file = layout('manifest.json');
  const images = parse(savedSchema, file);
  if (!images && file?.manifest?.includes('"RepoTags"') && layout('repositories'))
    throw corrupt(`its ${quote('manifest.json')} is no valid image manifest`);
  if (!images?.some(({ Layers }) => Layers.some(layout))) return [];
  return distinct(
    images.map(({ RepoTags, Layers }) => ({ tag: RepoTags?.[0], layers: Layers.map((path) => ({ path })) })),
  );
}

function ociImages(layout: ImageLayout, hasOthers: boolean): ImageManifest[] {
  const images: ImageManifest[] = [];
  const absent: string[] = [];
  const seen = new Set<string>();
  const ahead: [path: string, descriptor?: Descriptor, tag?: string][] = [['index.json']];

  for (const [path, descriptor, outerTag] of ahead) {
    if (seen.has(path) || NOT_A_MANIFEST.test(descriptor?.mediaType ?? '')) continue;
    seen.add(path);
    const file = layout(path);
    if (!file) {
      absent.push(path);
      continue;
    }
    verifyBlob(file);
    const manifest = parse(manifestSchema, file);
    if (!manifest) throw corrupt(`its ${quote(path)} is no valid image manifest`);

    const names = descriptor?.annotations;
    const tag = outerTag ?? names?.['io.containerd.image.name'] ?? names?.['org.opencontainers.image.ref.name'];
    for (const each of manifest.manifests ?? []) checkLimit('members', ahead.push([blobPath(each), each, tag]));
    const layers = (manifest.layers ?? []).filter(({ mediaType }) => !mediaType || FILE_SYSTEM_LAYER.test(mediaType));
    if (layers.length === 0) continue;
    if (layers.some(({ mediaType }) => mediaType?.endsWith('+encrypted'))) throw unsupported('encrypted layers');
    const platform =
      descriptor?.platform ?? parse(platformSchema, manifest.config && layout(blobPath(manifest.config)));
    images.push({
      tag,
      platform: platform && [platform.os, platform.architecture, platform.variant].filter(Boolean).join('-'),
      layers: layers.map((layer) => ({
        path: blobPath(layer),
        isForeign: /foreign|nondistributable/.test(layer.mediaType ?? ''),
      })),
    });
  }
  if (images.length === 0 && absent.length > 0 && !hasOthers) throw corrupt(`its ${quote(absent[0]!)} is missing`);
  // An index may list platforms that were never pulled.
  const pulled = images.filter(({ layers }) => layers.some(({ path }) => layout(path)));
  return distinct(pulled.length > 0 ? pulled : images);
}

/** One image may be listed under several tags. */
function distinct(images: ImageManifest[]): ImageManifest[] {
  return [...groupBy(images, ({ layers }) => JSON.stringify(layers)).values()].map(([first]) => first!);
}

function blobPath({ digest }: Descriptor): string {
  return `blobs/${digest.replace(':', '/')}`;
}

function parse<Schema extends z.ZodMiniType>(
  schema: Schema,
  file: FileEntry | undefined,
): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(file?.manifest ?? ''));
  } catch {
    return undefined;
  }
}
