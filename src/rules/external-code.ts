import type { Problem } from '../analysis/problem.js';
import { tensileHostsOf } from '../analysis/tensile-hosts.js';
import type { FileRecord } from '../inventory/inventory.js';
import { vendorOf } from '../targets/target.js';
import { containerOf } from '../util/paths.js';
import { listOf, quote } from '../util/words.js';
import type { Check, Rule, Scene } from './rule.js';

type External = Problem & { file: FileRecord; wasThere: boolean };

const withoutArchives: Check<External> = {
  *detect(scene) {
    for (const component of scene.build.components.filter(({ state }) => state === 'elsewhere')) {
      const base = scene.diff?.changeOf(component)?.base;
      yield externalIn(component.own!, base !== undefined && base.state !== 'elsewhere', scene);
    }
  },
  describe: ({ file, wasThere }) => ({
    message: `The library's GPU code is in kpack archives, and those archives are not in the scan. The library looks for ${listOf(file.kpack!.searchPaths.map(quote), 3) || 'no archive'}.${wasThere ? ' The base build had this code.' : ''}`,
    help: 'Add the device packages or the `.kpack` folder to the same scan.',
  }),
};

const withoutFolder: Check<External> = {
  *detect(scene) {
    const { build, diff } = scene;
    const before = diff ? tensileHostsOf(diff.base) : [];
    const hadFolder = new Set(
      before.flatMap(({ file, folders }) => (folders.length > 0 ? diff!.files.next(file) : [])),
    );
    const withFolder = new Set(
      build.components.filter(({ loadedBy }) => loadedBy).map(({ path }) => containerOf(path)),
    );
    for (const { file } of tensileHostsOf(build).filter(({ folders }) => folders.length === 0)) {
      // A package that ships one library's Tensile folder is expected to ship that of a new library too.
      const isForgotten = diff && !diff.files.previous(file) && withFolder.has(containerOf(file.path));
      const problem = externalIn(file, hadFolder.has(file), scene);
      yield isForgotten ? { ...problem, severity: 'error', change: 'loss' } : problem;
    }
  },
  describe: ({ file: { loadsTensile }, wasThere }) => ({
    message: `The library's matrix kernels are in a Tensile folder, and that folder is not in the scan.${wasThere ? ' The base build had it.' : ''} Without the folder, ${loadsTensile} fails at the first matrix multiplication on every GPU.`,
    help: `Ship ${quote(`${loadsTensile!.toLowerCase()}/library`)} beside the library, or add the package that has it to the same scan.`,
  }),
};

/** Makes the problem for GPU code outside the scan: an error if base had the code or `targets` lists an AMD GPU. */
function externalIn(file: FileRecord, wasThere: boolean, { policyFor }: Scene): External {
  const isRequired = policyFor(file).targets?.some((target) => vendorOf(target) === 'amd');
  const severity = wasThere || isRequired ? 'error' : 'notice';
  return { path: file.path, file, wasThere, severity, change: wasThere ? 'loss' : undefined };
}

export const externalCode: Rule = {
  title: 'GPU code not in the scan',
  severity: 'notice',
  gravest: 'error',
  findsLosses: true,
  remark: 'not scanned',
  checks: [withoutArchives, withoutFolder],
};
