// Writes a change of the settings into a config's text. Only the difference between two settings is applied, so the
// file keeps its comments and spellings, a second run changes nothing, and the edits of a matrix's legs add up.
import { diffArrays } from 'diff';
import { type Document, isAlias, isMap, isScalar, isSeq, type Node, visit, YAMLMap, YAMLSeq } from 'yaml';
import { byTarget } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { documentOf, NULLS, parseConfig } from './config-file.js';
import { editList } from './edit-list.js';
import { higherThan, LIMIT_NAMES, limitText } from './limits.js';
import { resolveSettings } from './resolve.js';
import { keyOf } from './schema.js';
import type { Override, Settings, Waiver } from './settings.js';
import { amongWaivers } from './waivers.js';

/** The top level of a config, or one override. */
type ConfigSection = Partial<Omit<Settings, 'overrides' | 'waivers'> & Override>;

export function editConfig(text: string, name: string, before: Settings, after: Settings): string {
  const editor = new Editor(text, name, before);
  editor.editSection(editor.root, editor.file, before, after);
  editor.editOverrides(after.overrides);
  editor.editWaivers(after.waivers);
  const edited = editor.toString();
  // The result is parsed to check it, since the new settings may come from an untrusted report.
  parseConfig(edited, name);
  return edited;
}

class Editor {
  readonly root: YAMLMap;
  /** The settings in the config file. They differ from those of the check if a flag overruled it or it has changed. */
  readonly file: Settings;
  private readonly parsed: Partial<Settings>;
  private readonly document: Document;
  private readonly unedited: string;
  private readonly aliased = new Map<Node, Node>();

  constructor(
    private readonly text: string,
    private readonly name: string,
    private readonly before: Settings,
  ) {
    this.parsed = parseConfig(text, name);
    this.file = resolveSettings(this.parsed);
    this.document = documentOf(text);
    if (!isMap(this.document.contents)) this.document.contents = new YAMLMap();
    this.root = this.document.contents as YAMLMap;
    if (this.root.items.length === 0) this.root.flow = false;
    this.unedited = this.print();
    visit(this.document, { Alias: (_, alias) => void this.aliased.set(alias, alias.resolve(this.document)!) });
  }

  editSection(map: YAMLMap, file: ConfigSection, was: ConfigSection, now: ConfigSection): void {
    const raised = higherThan(file, higherThan(was, now));
    for (const name of LIMIT_NAMES) if (raised[name] !== undefined) map.set(keyOf(name), limitText(raised[name]));
    if (now.coverage !== was.coverage) map.set('coverage', now.coverage);
    if (!now.targets && was.targets) map.delete('targets');
    if (!now.targets || now.targets.join() === was.targets?.join()) return;

    if (file.targets) {
      const old = was.targets ?? this.before.targets ?? [];
      const dropped = old.filter((gpu) => !now.targets!.includes(gpu));
      const added = now.targets.filter((gpu) => !old.includes(gpu) && !file.targets!.includes(gpu));
      if (isAlias(map.get('targets'))) map.set('targets', this.copyOf(map.get('targets') as Node));
      editList(this.document, map.get('targets', true) as Node, dropped, added);
    } else if (was.targets) {
      throw new UserError(`${this.name} lacks the \`targets\` that the check ran with. Is it the right config?`);
    } else {
      // The new override keeps the file's GPUs that this run's `targets` input left out, since other legs build them.
      const others = this.file.targets?.filter((gpu) => !this.before.targets?.includes(gpu)) ?? [];
      map.set('targets', [...now.targets, ...others].sort(byTarget).join(';'));
    }
  }

  editOverrides(overrides: Override[]): void {
    const byGlob = (list: Override[]): Map<string, Override> => new Map(list.map((each) => [each.path, each]));
    const before = byGlob(this.before.overrides);
    const after = byGlob(overrides);
    const items = this.itemsOf('overrides').map((map, index) => ({ map, file: this.file.overrides[index]! }));
    const lastItems = new Map(items.map((item) => [item.file.path, item]));
    for (const [path, now] of after) {
      const was = before.get(path);
      const item = lastItems.get(path) ?? { map: this.mapOf({ path }), file: { path } };
      if (was && !lastItems.has(path)) continue;
      if (!lastItems.has(path)) items.push(item);
      this.editSection(item.map, item.file, was ?? {}, now);
    }
    const kept = items.filter(({ file }) => after.has(file.path) || !before.has(file.path));
    this.setItems(
      'overrides',
      kept.map(({ map }) => map),
    );
  }

  editWaivers(waivers: Waiver[]): void {
    const wasThere = amongWaivers(this.before.waivers);
    const stays = amongWaivers(waivers);
    const isRemoved = (waiver: Waiver): boolean => wasThere(waiver) && !stays(waiver);
    const kept = this.itemsOf('waivers').filter((map, index) => {
      const own = resolveSettings({ waivers: [this.parsed.waivers![index]!] }).waivers;
      const dropped = own.filter(isRemoved).map(({ target }) => target!);
      if (dropped.length > 0 && dropped.length < own.length)
        editList(this.document, map.get('target', true) as Node, dropped, []);
      return dropped.length < own.length;
    });
    const anyReason = (waiver: Waiver): Waiver => ({ ...waiver, reason: '' });
    const isWritten = amongWaivers(this.file.waivers.filter((each) => !wasThere(each)).map(anyReason));
    const fresh = waivers.filter((each) => !wasThere(each) && !isWritten(anyReason(each)));
    const groups = groupBy(fresh, ({ rule, path, cause, target }) => [rule, path, cause, !target].join('\0'));
    const added = [...groups.values()].map((group) => {
      const { rule, path, cause, reason } = group[0]!;
      return this.mapOf({
        rule,
        path,
        target: group.map(({ target }) => target).join(';') || undefined,
        cause,
        reason,
      });
    });
    this.setItems('waivers', [...kept, ...added]);
  }

  toString(): string {
    visit(this.document, { Alias: (_, alias) => (alias.resolve(this.document) ? undefined : this.copyOf(alias)) });
    const printed = this.print();
    if (printed === this.unedited) return this.text;
    // The YAML printer normalises spaces, so lines that differ only in spacing are taken from the original text.
    const old = this.text.split(/\r\n?|\n/);
    const squeezed = (line: string): string => line.replace(/(?<=\S)\s+|^\s+$/g, '');
    const edited = printed.split('\n');
    let inOld = 0;
    let inEdited = 0;
    const lines = diffArrays(old.map(squeezed), edited.map(squeezed)).flatMap(({ count, added, removed }) => {
      const taken = added ? edited.slice(inEdited, inEdited + count) : removed ? [] : old.slice(inOld, inOld + count);
      if (!added) inOld += count;
      if (!removed) inEdited += count;
      return taken;
    });
    return lines.join(this.text.includes('\r\n') ? '\r\n' : '\n');
  }

  private print(): string {
    const indent = /^ +(?=[^\s#])/m.exec(this.text)?.[0].length ?? 2;
    const style = {
      indent,
      indentSeq: !/^- /m.test(this.text),
      flowCollectionPadding: !/: (&\w+ )?\[\S/.test(this.text),
    };
    return this.document.toString({ ...style, lineWidth: 0, singleQuote: null });
  }

  private mapOf(fields: object): YAMLMap {
    const map = this.document.createNode(fields) as YAMLMap;
    const [path, reason] = [map.get('path', true), map.get('reason', true)];
    if (isScalar(path)) path.type = 'QUOTE_SINGLE';
    if (isScalar(reason) && NULLS.includes(String(reason.value))) reason.type = 'QUOTE_SINGLE';
    return map;
  }

  private copyOf(alias: Node): Node {
    return Object.assign(this.aliased.get(alias)!.clone() as Node, { anchor: undefined });
  }

  /** Returns the entries under a key such as `waivers`. A single entry outside a list counts as a list of one. */
  private itemsOf(key: string): YAMLMap[] {
    const list = this.root.get(key, true);
    return (isSeq(list) ? list.items : isMap(list) ? [list] : []) as YAMLMap[];
  }

  private setItems(key: string, items: YAMLMap[]): void {
    const old = this.itemsOf(key);
    if (items.length === old.length && items.every((item, index) => item === old[index])) return;
    const pair = this.root.items.find((each) => isScalar(each.key) && each.key.value === key);
    if (items.length === 0 && !(pair!.key as Node).commentBefore) return void this.root.delete(key);
    const list = isSeq(pair?.value) && old.length > 0 ? pair.value : new YAMLSeq();
    // If the first entry is removed, its comment goes too. The YAML library stores that comment on the list.
    if (!items.includes(old[0]!)) list.commentBefore = undefined;
    this.root.set(key, Object.assign(list, { items }));
  }
}
