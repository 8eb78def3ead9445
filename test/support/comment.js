/** What a reader sees of a comment before opening any fold. Folds nest, so the innermost go first. */
export function unfolded(comment) {
  const shorter = comment.replaceAll(/<details>((?!<details>).)*?<\/details>/gs, '');
  return shorter === comment ? comment.trim() : unfolded(shorter);
}
