import { formatSize, plural, shorten } from '../../../util/words.js';
import { drawChange, TRENDS } from './change.js';
import { button, el, input } from './dom.js';
import { groupOf, LEVELS, nameAt, search, within, type Focus, type Group, type Slice } from './slices.js';
import { drawTable } from './table.js';
import { drawTiles } from './treemap.js';

const PARTS = {
  kernels: 'Kernel code',
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata',
  symbols: 'Symbols',
  other: 'The rest, or mixed',
};

const HINT = 'Point at a tile for its full name. Click to zoom in; Escape zooms out.';

/** The map and its table, with the search and the zoom that narrow both. */
export class Explorer {
  readonly element: HTMLElement;
  private readonly trail = el('nav.trail');
  private readonly total = el('p.total');
  private readonly map = el('div.map');
  private readonly pointed = el('p.pointed');
  private readonly table = el('div');
  private readonly query = input(
    { type: 'search', placeholder: 'Search kernels, files and targets ( / )', ariaLabel: 'Search' },
    () => this.draw(),
  );
  private readonly kernelsOnly = input({ type: 'checkbox' }, () => this.draw());
  private readonly byChange = input({ type: 'checkbox' }, () => this.draw());
  private focus: Focus = {};
  private shown: Group = groupOf([]);

  constructor(
    private readonly slices: Slice[],
    private readonly hasBase: boolean,
  ) {
    const legend = Object.entries(hasBase ? TRENDS : PARTS).map(([name, text]) => el('li', el(`i.${name}`), text));
    this.element = el(
      'section',
      el('h2', 'Size map'),
      el(
        'div.controls',
        this.query,
        el('label', this.kernelsOnly, ' Kernel code only'),
        hasBase && el('label', this.byChange, ' Area shows what changed, removed code too'),
      ),
      el('div.position', this.trail, this.total),
      this.map,
      el('ul.legend', ...legend),
      this.pointed,
      this.table,
    );
    Object.assign(this.trail, { tabIndex: -1, ariaLabel: 'Zoom' });
    Object.assign(this.map, { role: 'img', ariaLabel: 'Treemap of the sizes that the table below lists' });
    this.total.role = 'status';
    document.addEventListener('keydown', (event) => this.onKey(event));
    new ResizeObserver(() => this.drawMap()).observe(this.map);
    this.draw();
  }

  zoom(focus: Focus): void {
    this.focus = focus;
    this.draw();
    // The button that was pressed is gone, and the keyboard's place would go with it.
    this.trail.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }

  private onKey(event: KeyboardEvent): void {
    if (event.target === this.query) return;
    const innermost = LEVELS.findLast((level) => this.focus[level]);
    if (event.key === 'Escape' && innermost) this.zoom({ ...this.focus, [innermost]: undefined });
    if (event.key === '/') {
      event.preventDefault();
      this.query.focus();
    }
  }

  private draw(): void {
    const { focus, hasBase } = this;
    const found = search(within(this.slices, focus), this.query.value);
    const slices = this.kernelsOnly.checked ? found.filter(({ label }) => label.part === 'kernels') : found;
    this.shown = groupOf(slices);
    const kernels = new Set(slices.filter(({ label, head }) => label.kernel && head > 0).map(({ label }) => label))
      .size;
    this.total.replaceChildren(
      kernels > 0 ? `${plural(kernels, 'distinct kernel')} · ` : '',
      el('b', formatSize(this.shown.head)),
      ' unpacked ',
      hasBase ? drawChange(this.shown) : '',
    );
    this.drawTrail();
    this.drawMap();
    this.table.replaceChildren(...(slices.length > 0 ? drawTable(slices, focus, hasBase, (to) => this.zoom(to)) : []));
  }

  private drawTrail(): void {
    const steps = [button('link', () => this.zoom({}), 'Everything')];
    let upTo: Focus = {};
    for (const level of LEVELS.filter((each) => this.focus[each])) {
      const focus = (upTo = { ...upTo, [level]: this.focus[level] });
      steps.push(button('link', () => this.zoom(focus), shorten(nameAt(level, focus), 70)));
    }
    this.trail.replaceChildren(...steps.flatMap((step, index) => (index > 0 ? [' › ', step] : [step])));
  }

  private drawMap(): void {
    const { map, shown, hasBase } = this;
    // What is gone has no size to draw.
    const byChange = this.byChange.checked || shown.head === 0;
    const areaOf = (group: Group): number => (byChange ? group.moved : group.head);
    const { label, family } = this.focus;
    this.pointed.replaceChildren(el(label || family ? 'span' : 'i.quiet', label?.text ?? family ?? HINT));
    if (areaOf(shown) === 0) {
      map.replaceChildren(
        el('p.empty', shown.slices.length > 0 ? 'Nothing here changed in size.' : 'Nothing matches.'),
      );
      return;
    }
    const tiles = drawTiles(
      shown,
      this.focus,
      { width: map.clientWidth, height: map.clientHeight },
      {
        hasBase,
        areaOf,
        zoom: (focus) => this.zoom(focus),
        point: (where, sizes) => this.pointed.replaceChildren(el('b', sizes), el('span', ` ${where}`)),
      },
    );
    map.replaceChildren(...tiles);
  }
}
