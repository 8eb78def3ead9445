// The other tests rely on the check against GitHub's description, so these show that it can fail.
import { expect, test } from 'vitest';
import { completeReply, replyFaults, requestFaults, route } from '../support/github/openapi.js';

test('a request with an unknown path, parameter or field is a fault', () => {
  expect(route('PUT', '/repos/acme/kernels/issues/comments/1')).toBeUndefined();
  expect(requestFaults('pulls/list', { state: 'open', per_page: '100' })).toEqual([]);
  expect(requestFaults('pulls/list', { branch: 'main' })).toEqual([expect.stringContaining('branch')]);
  expect(requestFaults('issues/create-comment', {}, { text: 'Hello' })).toEqual([expect.stringContaining('body')]);
});

test('a reply with a missing, invented or mistyped field is a fault', () => {
  const faultsOf = (body) => replyFaults('git/get-commit', 200, completeReply('git/get-commit', 200, body));
  expect(faultsOf({ sha: 'abc', parents: [{ sha: 'def' }] })).toEqual([]);
  expect(faultsOf({ parent: 'def' })).toEqual([expect.stringContaining('parent')]);
  expect(faultsOf({ sha: 7 })).toEqual([expect.stringContaining('must be string')]);
  expect(replyFaults('git/get-commit', 200, { sha: 'abc' })).toEqual([expect.stringContaining('required')]);
});
