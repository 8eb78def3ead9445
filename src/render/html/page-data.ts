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
  /** For each cause of the size change in `why`, the part of the map that it links to. */
  causeLinks: MapLink[];
  targets: TargetData[];
  components: ComponentData[];
  /** What the map leaves out, in sentences. */
  omissions: string[];
  /** The compressed lists that the treemap is drawn from: kernel family names, `Label`s and `Place`s. */
  details: Record<'families' | 'labels' | 'places', Packed>;
}

export interface StoryData extends JudgedFinding {
  file?: Path;
  otherPaths: Path[];
  morePaths: number;
}

/** The part of the size map that a link in the summary zooms to. With no field set, it is the whole map. */
export interface MapLink {
  /** An index into `components`, or one past its end for the files that are in none. */
  component?: number;
  target?: string;
  file?: string;
  /** A kernel family, or the name of a category of bytes such as `GPU debug info`. */
  family?: string;
}

export interface Path {
  path: string;
  shortPath: string;
}

/** The coverage and the unpacked code of one target. */
export interface Cell extends Change, Omit<TargetCoverage, 'target'> {
  /** Set if the sizes are of packed files, such as AOTriton's. Those are left out of the target's unpacked total. */
  isPacked?: true;
}

export interface TargetData extends Cell {
  target: string;
  product?: string;
  required: boolean;
}

export interface ComponentData extends Path {
  /** Why the component's row in the coverage grid may look empty, such as `removed`. */
  remark?: string;
  /** Whether the head's file could not be read, in which case no change in size is shown. */
  isUnread: boolean;
  /** The component's cell for each of `targets`, or null where it has neither code nor a finding. */
  cells: (Cell | null)[];
}

/** A compressed list, split into chunks. Each chunk is a JSON array, gzipped and in base64. */
export type Packed = string[];

/** The name of an item in the size map: a kernel, or a category of other bytes such as debug info. */
export interface Label {
  text: string;
  /** The index of its kernel family's name in `details.families`. */
  family: number;
  /** The category of bytes that the label stands for. Absent if the label names a kernel. */
  part?: SizeLabel;
  /** What a renamed kernel was called on base. */
  was?: string;
}

/** The sizes within one file for one target. A library is split into its source files, if it names them. */
export interface MapPlace {
  /** An index into `components`, or one past its end for the files that are in none. */
  component: number;
  /** The GPU target, or an empty string for bytes that all targets share, such as host code. */
  target: string;
  /** The group that the file belongs to in its folder, such as Tensile's `Type_HH`. Empty for most files. */
  group: string;
  file: string;
  /** The factor that turns the unpacked size of this file's GPU code into its installed size, on each side. */
  scale: Change;
  /** Indexes into `labels`. `base` and `head` hold each one's bytes: unpacked for GPU code, and otherwise installed. */
  label: number[];
  base: number[];
  head: number[];
  /** The label indexes of the kernels that were added, removed or edited for this target. */
  changed?: number[];
  /** The label indexes of the kernels that base and head both have, with different code. */
  edited?: number[];
}
