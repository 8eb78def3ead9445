import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { dirname } from 'node:path';
import client from '@actions/artifact';
import { messageOf } from '../../util/errors.js';
import { isLostConnection, retrying } from '../api.js';
import { Service } from '../deadline.js';
import type { Step } from '../run.js';
import { type Artifact, listCurrentArtifacts } from './service.js';

const MAX_SPARE_NAMES = 2;
const ANY_REPLY = 'http.client.response.finish';

const uploads = new Service('The upload', Number(process.env.ACTIONS_ARTIFACT_UPLOAD_TIMEOUT_MS) / 1000 || 90, 1);

export class NameTakenError extends Error {}

/** An artifact to store, whose files are in one folder. An unzipped one is a single file, and takes its name. */
export interface Upload {
  name: string;
  files: string[];
  unzipped?: boolean;
}

/**
 * Uploads an artifact and resolves to its id. Throws NameTakenError if another step has stored one of that name. A
 * broken upload blocks its name without leaving an artifact, so `prepare` is then called for another name.
 */
export async function uploadUnderFreeName(step: Step, prepare: (spare: number) => Upload): Promise<number | undefined> {
  const refused: string[] = [];
  for (;;) {
    const upload = prepare(refused.length);
    try {
      const id = await uploadAs(step, upload);
      // If a name that was refused earlier now has an artifact, another step was uploading it, and ours is removed.
      if (!(await findStored(step, refused))) return id;
      await remove(upload.name).catch(() => undefined);
    } catch (error) {
      if (!isConflict(error)) throw error;
      refused.push(upload.name);
      if (!(await findStored(step, refused))) {
        if (refused.length > MAX_SPARE_NAMES) throw error;
        continue;
      }
    }
    throw new NameTakenError();
  }
}

export function uploadAs(step: Step, { name, files, unzipped }: Upload): Promise<number | undefined> {
  const options = { retentionDays: step.inputs.retentionDays, skipArchive: unzipped };
  return retrying(async () => {
    try {
      return (await withinDeadline(() => client.uploadArtifact(name, files, dirname(files[0]!), options))).id;
    } catch (error) {
      // The upload's final request may have worked although its reply was lost, so look for the artifact.
      const stored = messageOf(error).includes('FinalizeArtifact') && (await findStored(step, [name]));
      if (stored) return stored.id;
      throw messageOf(error).includes('progress stalled') ? uploads.timeout() : error;
    }
  }, isLostConnection);
}

export async function remove(name: string): Promise<void> {
  await withinDeadline(() => client.deleteArtifact(name));
}

/** Whether an error says that an artifact's name is in use. The client gives the HTTP status only in its message. */
export function isConflict(error: unknown): boolean {
  return messageOf(error).includes('(409)');
}

/** Runs an upload under a time limit that each HTTP reply restarts, as the artifact client reports no progress. */
function withinDeadline<T>(call: () => Promise<T>): Promise<T> {
  return uploads.ask((progress, ended) => {
    subscribe(ANY_REPLY, progress);
    ended.addEventListener('abort', () => unsubscribe(ANY_REPLY, progress));
    return call();
  });
}

async function findStored(step: Step, names: string[]): Promise<Artifact | undefined> {
  if (names.length === 0) return undefined;
  return (await listCurrentArtifacts(step)).find(({ name }) => names.includes(name));
}
