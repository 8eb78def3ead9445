// Libraries that a file with GPU code needs, and that base shipped where the file found them.
import { Libraries, librariesOf } from '../analysis/libraries.js';
import type { Problem } from '../analysis/problem.js';
import type { FileRecord } from '../inventory/inventory.js';
import { withoutVersions } from '../util/versions.js';
import { quote } from '../util/words.js';
import type { Check, Scene } from './rule.js';

interface Needed extends Problem {
  name: string;
}

export const libraryGone: Check<Needed> = {
  *detect(scene) {
    for (const { file, name, libraries } of onceShipped(scene))
      if (libraries.named(name, file.path).length === 0) yield { path: file.path, change: 'other', name };
  },
  describe: ({ name }) => ({
    subject: name,
    message: `It needs ${quote(name)}, which base shipped and this build does not. The file will not load, on any GPU.`,
    help: 'Ship that library again. If users now get it from another package, waive this.',
  }),
};

export const libraryOutOfReach: Check<Needed & { place: string; runPath: string[] }> = {
  *detect(scene) {
    for (const { file, name, libraries, wasReached } of onceShipped(scene)) {
      const [place] = libraries.named(name, file.path);
      if (place !== undefined && wasReached && !libraries.reaches(file, name))
        yield {
          path: file.path,
          cause: 'library-path',
          change: 'other',
          name,
          place,
          runPath: file.linking!.runPath ?? [],
        };
    }
  },
  describe: ({ name, place, runPath }) => ({
    message: `Its run path no longer leads to ${quote(name)}. That library is at ${quote(place)}, and the run path is ${runPath.length > 0 ? quote(runPath.join(':')) : 'gone'}, so the file loads only if something else has loaded that library first.`,
    help: 'Add that folder to its run path, relative to `$ORIGIN`, as with `INSTALL_RPATH` or `patchelf --add-rpath`.',
  }),
};

function* onceShipped(
  scene: Scene,
): Generator<{ file: FileRecord; name: string; libraries: Libraries; wasReached: boolean }> {
  if (!scene.diff) return;
  const { base, head, formerFiles } = scene.diff;
  const [before, libraries] = [librariesOf(base), librariesOf(head)];
  for (const file of libraries.withGpuCode) {
    const old = formerFiles.get(file);
    const isShipped = (name: string): boolean => before.named(name, old?.path ?? file.path).length > 0;
    for (const name of file.linking!.needed) {
      // A new version or auditwheel's hash changes the name at both ends.
      const oldName = old?.linking?.needed.find(
        (each) => withoutVersions(each) === withoutVersions(name) && isShipped(each),
      );
      if (oldName === undefined && !isShipped(name)) continue;
      yield {
        file,
        name,
        libraries,
        wasReached: oldName !== undefined && before.reaches(old!, oldName) === 'run-path',
      };
    }
  }
}
