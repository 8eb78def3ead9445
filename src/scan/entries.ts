// What the walk finds, as a tree. Paths are given out afterwards, since a container image rearranges its files.
import type { FolderMember, LinkMember } from '../formats/format.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { UserError } from '../util/errors.js';

export type TreeEntry = FileEntry | LinkEntry | FolderMember;

export interface FileEntry {
  type: 'file';
  /** Relative to the package that holds it, or on disk the report path. */
  name: string;
  size: number;
  /** Absent for a file that is no binary or was excluded. */
  record?: FileRecord;
  members?: TreeEntry[];
  /** The package could not hand it over, and the record says why. */
  unopened?: boolean;
  /** What ends the scan, unless a later layer deletes this file or `exclude` covers its final path. */
  stop?: UserError;
  /** The text of what may be a container image's index or manifest. */
  manifest?: string;
  /** The SHA-256 of a blob that is named after one. */
  digest?: string;
}

export interface LinkEntry extends LinkMember {
  /** The name, beside this one, that it leads to in the end. Empty for the root. */
  to?: string;
}

export function someRecord(entry: TreeEntry, test: (record: FileRecord) => boolean): boolean {
  if (entry.type !== 'file' || !entry.record) return false;
  return test(entry.record) || (entry.members ?? []).some((member) => someRecord(member, test));
}
