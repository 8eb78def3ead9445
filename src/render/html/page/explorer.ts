import type { Change } from '../../../report/report.js';
import { formatSize, plural, shorten } from '../../../util/words.js';
import { drawChange, TRENDS } from './change.js';
import { Controls } from './controls.js';
import { button, el, filled, marked } from './dom.js';
import { type Matches, search } from './search.js';
import { groupOf, isDivided, type Level, LEVELS, type Measure, type Model, type Slice } from './slices.js';
import { drawTable } from './table.js';
import { drawTiles } from './treemap.js';
import { hashOf, type View, viewFrom } from './view.js';
import { isRun, nameOfStep, type Zoom, within } from './zoom.js';

/** The legend of the map when there is no base. Each key also names a colour in the style sheet. */
const PARTS = {
  kernels: 'Kernel code',
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata and indexes',
  symbols: 'Symbols',
  same: 'The rest',
};

/** The scroll offset, table length and focused element, saved in the browser's history so that Back restores them. */
interface ScrollState {
  scroll: number;
  rows: number;
  focused: string;
}

const HINT = 'Point at a tile for its full name. Click to zoom in; Escape zooms out.';

/** The map and its table, with the search and the zoom that narrow both. */
export class Explorer {
  readonly element: HTMLElement;
  private readonly controls: Controls;
  private readonly trail = el('nav.trail');
  private readonly total = el('p.total');
  private readonly whole = el('p.whole.code');
  private readonly widened = el(
    'p.quiet',
    'The chosen measure does not count these bytes, so their installed size is shown.',
  );
  private readonly map = el('div.map');
  private readonly pointed = el('p.pointed');
  private readonly table = el('div');
  private view: View;
  private shown: Slice[] = [];

  constructor(
    private readonly model: Model,
    omissions: string[],
  ) {
    this.view = viewFrom(location.hash, model);
    this.controls = new Controls(
      model.hasBase,
      (change, replace) => this.go(change, replace),
      () => this.element.scrollIntoView(),
    );
    const legend = Object.entries(model.hasBase ? { ...TRENDS, edited: 'Code changed' } : PARTS);
    this.element = el(
      'section.explorer',
      el('h2', 'Size map'),
      ...omissions.map((text) => el('p.omission', ...marked(text))),
      this.controls.element,
      el('div.position', this.trail, this.total),
      this.widened,
      this.whole,
      this.map,
      el('ul.legend', ...legend.map(([name, text]) => el('li', filled(el(`i.${name}`), name), text))),
      this.pointed,
      this.table,
    );
    Object.assign(this.trail, { tabIndex: -1, ariaLabel: 'Zoom' });
    Object.assign(this.map, { role: 'img', ariaLabel: 'Treemap of the sizes that the table below lists' });
    this.total.role = 'status';
    document.addEventListener('keydown', ({ key, target }) => {
      const isClearing = target instanceof HTMLInputElement && target.type === 'search' && target.value !== '';
      if (key === 'Escape' && !isClearing && this.view.steps.length > 0) this.zoom(this.view.steps.slice(0, -1));
    });
    addEventListener('hashchange', () => {
      const view = viewFrom(location.hash, model);
      if (hashOf(view) !== hashOf(this.view)) this.restore(view, history.state as ScrollState | null);
    });
    // Scrolling on Back is done by `restore`, because the browser would scroll before the view is drawn.
    history.scrollRestoration = 'manual';
    new ResizeObserver(() => this.drawMap()).observe(this.map);
    this.draw(this.view);
  }

  /** Shows the part of the map that a link points to. Filters are reset, so that the size shown matches the link's. */
  open(view: Partial<View>): void {
    this.go({ ...viewFrom('', this.model), ...view });
    this.reveal();
  }

  private zoom(steps: Zoom[]): void {
    this.go({ steps, list: undefined });
  }

  private go(change: Partial<View>, replace = false): void {
    const old = this.view;
    const view = { ...old, ...change };
    // These controls reorder the tiles, so any zoom into a tile such as "kernels 20 to 50" is dropped.
    if (view.measure !== old.measure || view.byChange !== old.byChange || view.onlyChanged !== old.onlyChanged)
      view.steps = view.steps.filter((step) => !isRun(step));
    const focused = document.activeElement?.id ?? '';
    history.replaceState(
      { scroll: scrollY, rows: this.table.querySelectorAll('tbody tr').length, focused } satisfies ScrollState,
      '',
    );
    this.draw(view);
    if (replace) location.replace(hashOf(this.view));
    else location.hash = hashOf(this.view);
    // Drawing replaces the button that was pressed, so the new one gets the focus.
    document.getElementById(focused)?.focus();
    if (change.steps && change.query === undefined) this.reveal();
  }

  private restore(view: View, position: ScrollState | null): void {
    this.draw(view, position?.rows || undefined);
    if (!position) return;
    document.getElementById(position.focused)?.focus({ preventScroll: true });
    scrollTo(0, position.scroll);
  }

  private reveal(): void {
    this.trail.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }

  /** Returns the bytes that a view shows. If the chosen measure counts none of them, installed size is used. */
  private find(view: View, measure = view.measure): Matches & { measure: Measure } {
    const { onlyChanged, query, steps, byChange } = view;
    const all = this.model.slicesIn(measure);
    const found = search(this.model, onlyChanged ? all.filter(({ isChanged }) => isChanged) : all, query);
    const slices = within(found.slices, steps, byChange);
    if (slices.length === 0 && measure !== 'installed') return this.find(view, 'installed');
    return { slices, level: found.level, measure: slices.length > 0 ? measure : view.measure };
  }

  private draw(view: View, rows?: number): void {
    const found = this.find((this.view = view));
    this.widened.hidden = found.measure === view.measure;
    const slices = (this.shown = found.slices);
    this.element.classList.toggle('searching', view.query !== '' && view.steps.length === 0);
    this.controls.show(view);
    this.drawPosition(view, found.measure);
    this.drawMap();
    const level = view.list ?? levelToList(found, view.steps);
    const go = (change: Partial<View>): void => this.go(change);
    this.table.replaceChildren(...(slices.length > 0 ? drawTable(this.model, slices, level, view, go, rows) : []));
  }

  private drawPosition({ steps, onlyChanged }: View, measure: Measure): void {
    const { model, shown } = this;
    const links = steps.flatMap((step, index) => [
      ' › ',
      button('link', () => this.zoom(steps.slice(0, index + 1)), shorten(nameOfStep(step, model), 70)),
    ]);
    const showAll = (): void => this.open({ ...this.view, steps: [], query: '', list: undefined });
    this.trail.replaceChildren(button('link', showAll, 'Everything'), ...links);

    const kernels = new Set<number>();
    for (const { kernel, head } of shown)
      if ((head > 0 || onlyChanged) && !model.labels[kernel]!.part) kernels.add(kernel);
    const hasUnnamed = shown.some(({ kernel }) => model.labels[kernel]!.part === 'kernels');
    const sizes = groupOf(shown);
    this.total.replaceChildren(
      kernels.size > 0
        ? `${hasUnnamed ? 'over ' : ''}${plural(kernels.size, onlyChanged ? 'changed kernel' : 'distinct kernel')} · `
        : '',
      el('b', formatSize(sizes.head)),
      measure === 'installed' ? ' installed ' : ' unpacked ',
      model.hasBase ? drawChange(sizes) : '',
    );

    // When the view holds a single kernel, its full name and location are shown, so that they can be copied.
    this.whole.hidden = shown.length === 0 || isDivided(shown, 'kernel');
    if (this.whole.hidden) return;
    const where = LEVELS.filter((level) => level !== 'group' && level !== 'family' && !isDivided(shown, level));
    const { was } = model.labels[shown[0]!.kernel]!;
    const names = new Set(where.map((level) => model.names[level][shown[0]![level]]));
    this.whole.replaceChildren(el('span', [...names].join(' › ')), was ? el('small', `was ${was}`) : '');
  }

  private drawMap(): void {
    const { map, shown, model, view } = this;
    this.pointed.replaceChildren(el('i.quiet', HINT));
    if (shown.length === 0) return map.replaceChildren(el('p.empty', 'Nothing matches.'));
    if (!map.isConnected) return;
    if (view.byChange && shown.every(({ base, head }) => base === head))
      return map.replaceChildren(el('p.empty', 'Nothing here changed in size.'));
    const point = (steps: Zoom[], sizes: Change): void => {
      const where = steps.slice(view.steps.length).map((step) => nameOfStep(step, model));
      this.pointed.replaceChildren(
        el('b', formatSize(sizes.head), ' ', model.hasBase && drawChange(sizes)),
        el('span', ` ${where.join(' › ')}`),
      );
    };
    const box = { width: map.clientWidth, height: map.clientHeight };
    const options = { model, byChange: view.byChange, zoom: (steps: Zoom[]) => this.zoom(steps), point };
    map.replaceChildren(...drawTiles(shown, view.steps, box, options));
  }
}

/** Chooses whether the table lists kernels, files, targets or so on: what was opened or searched for, if anything. */
function levelToList({ slices, level }: Matches, steps: Zoom[]): Level {
  const last = steps.at(-1);
  if (last && isRun(last)) return last.level;
  if (!last && level) return level;
  return (
    (['family', 'kernel', 'target', 'component', 'file'] as const).find((each) => isDivided(slices, each)) ?? 'kernel'
  );
}
