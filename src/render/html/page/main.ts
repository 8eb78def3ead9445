import { baseName } from '../../../util/paths.js';
import type { PageData } from '../page-data.js';
import { button, el } from './dom.js';
import { Explorer } from './explorer.js';
import { drawCoverage, type Open } from './grid.js';
import { type Model, modelOf } from './slices.js';
import { drawCauses, drawSummary } from './summary.js';
import type { View } from './view.js';
import type { Step } from './zoom.js';

const data = JSON.parse(document.getElementById('data')!.textContent) as PageData;
// The summary is drawn at once, while the map's data is still being unpacked.
const loading = modelOf(data).then((model) => ({ model, explorer: new Explorer(model, data.omissions) }));
const show = (viewOf: (model: Model) => Partial<View>): void =>
  void loading.then(({ model, explorer }) => explorer.open(viewOf(model)));

const open: Open = ({ component, target, isPacked }) =>
  show(({ names }) => {
    const steps: Step[] = [
      { level: 'component', key: component ?? -1 },
      { level: 'target', key: names.target.indexOf(target ?? '') },
    ];
    return {
      steps: steps.filter((step) => 'key' in step && step.key >= 0),
      ...(isPacked && { measure: 'installed' }),
    };
  });

const placeholder = el('p.empty', 'Unpacking the size map…');
document.body.ariaBusy = 'true';
document.body.append(
  drawSummary(data),
  data.explanation ? drawCauses(data.explanation, () => show(() => ({ measure: 'installed', byChange: true }))) : '',
  data.components.length > 0 ? drawCoverage(data, open) : '',
  placeholder,
);

loading
  .then(({ model, explorer }) => {
    placeholder.replaceWith(model.labels.length > 0 ? explorer.element : '');
    linkNames(model);
    linkCauses(model);
    if (location.hash) explorer.element.scrollIntoView();
  })
  .catch((error: unknown) => placeholder.replaceChildren(`The size map could not be drawn: ${String(error)}`))
  .finally(() => (document.body.ariaBusy = 'false'));

/** A cause leads to the bytes that it is made of. */
function linkCauses({ causes }: Model): void {
  document.querySelectorAll('.causes li > p').forEach((words, cause) => {
    if (causes[cause])
      words.replaceChildren(
        button('link', () => show(() => ({ cause, measure: 'installed', byChange: true })), ...words.childNodes),
      );
  });
}

/** A name in a finding leads to its bytes, if the map has any. */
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
