/** A demangled name, type or expression. */
export type Term = Single | Pack;

export interface Single {
  left: string;
  /** What follows the declarator, as the parameters do in `void (*)(int)`. */
  right?: string;
  /** A function or array, so that a pointer to it needs parentheses. */
  postfix?: boolean;
  /** For a reference, what it refers to and how. */
  reference?: { to: Single; sign: string };
  /** How loosely an expression binds. */
  precedence?: number;
}

/** A parameter pack that is not yet expanded. Whatever is built from it is built once for each element. */
export type Pack = Single[];

// Back-references can double the text every few bytes, so a short name can stand for gigabytes.
const MAX_WRITTEN = 1 << 22;

/** Builds the terms of one name, within a limit on the work. */
export class Builder {
  private written = 0;

  map(terms: Term[], make: (...parts: Single[]) => Single): Term {
    const pack = terms.find((term) => Array.isArray(term));
    const at = (index: number): Single => {
      const made = make(...terms.map((term) => (Array.isArray(term) ? (term[index] ?? { left: '' }) : term)));
      this.written += 16 * terms.length + made.left.length + (made.right?.length ?? 0);
      if (this.written > MAX_WRITTEN) throw new RangeError('the name is too long');
      return made;
    };
    return pack ? pack.map((_, index) => at(index)) : at(0);
  }

  /** A template tag that writes terms out in full. */
  readonly write = (texts: TemplateStringsArray, ...values: (Term | string)[]): Term =>
    this.map(
      values.map((value) => (typeof value === 'string' ? { left: value } : value)),
      (...parts) => ({ left: parts.reduce((all, part, i) => all + textOf(part) + texts[i + 1]!, texts[0]!) }),
    );

  /** Comma-separated, without the gaps that empty packs leave. */
  list(terms: Term[]): Term {
    return this.map(terms, (...parts) => ({
      left: parts.map(textOf).reduce((all, text) => (all && text ? `${all}, ${text}` : all + text), ''),
    }));
  }

  expand(term: Term): Term {
    return Array.isArray(term) ? this.list(term) : term;
  }
}

export function textOf(term: Term): string {
  return Array.isArray(term) ? term.map(textOf).join(', ') : term.left + (term.right ?? '');
}

export function pointerTo(type: Single, sign: string): Single {
  return type.postfix
    ? { left: `${type.left}(${sign}`, right: `)${type.right?.replace(/^\[/, ' [')}` }
    : { left: type.left + sign, right: type.right };
}

/** A reference to a reference collapses, to `&&` only if both are. */
export function referenceTo(type: Single, sign: string): Single {
  const reference = { to: type.reference?.to ?? type, sign: type.reference?.sign === '&' ? '&' : sign };
  return { ...pointerTo(reference.to, reference.sign), reference };
}
