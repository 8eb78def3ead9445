import type { SizeLabel } from '../../analysis/size-rows.js';
import type { JudgedFinding } from '../../report/finding.js';
import type { Change } from '../../report/report.js';
import type { TargetCoverage } from '../../judge/outcome.js';
import type { Why } from '../causes.js';
import type { Verdict } from '../verdict.js';

/** What the page's script is given, as JSON. Without a base, every `base` size is 0. */
export interface PageData {
  hasBase: boolean;
  verdict: Verdict;
  totals: Record<'shipped' | 'installed' | 'unpacked', Change>;
  findings: StoryData[];
  notes: string[];
  why?: Why;
  /** The place in the map of each cause in `why`. */
  causeLinks: Link[];
  targets: TargetData[];
  components: ComponentData[];
  /** What the map leaves out, in sentences. */
  omissions: string[];
  /** The lists that the map is drawn from: the names of the families, each `Label` and each `Place`. */
  details: Record<'families' | 'labels' | 'places', Packed>;
}

export interface StoryData extends JudgedFinding {
  file?: Path;
  otherPaths: Path[];
  morePaths: number;
}

/** A part of the map that something above it links to. With no field set, it is the whole map. */
export interface Link {
  /** An index into `components`, or one past its end for the files that are in none. */
  component?: number;
  target?: string;
  file?: string;
  /** A kernel family, or the label of a kind of bytes. */
  family?: string;
}

export interface Path {
  path: string;
  shortPath: string;
}

/** The coverage and the unpacked code of one target. */
export interface Cell extends Change, Omit<TargetCoverage, 'target'> {
  /** The sizes are those of files that fatcheck does not unpack. They count in no target's total. */
  isPacked?: true;
}

export interface TargetData extends Cell {
  target: string;
  product?: string;
  required: boolean;
}

export interface ComponentData extends Path {
  /** Why its row may look empty. */
  remark?: string;
  /** The head's file could not be read, so the component has no change to show. */
  isUnread: boolean;
  /** The component's cell for each of `targets`, or null where it has neither code nor a finding. */
  cells: (Cell | null)[];
}

/** A list in pieces. Each is a JSON array, gzipped and in base64. */
export type Packed = string[];

/** A kernel, or one kind of the bytes that belong to no kernel. */
export interface Label {
  text: string;
  /** An index into `families`. */
  family: number;
  /** Absent for a kernel. */
  part?: SizeLabel;
  /** What a renamed kernel was called on base. */
  was?: string;
}

/** The bytes of one file for one target. In a library that names its source files, each of those is a file. */
export interface Place {
  /** An index into `components`, or one past its end for the files that are in none. */
  component: number;
  /** Empty for bytes that are for no one target. */
  target: string;
  /** A kind of file, such as a Tensile problem type. Empty for most. */
  group: string;
  file: string;
  /** The ratio of its images' installed size to their unpacked size. */
  scale: Change;
  /** Indexes into `labels`, with the bytes of each: unpacked for images, and otherwise as installed. */
  label: number[];
  base: number[];
  head: number[];
  /** The labels of the kernels that this target gained, lost or has other code for. */
  changed?: number[];
  /** The changed kernels that both sides have. */
  edited?: number[];
}
