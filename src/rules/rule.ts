import type { Build } from '../build/build.js';
import type { Component } from '../build/component.js';
import type { Diff } from '../compare/diff.js';
import type { RuleId, Severity } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import type { PolicyFor } from './policy.js';

export interface Rule {
  /** What it finds, in a few words. */
  title: string;
  /**
   * `damage` is never intended: it cannot be lowered, no waiver is offered, and it fails `fail-on: new` with no base.
   * `gap`: a GPU lacks something that its loader needs. `size` and `advice` say nothing of what will load.
   */
  kind: 'damage' | 'gap' | 'size' | 'advice';
  /** Of a finding that states none. `gravest` is the worst that one may state, if that is worse. */
  severity: Severity;
  gravest?: Severity;
  /** It cannot fire with no base, so its waivers are not called unused then. */
  needsBase?: boolean;
  /** Its findings as part of a headline. Default: the title. */
  headline?(findings: Finding[]): string;
  /** What the coverage cell of a target that it names says, where counting units does not show it. */
  remark?: string;
  /** For a rule whose findings on one path tell one story in other figures: a sentence on the further targets. */
  alsoOn?: (targets: string) => string;
  /** Besides this, it gets the defects that the stores report under its id. */
  check?(context: Context): Iterable<Draft>;
  /** Weighs such a defect by what a store cannot know. Undefined drops it. */
  review?(defect: Draft, component: Component, context: Context): Draft | undefined;
}

export interface Context {
  build: Build;
  settings: Settings;
  /** Absent with no base. */
  diff?: Diff;
  /** Some input could not be read and no waiver says that it is of no interest, so any code may be there. */
  hasUnread(): boolean;
  /** What is required of a component, after overrides. */
  policyFor: PolicyFor;
  /** What earlier rules have said of a path, or of the whole scan, other than under a waiver that base already had. */
  reported(rules: RuleId[], path?: string): Finding[];
}

export interface Draft extends Omit<Finding, 'rule' | 'severity' | 'waived' | 'onBase'> {
  severity?: Severity;
  /** The component that it belongs to, if `path` may be that of a file in it. */
  component?: Pick<Component, 'path' | 'members'>;
  /** It comes from comparing, so it is always new. */
  compared?: boolean;
  /** The things at fault, if it has a list. It is old if base had each of them. */
  items?: string[];
  /** Tells apart findings that have one rule, path, target and cause. */
  key?: string;
  /** Otherwise it is old if base had the same finding, with at least this weight. Default: `units`, or 1. */
  weight?: number;
}
