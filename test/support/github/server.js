// A stand-in for GitHub on a loopback port, which the real toolkit clients talk to.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { ArtifactService } from './artifact-service.js';
import { completeReply, replyFaults, requestFaults, route } from './openapi.js';
import { Repository } from './repository.js';
import { answerRest } from './rest.js';

export class GitHub extends Repository {
  /** The operation of each request: a REST operation id, a Twirp method, `graphql` or `blob`. */
  calls = [];
  /** Requests and replies that GitHub's description does not allow. */
  faults = [];
  /** Told of each request that is left hanging. */
  onHang;
  #tokens = new Map();
  #interceptors = [];
  #artifactService = new ArtifactService(this);
  #server = createServer((request, response) => void this.#serve(request, response));

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  issueToken(login, permissions) {
    const secret = `token-${this.#tokens.size}`;
    this.#tokens.set(secret, { login, permissions });
    return secret;
  }

  /**
   * Hands the next `times` calls of an operation, or of any for `*`, to `intercept(answer, id)`, which returns the reply.
   * `answer()` does what GitHub would. The reply `'drop'` cuts the connection, `'cut'` does so in the body, and
   * `'hang'` never comes. Returns a function that ends the interception.
   */
  intercept(id, intercept, times = 1) {
    const interceptor = { id, intercept, times };
    this.#interceptors.push(interceptor);
    return () => (interceptor.times = 0);
  }

  count(id) {
    return this.calls.filter((call) => call === id).length;
  }

  async #serve(incoming, response) {
    try {
      const { request, answer } = this.#dispatch(incoming, await buffer(incoming));
      this.calls.push(request.id);
      const interceptor = this.#interceptors.find(({ id, times }) => [request.id, '*'].includes(id) && times > 0);
      if (interceptor) interceptor.times--;
      const reply = interceptor ? await interceptor.intercept(answer, request.id) : answer();
      if (reply === 'hang') this.onHang();
      else send(response, reply);
    } catch (error) {
      this.faults.push(`${incoming.method} ${incoming.url}: ${error.stack}`);
      send(response, { status: 400, body: { message: error.message } });
    }
  }

  #dispatch({ method, url: target, headers }, bytes) {
    const url = new URL(target, this.url);
    const request = { method, url, headers, bytes, query: Object.fromEntries(url.searchParams) };
    const as = (id, answer) => ({ request: Object.assign(request, { id }), answer });
    if (url.pathname.startsWith('/blobs/')) return as('blob', () => this.#artifactService.answerBlob(request));

    request.body = bytes.length > 0 ? JSON.parse(bytes) : undefined;
    const twirp = /^\/twirp\/github\.actions\.results\.api\.v1\.ArtifactService\/(\w+)$/.exec(url.pathname);
    if (twirp) return as(twirp[1], () => this.#artifactService.answerTwirp(request));

    request.token = this.#tokens.get(headers.authorization?.split(' ')[1]);
    if (!request.token) return as('unauthorized', () => ({ status: 401, body: { message: 'Bad credentials' } }));
    if (url.pathname === '/graphql' && request.body.query.replace(/\s/g, '') === '{viewer{login}}') {
      return as('graphql', () => ({ body: { data: { viewer: { login: request.token.login } } } }));
    }

    const operation = route(method, url.pathname);
    if (!operation) throw new Error('The extract of the OpenAPI description has no such operation.');
    request.params = operation.params;
    if (headers['x-github-api-version']) this.faults.push(`${operation.id} pins a version, which will be switched off`);
    this.faults.push(...requestFaults(operation.id, request.query, request.body));
    return as(operation.id, () => this.#answerChecked(request));
  }

  #answerChecked(request) {
    const { status = 200, headers, body } = answerRest(this, request);
    const whole = completeReply(request.id, status, body);
    this.faults.push(...replyFaults(request.id, status, whole));
    return { status, headers, body: whole };
  }
}

function send(response, reply) {
  if (reply === 'drop') return response.destroy();
  if (reply === 'cut') {
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': 1000 });
    return response.write('[{', () => response.destroy());
  }
  const { status = 200, headers, body } = reply;
  if (body === undefined || Buffer.isBuffer(body)) return response.writeHead(status, headers).end(body);
  return response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
