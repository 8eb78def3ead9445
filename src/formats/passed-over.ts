// Files that are known by their name or first bytes, and are not opened.
import { checksumOf } from '../bytes/checksum.js';
import { hasMagic } from '../bytes/fields.js';
import { unsupported } from '../bytes/format-error.js';
import { isZero } from '../bytes/search.js';
import { ByteSource } from '../bytes/source.js';
import type { FileRecord, SkipReason } from '../inventory/inventory.js';
import type { StoreFacts } from '../inventory/store-files.js';
import { baseName } from '../util/paths.js';
import { type Format, HEAD_SIZE } from './format.js';
import { isBitcode } from './images/image.js';

/** Files that may hold device code which we cannot look at. Each kind becomes one notice. */
export const passedOver: Format[] = [
  skip('bitcode', isBitcode),
  skip('thin-archive', (head) => hasMagic(head, '!<thin>\n')),
];

const ISO_MARK_OFFSET = 32_769;
/** Comments, and then the two directives that PTX starts with. */
const PTX = /^(\s|\/\/.*\n)*\.version\s+\d+\.\d+\s+\.target\s/;

/** Forms that may hold device code, and that are known by sight but not read. */
export const unread: Format[] = [
  notRead('loose PTX', (head) => head.includes('.version') && PTX.test(head.toString('latin1'))),
  notRead(
    'a self-extracting installer',
    (head) => hasMagic(head, '#!') && /Makeself|\n# NAME: .*\n# VER: /.test(head.toString()),
  ),
  notRead('a Windows installer', (head, path) => hasMagic(head, '\xd0\xcf\x11\xe0') && /\.ms[imp]$/i.test(path)),
  notRead('a Windows disk image', (head) => hasMagic(head, 'MSWIM\0') || hasMagic(head, 'vhdxfile')),
  notRead('a QCOW disk image', (head) => hasMagic(head, 'QFI\xfb')),
  notRead('a VMDK disk image', (head) => hasMagic(head, 'KDMV')),
  notRead('an Apptainer image', (head) => hasMagic(head, 'SIF_MAGIC', 32)),
  notRead('a xar archive', (head) => hasMagic(head, 'xar!\0')),
  notRead('a Nix archive', (head) => hasMagic(head, 'nix-archive-1', 8)),
  notReadPastHead('an ISO image', /\.iso$/i, ISO_MARK_OFFSET, 'CD001'),
  notReadPastHead('an ISO image', /\.iso$/i, ISO_MARK_OFFSET, 'BEA01'),
  notReadPastHead('an EROFS image', /\.erofs$/i, 1024, '\xe2\xe1\xf5\xe0'),
];

const DEVICE_OR_PACKAGE_NAME =
  /\.((hsaco|co|cubin|fatbin)(\.(gz|xz|zstd?|bz2))?|kpack|dll|whl|deb|rpm|conda|zip|tgz|tar(\.\w+)?)$/i;
/** Linker scripts and other text have these names too. */
const HOST_NAME = /\.(so(\.\d+)*|a|o|obj|lib|pyd)$/;
/** Names that promise nothing, and yet are given to binaries. A version at the end is no extension. */
const OTHER_BINARY_NAME =
  /\.(bin|out|exe|elf|node|dylib|plugin|mex\w+|hipfb|hsa|aks2|kdb|pyz|pex|egg|jar|txz|tbz2?|tzst|cpio|run|appimage|x86_64|so\..+|\d[\w-]*)$/i;
/** UTF-8 without control characters. The head may end in the middle of a character. */
const TEXT = /^[\s!-~\xa0-\ufffc]+\ufffd?$/;
/** HTML, the XML or JSON of an object store, or a bare status line. */
const ERROR_PAGE =
  /^\ufeff?\s*(<(!doctype|html|head|\?xml|error|h1)|\{\s*"(message|error|detail|code)|(\d{3}\W+)?(not found|forbidden|unauthorized|access denied|bad gateway))/i;
/** A member of a Windows import library, Mach-O in one or several architectures, and WebAssembly. */
const NO_GPU_CODE = ['\0\0\xff\xff\0\0', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe', '\0asm'];

/** For a name that promises a binary, when no format knows the content: an empty download, say. */
export const misnamed: Format = {
  kind: 'other',
  headOnly: true,
  matches(head, path) {
    if (placeholderOf(ByteSource.ofBytes(head)) === 'lfs' && mayBeBinary(path)) return true;
    const isPromised =
      DEVICE_OR_PACKAGE_NAME.test(path) ||
      (HOST_NAME.test(path) && (!TEXT.test(head.toString()) || fillerOf(head) !== undefined));
    return isPromised && !NO_GPU_CODE.some((magic) => hasMagic(head, magic));
  },
  read(source, { record }) {
    record.skipped = 'misnamed';
    record.filler = fillerOf(source.peek(0, HEAD_SIZE));
    record.placeholder = record.filler ? 'empty' : placeholderOf(source);
  },
};

/** What stands in the place of a file that was not built or not fetched. */
export function placeholderOf(source: ByteSource): FileRecord['placeholder'] {
  if (source.size === 0) return 'empty';
  return hasMagic(source.peek(0, 32), 'version https://git-lfs') ? 'lfs' : undefined;
}

export const PLACEHOLDER_WORDS = { empty: 'it is empty', lfs: 'it is a Git LFS pointer' };

/** What a crash or a failed download leaves in the place of a file. */
function fillerOf(head: Buffer): string | undefined {
  if (head.length > 0 && isZero(head)) return 'zeros';
  return ERROR_PAGE.test(head.toString()) ? 'an error page' : undefined;
}

/** Whether a name leaves it open that the file is a binary or a package. */
export function mayBeBinary(path: string): boolean {
  const name = baseName(path);
  return [name, name.replace(/\.(gz|xz|zstd?|bz2)$/, '')].some(
    (each) =>
      !each.includes('.') || [DEVICE_OR_PACKAGE_NAME, HOST_NAME, OTHER_BINARY_NAME].some((form) => form.test(each)),
  );
}

function skip(reason: SkipReason, matches: Format['matches']): Format {
  return { kind: 'other', headOnly: true, matches, read: (_, file) => void (file.record.skipped = reason) };
}

function notRead(form: string, matches: Format['matches']): Format {
  return { kind: 'other', headOnly: true, matches, read: (_, file) => void (file.record.unread = form) };
}

/** In a package, only a member with the usual name is unpacked far enough to see the magic. */
function notReadPastHead(form: string, usualName: RegExp, offset: number, magic: string): Format {
  const matches: Format['matches'] = (_, path, whole) =>
    whole ? hasMagic(whole.peek(offset, magic.length), magic) : usualName.test(path);
  return { ...notRead(form, matches), headOnly: false };
}

/** SQLite files of ready-made kernels. The libraries compile what they lack, so the files are not opened. */
export const databases: Format[] = [
  database('miopen', /\.kdb(\.bz2)?$/),
  database('rocfft', /(^|\/)rocfft_kernel_cache\.db$/),
];

function database(library: NonNullable<StoreFacts['database']>, name: RegExp): Format {
  return {
    kind: 'other',
    matches: (_, path) => name.test(path),
    read(source, { record, options }) {
      record.database = library;
      record.placeholder = placeholderOf(source);
      if (options.kernels) record.digest = checksumOf(source) >>> 0;
    },
  };
}

/** Packages that we know by sight and cannot open. They may hold anything, so they must not pass. */
const FORMS: [name: string, matches: (head: Buffer) => boolean][] = [
  ['7-Zip', (head) => hasMagic(head, "7z\xbc\xaf'\x1c")],
  ['RAR', (head) => hasMagic(head, 'Rar!\x1a\x07')],
  ['LZ4 frames', (head) => hasMagic(head, '\x04\x22\x4d\x18') || hasMagic(head, '\x02\x21\x4c\x18')],
  ['lzip', (head) => hasMagic(head, 'LZIP\x01')],
  ['lzop', (head) => hasMagic(head, '\x89LZO\0')],
  ['Unix compress', (head) => hasMagic(head, '\x1f\x9d\x90')],
  ['a Windows cabinet', (head) => hasMagic(head, 'MSCF\0\0\0\0')],
  ['SquashFS', (head) => hasMagic(head, 'hsqs') && hasMagic(head, '\x04\0\0\0', 28)],
  ['the old cpio format', (head) => /^070707[0-7]{70}/.test(head.toString('latin1', 0, 76))],
];

export const unopened: Format = {
  kind: 'package',
  matches: (head) => FORMS.some(([, matches]) => matches(head)),
  read(source) {
    const head = source.peek(0, 128);
    throw unsupported(`${FORMS.find(([, matches]) => matches(head))![0]}, which fatcheck does not open`);
  },
};

/** A stream that holds less than a file's head is no longer than this. */
const MAX_TINY_LZMA = 2 * HEAD_SIZE;

/** Data files use this form too, so only one that holds a binary or an archive is refused. */
export const oldLzma: Format = {
  kind: 'package',
  matches: (head, path) =>
    hasMagic(head, '\x5d\0') && head[13] === 0 && (hasMagic(head, '\xff'.repeat(8), 5) || /\.(lzma|tlz)$/.test(path)),
  async read(source, file): Promise<'foreign'> {
    const name = baseName(file.record.path)
      .replace(/\.lzma$/, '')
      .replace(/\.tlz$/, '.tar');
    const start = (await import('../bytes/xz-block.js')).startOfLzma(source, HEAD_SIZE);
    const isKnown = start.length > 0 || source.size <= MAX_TINY_LZMA;
    if (isKnown && !file.recognises(start, name)) return 'foreign';
    throw unsupported('the old .lzma format, which fatcheck does not open');
  },
};
