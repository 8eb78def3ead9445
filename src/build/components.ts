import { byText, distinct, groupBy } from '../util/collections.js';
import type { Bundle, Image } from '../inventory/code.js';
import { FAULT_RULES, type FileRecord } from '../inventory/inventory.js';
import { joinKpack } from './kpack-join.js';
import { baseName, containerOf, containersOf } from '../util/paths.js';
import { isFor } from '../targets/serves.js';
import { processorOf, targetInName, vendorOf } from '../targets/target.js';
import { type Component, type Unit, unitOf, unitsOfFile } from './units.js';

export type { Component, Unit };

const cache = new WeakMap<FileRecord[], Component[]>();

/** Sorted by path. */
export function componentsOf(files: FileRecord[]): Component[] {
  let components = cache.get(files);
  if (!components) cache.set(files, (components = findComponents(files).sort((a, b) => byText(a.path, b.path))));
  return components;
}

export function imagesOf({ units }: Pick<Component, 'units'>): Image[] {
  return bundlesOf({ units }).flatMap(({ images }) => images);
}

export function bundlesOf({ units }: Pick<Component, 'units'>): Bundle[] {
  return units.flatMap(({ bundles }) => bundles);
}

export function targetsOf({ units }: Pick<Component, 'units'>): string[] {
  return distinct(units.flatMap(({ targets }) => targets));
}

/** Whether part of it could not be read, so that nothing can be said of what it lacks. */
export function isUnreadable({ units, files }: Pick<Component, 'units' | 'files'>): boolean {
  return units.some(({ unreadable }) => unreadable) || files.some(hidesCode);
}

export function hidesCode({ faults }: FileRecord): boolean {
  return faults?.some(({ rule }) => isHiding(rule)) ?? false;
}

/** A wrong totalSize and a damaged image leave every target known. Any other fault may hide some. */
export function isHiding(rule: string): boolean {
  return FAULT_RULES.some((each) => each === rule) && rule !== 'total-size' && rule !== 'corrupt-image';
}

/** The target in the name of a Tensile file, by which its loader chooses it. */
export function namedTarget({ path, kind }: FileRecord): string | undefined {
  return kind === 'index' || /\.(co|hsaco)$/.test(path) ? targetInName(baseName(path)) : undefined;
}

function findComponents(files: FileRecord[]): Component[] {
  const archives = new Map(files.filter(({ kind }) => kind === 'archive').map((file) => [file.path, file]));
  const components = joinKpack(files);
  const inArchives: FileRecord[] = [];
  const inFolders: FileRecord[] = [];
  for (const file of files) {
    if (file.kpack || file.kind === 'kpack') continue;
    if (archives.has(containerOf(file.path) ?? '')) inArchives.push(file);
    else if (isSingleTarget(file) || file.kind === 'index' || isUnreadCodeObject(file)) inFolders.push(file);
    else if (file.bundles.length > 0)
      components.push({ path: file.path, kind: 'file', files: [file], units: unitsOfFile(file) });
  }

  for (const [path, members] of groupBy(inArchives, (file) => containerOf(file.path)!)) {
    const singles = members.filter(isSingleTarget);
    const units = members.filter((member) => !isSingleTarget(member)).flatMap(unitsOfFile);
    if (singles.length > 0) units.push(folderUnit(singles));
    if (units.length > 0) components.push({ path, kind: 'file', files: [archives.get(path)!, ...members], units });
  }
  // The rest of a folder may be in the part of its package that could not be read.
  const damaged = new Set(files.filter(hidesCode).map(({ path }) => path));
  for (const members of groupBy(inFolders, ({ path }) => installedFolder(folderOf(path))).values()) {
    const path = folderOf(members[0]!.path);
    if (members.every(({ bundles }) => bundles.length === 0)) continue;
    const unit = folderUnit(members);
    unit.unreadable ||= members.some((file) => containersOf(file.path).some((container) => damaged.has(container)));
    components.push({ path, kind: 'folder', files: members, units: [unit] });
  }
  return components;
}

function isSingleTarget({ kind, bundles }: FileRecord): boolean {
  if (kind !== 'device' || bundles.length === 0) return false;
  return distinct(bundles.flatMap(({ images }) => images.map(({ target }) => processorOf(target)))).length <= 1;
}

function isUnreadCodeObject(file: FileRecord): boolean {
  return file.bundles.length === 0 && hidesCode(file) && namedTarget(file) !== undefined;
}

/** A damaged or misnamed file has a finding of its own, so its name's target is not also called missing. */
export function folderUnit(files: FileRecord[]): Unit {
  const code = files.filter(({ kind }) => kind !== 'index');
  const vouched: string[] = [];
  let unreadable = false;
  for (const file of code) {
    const named = namedTarget(file);
    const isDamaged = hidesCode(file) || file.bundles.some((bundle) => bundle.unreadable);
    if (named && (isDamaged || misnamedAs(file) || file.bundles[0]?.images[0]?.compiledFor)) vouched.push(named);
    else unreadable ||= isDamaged;
  }
  return {
    ...unitOf(
      code.flatMap(({ bundles }) => bundles),
      undefined,
      vouched,
    ),
    unreadable,
  };
}

/** The target that a single-target file holds, if its name says another processor. */
export function misnamedAs(file: FileRecord): string | undefined {
  const named = namedTarget(file);
  const image = file.bundles[0]?.images[0];
  // An entry ID that contradicts its code has a finding of its own.
  const held = image?.compiledFor ? undefined : image?.target;
  return named && held && isSingleTarget(file) && vendorOf(held) && !isFor(held, named) ? held : undefined;
}

/** A subfolder that is named after a target is folded into its parent, with all that is below it. */
function folderOf(path: string): string {
  const container = containerOf(path);
  const folders = path
    .slice(container === undefined ? 0 : container.length + 2)
    .split('/')
    .slice(0, -1);
  const fold = folders.findIndex((name) => vendorOf(name.replace(/-(?=xnack|sramecc)/g, ':')));
  const folder = (fold < 0 ? folders : folders.slice(0, fold)).join('/');
  return container === undefined ? folder || '.' : `${container}!/${folder}`;
}

/** Packages that are named after one GPU or family each are installed over each other, so their folders are one. */
function installedFolder(folder: string): string {
  const container = containerOf(folder);
  return container !== undefined && /gfx\d[^/]*(!\/|$)/.test(container) ? folder.slice(container.length) : folder;
}
