// Real ROCm libraries from Debian 12, and compressed libraries made of their code objects.
import {
  appendFileSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cached } from './cache.js';
import { listBundles, run } from './tools.js';

export const ROCRAND = 'librocrand1';
export const ROCSPARSE = 'librocsparse0';
const ALIGNMENT = 4096;

export function deb(name) {
  return cached(`${name}.deb`, (path, scratch) => download(name, path, scratch));
}

export function download(name, path, scratch, aptFlags = []) {
  run(['apt-get', ...aptFlags, 'download', name], { cwd: scratch });
  renameSync(join(scratch, readdirSync(scratch)[0]), path);
}

export function payload(name) {
  return cached(`${name}.tar.xz`, (path) =>
    writeFileSync(path, run(['ar', 'p', deb(name), 'data.tar.xz'], { encoding: 'buffer' })),
  );
}

export function library(name) {
  return cached(`${name}.so`, (path, scratch) => {
    run(['dpkg-deb', '-x', deb(name), scratch]);
    const files = readdirSync(scratch, { recursive: true, withFileTypes: true });
    const found = files.find((file) => file.isFile() && file.name.includes('.so.'));
    renameSync(join(found.parentPath, found.name), path);
  });
}

/** Each of rocSPARSE's bundles as a CCOB. */
export function twin() {
  return cached('twin.o', (path, scratch) => writeHost(path, scratch, unitsOf(library(ROCSPARSE))));
}

/** rocSPARSE as a pull request might leave it: a unit loses a target, one is removed, and rocRAND's is added. */
export function alteredTwin() {
  return cached('altered-twin.o', (path, scratch) => {
    const units = unitsOf(library(ROCSPARSE));
    units[30] = units[30].slice(1);
    units.splice(60, 1, ...unitsOf(library(ROCRAND)));
    writeHost(path, scratch, units);
  });
}

/** One CCOB, in which each of four entries holds all of rocSPARSE's code objects for its target. */
export function huge() {
  return cached('huge.o', (path, scratch) => {
    const units = unitsOf(library(ROCSPARSE));
    const joined = units[0].slice(0, 4).map(({ id }) => ({
      id,
      pieces: units.flat().flatMap((entry) => (entry.id === id ? entry.pieces : [])),
    }));
    writeHost(path, scratch, [joined]);
  });
}

function unitsOf(file) {
  return listBundles(file).map((images) =>
    images.map(({ id, offset, size }) => ({ id, pieces: [{ file, offset, size }] })),
  );
}

/** An ELF object whose `.hip_fatbin` section holds a CCOB for each unit. */
function writeHost(path, scratch, units) {
  const section = join(scratch, 'section');
  for (const entries of units) {
    appendFileSync(section, compress(entries, scratch));
    appendFileSync(section, Buffer.alloc((ALIGNMENT - (statSync(section).size % ALIGNMENT)) % ALIGNMENT));
  }
  const layout = ['--rename-section=.data=.hip_fatbin,alloc,readonly', `--set-section-alignment=.data=${ALIGNMENT}`];
  run(['llvm-objcopy-22', '-I', 'binary', '-O', 'elf64-x86-64', ...layout, 'section', path], { cwd: scratch });
}

function compress(entries, scratch) {
  const inputs = entries.map(({ pieces }, index) => {
    const input = join(scratch, `entry-${index}`);
    writeFileSync(input, '');
    for (const piece of pieces) appendFileSync(input, readPiece(piece));
    return input;
  });
  const output = join(scratch, 'bundle');
  run([
    'clang-offload-bundler-22',
    '-type=bc',
    '-compress',
    `-bundle-align=${ALIGNMENT}`,
    `-targets=host-x86_64-unknown-linux-gnu,${entries.map(({ id }) => id).join(',')}`,
    ...['/dev/null', ...inputs].map((input) => `-input=${input}`),
    `-output=${output}`,
  ]);
  return readFileSync(output);
}

function readPiece({ file, offset, size }) {
  const bytes = Buffer.alloc(size);
  const fd = openSync(file);
  readSync(fd, bytes, 0, size, offset);
  closeSync(fd);
  return bytes;
}
