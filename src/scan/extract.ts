import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ByteSource } from '../bytes/source.js';
import { causeOf, UserError } from '../util/errors.js';
import type { FileType, Image } from '../inventory/code.js';
import type { Inventory } from '../inventory/inventory.js';
import type { InspectOptions } from './options.js';
import { parseTargetList } from '../targets/list.js';
import { serves } from '../targets/serves.js';
import { processorOf, vendorOf } from '../targets/target.js';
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
  unknown: 'bin',
};
const MAX_STEM = 150;

/** Writes each image, unpacked, to a file of its own: `<path>.<number>.<target>.<type>`. */
export async function extract(paths: readonly string[], options: ExtractOptions): Promise<Extraction> {
  const wanted = options.target === undefined ? undefined : parseTargetList(options.target, 'target');
  const out = resolve(options.root ?? '.', options.out);
  const counts = new Map<string, number>();
  const written: string[] = [];

  const { files } = await scan(paths, { ...options, kernels: false, jobs: 1 }, (path, image, bytes) => {
    if (wanted && !wanted.some((target) => isWanted(image, target))) return;
    const [stem, ending] = [
      safeName(path).slice(-MAX_STEM),
      `${safeTarget(image.target)}.${EXTENSIONS[image.fileType]}`,
    ];
    // Windows and macOS do not tell upper case from lower.
    const key = `${stem}/${ending}`.toLowerCase();
    const number = counts.get(key) ?? 0;
    counts.set(key, number + 1);
    const name = `${stem}.${number}.${ending}`.replace(/^(?=[.-]|(con|prn|aux|nul|com\d|lpt\d)\.)/i, '_');
    write(out, name, bytes);
    written.push(name);
  });
  return { files, written };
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

function write(folder: string, name: string, bytes: ByteSource): void {
  const path = join(folder, name);
  let fd: number | undefined;
  try {
    mkdirSync(folder, { recursive: true });
    // A link of that name must be replaced, not followed.
    rmSync(path, { force: true });
    fd = openSync(path, 'wx');
    for (const chunk of bytes.chunks()) writeFileSync(fd, chunk);
  } catch (error) {
    if (fd !== undefined) rmSync(path, { force: true });
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
