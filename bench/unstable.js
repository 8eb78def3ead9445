// Packages from Debian unstable, fetched from the machine's own mirror without touching its apt state.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from './cache.js';
import { download } from './debian.js';
import { run } from './tools.js';

export const HIPBLASLT = 'libhipblaslt1';
export const GGML = 'libggml0-backend-hip';

export function unstableDeb(name) {
  return cached(`${name}.deb`, (path, scratch) => download(name, path, scratch, aptFlags(packageLists())));
}

export function unstableTree(name) {
  return cached(name, (path) => run(['dpkg-deb', '-x', unstableDeb(name), path]));
}

function packageLists() {
  return cached('apt', (state) => {
    const [mirror] = run(['apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian']).split('\n');
    if (!mirror) throw new Error('apt knows no Debian mirror. Run apt-get update first.');
    mkdirSync(join(state, 'lists/partial'), { recursive: true });
    mkdirSync(join(state, 'parts'));
    const keyring = '/usr/share/keyrings/debian-archive-keyring.gpg';
    writeFileSync(join(state, 'sources.list'), `deb [signed-by=${keyring}] ${mirror} unstable main\n`);
    run(['apt-get', ...aptFlags(state), 'update']);
  });
}

function aptFlags(state) {
  return Object.entries({
    'Dir::Etc::SourceList': 'sources.list',
    'Dir::Etc::SourceParts': 'parts',
    'Dir::State::Lists': 'lists',
    'Dir::Cache': '.',
  }).map(([key, name]) => `--option=${key}=${join(state, name)}`);
}
