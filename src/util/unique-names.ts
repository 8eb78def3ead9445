/** An archive may hold two members of one name, and two arguments may share one. The second becomes `name#2`. */
export function uniqueNamer(suffixFor = (count: number): string => `#${count}`): (name: string) => string {
  const uses = new Map<string, number>();
  return function claim(name): string {
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return count === 1 ? name : claim(name + suffixFor(count));
  };
}
