import type { PageData } from '../page-data.js';
import { Explorer } from './explorer.js';
import { drawGrid } from './grid.js';
import { groupOf, slicesOf } from './slices.js';
import { drawSummary } from './summary.js';

const data = JSON.parse(document.getElementById('data')!.textContent) as PageData;
const slices = slicesOf(data);
const explorer = new Explorer(slices, data.hasBase);

document.body.append(drawSummary(data, groupOf(slices)));
if (data.components.length > 0) document.body.append(drawGrid(data, (focus) => explorer.zoom(focus)));
if (slices.length > 0) document.body.append(explorer.element);
