import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { demangle, familyOf } from '../../src/demangle/demangle.ts';

// Mangled by clang 22, and demangled by llvm-cxxfilt 22.
const NAMES = [
  ['a plain function', '_Z4hostv', 'host()'],
  ['a static template', '_ZL3locILi4EEvPf', 'void loc<4>(float*)'],
  ['an anonymous namespace', '_ZN12_GLOBAL__N_13hidIiEEvPT_', 'void (anonymous namespace)::hid<int>(int*)'],
  [
    '_Float16',
    '_ZN2ns8attn_fwdIDF16_Li64EEEvPKT_PS1_i',
    'void ns::attn_fwd<_Float16, 64>(_Float16 const*, _Float16*, int)',
  ],
  [
    '__bf16 and a negative value',
    '_ZN2ns8attn_fwdIDF16bLin64EEEvPKT_PS1_i',
    'void ns::attn_fwd<std::bfloat16_t, -64>(std::bfloat16_t const*, std::bfloat16_t*, int)',
  ],
  [
    'a vector type',
    '_ZN2ns8attn_fwdIDv4_fLi1EEEvPKT_PS2_i',
    'void ns::attn_fwd<float vector[4], 1>(float vector[4] const*, float vector[4]*, int)',
  ],
  [
    'literals and enums',
    '_ZN2ns3litIL6Layout1EL3Old1ELb1ELj256ELln3ELm4ELx5ELy6ELc97ELs7ELh8EEEvv',
    'void ns::lit<(Layout)1, (Old)1, true, 256u, -3l, 4ul, 5ll, 6ull, (char)97, (short)7, (unsigned char)8>()',
  ],
  ['an auto parameter', '_ZN2ns3anyITnDaL6Layout1EEEvPi', 'void ns::any<(Layout)1>(int*)'],
  [
    'an enable_if parameter',
    '_ZN2ns4wideIfTnNSt9enable_ifIXgtstT_Li2EEiE4typeELi0EEEvPS2_S5_',
    'void ns::wide<float, 0>(float*, float*)',
  ],
  [
    'an enable_if on a trait',
    '_ZN2ns4sameIfTnNSt9enable_ifIXsr3std7is_sameIT_fEE5valueEiE4typeELi0EEEvPS2_S5_',
    'void ns::same<float, 0>(float*, float*)',
  ],
  [
    'back-references past an enable_if',
    '_ZN2ns5samevIfTnNSt9enable_ifIXaasr3stdE9is_same_vIT_fEntsr3stdE9is_same_vIS2_iEEbE4typeELb1EEEvPS2_S5_3tupIJS2_EES7_',
    'void ns::samev<float, true>(float*, float*, tup<float>, tup<float>)',
  ],
  [
    'an enable_if return type',
    '_ZN2ns3retIfEENSt9enable_ifIXeqstT_Li4EEvE4typeEPS2_',
    'std::enable_if<sizeof (float) == 4, void>::type ns::ret<float>(float*)',
  ],
  ['a concept', '_ZN2ns3conITkNS_5SmallEiEEvPT_', 'void ns::con<int>(int*)'],
  ['a function as argument', '_ZN2ns2unIXadL_ZNS_4reluEfEEEEvPKf', 'void ns::un<&ns::relu(float)>(float const*)'],
  ['a struct as argument', '_ZN2ns3cfgIXtlNS_3CfgELi1ELi2EEEEEvv', 'void ns::cfg<ns::Cfg{1, 2}>()'],
  ['a template as argument', '_ZN2ns2ttI3tupEEvT_IJiEE', 'void ns::tt<tup>(tup<int>)'],
  ['a member template', '_ZN2ns3BoxIiE2goILi2EEEvPi', 'void ns::Box<int>::go<2>(int*)'],
  [
    'a pack',
    '_ZN2ns4packIJiPf3seqIJLi1ELi2EEEEEEvDpT_',
    'void ns::pack<int, float*, seq<1, 2>>(int, float*, seq<1, 2>)',
  ],
  ['an empty pack', '_ZN2ns4packIJEEEvDpT_', 'void ns::pack<>()'],
  ['a lambda in a function', '_ZN2ns4eachIZ4hostvE3$_0EEvT_i', 'void ns::each<host()::$_0>(host()::$_0, int)'],
  [
    'a lambda in a template',
    '_ZN2ns4eachIZ6launchIfEvT_EUlfE_EEvS2_i',
    "void ns::each<void launch<float>(float)::'lambda'(float)>(float, int)",
  ],
  ['pointers to functions, arrays and members', '_Z1fPFviEPA4_iM1Ai', 'f(void (*)(int), int (*) [4], int A::*)'],
  ['forwarding references', '_Z1fIJRifEEvDpOT_', 'void f<int&, float>(int&, float&&)'],
  ['a suffix', '_Z5scalePf.intern.5f3a', 'scale(float*) (.intern.5f3a)'],
];

describe('demangle', () => {
  test.each(NAMES)('reads %s', (_, mangled, signature) => {
    expect(demangle(mangled)).toBe(signature);
  });

  test.each(['', 'saxpy', '_saxpy', 'Cijk_Ailk_Bljk_SB_MT64x64x8', '_Z', '_Z9short', '_Z1fS5_', '_Z1fi?', '_Z1fIi'])(
    'leaves %j as it is',
    (name) => {
      expect(demangle(name)).toBe(name);
    },
  );

  test('gives up on a short name that stands for terabytes', () => {
    const doubling = Array.from({ length: 40 }, (_, i) => `S${i.toString(36).toUpperCase()}_`);
    const name = `_Z1f1AIiiE${doubling.map((previous) => `S_I${previous}${previous}E`).join('')}`;
    expect(demangle(name)).toBe(name);
  });

  test('gives up on a name that nests deeper than the stack', () => {
    const name = `_Z1f${'P'.repeat(1_000_000)}i`;
    expect(demangle(name)).toBe(name);
  });

  test('gives text for any damaged name', () => {
    const names = fc.constantFrom(...NAMES.map(([, mangled]) => mangled));
    const property = fc.property(
      names,
      fc.nat(120),
      fc.nat(6),
      fc.stringMatching(/^\w{0,6}$/),
      (name, at, cut, inserted) => {
        const damaged = `_Z${name.slice(2, 2 + at)}${inserted}${name.slice(2 + at + cut)}`;
        expect(demangle(damaged)).not.toMatch(/^$|undefined|\[object/);
        expect(familyOf(damaged)).not.toMatch(/^$|undefined|\[object/);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 5000 });
  });
});

describe('familyOf', () => {
  test.each([
    ['_ZN2ns8attn_fwdIDF16_Li64EEEvPKT_PS1_i', 'ns::attn_fwd<…>'],
    ['_ZN2ns8attn_fwdIDv4_fLi1EEEvPKT_PS2_i', 'ns::attn_fwd<…>'],
    ['_ZL3locILi4EEvPf', 'loc<…>'],
    ['_ZN12_GLOBAL__N_13hidIiEEvPT_', '(anonymous namespace)::hid<…>'],
    ['_ZN2ns3BoxIiE2goILi2EEEvPi', 'ns::Box<…>::go<…>'],
    ['_ZN2ns3BoxIiE3runEPi', 'ns::Box<…>::run'],
    ['_ZN2ns4eachIZ6launchIfEvT_EUlfE_EEvS2_i', 'ns::each<…>'],
    ['_ZN2ns4reluEf', 'ns::relu'],
    ['_Z4copy3tupIJiEE', 'copy'],
    ['saxpy', 'saxpy'],
  ])('%s is %s', (name, family) => {
    expect(familyOf(name)).toBe(family);
  });

  test('groups a name whose arguments cannot be read', () => {
    const name = '_ZN2ns8attn_fwdI?future?EEvv';
    expect(demangle(name)).toBe(name);
    expect(familyOf(name)).toBe('ns::attn_fwd<…>');
  });
});
