import { constants, copyFileSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Bundle, FileType, Image } from '../inventory/code.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { parseTargetList } from '../targets/list.js';
import { serves } from '../targets/serves.js';
import { processorOf, vendorOf } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { writeChunks, writing } from '../util/files.js';
import type { InspectOptions } from './options.js';
import { scan } from './scan.js';

export interface ExtractOptions extends Pick<InspectOptions, 'root' | 'exclude' | 'onProgress'> {
  /** The folder to write to. It is made if need be. */
  out: string;
  /** One target or a list. Default: every image. */
  target?: string;
}

export interface Extraction extends Inventory {
  /** The names of the files in `out`. */
  written: string[];
}

const EXTENSIONS: Record<FileType, string> = {
  elf: 'hsaco',
  bitcode: 'bc',
  spirv: 'spv',
  ptx: 'ptx',
  cubin: 'cubin',
  'lto-ir': 'ltoir',
  'tile-ir': 'tileir',
  unknown: 'bin',
};
const MAX_STEM = 150;

/** An image that is written, but not yet under its name. */
interface UnnamedImage {
  location: string;
  image: Image;
  /** Stands for the file that it came from: each record of that file has this very list. */
  bundles: Bundle[];
}

/** Writes each image, unpacked, to a file of its own: `<path>.<number>.<target>.<type>`. */
export async function extract(paths: readonly string[], options: ExtractOptions): Promise<Extraction> {
  const wanted = options.target === undefined ? undefined : parseTargetList(options.target, 'target');
  const out = resolve(options.root ?? '.', options.out);
  // Only the end of the scan tells a file's path in a container image, and whether a later layer deleted it.
  const drafts: UnnamedImage[] = [];
  let draftFolder: string | undefined;
  try {
    const inventory = await scan(paths, { ...options, kernels: false, jobs: 1 }, ({ bundles }, image, bytes) => {
      if (wanted && !wanted.some((target) => isWanted(image, target))) return;
      writing(out, () => {
        mkdirSync(out, { recursive: true });
        draftFolder ??= mkdtempSync(join(out, '.fatcheck-'));
        const location = join(draftFolder, String(drafts.length));
        writeChunks(location, bytes.chunks(), 'wx');
        drafts.push({ location, image, bundles });
      });
    });
    return { ...inventory, written: publish(drafts, inventory.files, out) };
  } finally {
    if (draftFolder) rmSync(draftFolder, { recursive: true, force: true });
  }
}

/** Gives the drafts of each file their names. Several container images may share a file. */
function publish(drafts: UnnamedImage[], files: FileRecord[], out: string): string[] {
  const recordsOf = groupBy(files, ({ bundles }) => bundles);
  const counts = new Map<string, number>();
  return drafts.flatMap(({ location, image, bundles }) =>
    (recordsOf.get(bundles) ?? []).map(({ path }, index, records) => {
      const name = nameFor(path, image, counts);
      const final = join(out, name);
      writing(final, () => {
        // A link of that name must be replaced, not followed.
        rmSync(final, { force: true });
        if (index < records.length - 1) copyFileSync(location, final, constants.COPYFILE_EXCL);
        else renameSync(location, final);
      });
      return name;
    }),
  );
}

function nameFor(path: string, image: Image, counts: Map<string, number>): string {
  const [stem, ending] = [safeName(path).slice(-MAX_STEM), `${safeTarget(image.target)}.${EXTENSIONS[image.fileType]}`];
  // Windows and macOS do not tell upper case from lower.
  const key = `${stem}/${ending}`.toLowerCase();
  const number = counts.get(key) ?? 0;
  counts.set(key, number + 1);
  return `${stem}.${number}.${ending}`.replace(/^(?=[.-]|(con|prn|aux|nul|com\d|lpt\d)\.)/i, '_');
}

/** A bare processor asks for all its modes. Generic code counts for the processors that load it. */
function isWanted({ target }: Image, wanted: string): boolean {
  if (target === wanted || processorOf(target) === wanted) return true;
  return vendorOf(target) === 'amd' && target.startsWith('gfx') && serves([target], wanted);
}

function safeName(text: string): string {
  return text.replace(/[^\w.+-]+/g, '_').replace(/\.{2,}|^_+/g, '_');
}

function safeTarget(target: string): string {
  return safeName(target.replaceAll(':', '-')).replaceAll('.', '_').slice(0, 60);
}
