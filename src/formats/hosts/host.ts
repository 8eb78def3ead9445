import type { ByteSource } from '../../bytes/source.js';
import type { Linking } from '../../inventory/code.js';

/** What finding device code needs of an ELF, PE or COFF file. */
export interface Host {
  sections: Section[];
  bigEndian: boolean;
  /** Absent for an object. */
  isProgram?: boolean;
  /** For the 8-byte pointers at these offsets of a section: where each leads. Undefined if linking has yet to tell. */
  follow(section: Section, offsets: number[]): (Pointee | undefined)[];
  /** Whether it needs a function from another file whose name has one of these starts. */
  imports?(prefixes: readonly string[]): boolean;
  linking?(): Linking | undefined;
  /** For each call that registers a kernel, where its name is, if that can be told. */
  registerCalls?(): (Pointee | undefined)[];
  /** By their offset in a section, the source files that defined its local variables with such a name. */
  sourcesIn?(section: Section, variable: RegExp): Map<number, string>;
  /** The bytes that the loader maps from an address on, even where no section claims them. */
  mappedAt?(address: number): ByteSource | undefined;
  /** Throws if the dynamic loader would refuse the file. */
  checkLoadable?(): void;
}

export interface Section {
  name: string;
  /** Where it starts in the file. */
  offset: number;
  address: number;
  /** Absent if the file holds no bytes for it, as in a separate debug file. */
  source: ByteSource | undefined;
}

/** `section` is absent for an address that no stored section holds. */
export interface Pointee {
  section?: Section;
  offset: number;
}

export function placeOf(sections: readonly Section[], address: number): Pointee {
  const section = sections.find(
    (each) => each.source && each.address > 0 && address >= each.address && address < each.address + each.source.size,
  );
  return { section, offset: address - (section?.address ?? 0) };
}

/** At most `length` bytes, and none where no section holds the place. */
export function bytesAt(place: Pointee | undefined, length: number): Buffer {
  return place?.section?.source?.peek(place.offset, length) ?? Buffer.alloc(0);
}

/** Those that the file holds bytes for. */
export function sectionsNamed(host: Host, names: readonly string[]): (Section & { source: ByteSource })[] {
  return host.sections.filter(
    (section): section is Section & { source: ByteSource } =>
      section.source !== undefined && names.includes(section.name),
  );
}
