// PTX is text. At the top level a statement is a declaration, which ends in `;`, or a definition with a `{ }` body.
import { checksum, checksumOfText, mix } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { type PartName, TRAITS } from '../../inventory/code.js';
import { stableName } from '../../inventory/kernel-names.js';
import { memoised } from '../../util/collections.js';
import { countOf } from '../../util/words.js';
import { type ImageFacts, type KernelFacts, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

const START =
  /^\s*(?:\.(?:visible|extern|weak|common)\s+)*\.(entry|func|global|const|shared|local|section)\b\s*([^\s({;]*)/;
const [NEWLINE, QUOTE, SLASH, OPEN, CLOSE] = [0x0a, 0x22, 0x2f, 0x7b, 0x7d];
/** What comes before the hashes of the source's path that nvcc puts into names. A leading `_` would slow the search. */
const HASH_MARKS = ['INTERNAL_', 'GLOBAL__N__', 'nv_static_'];
const IS_NAME_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));
const MAX_HOLLOW_BODY = 1024;
const IDLE = /^\s*(\.|\/\/|[{}]|ret\b|trap\b|exit\b|ld\.param|\$|$)/;

export function readPtx(source: ByteSource, names: NameTable | false): ImageFacts {
  const text = source.read(0, source.size);
  const parts = { kernels: 0, shared: 0, debug: 0, metadata: 0, symbols: 0, other: 0 };
  const kernels: KernelFacts[] = [];
  let [hasVersion, traits] = [false, 0];
  const lines = new Lines(text);
  const marks = new Set<string>();
  const debugInfo: Span[] = [];

  for (let start = 0; start < text.length; start = lines.end) {
    const line = lines.at(start);
    hasVersion ||= /^\s*\.version\s/.test(line);
    if (/^\s*\.target\s.*\bdebug\b/.test(line)) traits = TRAITS.unoptimised;
    const [, directive, name = ''] = START.exec(line) ?? [];
    if (/^\s*\.file\s/.test(line)) debugInfo.push({ start, end: lines.end });
    if (!directive) continue;
    for (const mark of HASH_MARKS) if (line.includes(mark)) marks.add(mark);
    const body = lines.skipStatement(line);
    const part = partOf(directive, name, body !== undefined);
    parts[part === 'kernels' && !names ? 'shared' : part] += lines.end - start;
    if (part === 'debug') debugInfo.push({ start, end: lines.end });
    if (part !== 'kernels') continue;
    const kernel = newKernel(names ? names.idOf(Buffer.from(name, 'latin1')) : 0, lines.end - start);
    const isHollow =
      lines.end - body! <= MAX_HOLLOW_BODY &&
      text
        .toString('latin1', body, lines.end)
        .split(/[\n;{]/)
        .every((each) => IDLE.test(each));
    kernel.traits = traits | (isHollow ? TRAITS.hollow : 0);
    kernels.push(kernel);
  }
  if (!hasVersion) throw corrupt('it is marked as PTX, but has no .version directive');
  const listed = names && { kernels, digests: [digestOf(text, marks, debugInfo)] };
  return { fileType: 'ptx', parts, kernelCount: kernels.length, ...listed };
}

interface Span {
  start: number;
  end: number;
  isName?: boolean;
}

/** Returns a checksum of the text without its debug info, in which each name that has one of the `marks` is made stable. */
function digestOf(text: Buffer, marks: Set<string>, debugInfo: Span[]): number {
  const spans = [...debugInfo];
  for (const mark of marks) {
    for (let end = 0, start; (start = text.indexOf(mark, end, 'latin1')) >= 0;) {
      end = start;
      while (IS_NAME_BYTE[text[start - 1]!]) start--;
      while (IS_NAME_BYTE[text[end]!]) end++;
      spans.push({ start, end, isName: true });
    }
  }
  const view = viewOf(text);
  const digestOfName = memoised((name: string) => checksumOfText(stableName(name)));
  let [digest, reached] = [0, 0];
  for (const { start, end, isName } of spans.sort((a, b) => a.start - b.start)) {
    if (start < reached) continue;
    digest = checksum(view, reached, start, digest);
    if (isName) digest = mix(digest, digestOfName(text.toString('latin1', start, end)));
    reached = end;
  }
  return checksum(view, reached, text.length, digest);
}

function partOf(directive: string, name: string, hasBody: boolean): PartName {
  if (directive === 'section') return name.startsWith('.debug') ? 'debug' : 'other';
  if (directive !== 'entry' && directive !== 'func') return 'shared';
  if (!hasBody) return 'symbols';
  return directive === 'entry' ? 'kernels' : 'shared';
}

class Lines {
  /** Where the line that was read last ends. */
  end = 0;
  private readonly view: DataView;

  constructor(private readonly text: Buffer) {
    this.view = viewOf(text);
  }

  /** Without its strings and its comment. */
  at(start: number): string {
    this.end = this.text.indexOf(NEWLINE, start) + 1 || this.text.length;
    const line = this.text.toString('latin1', start, this.end);
    return /["/]/.test(line) ? line.replace(/"[^"]*"|\/\/.*/g, '') : line;
  }

  /** Reads on to the end of the statement that starts with this line. Gives where its body starts, if it has one. */
  skipStatement(first: string): number | undefined {
    let [line, start] = [first, this.end];
    // A `.pragma` may stand between a kernel's parameters and its body.
    for (; !line.includes('{'); line = this.at((start = this.end))) {
      if (this.end >= this.text.length || (line.includes(';') && !/^\s*\.pragma/.test(line))) return undefined;
    }
    this.skipBody(countOf('{', line) - countOf('}', line));
    return start;
  }

  /** Reads on to the end of the line that closes the body. */
  private skipBody(open: number): void {
    const { text, view } = this;
    let at = this.end;
    for (let depth = open; depth > 0 && (at = nextMark(view, at)) < text.length; at++) {
      const byte = text[at];
      if (byte === OPEN) depth++;
      else if (byte === CLOSE) depth--;
      else if (byte === QUOTE || (byte === SLASH && text[at + 1] === SLASH)) {
        const last = byte === QUOTE ? QUOTE : NEWLINE;
        do at++;
        while (at < text.length && text[at] !== last && text[at] !== NEWLINE);
      }
    }
    this.end = text.indexOf(NEWLINE, at - 1) + 1 || text.length;
  }
}

/** Skips to a byte that may be a brace, a slash or a quote. Nearly all of PTX passes here, so it tests four at a time. */
function nextMark(view: DataView, start: number): number {
  let at = start;
  for (const last = view.byteLength - 4; at <= last; at += 4) {
    const word = view.getInt32(at, true);
    // Each term sets a byte's top bit: for 0x7b and above, for 0x2f, and for 0x22.
    const found =
      ((word + 0x05050505) | ((word ^ 0x2f2f2f2f) - 0x01010101) | ((word ^ 0x22222222) - 0x01010101)) & 0x80808080;
    if (found) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
  return at;
}
