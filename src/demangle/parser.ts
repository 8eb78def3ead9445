// Names and types of the Itanium C++ ABI's mangling, as far as kernels use it:
//   symbol    _Z name [return type, for a template] parameter types [.suffix]
//   name      N parts E  |  Z function E entity  |  part
//   part      length identifier  [I template arguments E]
// `S_`, `S0_`… repeat an earlier prefix or type, and `T_`, `T0_`… a template argument.
import { BINARY_OPERATORS, BUILTIN_TYPES, OTHER_OPERATORS, PREFIX_OPERATORS, STD_NAMES } from './codes.js';
import { readExpression, readLiteral } from './expression.js';
import { Scanner } from './scanner.js';
import { Builder, pointerTo, referenceTo, textOf, type Term } from './term.js';

interface Name {
  term: Term;
  /** The last part has template arguments. */
  templated?: boolean;
  /** Those of a member function. */
  qualifiers?: string;
}

export class Parser {
  readonly input: Scanner;
  readonly build = new Builder();
  private readonly substitutions: Term[] = [];
  private templateArguments: Term[] = [];

  constructor(mangled: string) {
    this.input = new Scanner(mangled.slice('_Z'.length));
  }

  symbol(): string {
    const signature = textOf(this.encoding());
    const suffix = this.input.match(/\..*/sy);
    if (this.input.peek()) this.input.fail();
    return suffix ? `${signature} (${suffix[0]})` : signature;
  }

  /** A function with its signature, or a variable. */
  encoding(): Term {
    const { input, build } = this;
    const outer = this.templateArguments;
    const atEnd = (): boolean => 'E.Q'.includes(input.peek());
    const { term, templated, qualifiers = '' } = this.name([]);
    let whole = term;
    if (!atEnd()) {
      if (templated) whole = build.write`${this.type()} ${term}`;
      const parameters: Term[] = [];
      if (!input.eat('v')) while (!atEnd()) parameters.push(this.type());
      whole = build.write`${whole}(${build.list(parameters)})${qualifiers}`;
      if (input.eat('Q')) whole = build.write`${whole} requires ${readExpression(this)}`;
    }
    this.templateArguments = outer;
    return whole;
  }

  /**
   * `outline` is given for the name of an encoding, whose template arguments `T_` then refers to.
   * It receives the parts as they are read, with those arguments elided.
   */
  name(outline?: string[]): Name {
    const { input, build } = this;
    if (input.eat('Z')) return this.localName(outline);
    const nested = input.eat('N');
    const qualifiers = nested ? this.qualifiers() + (input.eat('R') ? ' &' : input.eat('O') ? ' &&' : '') : '';
    let term: Term | undefined;
    let templated = false;
    for (let more = true; more;) {
      const repeated = input.peek() === 'S';
      const inStd = input.peek(2) === 'St';
      templated = input.peek() === 'I';
      if (term && templated) {
        outline?.push(`${outline.pop()}<…>`);
        term = build.write`${term}${this.argumentList(outline !== undefined)}`;
      } else {
        const part = term ? this.unqualifiedName() : this.firstPart();
        outline?.push(textOf(part));
        term = term ? build.write`${term}::${part}` : part;
      }
      input.eat('M');
      more = nested ? !input.eat('E') : inStd || (!templated && input.peek() === 'I');
      if (more && !repeated) this.substitutions.push(term);
    }
    return { term: term!, templated, qualifiers };
  }

  private localName(outline?: string[]): Name {
    const scope = this.encoding();
    this.input.expect('E');
    outline?.push(textOf(scope));
    const entity = this.name(outline);
    this.input.match(/_\d|__\d+_/y);
    return { ...entity, term: this.build.write`${scope}::${entity.term}` };
  }

  private firstPart(): Term {
    if (this.input.eat('St')) return { left: 'std' };
    if (this.input.eat('S')) return this.substitution();
    if (this.input.eat('T')) return this.templateParameter();
    return this.input.match(/D[tT]/y) ? this.decltype() : this.unqualifiedName();
  }

  unqualifiedName(): Term {
    const { input } = this;
    input.eat('L');
    let name = /\d/.test(input.peek()) ? input.identifier() : input.eat('U') ? this.unnamedType() : this.operator();
    while (input.eat('B')) name += `[abi:${input.identifier()}]`;
    return { left: name };
  }

  private unnamedType(): string {
    const { input, build } = this;
    const ordinal = (): string => (input.match(/(\d*)_/y) ?? input.fail())[1]!;
    if (input.eat('t')) return `'unnamed${ordinal()}'`;
    input.expect('l');
    const outer = this.templateArguments;
    this.templateArguments = [];
    while (this.skipParameterDeclaration());
    const parameters = input.eat('vE') ? [] : input.untilEnd(() => this.type());
    this.templateArguments = outer;
    return `'lambda${ordinal()}'(${textOf(build.list(parameters))})`;
  }

  private operator(): string {
    const { input } = this;
    const sign =
      input.lookUp(OTHER_OPERATORS, 2) ?? input.lookUp(PREFIX_OPERATORS, 2) ?? input.lookUp(BINARY_OPERATORS, 2)?.sign;
    return `operator${sign ?? input.fail()}`;
  }

  argumentList(bind = false): Term {
    const { input, build } = this;
    input.expect('I');
    // A later argument's declaration may refer to an earlier argument, so each is bound as soon as it is read.
    const bound: Term[] = [];
    if (bind) this.templateArguments = bound;
    const written: Term[] = [];
    while (!input.eat('E')) {
      if (input.eat('Q')) {
        readExpression(this);
        continue;
      }
      this.skipParameterDeclaration();
      const pack = input.eat('J') ? input.untilEnd(() => this.argument()) : undefined;
      const argument = pack ? build.list(pack) : this.argument();
      written.push(argument);
      bound.push(pack?.flat() ?? argument);
    }
    return build.write`<${build.list(written)}>`;
  }

  argument(): Term {
    const { input } = this;
    if (input.eat('L')) return readLiteral(this);
    if (input.eat('J')) return this.build.list(input.untilEnd(() => this.argument()));
    if (!input.eat('X')) return this.type();
    const expression = readExpression(this);
    input.expect('E');
    return expression;
  }

  /** Clang 18 and later spell out constrained and `enable_if` parameters. Only their back-references matter. */
  private skipParameterDeclaration(): boolean {
    const { input } = this;
    const kind = input.match(/T[yknpt]/y)?.[0];
    if (kind === 'Tk') this.name();
    if (kind === 'Tn') this.type();
    if (kind === 'Tp') this.skipParameterDeclaration();
    if (kind === 'Tt') input.untilEnd(() => this.skipParameterDeclaration() || input.fail());
    return kind !== undefined;
  }

  type(): Term {
    const { input } = this;
    const builtin = input.lookUp(BUILTIN_TYPES, 1) ?? input.lookUp(BUILTIN_TYPES, 2);
    if (builtin) return { left: builtin };
    const float = input.match(/DF(\d+)([_b])/y);
    if (float) return { left: float[2] === 'b' ? 'std::bfloat16_t' : `_Float${float[1]}` };
    const repeated = input.match(/S(?!t)/y) ? this.substitution() : undefined;
    if (repeated && input.peek() !== 'I') return repeated;
    const type = repeated ? this.build.write`${repeated}${this.argumentList()}` : this.compoundType();
    this.substitutions.push(type);
    return type;
  }

  private compoundType(): Term {
    const { input, build } = this;
    const qualifiers = this.qualifiers();
    if (input.match(/(Do)?FY?/y)) return this.functionType(qualifiers);
    if (qualifiers) return build.map([this.type()], (type) => ({ ...type, left: type.left + qualifiers }));
    if (input.eat('P')) return build.map([this.type()], (type) => pointerTo(type, '*'));
    if (input.eat('R')) return build.map([this.type()], (type) => referenceTo(type, '&'));
    if (input.eat('O')) return build.map([this.type()], (type) => referenceTo(type, '&&'));
    if (input.eat('M')) {
      return build.map([this.type(), this.type()], (owner, type) =>
        pointerTo(type, `${type.postfix ? '' : ' '}${textOf(owner)}::*`),
      );
    }
    if (input.eat('A')) {
      return build.map([this.dimension(), this.type()], (size, type) => ({
        left: type.postfix ? type.left : `${type.left} `,
        right: `[${textOf(size)}]${type.right ?? ''}`,
        postfix: true,
      }));
    }
    if (input.eat('Dv')) {
      const size = this.dimension();
      return build.write`${this.type()} vector[${size}]`;
    }
    if (input.eat('Dp')) return build.expand(this.type());
    if (input.match(/D[tT]/y)) return this.decltype();
    if (input.eat('C')) return build.write`${this.type()} complex`;
    if (input.eat('u')) return this.vendorType();
    if (input.match(/U(?=\d)/y)) {
      const qualifier = input.identifier();
      return build.write`${this.type()} ${qualifier}`;
    }
    if (!input.eat('T')) return this.name().term;
    const parameter = this.templateParameter();
    if (input.peek() !== 'I') return parameter;
    this.substitutions.push(parameter);
    return build.write`${parameter}${this.argumentList()}`;
  }

  private functionType(qualifiers: string): Term {
    const { input, build } = this;
    const result = this.type();
    const parameters = build.list(input.eat('vE') ? [] : input.untilEnd(() => this.type()));
    return build.map([result, parameters], ({ left, right = '' }, list) => ({
      left: `${left} `,
      right: `(${textOf(list)})${right}${qualifiers}`,
      postfix: true,
    }));
  }

  private vendorType(): Term {
    const { input, build } = this;
    const name = input.identifier();
    return input.eat('I') ? build.write`${name}(${build.list(input.untilEnd(() => this.argument()))})` : { left: name };
  }

  private dimension(): Term {
    const digits = this.input.match(/\d*(?=_)/y);
    const size = digits ? { left: digits[0] } : readExpression(this);
    this.input.expect('_');
    return size;
  }

  private decltype(): Term {
    const expression = readExpression(this);
    this.input.expect('E');
    return this.build.write`decltype(${expression})`;
  }

  private qualifiers(): string {
    const [restrict, volatile, constant] = [this.input.eat('r'), this.input.eat('V'), this.input.eat('K')];
    return (constant ? ' const' : '') + (volatile ? ' volatile' : '') + (restrict ? ' restrict' : '');
  }

  private substitution(): Term {
    const { input } = this;
    const standard = input.lookUp(STD_NAMES, 1);
    if (standard) return { left: standard };
    const id = (input.match(/([\dA-Z]*)_/y) ?? input.fail())[1];
    return this.substitutions[id ? parseInt(id, 36) + 1 : 0] ?? input.fail();
  }

  /** One that has no argument belongs to a generic lambda. */
  templateParameter(): Term {
    const index = (this.input.match(/(?:L\d+_)?(\d*)_/y) ?? this.input.fail())[1];
    return this.templateArguments[index ? Number(index) + 1 : 0] ?? { left: 'auto' };
  }
}
