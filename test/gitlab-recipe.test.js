// Runs the commands of the job in docs/gitlab.md, against a stand-in for GitLab's package registry.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { dist, root } from './support/dist.js';
import { fixture } from './support/fixtures.js';
import { writeTree } from './support/tree.js';

const [, pipeline] = /^```yaml\n([^]*?)^```$/m.exec(readFileSync(join(root, 'docs/gitlab.md'), 'utf8'));
const { before_script: setup, script, artifacts } = parse(pipeline).fatcheck;
const commands = [...setup.filter((line) => !line.startsWith('git clone')), ...script]
  .join('\n')
  .replace('/tmp/fatcheck/dist', dist);

async function startRegistry() {
  const registry = { files: new Map() };
  const server = createServer((request, response) => {
    void buffer(request).then((bytes) => {
      if (request.headers['job-token'] !== 'token') return response.writeHead(401).end();
      if (request.method !== 'PUT')
        return response.writeHead(registry.files.has(request.url) ? 200 : 404).end(registry.files.get(request.url));
      registry.files.set(request.url, bytes);
      return response.writeHead(201).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(registry, { url: `http://127.0.0.1:${server.address().port}` });
}

test.skipIf(spawnSync('curl', ['--version']).error)(
  'a push stores a baseline, and a merge request two commits later fails for a lost target',
  async () => {
    const registry = await startRegistry();
    const project = mkdtempSync(join(tmpdir(), 'fatcheck-gitlab-'));
    onTestFinished(() => rmSync(project, { recursive: true }));
    const git = (...args) => execFileSync('git', args, { cwd: project, encoding: 'utf8', stdio: 'pipe' }).trim();
    const commit = () => {
      git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '--message=Change');
      return git('rev-parse', 'HEAD');
    };
    const runJob = async (build, variables) => {
      writeTree(project, { 'build/lib/libdemo.so': fixture(`libs/${build}.so`) });
      const env = { PATH: process.env.PATH, CI_API_V4_URL: registry.url, CI_PROJECT_ID: '7', CI_JOB_TOKEN: 'token' };
      const job = spawn('bash', ['-eo', 'pipefail', '-c', `exec 2>&1\n${commands}`], {
        cwd: project,
        env: { ...env, CI_DEFAULT_BRANCH: 'main', CI_COMMIT_SHA: commit(), ...variables },
      });
      const [log, [code]] = await Promise.all([text(job.stdout), once(job, 'close')]);
      return { log, code };
    };

    git('init');
    const push = await runJob('packed', { CI_PIPELINE_SOURCE: 'push', CI_COMMIT_BRANCH: 'main' });
    expect(push).toMatchObject({ code: 0, log: expect.stringContaining('There is no baseline') });
    const stored = [`/projects/7/packages/generic/fatcheck/${git('rev-parse', 'HEAD')}/report.json.gz`];
    expect([...registry.files.keys()]).toEqual(stored);

    const request = { CI_PIPELINE_SOURCE: 'merge_request_event', CI_MERGE_REQUEST_DIFF_BASE_SHA: commit() };
    expect(await runJob('uneven', request)).toMatchObject({ code: 1, log: expect.stringContaining('lost-target') });
    expect(readFileSync(join(project, artifacts.reports.junit), 'utf8')).toMatch(/gfx1100[^]*<failure/);
    expect(readFileSync(join(project, artifacts.paths[0]), 'utf8')).toMatch(/^<!doctype html>/i);
    expect([...registry.files.keys()]).toEqual(stored);

    const refused = await runJob('uneven', { ...request, CI_JOB_TOKEN: 'other' });
    expect(refused).toMatchObject({ code: 1, log: expect.stringContaining('answered 401') });
  },
);
