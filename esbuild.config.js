// Builds dist/, or the folder given as the first argument. The npm script is not named `build`, because npm would then
// fetch all dependencies for an install from a git URL.
// package.json pins xz-decompress, seek-bzip and fzstd, because this build patches them or takes them apart. It pins
// pako so that the tests' archives have the same bytes on every Node.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);
const outdir = resolve(process.argv[2] ?? 'dist');
const { version } = require('./package.json');
const scratch = mkdtempSync(join(tmpdir(), 'fatcheck-build-'));
const inputs = new Set();

/** `inline:NAME` imports a string that is made at build time. See src/inline.d.ts. */
const inlined = {
  'xz-wasm': () =>
    readPackageFile('xz-decompress/dist/package/xz-decompress.js')
      .toString()
      .match(/base64,([\w+/=]{999,})/)[1],
  'page-script': () => bundleForPage('src/render/html/page/main.ts'),
  'page-style': () => bundleForPage('src/render/html/page/style.css'),
  version: () => version,
};

const forNode = {
  outdir,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // `npm run coverage` asks for a build that leads back to the source.
  ...(process.env.FATCHECK_SOURCE_MAPS ? { sourcemap: true } : { minify: true, lineLimit: 500 }),
  legalComments: 'none',
  metafile: true,
  // CommonJS dependencies call require(), which an ES module lacks.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  plugins: [
    {
      name: 'inline',
      setup(plugin) {
        plugin.onResolve({ filter: /^inline:/ }, ({ path }) => ({ path: path.slice(7), namespace: 'inline' }));
        plugin.onLoad({ filter: /./, namespace: 'inline' }, async ({ path }) => ({
          contents: await inlined[path](),
          loader: 'text',
        }));
      },
    },
    {
      // `import` loads a built-in module at the start, with all its parts. `require` loads what is used, when it is used.
      name: 'lazy-built-ins',
      setup(plugin) {
        plugin.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind, importer }) => {
          const namespace = importer.endsWith('.ts') ? 'inherited' : 'built-in';
          return kind === 'import-statement' && isBuiltin(path) ? { path, namespace } : undefined;
        });
        // Our own files get an object that inherits from the module. esbuild would copy the module's own properties
        // for each importing file, and that loads the lazy ones too.
        plugin.onLoad({ filter: /./, namespace: 'inherited' }, ({ path }) => ({
          contents: `module.exports = Object.create(require('${path}'));`,
        }));
        plugin.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
          contents: `module.exports = require('${path}');`,
        }));
      },
    },
    // Outside node_modules, Node prints a warning for the old constructor, which seek-bzip calls with sizes.
    patching(/seek-bzip.lib.(index|bitreader)\.js$/, 'new Buffer(', 'Buffer.alloc('),
    // fzstd copies a match however far it runs past its block, so a few damaged kilobytes would take many seconds.
    patching(/fzstd.esm.index\.mjs$/, 'oubt += ll, spl += ll;', '$& if (oubt + ml > buf.length) err(0);'),
  ],
};

/** Large, and of no use to most scans. Each gets a file of its own, so that the start does not have to compile it. */
const LATE_PACKAGES = ['yaml', 'yauzl'];

const keptApart = {
  name: 'kept-apart',
  setup(plugin) {
    plugin.onResolve({ filter: /^\.\/(main\.js|\w+\.cjs)$/ }, ({ path, importer, namespace }) =>
      importer.endsWith('bin.ts') || namespace === 'late' ? { path, external: true } : undefined,
    );
    plugin.onResolve({ filter: new RegExp(`^(${LATE_PACKAGES.join('|')})$`) }, ({ path }) => ({
      path,
      namespace: 'late',
    }));
    plugin.onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
      contents: `module.exports = require('./${path}.cjs');`,
    }));
  },
};

try {
  if (existsSync(join(outdir, 'cli.js'))) rmSync(outdir, { recursive: true });
  // Each is whole in itself. What it imports late, such as the config parser, is only set up when it is needed.
  const entryPoints = {
    cli: 'src/cli/bin.ts',
    main: 'src/cli/main.ts',
    index: 'src/index.ts',
    worker: 'src/scan/worker.ts',
    action: 'src/action/main.ts',
  };
  await bundle({ ...forNode, entryPoints, plugins: [keptApart, ...forNode.plugins] });
  await bundle({
    ...forNode,
    entryPoints: Object.fromEntries(LATE_PACKAGES.map((name) => [name, name])),
    format: 'cjs',
    banner: {},
    outExtension: { '.js': '.cjs' },
  });
  // dist/ must also run when it is copied without the package.json above it.
  write('package.json', '{ "type": "module" }\n');
  writeLicences();
  await writeSchemas();
  writeTypes();
} finally {
  rmSync(scratch, { recursive: true });
}

/** A plugin that mends the text of a dependency. It fails the build once an upgrade has changed that text. */
function patching(filter, text, replacement) {
  const load = ({ path }) => {
    const contents = readFileSync(path, 'utf8');
    if (!contents.includes(text)) throw new Error(`${path} no longer holds "${text}".`);
    return { contents: contents.replaceAll(text, replacement) };
  };
  return { name: 'patching', setup: (plugin) => plugin.onLoad({ filter }, load) };
}

async function bundle(options) {
  const result = await build(options);
  for (const output of Object.values(result.metafile.outputs)) for (const input in output.inputs) inputs.add(input);
  return result;
}

async function bundleForPage(entry) {
  const options = { entryPoints: [entry], bundle: true, minify: true, write: false, metafile: true, target: 'es2022' };
  return (await bundle(options)).outputFiles[0].text;
}

function readPackageFile(path) {
  inputs.add(`node_modules/${path}`);
  return readFileSync(`node_modules/${path}`);
}

function write(name, text) {
  mkdirSync(dirname(join(outdir, name)), { recursive: true });
  writeFileSync(join(outdir, name), text);
}

function writeLicences() {
  const folders = new Set([...inputs].map((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]));
  folders.delete(undefined);
  const notices = [...folders].map((folder) => {
    const { name, version, license, author, main } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const texts = files.sort().map((file) => readFileSync(join(folder, file), 'utf8').replaceAll('\r', '').trim());
    if (texts.length === 0) {
      // With no licence file, what there is to credit is the author and the notice at the top of the code.
      const code = main?.endsWith('.js') ? readFileSync(join(folder, main), 'utf8') : '';
      texts.push(...[author && `By ${author.name ?? author}`, /^\/\*![^]*?\*\//.exec(code)?.[0]].filter(Boolean));
    }
    return [`${name} ${version} (${license ?? 'no licence stated'})`, ...texts].join('\n\n');
  });
  write('licenses.txt', `${[...new Set(notices)].sort().join(`\n\n${'-'.repeat(79)}\n\n`)}\n`);
}

async function writeSchemas() {
  const entryPoints = { schemas: 'src/json-schemas.ts' };
  await build({ ...forNode, entryPoints, outdir: scratch, outExtension: { '.js': '.mjs' } });
  const { jsonSchemas } = await import(pathToFileURL(join(scratch, 'schemas.mjs')));
  for (const [name, schema] of Object.entries(jsonSchemas)) write(name, `${JSON.stringify(schema, null, 2)}\n`);
}

/** Keeps only the declarations that index.d.ts reaches. */
function writeTypes() {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin/tsc');
  const flags = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', scratch];
  execFileSync(process.execPath, [tsc, ...flags], { stdio: 'inherit' });
  const reached = new Set(['index.d.ts']);
  for (const name of reached) {
    const text = readFileSync(join(scratch, name), 'utf8');
    write(name, text);
    for (const [, path] of text.matchAll(/["'](\.[^"']*)\.js["']/g)) reached.add(join(dirname(name), `${path}.d.ts`));
  }
}
