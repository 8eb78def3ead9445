import { loadableImages, loadsAs } from '../../analysis/unit.js';
import type { Image } from '../../inventory/code.js';
import { serves } from '../../targets/serves.js';
import type { Directory, FolderFile } from './folder.js';

/** A directory as the loader sees it on one GPU in one mode. `home` is a file of that GPU's own. */
export class View {
  constructor(
    private readonly directory: Directory,
    readonly home: FolderFile,
    readonly gpu: string,
    readonly isLite: boolean,
  ) {}

  names(): string[] {
    return [...this.directory.entries.keys()];
  }

  /** Finds a file. If several packages have one of that name, the GPU's own package wins. */
  find(name: string): FolderFile | undefined {
    const entries = this.directory.entries.get(name);
    return entries?.find(({ place }) => place.container === this.home.place.container) ?? entries?.[0];
  }

  /** Finds an index. TensileLite tries `.dat.zlib` and then `.dat`. YAML builds and patched loaders have the other endings. */
  findIndex(stem: string): FolderFile | undefined {
    const endings = [...(this.isLite ? ['.dat.zlib'] : []), '.dat', '.yaml', '.dat.zst', '.dat.zstd', '.dat.gz'];
    const found = endings.flatMap((ending) => this.find(stem + ending) ?? []);
    return found.find(({ file, path }) => !file?.tensile?.damage && /\.dat(\.zlib)?$/.test(path)) ?? found[0];
  }

  /** Returns the images of a file that HIP would load on this GPU. */
  imagesFor({ file }: FolderFile): Image[] {
    return (file?.bundles ?? []).flatMap(loadableImages).filter((image) => serves([loadsAs(image)], this.gpu));
  }

  /** Returns the kernels that none of these code objects has, or undefined if the scan did not list kernels. */
  lacking(names: string[], holders: FolderFile[]): string[] | undefined {
    const held = new Set<string>();
    for (const entry of holders) {
      for (const image of this.imagesFor(entry)) {
        if (!image.kernels && image.kernelCount !== 0) return undefined;
        const { kernelNames } = entry.file!.bundles.find(({ images }) => images.includes(image))!;
        for (const name of image.kernels?.name ?? []) held.add(kernelNames![name]!);
      }
    }
    return names.filter((name) => !held.has(name));
  }
}
