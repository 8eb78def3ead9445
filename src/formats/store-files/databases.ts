import { checksumOf } from '../../bytes/checksum.js';
import type { StoreFacts } from '../../inventory/store-files.js';
import type { Format } from '../format.js';
import { placeholderOf } from '../passed-over.js';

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
