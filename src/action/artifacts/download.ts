import { readdirSync, statSync } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import client, { type FindOptions } from '@actions/artifact';
import { group } from '@actions/core';
import { context } from '@actions/github';
import { sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { failWith, retrying } from '../api.js';
import { Service } from '../deadline.js';
import type { Step } from '../run.js';
import type { Artifact } from './service.js';

const POLL_SECONDS = 5;

const downloads = new Service('The download', 60, 2);

/** Downloads an artifact as the new `folder`. Throws if the bytes do not match the digest that GitHub recorded. */
export function download(step: Step, artifact: Artifact, folder: string, unzip: boolean): Promise<void> {
  const { owner: repositoryOwner, repo: repositoryName } = context.repo;
  const byRest = { findBy: { token: step.inputs.token, workflowRunId: step.run.id, repositoryOwner, repositoryName } };

  const fetchOnce = async (route: FindOptions): Promise<boolean> => {
    // Each try writes to a folder of its own, because one that timed out may go on writing.
    const path = await mkdtemp(`${folder}-`);
    const options = { ...route, path, expectedHash: artifact.digest, skipDecompress: !unzip };
    const { digestMismatch } = await downloads.ask((progress, ended) => {
      watchGrowth(path, progress, ended);
      return client.downloadArtifact(artifact.id, options);
    });
    await (digestMismatch ? rm(path, { recursive: true }) : rename(path, folder));
    return !digestMismatch;
  };
  // A download is tried a second time if its digest is wrong, because it can end early with no error.
  const fetchBy = async (route: FindOptions): Promise<void> => {
    const isIntact = await retrying(async () => (await fetchOnce(route)) || fetchOnce(route));
    if (!isIntact) throw new Error('The bytes do not match their digest. Re-run the job');
  };

  return group(`Download artifact ${artifact.id}`, async () => {
    if (artifact.isFromRest) return fetchBy(byRest);
    try {
      return await fetchBy({});
    } catch (error) {
      // Fall back to the REST API, since after a re-run the artifact service can refuse earlier attempts' files.
      if (!step.inputs.token) throw error;
      return fetchBy(byRest);
    }
  }).catch(failWith(`The artifact ${quote(artifact.name)} could not be downloaded.`, 'actions: read'));
}

/** Calls `progress` while the folder grows. The artifact client does not report a download's progress. */
function watchGrowth(folder: string, progress: () => void, ended: AbortSignal): void {
  let last = 0;
  const timer = setInterval(() => {
    const bytes = bytesIn(folder);
    if (bytes !== last) progress();
    last = bytes;
  }, 1000 * POLL_SECONDS);
  ended.addEventListener('abort', () => clearInterval(timer));
}

function bytesIn(folder: string): number {
  try {
    return sum(readdirSync(folder, { recursive: true, encoding: 'utf8' }), (name) => statSync(join(folder, name)).size);
  } catch {
    return 0;
  }
}
