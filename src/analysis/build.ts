import { posix } from 'node:path';
import { LIMITS } from '../bytes/limits.js';
import type { FileRecord, FileSizes, Inventory } from '../inventory/inventory.js';
import { byText, sum } from '../util/collections.js';
import { pathMatcher } from '../util/globs.js';
import { containerOf, containersOf, outerPath } from '../util/paths.js';
import { type Component, componentOf, filesOf } from './component.js';
import { Layout } from './layout.js';
import { rollup, type SizeRow } from './size-rows.js';
import type { Store } from './store.js';

/** The base or the head, with its components and sizes. The comparison, rules and renderers all share it. */
export interface Build {
  /** The scanned files, without the excluded ones. */
  inventory: Inventory;
  components: Component[];
  /** The files that count toward sizes: the components' files, and the packages around them. */
  counted: FileRecord[];
  /** The files that size budgets measure: a wheel, for example, and not the library in it. */
  outermost: FileRecord[];
  /** The size breakdown of the components, plus one row for each other file in their packages. */
  rows: SizeRow[];
  /** The total size as shipped, in which a package counts at its packed size. */
  shipped: number;
  /** The size of the counted files once packages are unpacked. Compressed bundles count as stored. */
  installed: number;
  /** Unpacked bytes by target, sorted by name. */
  targets: Map<string, number>;
  /** The sizes of each outermost package, and of the GPU code in it. */
  packages: Map<FileRecord, FileSizes>;
}

/** The largest believable size of a file in a package. A file that claims more is damaged, and counts as empty. */
const MAX_MEMBER_SIZE = LIMITS.unpacked.max;

export function analyse(scanned: Inventory, exclude: readonly string[], stores: readonly Store[]): Build {
  const inventory = withoutExcluded(scanned, exclude);
  return buildOf(inventory, claimAll(inventory, new Layout(inventory, pathMatcher(exclude)), stores));
}

/** Returns the build without these packages or files. Its other components stay the same objects. */
export function withoutFiles(build: Build, unwanted: FileRecord[]): Build {
  if (unwanted.length === 0) return build;
  const paths = new Set(unwanted.map(({ path }) => path));
  const isKept = ({ path }: { path: string }): boolean => !paths.has(outerPath(path));
  const { inventory, components } = build;
  return buildOf(
    { ...inventory, files: inventory.files.filter(isKept), links: inventory.links?.filter(isKept) },
    components.filter(({ files }) => files.some(isKept)),
  );
}

/** Returns the build with these packages and files counted in its sizes, although they have no GPU code. */
export function withFilesCounted(build: Build, files: FileRecord[]): Build {
  const counted = new Set(build.counted);
  const more = files.filter((file) => !counted.has(file)).map(({ path }) => path);
  return more.length === 0 ? build : buildOf(build.inventory, build.components, more);
}

function buildOf(inventory: Inventory, components: Component[], morePackages: string[] = []): Build {
  const own = filesOf(components);
  const packages = new Set([...morePackages, ...[...own].flatMap(({ path }) => containersOf(path))]);
  const counted = inventory.files.filter((file) => own.has(file) || packages.has(file.path));
  const outermost = outermostOf(counted);
  const rows = [
    ...components.flatMap((component) => component.rows),
    ...sharedRows(components),
    ...memberRows(inventory, own, packages),
  ];
  const targets = rollup(rows, ({ origin, target }) => origin && target);
  return {
    inventory,
    components,
    counted,
    outermost,
    rows,
    shipped: sum(outermost, ({ size }) => size),
    installed: Math.round(sum(rows, ({ installed }) => installed)),
    targets: new Map([...targets].sort(([a], [b]) => byText(a, b)).map(([name, { unpacked }]) => [name, unpacked])),
    packages: packageSizes(outermost, inventory.files),
  };
}

export function outermostOf(files: FileRecord[]): FileRecord[] {
  const paths = new Set(files.map(({ path }) => path));
  return files.filter(({ path }) => !containersOf(path).some((container) => paths.has(container)));
}

/** Drops the excluded files. A stored report may hold some, since `exclude` can have changed. */
export function withoutExcluded(scanned: Inventory, exclude: readonly string[]): Inventory {
  if (exclude.length === 0) return scanned;
  const { files, links, otherFiles } = scanned;
  const isExcluded = pathMatcher(exclude);
  const prune = (file: FileRecord): FileRecord => ({
    ...file,
    otherMembers: file.otherMembers?.filter(([name]) => !isExcluded(`${file.path}!/${name}`)),
    // A kpack archive holds the code of several libraries, each of which may be excluded.
    bundles: file.bundles.filter(
      ({ owner }) => !owner || ![owner.library, posix.join(file.path, '../..', owner.library)].some(isExcluded),
    ),
  });
  return {
    files: files.filter(({ path }) => !isExcluded(path)).map(prune),
    links: links?.filter(({ path }) => !isExcluded(path)),
    otherFiles: otherFiles?.filter(([path]) => !isExcluded(path)),
  };
}

function claimAll({ files }: Inventory, layout: Layout, stores: readonly Store[]): Component[] {
  let left = files;
  const components = stores.flatMap((store) => {
    const claimed = store(left, layout).map((claim) => componentOf(claim));
    const taken = filesOf(claimed);
    left = left.filter((file) => !taken.has(file));
    return claimed;
  });
  return components.sort((a, b) => byText(a.path, b.path));
}

/** Returns size rows for the overhead of files that components share, such as a kpack archive's index. */
function sharedRows(components: Component[]): SizeRow[] {
  return [...new Set(components.flatMap(({ sharedFiles = [] }) => sharedFiles))].map(({ path, size, bundles }) => ({
    path,
    label: 'padding',
    unpacked: 0,
    installed: size - sum(bundles, ({ storedSize }) => storedSize),
  }));
}

/** Returns a size row for each file without GPU code in a package that has some. An inner package is one row. */
function memberRows({ files }: Inventory, own: Set<FileRecord>, packages: Set<string>): SizeRow[] {
  const unpacked = new Set(files.filter((file) => packages.has(file.path) && !own.has(file)).map(({ path }) => path));
  const row = (path: string, size: number): SizeRow => ({
    path,
    label: 'member',
    unpacked: 0,
    installed: size > MAX_MEMBER_SIZE ? 0 : size,
  });
  return files.flatMap((file) => {
    if (unpacked.has(file.path) && (file.kind === 'package' || file.kind === 'archive'))
      return (file.otherMembers ?? []).map(([name, size]) => row(`${file.path}!/${name}`, size));
    return !own.has(file) && unpacked.has(containerOf(file.path) ?? file.path) ? [row(file.path, file.size)] : [];
  });
}

function packageSizes(outermost: FileRecord[], files: FileRecord[]): Map<FileRecord, FileSizes> {
  const packages = outermost.filter(({ kind }) => kind === 'package');
  const sizes = new Map(packages.map(({ path, size }) => [path, { size, stored: 0, unpacked: 0 }]));
  for (const { path, bundles } of files) {
    const total = sizes.get(containersOf(path).find((container) => sizes.has(container)) ?? '');
    if (!total) continue;
    total.stored += sum(bundles, ({ storedSize }) => storedSize);
    total.unpacked += sum(bundles, ({ images }) => sum(images, ({ size }) => size));
  }
  return new Map(packages.map((file) => [file, sizes.get(file.path)!]));
}
