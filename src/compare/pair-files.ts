import { isSingleTarget } from '../analysis/damage.js';
import { type FileRecord, hasGpuCode, type Inventory } from '../inventory/inventory.js';
import { namesKernels, stableNames } from '../inventory/kernel-names.js';
import { tagOf } from '../targets/tags.js';
import { vendorOf } from '../targets/target.js';
import { byText, distinct, groupBy, memoised } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { type Key, match, Pairing } from './match.js';
import { likeness, newestFirst, pairByPath } from './pair-paths.js';
import { type IsTemplate, kernelKeys, templatesIn } from './templates.js';

/** The files of one build, with the packages that hold them. */
class Tree {
  readonly containerOf: Map<FileRecord, FileRecord | undefined>;
  private readonly members: Map<FileRecord | undefined, FileRecord[]>;

  constructor(readonly files: FileRecord[]) {
    const byPath = new Map(files.map((file) => [file.path, file]));
    const innermost = ({ path }: FileRecord): FileRecord | undefined =>
      byPath.get(containersOf(path).find((each) => byPath.has(each)) ?? '');
    this.containerOf = new Map(files.map((file) => [file, innermost(file)]));
    this.members = groupBy(files, (file) => this.containerOf.get(file));
  }

  /** Returns the files directly inside a package, or the build's top-level files if no package is given. */
  membersOf(container?: FileRecord): FileRecord[] {
    return this.members.get(container) ?? [];
  }

  /** Returns the only file with GPU code, if there is just one and the build is a single file or package. */
  soleBinary(): FileRecord | undefined {
    const withCode = this.files.filter(hasGpuCode);
    return this.membersOf().length === 1 && withCode.length === 1 ? withCode[0] : undefined;
  }
}

/** Pairs the files of two builds: by name within their packages, then by kernels, then by name anywhere. */
export function pairFiles(
  before: Inventory,
  after: Inventory,
  isTemplate = templatesIn(before.files, after.files),
): Pairing<FileRecord> {
  const base = new Tree(before.files);
  const head = new Tree(after.files);
  const pairs = new Pairing<FileRecord>();
  const pathOf = (file: FileRecord): string => {
    const container = base.containerOf.get(file) ?? head.containerOf.get(file);
    return container ? file.path.slice(`${container.path}!/`.length) : file.path;
  };
  const pairMembers = (isStrict: boolean, from?: FileRecord, to?: FileRecord): void => {
    pairByPath(base.membersOf(from), head.membersOf(to), { pairs, pathOf, isSame, isStrict });
    for (const member of base.membersOf(from))
      if (pairs.next(member) && base.membersOf(member).length > 0) pairMembers(isStrict, member, pairs.next(member));
  };
  // Pairs two packages if files inside them are paired, whatever the packages are called.
  const pairPackages = (): void => {
    for (const [from, to] of pairs) pairs.offer(base.containerOf.get(from), head.containerOf.get(to));
  };

  if (areOneOfAKind(base.membersOf(), head.membersOf())) pairs.offer(base.membersOf()[0], head.membersOf()[0]);
  pairMembers(true);
  pairByKernels(base.files, head.files, pairs, isTemplate);
  pairPackages();
  pairMembers(false);
  pairByPath(base.files, head.files, { pairs, isSame });
  // If each build has just one file with GPU code, the two pair, even if only one is inside a package.
  pairs.offer(base.soleBinary(), head.soleBinary());
  pairPackages();
  pairWithNonBinaries(before, after, pairs);
  return pairs;
}

function pairByKernels(
  base: FileRecord[],
  head: FileRecord[],
  pairs: Pairing<FileRecord>,
  isTemplate: IsTemplate,
): void {
  const kernelsOf = memoised(({ bundles }: FileRecord) => distinct(bundles.flatMap(stableNames)).sort(byText));
  const [same, most] = kernelKeys(kernelsOf, isTemplate);
  // Two files pair only if about half of the kernels of one of them are in the other.
  const accepts: Key<FileRecord>['accepts'] = (from, to, shared) =>
    2 * shared >= most.valuesOf(from).length || 2 * shared > most.valuesOf(to).length;
  // Files pair only if their vendors, and any GPUs in their paths, agree: ROCm and CUDA builds share kernel names.
  const kindOf = ({ bundles, path }: FileRecord): string => {
    const vendors = distinct(bundles.flatMap(({ images }) => images.map(({ target }) => vendorOf(target) ?? '')));
    return `${vendors.sort(byText).join('')} ${tagOf(path)}`;
  };
  const before = groupBy(newestFirst(base.filter((file) => !pairs.next(file) && canPairByKernels(file))), kindOf);
  const after = groupBy(newestFirst(head.filter((file) => !pairs.previous(file) && canPairByKernels(file))), kindOf);
  for (const [kind, files] of before)
    match(files, after.get(kind) ?? [], [same, { ...most, accepts }], (a, b) => likeness(a.path, b.path), pairs);
}

/** Whether a file can be recognised by its kernel names. One GPU's code object cannot: its siblings have them too. */
function canPairByKernels(file: FileRecord): boolean {
  return file.kind !== 'kpack' && !isSingleTarget(file) && namesKernels(file);
}

/** Whether each build is a single file, and the two can pair whatever their names. A package and a binary cannot. */
function areOneOfAKind(base: FileRecord[], head: FileRecord[]): boolean {
  if (base.length !== 1 || head.length !== 1) return false;
  return head[0]!.kind === 'other' || (base[0]!.kind === 'package') === (head[0]!.kind === 'package');
}

/** Whether two files may be versions of each other: they share a kernel, or one of them lists no kernels. */
function isSame(base: FileRecord, head: FileRecord): boolean {
  if (!namesKernels(base) || !namesKernels(head)) return true;
  const before = new Set(base.bundles.flatMap(stableNames));
  return head.bundles.some((bundle) => stableNames(bundle).some((name) => before.has(name)));
}

/** Pairs a file that is gone with a new one of its name that is no binary at all, such as an error page. */
function pairWithNonBinaries(base: Inventory, head: Inventory, pairs: Pairing<FileRecord>): void {
  const gone = base.files.filter((file) => !pairs.next(file) && (file.kind === 'package' || hasGpuCode(file)));
  if (gone.length === 0) return;
  // A non-binary that base had too, such as a linker script, has not replaced the file.
  const old = new Set(nonBinariesOf(base).map(({ path }) => path));
  const fresh = nonBinariesOf(head).filter(({ path }) => !old.has(path));
  pairByPath(gone, fresh, { pairs, isSame: () => false });
}

/** Makes a record for each file that a scan knows by name and size alone. */
function nonBinariesOf({ files, otherFiles = [] }: Inventory): FileRecord[] {
  const members = files.flatMap(({ path, otherMembers = [] }) =>
    otherMembers.map(([name, size]) => [`${path}!/${name}`, size] as const),
  );
  return [...otherFiles, ...members].map(([path, size]) => ({
    path,
    size,
    kind: 'other',
    bundles: [],
    skipped: 'misnamed',
  }));
}
