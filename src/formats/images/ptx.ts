// PTX is text. At the top level a statement is a declaration, which ends in `;`, or a definition with a `{ }` body.
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import type { PartName } from '../../inventory/code.js';
import { countOf } from '../../util/words.js';
import { type ImageFacts, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

interface Statement {
  directive: string;
  name: string;
  size: number;
  hasBody: boolean;
}

const START =
  /^\s*(?:\.(?:visible|extern|weak|common)\s+)*\.(entry|func|global|const|shared|local|section)\b\s*([^\s({;]*)/;

export function readPtx(source: ByteSource, names: NameTable | false): ImageFacts {
  const parts = { kernels: 0, shared: 0, debug: 0, metadata: 0, symbols: 0, other: 0 };
  const entries: Statement[] = [];
  let hasVersion = false;
  let open: Statement | undefined;
  let depth = 0;

  for (const line of linesOf(source)) {
    const code = /["/]/.test(line) ? line.replace(/"[^"]*"|\/\/.*/g, '') : line;
    if (!open) {
      hasVersion ||= /^\s*\.version\s/.test(code);
      const start = START.exec(code);
      if (!start) continue;
      open = { directive: start[1]!, name: start[2]!, size: 0, hasBody: false };
    }
    open.size += line.length + 1;
    const opened = countOf('{', code);
    depth += opened - countOf('}', code);
    open.hasBody ||= opened > 0;
    // A `.pragma` may stand between a kernel's parameters and its body.
    if (depth > 0 || !(open.hasBody || (code.includes(';') && !/^\s*\.pragma/.test(code)))) continue;

    const part = partOf(open);
    if (part === 'kernels') entries.push(open);
    parts[part === 'kernels' && !names ? 'shared' : part] += open.size;
    open = undefined;
    depth = 0;
  }
  if (!hasVersion) throw corrupt('it is marked as PTX, but has no .version directive');
  const kernels = names ? entries.map(({ name, size }) => newKernel(names.idOf(Buffer.from(name)), size)) : undefined;
  return { fileType: 'ptx', parts, kernelCount: entries.length, kernels };
}

function partOf({ directive, name, hasBody }: Statement): PartName {
  if (directive === 'section') return name.startsWith('.debug') ? 'debug' : 'other';
  if (directive !== 'entry' && directive !== 'func') return 'shared';
  if (!hasBody) return 'symbols';
  return directive === 'entry' ? 'kernels' : 'shared';
}

function* linesOf(source: ByteSource): Generator<string> {
  let rest = '';
  for (const chunk of source.chunks()) {
    const lines = chunk.toString('latin1').split('\n');
    checkLimit('table', 2 * rest.length);
    lines[0] = rest + lines[0]!;
    rest = lines.pop()!;
    yield* lines;
  }
  if (rest) yield rest;
}
