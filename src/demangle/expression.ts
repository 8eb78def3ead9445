// Expressions in a mangled name are in prefix order: `gt st T_ Li2E` is `sizeof (T) > 2`.
import {
  BINARY_OPERATORS,
  CASTS,
  CONDITIONAL_PRECEDENCE,
  LITERAL_SUFFIXES,
  PREFIX_OPERATORS,
  UNARY_PRECEDENCE,
} from './codes.js';
import type { Parser } from './parser.js';
import { textOf, type Single, type Term } from './term.js';

export function readExpression(parser: Parser): Term {
  const { input, build } = parser;
  const next = (): Term => readExpression(parser);
  const rest = (): Term => build.list(input.untilEnd(next));
  if (input.eat('L')) return readLiteral(parser);
  if (input.eat('T')) return parser.templateParameter();
  const parameter = input.match(/f(?:L\d+)?p[rVK]*(\d*)_/y);
  if (parameter) return { left: `fp${parameter[1]}` };
  if (input.eat('sr')) return readQualifiedName(parser);
  if (input.eat('st')) return build.write`sizeof (${parser.type()})`;
  if (input.eat('sz')) return build.write`sizeof (${next()})`;
  if (input.eat('at')) return build.write`alignof (${parser.type()})`;
  if (input.eat('nx')) return build.write`noexcept (${next()})`;
  if (input.eat('sZ')) return build.write`sizeof... (${build.expand(next())})`;
  if (input.eat('sP')) return build.write`sizeof... (${build.list(input.untilEnd(() => parser.argument()))})`;
  if (input.eat('sp')) return build.expand(next());
  if (input.eat('cl')) return build.write`${next()}(${rest()})`;
  if (input.eat('tl')) return build.write`${parser.type()}{${rest()}}`;
  if (input.eat('il')) return build.write`{${rest()}}`;
  if (input.eat('cv')) return build.write`(${parser.type()})(${input.eat('_') ? rest() : next()})`;
  if (input.eat('dt')) return build.write`${next()}.${next()}`;
  if (input.eat('pt')) return build.write`${next()}->${next()}`;
  if (input.eat('ix')) return build.write`${next()}[${next()}]`;
  if (input.eat('u')) return build.write`${input.identifier()}(${build.list(input.untilEnd(() => parser.argument()))})`;
  const cast = input.lookUp(CASTS, 2);
  if (cast) return build.write`${cast}<${parser.type()}>(${next()})`;
  return readOperation(parser) ?? readSimpleName(parser);
}

/** What follows an `L`: a value with its type, or the address of a symbol. */
export function readLiteral(parser: Parser): Term {
  const { input, build } = parser;
  if (input.eat('b0E')) return { left: 'false' };
  if (input.eat('b1E')) return { left: 'true' };
  if (input.match(/Dn0?E/y)) return { left: 'nullptr' };
  if (input.eat('_Z')) {
    const symbol = parser.encoding();
    input.expect('E');
    return symbol;
  }
  const suffix = input.lookUp(LITERAL_SUFFIXES, 1);
  const type = suffix === undefined ? parser.type() : undefined;
  const value = (input.match(/(n?[\da-f]+)E/y) ?? input.fail())[1]!.replace('n', '-');
  return type ? build.write`(${type})${value}` : { left: value + suffix };
}

function readOperation(parser: Parser): Term | undefined {
  const { input, build } = parser;
  const next = (): Term => readExpression(parser);
  const fold = input.match(/f[lr]/y)?.[0];
  const binary = input.lookUp(BINARY_OPERATORS, 2);
  if (fold) {
    const { sign } = binary ?? input.fail();
    const pack = build.expand(next());
    return fold === 'fl' ? build.write`(... ${sign} (${pack}))` : build.write`((${pack}) ${sign} ...)`;
  }
  if (binary) {
    const { sign, precedence } = binary;
    return build.map([next(), next()], (a, b) => {
      const text = `${operand(a, precedence + 1)} ${sign} ${operand(b, precedence)}`;
      // A bare `>` would seem to close the template's argument list.
      return sign === '>' || sign === '>>' ? { left: `(${text})` } : { left: text, precedence };
    });
  }
  if (input.eat('qu')) {
    const precedence = CONDITIONAL_PRECEDENCE;
    return build.map([next(), next(), next()], (test, a, b) => ({
      left: `${operand(test, precedence)} ? ${textOf(a)} : ${textOf(b)}`,
      precedence,
    }));
  }
  const sign = input.lookUp(PREFIX_OPERATORS, 2);
  if (!sign) return undefined;
  input.eat('_');
  return build.map([next()], (a) => ({ left: sign + operand(a, UNARY_PRECEDENCE), precedence: UNARY_PRECEDENCE }));
}

function operand(term: Single, limit: number): string {
  return (term.precedence ?? 0) < limit ? textOf(term) : `(${textOf(term)})`;
}

/** A dependent name, such as `std::is_same<T, float>::value`. */
function readQualifiedName(parser: Parser): Term {
  const { input, build } = parser;
  const hasLevels = input.eat('N') || /\d/.test(input.peek());
  let scope = /\d/.test(input.peek()) ? readSimpleName(parser) : parser.type();
  while (hasLevels && !input.eat('E')) scope = build.write`${scope}::${readSimpleName(parser)}`;
  return build.write`${scope}::${readSimpleName(parser)}`;
}

function readSimpleName(parser: Parser): Term {
  parser.input.eat('on');
  const name = parser.unqualifiedName();
  return parser.input.peek() === 'I' ? parser.build.write`${name}${parser.argumentList()}` : name;
}
