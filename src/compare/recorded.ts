// Only what both sides recorded is compared. Where an older release made one of the scans, both are cut down to what
// that release could see, so that its blind spots do not look like growth, a loss or a new finding.
import type { Image } from '../inventory/code.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { isOlder } from '../targets/releases.js';
import { containersOf } from '../util/paths.js';
import { withoutVersions } from '../util/versions.js';

export interface CommonGround {
  base: Inventory;
  head: Inventory;
  /** What either side has and the comparison goes without. */
  leftOut: BlindSpot[];
}

export interface BlindSpot {
  what: string;
  /** A GPU could be lost in it. */
  hidesLoss?: boolean;
  /** The first release that recorded it. */
  since: string;
  /** Whether the file has any of it. */
  isIn: (file: FileRecord) => unknown;
  /** The record without it. Default: the file is left out on both sides, with all that is in it. */
  without?: (file: FileRecord) => FileRecord;
}

/** 1.0.0 took each layer of an image for a package, under paths such as `image.tar!/blobs/sha256/…`. */
const LAYER = /(?:!\/|\/|^)(?:blobs\/\w+\/[\da-f]+|[\da-f]{64}\/layer\.tar|[\da-f]{64}\.tar)$/;

const BLIND_SPOTS: BlindSpot[] = [
  {
    what: "Tensile's indexes",
    hidesLoss: true,
    since: '1.1.0',
    isIn: ({ tensile }) => tensile,
    without: (file) => ({ ...file, tensile: undefined }),
  },
  {
    what: "AOTriton's packs",
    hidesLoss: true,
    since: '1.1.0',
    isIn: ({ pack, path }) => pack ?? path.endsWith('.aks2'),
    without: ({ path, size }) => ({ path, size, kind: 'other', bundles: [], skipped: 'aotriton' }),
  },
  { what: "rocFFT's kernel cache", since: '1.1.0', isIn: ({ database }) => database === 'rocfft' },
  {
    what: 'container images',
    hidesLoss: true,
    since: '1.1.0',
    isIn: ({ form, path }) => form === 'image' || LAYER.test(path),
  },
  {
    what: 'some package forms',
    hidesLoss: true,
    since: '1.1.0',
    isIn: ({ form, faults }) => form === 'prefixed-zip' || faults?.some(({ rule }) => rule === 'unsupported-format'),
  },
  {
    what: 'modes in ELF flags, entry IDs, device variables and unlinked kernels',
    since: '1.1.0',
    isIn: ({ unlinkedKernels, bundles }) =>
      unlinkedKernels ??
      bundles.some(({ images }) =>
        images.some((image) => image.narrowedTo ?? image.unmatched ?? image.unlisted ?? image.variableCount),
      ),
    without: (file) => ({
      ...withImages(file, () => ({
        narrowedTo: undefined,
        unmatched: undefined,
        unlisted: undefined,
        variableCount: undefined,
      })),
      unlinkedKernels: undefined,
    }),
  },
  {
    what: "the host's debug info",
    since: '1.1.0',
    isIn: ({ hostDebug }) => hostDebug,
    without: (file) => ({ ...file, hostDebug: undefined }),
  },
  {
    what: "the kernels' code",
    since: '1.2.0',
    isIn: ({ bundles }) => bundles.some(({ images }) => images.some(({ digests }) => digests)),
    without: (file) =>
      withImages(file, ({ kernels }) => ({
        digests: undefined,
        kernels: kernels && { ...kernels, digest: undefined, traits: undefined, occupancy: undefined },
      })),
  },
  {
    what: 'what files need in order to load',
    since: '1.2.0',
    isIn: ({ linking, leftover, loadsTensile, folderTarget, bundles }) =>
      leftover ??
      linking ??
      loadsTensile ??
      folderTarget ??
      bundles.some(({ images }) => images.some((image) => image.storedSize ?? image.toolkit ?? image.unresolved)),
    without: (file) => ({
      ...withImages(file, () => ({
        unresolved: undefined,
        storedSize: undefined,
        isZstd: undefined,
        ptxVersion: undefined,
        toolkit: undefined,
      })),
      linking: undefined,
      leftover: undefined,
      loadsTensile: undefined,
      folderTarget: undefined,
      unheldNames: undefined,
      unlinkedKernels: file.bundles.length > 0 ? undefined : file.unlinkedKernels,
    }),
  },
  {
    what: 'the `a` and `f` of loose cubins',
    hidesLoss: true,
    since: '1.2.0',
    isIn: ({ bundles }) =>
      bundles.some(({ format, images }) => format === 'code-object' && /^sm_\d+[af]$/.test(images[0]?.target ?? '')),
    without: (file) => withImages(file, ({ target }) => ({ target: target.replace(/[af]$/, '') })),
  },
];

/** `release` is the older of the two that made the scans. */
export function commonGround(base: Inventory, head: Inventory, release: string): CommonGround {
  const sides = { base, head, leftOut: [] as BlindSpot[] };
  for (const spot of BLIND_SPOTS) {
    const { since, isIn, without } = spot;
    if (!isOlder(release, since)) continue;
    const found = [...sides.base.files, ...sides.head.files].filter(isIn);
    if (found.length === 0) continue;
    sides.leftOut.push(spot);
    for (const side of ['base', 'head'] as const) {
      const { files } = sides[side];
      const kept = without ? files.map((file) => (isIn(file) ? without(file) : file)) : withoutFiles(files, found);
      sides[side] = { ...sides[side], files: kept };
    }
  }
  return sides;
}

function withImages(file: FileRecord, fieldsOf: (image: Image) => Partial<Image>): FileRecord {
  const bundles = file.bundles.map((bundle) => ({
    ...bundle,
    images: bundle.images.map((image) => ({ ...image, ...fieldsOf(image) })),
  }));
  return { ...file, bundles };
}

/** Leaves out these files under any version, whether a side has a record of them or only a name. */
function withoutFiles(files: FileRecord[], unwanted: FileRecord[]): FileRecord[] {
  const paths = new Set(unwanted.map(({ path }) => withoutVersions(path)));
  const isKept = (path: string): boolean =>
    ![path, ...containersOf(path)].some((each) => paths.has(withoutVersions(each)));
  return files
    .filter(({ path }) => isKept(path))
    .map((file) => ({ ...file, otherMembers: file.otherMembers?.filter(([name]) => isKept(`${file.path}!/${name}`)) }));
}
