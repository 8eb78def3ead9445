/** An archive may hold two members of one name, and two arguments may share one. The second becomes `name#2`. */
export class UniqueNames {
  private readonly uses = new Map<string, number>();

  constructor(private readonly suffixFor = (count: number): string => `#${count}`) {}

  claim(name: string): string {
    const count = (this.uses.get(name) ?? 0) + 1;
    this.uses.set(name, count);
    return count === 1 ? name : this.claim(name + this.suffixFor(count));
  }
}
