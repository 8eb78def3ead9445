// A comment that an earlier commit earned must not stand for one that was never judged.
import { renderUnchecked } from '../../render/markdown/comment.js';
import { info, warn } from '../log.js';
import type { Pull } from '../run.js';
import { whyNotPosted } from './comment.js';
import { type Author, replaceComments, type Selection } from './sticky-comment.js';

/** Starts no comment: where there is none, the job's own state is all that a reviewer sees. */
export async function withdrawComments(author: Author, pull: Pull, which: Selection, reason: string): Promise<void> {
  try {
    if (await replaceComments(author, pull, which, renderUnchecked(pull.head, reason)))
      info('The comment now says that this commit was not checked.');
  } catch (error) {
    warn(`An earlier comment may no longer hold, and could not be replaced. ${whyNotPosted(author, pull, error)}`);
  }
}
