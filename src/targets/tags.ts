// A tag is the part of a file's, folder's or package's name that says which GPUs it is for. `generic` is one too.
import { FAMILIES } from './families.js';
import { normaliseTarget, vendorOf } from './target.js';

const FEATURES = '(?:[-_:](?:sramecc|xnack)(?:[+-](?![a-z\\d]))?)*';
const FORMS = [
  `gfx\\d+(?:-\\d+)?-generic${FEATURES}`,
  'gfx1\\d_\\d(?![\\d.])',
  `gfx\\d[\\da-fx]{0,4}(?:[-_](?:all|dcgpu|dgpu|igpu|strict))?${FEATURES}`,
  '(?:dcgpu|dgpu|igpu)[-_]all',
  'sm_?\\d{2,3}[af]?',
];
const TAG = `(?<![a-z\\d])(?:${FORMS.join('|')}|generic)(?![a-z\\d])`;
const TAGS = new RegExp(TAG, 'gi');
const TAGS_WITH_SEPARATOR = new RegExp(`[-_.]${TAG}|${TAG}[-_./]?`, 'gi');
const FOLDER = new RegExp(`^(?:amd-)?(?:${FORMS.join('|')}|amdgcnspirv|compute_\\d+[af]?)(?:v\\d)?$`, 'i');

/** The innermost tag of a path. */
export function tagOf(path: string): string | undefined {
  return path.match(TAGS)?.at(-1);
}

/** What the names for different GPUs have in common, and share with a name that has no tag. */
export function withoutTags(path: string): string {
  return path.replace(TAGS_WITH_SEPARATOR, '');
}

/** For people: `libconv_*.so`. */
export function withTagsStarred(path: string): string {
  return path.replace(TAGS, '*');
}

/** A folder's name that is nothing but a tag, such as `gfx942`, `amd-gfx11xx` or `gfx1250v0`. */
export function isTagFolder(name: string): boolean {
  return FOLDER.test(name);
}

/** Empty for a tag whose members are not known, such as `gfx11`. */
export function targetsOfTag(tag: string): readonly string[] {
  const word = tag.toLowerCase();
  const family = FAMILIES.get(word.replaceAll('_', '-')) ?? FAMILIES.get(`${word}-all`);
  const target = normaliseTarget(word.replace(/^sm_?/, 'sm_').replace(/[-_](?=sramecc|xnack)/g, ':'));
  return vendorOf(target) ? [target] : (family ?? []);
}
