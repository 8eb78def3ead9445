// The Twirp service and the blob store behind @actions/artifact.
import { digestOf } from './repository.js';

export class ArtifactService {
  /** An upload holds its name from its creation on, finalized or not. */
  #uploads = [];

  constructor(github) {
    this.github = github;
  }

  /** The client decodes this token and never verifies it. */
  static runtimeToken(run) {
    const claims = { scp: `Actions.Example Actions.Results:${run.id}:job` };
    return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.signature`;
  }

  answerTwirp({ id, body, url, headers }) {
    const run = this.github.runs.find((candidate) => String(candidate.id) === body.workflow_run_backend_id);
    if (headers.authorization !== `Bearer ${ArtifactService.runtimeToken(run)}`) return refusal(401, 'unauthenticated');
    const artifacts = this.github.artifactsOf(run);
    const named = artifacts.findLast(({ name }) => name === body.name);
    const upload = this.#uploads.find((held) => held.run === run && held.name === body.name && !held.finalized);

    switch (id) {
      case 'CreateArtifact': {
        if (named || upload) return refusal(409, 'an artifact with this name already exists on the workflow run');
        const index = this.#uploads.push({ run, ...body, blocks: new Map() }) - 1;
        return { body: { ok: true, signed_upload_url: `${url.origin}/blobs/uploads/${index}?sig=signature` } };
      }
      case 'FinalizeArtifact': {
        const { name, bytes, mime_type: type, expires_at: expiresAt } = upload;
        if (body.hash !== digestOf(bytes) || Number(body.size) !== bytes.length) return refusal(400, 'content differs');
        upload.finalized = true;
        return {
          body: { ok: true, artifact_id: String(this.github.addArtifact(run, name, bytes, { type, expiresAt }).id) },
        };
      }
      case 'ListArtifacts': {
        const listed = artifacts
          .filter(({ name }) => name === (body.name_filter ?? name))
          .filter((artifact) => artifact.id === Number(body.id_filter ?? artifact.id));
        return { body: { artifacts: listed.map(describe) } };
      }
      case 'GetSignedArtifactURL': {
        // Two artifacts can share a name, and then the job that stored each tells them apart.
        const artifact = artifacts.find((candidate) => jobOf(candidate) === body.workflow_job_run_backend_id);
        return { body: { signed_url: `${url.origin}/blobs/stored/${artifact.id}?sig=signature` } };
      }
      case 'DeleteArtifact':
        this.github.artifacts.splice(this.github.artifacts.indexOf(named), 1);
        return { body: { ok: true, artifact_id: String(named.id) } };
      default:
        throw new Error(`The artifact service has no method ${id}.`);
    }
  }

  answerBlob({ method, url, query, bytes }) {
    const number = Number(url.pathname.split('/').at(-1));
    if (method === 'GET') {
      const { name, type, bytes: body } = this.github.artifacts.find(({ id }) => id === number);
      const fileName = encodeURIComponent(type === 'application/zip' ? `${name}.zip` : name);
      return {
        body,
        headers: { 'content-type': type, 'content-disposition': `attachment; filename*=UTF-8''${fileName}` },
      };
    }
    const upload = this.#uploads[number];
    if (query.comp === 'block') upload.blocks.set(query.blockid, bytes);
    else
      upload.bytes = Buffer.concat(
        [...String(bytes).matchAll(/<Latest>(.*?)</g)].map(([, id]) => upload.blocks.get(id)),
      );
    return { status: 201 };
  }
}

function describe(artifact) {
  return {
    workflow_run_backend_id: String(artifact.run.id),
    workflow_job_run_backend_id: jobOf(artifact),
    database_id: String(artifact.id),
    name: artifact.name,
    size: String(artifact.size ?? artifact.bytes.length),
    created_at: artifact.createdAt,
    digest: artifact.digest,
  };
}

function jobOf(artifact) {
  return `job-of-${artifact.id}`;
}

function refusal(status, msg) {
  return { status, body: { msg } };
}
