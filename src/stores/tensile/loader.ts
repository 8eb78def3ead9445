// A model of the files that rocBLAS, hipBLASLt and hipSPARSELt open for one GPU in one mode. They try no generic
// target. See their tensile_host.cpp, and Tensile's HipSolutionAdapter.cpp and PlaceholderLibrary.hpp.
import { isAtFault } from '../../analysis/damage.js';
import { loadableImages, loadsAs } from '../../analysis/unit.js';
import type { TensileIndex, TensileRoute } from '../../inventory/store-files.js';
import { processorOf } from '../../targets/target.js';
import { memoised } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { listOf } from '../../util/words.js';
import type { FolderFile, Folder } from './folder.js';
import type { GpuView } from './view.js';

/** What a file of a Tensile folder is for. `master` is the top index, and a `shard` an index that another names. */
export type Role = 'master' | 'shard' | 'code' | 'helpers' | 'mapping' | 'operations' | 'operation-code' | 'transform';

interface MissingFile {
  otherNames?: string[];
  askedBy?: FolderFile;
  refused?: FolderFile;
}

export type Trouble = { role: Role; gpu: string } & (
  | ({ kind: 'absent'; name: string; near: FolderFile } & MissingFile)
  | { kind: 'unusable'; entry: FolderFile; why?: string }
  | { kind: 'unfollowed'; entry: FolderFile }
  | { kind: 'no-entry'; entry: FolderFile; has: string[] }
  | { kind: 'no-kernels'; entry: FolderFile; askedBy: FolderFile; names: string[] }
);

/** How deep Tensile's sub-indexes (shards) may nest. No released library nests them at all. */
const MAX_SHARD_DEPTH = 8;
const XNACK_TRIES = ['', '-xnack-', '-xnack+'];

/** Follows the loader through one directory for one GPU, and records what it opens and what goes wrong. */
export class Trace {
  readonly troubles: Trouble[] = [];
  readonly opened = new Set<FolderFile>();
  /** The files that the library loads if they are there and does not need, such as `hipblasltTransform.hsaco`. */
  readonly optionalFiles: { role: Role; entry: FolderFile }[] = [];
  /** Whether Tensile's master index has only fallback kernels for this GPU, and none tuned for it. */
  isFallbackOnly = false;
  private readonly gpu: string;
  private readonly processor: string;
  /** Whether this GPU's files with a given extension have an xnack mode in their names. */
  private readonly hasModes = memoised((ending: string) =>
    this.view.names().some((name) => name.includes(`${this.processor}-xnack`) && name.endsWith(ending)),
  );

  constructor(
    private readonly folder: Folder,
    private readonly view: GpuView,
  ) {
    this.gpu = view.gpu;
    const processor = (this.processor = processorOf(view.gpu));
    const stems = {
      lazy: `TensileLibrary_lazy_${processor}`,
      separate: `TensileLibrary_${processor}`,
      merged: 'TensileLibrary',
    };
    const master = Object.values(stems)
      .map((stem) => this.view.findIndex(stem))
      .find(Boolean);
    if (!master) this.absentMaster(stems);
    const helpers = this.openCode('helpers', `Kernels.so-000-${processor}`, '.hsaco');
    if (master) this.loadMaster(master, helpers);
    this.loadMapping();
    this.loadOperations();
    this.loadTransform();
  }

  private loadMaster(master: FolderFile, helpers: FolderFile | undefined): void {
    const index = this.read('master', master);
    if (!index?.routes) return;
    const routes = routesFor(index, this.processor);
    const own = routes.filter((route) => route.processor !== undefined);
    const has = processorsOf(index);
    // A master index named for this GPU but built for another is a fault, even though its fallback kernels would run.
    const isAnothers = master.target !== undefined && isForOthers(index, this.processor);
    if ((routes.every(isEmpty) && !index.unfollowed) || isAnothers)
      return void this.troubles.push({ kind: 'no-entry', role: 'master', gpu: this.gpu, entry: master, has });

    this.isFallbackOnly =
      own.every(isEmpty) &&
      !index.unfollowed &&
      (has.length > 0 ||
        routes.every((route) => !route.assembly && route.shards.every((prefix) => prefix.includes('fallback'))));
    for (const prefix of new Set(routes.flatMap(({ shards }) => shards))) this.loadShard(prefix, [master]);
    if (routes.some(({ assembly, source }) => assembly ?? source)) this.loadAllCode(master, index, helpers);
  }

  /** Opens a sub-index (shard) and its code objects. `askers` are the indexes that led to it, top one first. */
  private loadShard(prefix: string, askers: FolderFile[]): void {
    const shard = this.view.findIndex(prefix);
    if (!shard) return this.absent('shard', prefix + this.folder.indexEnding, { askedBy: askers.at(-1) });
    const unusable = (why: string): void =>
      void this.troubles.push({ kind: 'unusable', role: 'shard', gpu: this.gpu, entry: shard, why });
    if (askers.includes(shard) || askers.length > MAX_SHARD_DEPTH)
      return unusable('it leads back to itself, or on without end');
    const index = this.opened.has(shard) ? undefined : this.read('shard', shard);
    if (!index) return;
    if (isForOthers(index, this.processor))
      return unusable(`it is a master for ${listOf(processorsOf(index), 3)}, where a shard belongs`);

    const routes = routesFor(index, this.processor);
    for (const inner of new Set(routes.flatMap(({ shards }) => shards))) this.loadShard(inner, [...askers, shard]);
    for (const kind of ['assembly', 'source'] as const) {
      if (!routes.some((route) => route[kind])) continue;
      const isSource = kind === 'source' && !this.view.isLite;
      const stem = isSource && prefix.endsWith('_fallback') ? `${prefix}_${this.processor}` : prefix;
      const code = this.openCode('code', stem, isSource ? '.hsaco' : '.co', shard);
      if (code) this.requireKernels('code', kernelsFor(index, this.processor, kind), [code], shard);
    }
  }

  /** Opens every code object named after the GPU, as Tensile does when the master index lists kernels itself. */
  private loadAllCode(master: FolderFile, index: TensileIndex, helpers: FolderFile | undefined): void {
    const candidates = this.view
      .names()
      .filter((name) => name.includes(this.processor) && name.endsWith('co') && !name.includes('Experimental'))
      .map((name) => this.view.find(name)!);
    const loaded = candidates.filter((entry) => this.view.imagesFor(entry).length > 0);
    for (const entry of loaded) this.opened.add(entry);
    const isWhole = !candidates.some(({ file }) => file && isAtFault(file));

    if (routesFor(index, this.processor).some(({ assembly }) => assembly)) {
      const names = kernelsFor(index, this.processor, 'assembly');
      const stem = `TensileLibrary_${this.processor}`;
      const isElsewhere = names
        ? this.view.lacking(names, loaded)?.length === 0
        : !this.view.find(`${stem}.co`) && loaded.some(({ path }) => /TensileLibrary[^/]*\.co$/.test(path));
      const code = isElsewhere ? undefined : this.openCode('code', stem, '.co', master);
      if (code && isWhole) this.requireKernels('code', names, [code, ...loaded], master);
    }
    if (helpers && isWhole)
      this.requireKernels('code', kernelsFor(index, this.processor, 'source'), [helpers, ...loaded], master);
  }

  private loadMapping(): void {
    const stem = `TensileLiteLibrary_lazy_${this.processor}_Mapping`;
    const othersHaveTheirs = this.folder.entries.some(({ place }) => /_lazy_gfx.*_Mapping\./.test(place.name));
    const entry = this.view.findIndex(othersHaveTheirs ? stem : 'TensileLiteLibrary_lazy_Mapping');
    if (entry) this.read('mapping', entry);
    else if (othersHaveTheirs) this.absent('mapping', stem + this.folder.indexEnding);
    if (entry) this.optionalFiles.push({ role: 'mapping', entry });
  }

  private loadOperations(): void {
    const entry =
      this.view.findIndex(`hipblasltExtOpLibrary_${this.processor}`) ?? this.view.findIndex('hipblasltExtOpLibrary');
    if (!entry) return;
    const all = this.read('operations', entry)?.operations;
    const own = all?.filter(({ processor }) => processor === this.processor);
    const isLeftOut = own?.length === 0 && !this.view.find(`extop_${this.processor}.co`);
    if (!isLeftOut) this.optionalFiles.push({ role: 'operations', entry });
    if (own?.length === 0 && !isLeftOut) {
      const has = all!.map(({ processor }) => processor);
      this.troubles.push({ kind: 'no-entry', role: 'operations', gpu: this.gpu, entry, has });
    }
    for (const { file, kernels } of own ?? []) {
      const [, stem = '', ending = ''] = /^(.*?)(\.\w+)?$/s.exec(baseName(file))!;
      const code = this.openCode('operation-code', stem, ending, entry);
      if (code) this.requireKernels('operation-code', kernels, [code], entry);
    }
  }

  private loadTransform(): void {
    const entry =
      this.view.find(`hipblasltTransform_${this.processor}.hsaco`) ?? this.view.find('hipblasltTransform.hsaco');
    if (!entry) return;
    this.opened.add(entry);
    this.optionalFiles.push({ role: 'transform', entry });
    const { file } = entry;
    if (!file || isAtFault(file) || this.view.imagesFor(entry).length > 0) return;
    const has = file.bundles.flatMap(loadableImages).map(loadsAs);
    const common = { role: 'transform' as const, gpu: this.gpu, entry };
    this.troubles.push(
      file.bundles.length === 0 ? { kind: 'unusable', ...common } : { kind: 'no-entry', has, ...common },
    );
  }

  /** Opens a code object, trying each xnack suffix as Tensile does. Returns the file if it loads and is intact. */
  private openCode(role: Role, stem: string, ending: string, askedBy?: FolderFile): FolderFile | undefined {
    const tried = XNACK_TRIES.flatMap((suffix) => this.view.find(stem + suffix + ending) ?? []);
    const accepted = tried.find((entry) => this.view.imagesFor(entry).length > 0);
    if (accepted) {
      this.opened.add(accepted);
      return accepted.file!.faults || isAtFault(accepted.file!) ? undefined : accepted;
    }
    const mode = this.gpu.includes('xnack+') ? '-xnack+' : '-xnack-';
    const meant = this.view.find(stem + mode + ending) ?? this.view.find(stem + ending);
    if (meant && (!meant.file || isAtFault(meant.file))) return undefined;
    const name = meant?.place.name ?? stem + (tried.length > 0 || this.hasModes(ending) ? mode : '') + ending;
    if (meant?.file!.bundles.length === 0) this.troubles.push({ kind: 'unusable', role, gpu: this.gpu, entry: meant });
    else this.absent(role, name, { askedBy, refused: meant });
    return undefined;
  }

  private requireKernels(role: Role, names: string[] | undefined, holders: FolderFile[], askedBy: FolderFile): void {
    const lacking = names && this.view.lacking(names, holders);
    if (lacking?.length)
      this.troubles.push({ kind: 'no-kernels', role, gpu: this.gpu, entry: holders[0]!, askedBy, names: lacking });
  }

  private read(role: Role, entry: FolderFile): TensileIndex | undefined {
    this.opened.add(entry);
    const { file } = entry;
    if (!file || file.faults) return undefined;
    const common = { role, gpu: this.gpu, entry };
    const why = file.kind === 'index' ? file.tensile?.damage : 'it is some other kind of file';
    if (why) return void this.troubles.push({ kind: 'unusable', why, ...common });
    if (!file.tensile || file.tensile.unfollowed) this.troubles.push({ kind: 'unfollowed', ...common });
    return file.tensile;
  }

  /** Records that the master index is missing, with every name that it might have if no other GPU's shows which. */
  private absentMaster(stems: Record<Folder['layout'], string>): void {
    const { entries, layout, indexEnding } = this.folder;
    const has = (pattern: RegExp): boolean => entries.some(({ place }) => pattern.test(place.name));
    const endings = has(/^Tensile.*\.(dat|yaml)/) ? [indexEnding] : ['.dat', '.dat.zlib', '.yaml'];
    const candidates = has(/^TensileLibrary_(lazy_)?gfx\w+\.(dat|yaml)/) ? [] : Object.values(stems);
    const otherNames = candidates.flatMap((stem) => endings.map((ending) => stem + ending));
    this.absent('master', stems[layout] + indexEnding, { otherNames });
  }

  private absent(role: Role, name: string, details: MissingFile = {}): void {
    this.troubles.push({ kind: 'absent', role, gpu: this.gpu, name, near: this.view.home, ...details });
  }
}

/** Returns the parts of a Tensile index that apply to a GPU: those for its processor, and those for all GPUs. */
function routesFor({ routes = [] }: TensileIndex, processor: string): TensileRoute[] {
  return routes.filter((route) => route.processor === undefined || route.processor === processor);
}

/** Returns the kernels that an index names for a processor, or undefined if the scan did not list kernels. */
function kernelsFor(index: TensileIndex, processor: string, kind: 'assembly' | 'source'): string[] | undefined {
  const numbers = new Set(routesFor(index, processor).flatMap((route) => route[kind]?.kernels ?? []));
  return index.kernelNames && [...numbers].map((number) => index.kernelNames![number]!);
}

/** Returns the processors for which a Tensile index has entries of their own. */
function processorsOf({ routes = [] }: TensileIndex): string[] {
  return routes.flatMap((route) => (route.processor === undefined || isEmpty(route) ? [] : route.processor));
}

function isForOthers(index: TensileIndex, processor: string): boolean {
  return processorsOf(index).length > 0 && !index.routes!.some((route) => route.processor === processor);
}

function isEmpty({ shards, assembly, source }: TensileRoute): boolean {
  return shards.length === 0 && !assembly && !source;
}
