// Renders JUnit XML. CI servers track a test across builds by its name, so names hold no version and no offset.
import type { Component } from '../analysis/component.js';
import type { Outcome } from '../judge/outcome.js';
import { type JudgedFinding, targetsOf, WHOLE_SCAN } from '../report/finding.js';
import { policies, type Policy } from '../rules/policy.js';
import { overlap } from '../targets/serves.js';
import { byTarget } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { baseName, TOP_FOLDER } from '../util/paths.js';
import { uniqueNamer } from '../util/unique-names.js';
import { withoutNumbers, withoutVersions } from '../util/versions.js';
import { logText } from './escape.js';
import { homeFinder } from './homes.js';
import { renderFinding } from './text.js';

interface TestCase {
  /** A component's path, or the path of findings that belong to no component. */
  path: string;
  /** What the test case is about: a target, or the rule of a finding that names no target. */
  topic: string;
  findings: JudgedFinding[];
  /** Whether part of the component's code could not be read. */
  isUnread?: boolean;
}

export function* renderJunit({ build, report, findings }: Outcome): Generator<string> {
  const policyFor = policies(report.settings);
  const byPath = groupBy(findings, homeFinder(build.components));
  const components = new Map(build.components.map((component) => [component.path, component]));
  const paths = distinct([...components.keys(), ...byPath.keys()]);
  const cases = paths.flatMap((path) => {
    const [component, own] = [components.get(path), byPath.get(path) ?? []];
    const targets = component ? targetsToTest(component, policyFor(component)) : [];
    const isUnread = component && component.state !== 'read';
    return [...targetCases(path, targets, own).map((each) => ({ ...each, isUnread })), ...otherCases(path, own)];
  });

  const classNames = lastingNames(paths);
  const unique = numberRepeats();
  const verdicts = cases.map(verdictOf);
  const count = (tag: string): number => verdicts.filter((verdict) => verdict?.tag === tag).length;
  const totals = { name: 'fatcheck', tests: cases.length, failures: count('failure'), errors: 0 };
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes(totals)}>\n  <testsuite${attributes({ ...totals, skipped: count('skipped') })}>\n`;
  for (const [index, { path, topic, findings: own }] of cases.entries()) {
    const classname = classNames.get(path)!;
    const verdict = verdicts[index];
    const others = own.filter(({ status }) => status !== 'failing');
    const children = [
      ...(verdict ? [element(verdict.tag, verdict.attributes, verdict.findings)] : []),
      ...(others.length > 0 ? [element('system-out', {}, others)] : []),
    ];
    const start = `    <testcase${attributes({ classname, name: unique(`${classname}: ${logText(topic)}`) })}`;
    yield children.length > 0 ? `${start}>\n${children.join('')}    </testcase>\n` : `${start}/>\n`;
  }
  if (report.needsSummary) yield `    <system-out>${xmlText(report.needsSummary)}</system-out>\n`;
  yield '  </testsuite>\n</testsuites>\n';
}

/** Returns the targets that get a test case: the component's own, and the required GPUs that it serves. */
function targetsToTest(component: Component, { required }: Policy): string[] {
  const asked = component.traits.demand === 'listed' ? required : [];
  return distinct([...component.targets, ...asked.filter((target) => component.coverage(target).served > 0)]);
}

/** Makes a test case for each target. A finding for `gfx90a` goes to `gfx90a:xnack+` and the like if need be. */
function targetCases(path: string, targets: string[], findings: JudgedFinding[]): TestCase[] {
  const topicsOf = (finding: JudgedFinding): string[] =>
    targetsOf(finding).flatMap((named) => {
      const isAbsent = finding.rule === 'missing-target' || finding.rule === 'lost-target';
      const modes = isAbsent || targets.includes(named) ? [] : targets.filter((target) => overlap(target, named));
      return modes.length > 0 ? modes : [named];
    });
  const named = groupBy(
    findings.flatMap((finding) => distinct(topicsOf(finding)).map((topic) => ({ topic, finding }))),
    ({ topic }) => topic,
  );
  return distinct([...targets, ...named.keys()])
    .sort(byTarget)
    .map((topic) => ({ path, topic, findings: named.get(topic)?.map(({ finding }) => finding) ?? [] }));
}

function otherCases(path: string, findings: JudgedFinding[]): TestCase[] {
  return findings
    .filter((finding) => targetsOf(finding).length === 0)
    .map((finding) => {
      const file = finding.path === path ? undefined : withoutVersions(baseName(finding.path));
      return { path, topic: [finding.rule, finding.cause, file].filter(Boolean).join(' '), findings: [finding] };
    });
}

interface CaseResult {
  tag: 'failure' | 'skipped';
  attributes: Record<string, string>;
  findings: JudgedFinding[];
}

/** Returns a test case's failure or skip, or undefined for a pass. A waived error or unread code makes it a skip. */
function verdictOf({ findings, isUnread }: TestCase): CaseResult | undefined {
  const failing = findings.filter(({ status }) => status === 'failing');
  if (failing[0])
    return { tag: 'failure', attributes: { type: failing[0].rule, message: failing[0].message }, findings: failing };
  const skipped = (message: string): CaseResult => ({ tag: 'skipped', attributes: { message }, findings: [] });
  const excused = findings.find(({ severity }) => severity === 'error');
  if (excused) return skipped(excused.waived === undefined ? excused.message : `Waived: ${excused.waived}`);
  return isUnread ? skipped('Not all of its code could be read.') : undefined;
}

/** Maps each path to a test class name without versions. The 5 of a package `libfoo5` goes too, unless names clash. */
function lastingNames(paths: string[]): Map<string, string> {
  const nameOf = (path: string, ofPackage: (name: string) => string): string => {
    if (path === WHOLE_SCAN) return 'whole scan';
    const parts = path.split('!/').map(withoutVersions);
    const names = [...parts.slice(0, -1).map(ofPackage), parts.at(-1)!].flatMap((part) => part.split('/'));
    return logText(names.filter(Boolean).join('/')) || TOP_FOLDER;
  };
  const unique = numberRepeats();
  return new Map(
    [...groupBy(paths, (path) => nameOf(path, withoutNumbers))].flatMap(([name, alike]) =>
      alike.map((path) => [path, unique(alike.length === 1 ? name : nameOf(path, (same) => same))]),
    ),
  );
}

/** Returns a function that makes repeated names unique: `name`, then `name (2)`, and so on. */
function numberRepeats(): (name: string) => string {
  return uniqueNamer((count) => ` (${count})`);
}

function element(tag: string, values: Record<string, string>, findings: JudgedFinding[]): string {
  const text = findings.flatMap((finding) => renderFinding(finding).map(xmlText)).join('\n');
  return `      <${tag}${attributes(values)}${text ? `>${text}</${tag}>` : '/>'}\n`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${xmlText(String(value))}"`)
    .join('');
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Escapes text for XML, which cannot hold U+FFFE or U+FFFF. It also breaks `[[ATTACHMENT|path]]`, a CI command. */
function xmlText(text: string): string {
  return logText(text)
    .replace(/[\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`)
    .replace(/\[(?=\[ATTACHMENT\|)/g, '[ ')
    .replace(/[&<>"]/g, (character) => ENTITIES[character]!);
}
