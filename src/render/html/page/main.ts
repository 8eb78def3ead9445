import { baseName } from '../../../util/paths.js';
import type { MapLink, PageData } from '../page-data.js';
import { button, el } from './dom.js';
import { Explorer } from './explorer.js';
import { drawCoverage } from './grid.js';
import { type Model, modelOf } from './slices.js';
import { drawCauses, drawSummary, type Open } from './summary.js';
import type { View } from './view.js';
import type { Zoom } from './zoom.js';

const data = JSON.parse(document.getElementById('data')!.textContent) as PageData;
// The summary is drawn at once, while the map's data is still being unpacked.
const loading = modelOf(data).then((model) => ({ model, explorer: new Explorer(model, data.omissions) }));
const show = (viewOf: (model: Model) => Partial<View>): void =>
  void loading.then(({ model, explorer }) => explorer.open(viewOf(model)));

const open: Open = (link) => show((model) => ({ steps: stepsTo(link, model) }));

const placeholder = el('p.empty', 'Unpacking the size map…');
document.body.ariaBusy = 'true';
document.body.append(
  drawSummary(data),
  data.why ? drawCauses(data.why, data.causeLinks, open) : '',
  data.components.length > 0 ? drawCoverage(data, open) : '',
  placeholder,
);

loading
  .then(({ model, explorer }) => {
    placeholder.replaceWith(model.labels.length > 0 ? explorer.element : '');
    linkNames(model);
    if (location.hash) explorer.element.scrollIntoView();
  })
  .catch((error: unknown) => placeholder.replaceChildren(`The size map could not be drawn: ${String(error)}`))
  .finally(() => (document.body.ariaBusy = 'false'));

/** Returns the zoom steps that lead to a link's component, target, file and family, skipping any that the map lacks. */
function stepsTo({ component = -1, target = '', file = '', family }: MapLink, { names }: Model): Zoom[] {
  const steps = [
    { level: 'component', key: component },
    { level: 'target', key: names.target.indexOf(target) },
    { level: 'file', key: names.file.indexOf(file) },
    // A kernel that is not a template is listed with its parameters, so `foo` must match `foo(int)`.
    { level: 'family', key: names.family.findIndex((each) => each === family || each.startsWith(`${family}(`)) },
  ] as const;
  return steps.filter(({ key }) => key >= 0);
}

/** Turns each file or kernel name in the findings into a link that searches the size map, if the map has that name. */
function linkNames({ names: { component, group, file, family, kernel } }: Model): void {
  const known = new Set([
    ...component,
    ...group,
    ...file.map(baseName),
    ...family.flatMap((name) => [name, name.replace(/(?<=\w)\(.*/, '')]),
  ]);
  const link = (): void => {
    for (const code of document.querySelectorAll('.findings code:not(:has(button))')) {
      const query = code.textContent;
      if (known.has(query) || /\w<?…/.test(query) || kernel.includes(query))
        code.replaceChildren(button('link', () => show(() => ({ query })), query));
    }
  };
  link();
  document.querySelector('header .more')!.addEventListener('click', link);
}
