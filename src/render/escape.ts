/** Escapes control characters and those that reorder text, so that a name cannot forge or hide anything. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return character === '\n' ? '\\n' : code.length <= 2 ? `\\x${code.padStart(2, '0')}` : `\\u${code}`;
  });
}

/** Escapes text so that a CI runner cannot take it for a command, such as `::` at a line's start or `##[` anywhere. */
export function logText(text: string): string {
  return visible(text)
    .replace(/##(?=(vso)?\[)/g, '## ')
    .replace(/^(\s*):(?=:)/, '$1\\:');
}
