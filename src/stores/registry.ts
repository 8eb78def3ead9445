import type { Store } from '../analysis/store.js';
import { aotriton } from './aotriton/aotriton.js';
import { database } from './database/database.js';
import { folder } from './folder/folder.js';
import { kpack } from './kpack/kpack.js';
import { library } from './library/library.js';
import { tensile } from './tensile/tensile.js';

/** The finders of components, most specific first, since each gets only the files that the earlier ones left. */
export const STORES: readonly Store[] = [kpack, tensile, aotriton, database, library, folder];
