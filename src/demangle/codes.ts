export const BUILTIN_TYPES = tableOf(`v void,w wchar_t,b bool,c char,a signed char,h unsigned char,s short,
  t unsigned short,i int,j unsigned int,l long,m unsigned long,x long long,y unsigned long long,n __int128,
  o unsigned __int128,f float,d double,e long double,g __float128,z ...,Dh half,Di char32_t,Ds char16_t,Du char8_t,
  Da auto,Dc decltype(auto),Dn std::nullptr_t`);

export const STD_NAMES = tableOf(`a std::allocator,b std::basic_string,s std::string,i std::istream,o std::ostream,
  d std::iostream`);

/** Integer literals of other types are written with a cast. */
export const LITERAL_SUFFIXES = tableOf('i ,j u,l l,m ul,x ll,y ull');

export const PREFIX_OPERATORS = tableOf('ps +,ng -,ad &,de *,co ~,nt !,pp ++,mm --');

export const CASTS = tableOf('sc static_cast,cc const_cast,dc dynamic_cast,rc reinterpret_cast');

export const OTHER_OPERATORS = tableOf('cl (),ix [],pt ->');

export const UNARY_PRECEDENCE = 1;

/** From the tightest binding to the loosest. */
export const BINARY_OPERATORS = new Map(
  [
    'ds .*,pm ->*',
    'ml *,dv /,rm %',
    'pl +,mi -',
    'ls <<,rs >>',
    'ss <=>',
    'lt <,gt >,le <=,ge >=',
    'eq ==,ne !=',
    'an &',
    'eo ^',
    'or |',
    'aa &&',
    'oo ||',
    'aS =,pL +=,mI -=,mL *=,dV /=,rM %=,aN &=,oR |=,eO ^=,lS <<=,rS >>=',
  ].flatMap((row, level) =>
    [...tableOf(row)].map(([code, sign]) => [code, { sign, precedence: UNARY_PRECEDENCE + 1 + level }] as const),
  ),
).set('cm', { sign: ',', precedence: 16 });

export const CONDITIONAL_PRECEDENCE = 15;

/** Each comma-separated entry is a code, a space and its meaning. */
function tableOf(entries: string): Map<string, string> {
  return new Map([...entries.matchAll(/(\w+) ([^,]*)/g)].map((match) => [match[1]!, match[2]!]));
}
