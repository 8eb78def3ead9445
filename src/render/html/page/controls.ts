import { el } from './dom.js';
import { type Measure, MEASURES } from './slices.js';
import type { Go, View } from './view.js';

const MEASURE_NAMES: Record<Measure, string> = {
  unpacked: 'GPU code, unpacked',
  kernels: 'Kernel code only',
  installed: 'All installed bytes',
};
/** How many milliseconds typing must pause before a search runs. Searching at every key is too slow in a big build. */
const TYPING_PAUSE = 150;

/** The search box, and the choice of what is measured and drawn. */
export class Controls {
  readonly element: HTMLElement;
  private readonly query = Object.assign(document.createElement('input'), { type: 'search', ariaLabel: 'Search' });
  private readonly measure = Object.assign(document.createElement('select'), { ariaLabel: 'Measure' });
  private readonly byChange = Object.assign(document.createElement('input'), { type: 'checkbox' });
  private readonly onlyChanged = Object.assign(document.createElement('input'), { type: 'checkbox' });
  private typing?: number;
  /** Whether the search being typed is already in the browser's history. If so, further typing replaces that entry. */
  private isRecorded = false;

  constructor(hasBase: boolean, go: Go, reveal: () => void) {
    this.query.placeholder = 'Search all kernels, files and targets ( / )';
    this.query.addEventListener('input', () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => {
        this.typing = undefined;
        // Searching resets the zoom, so that it covers the whole build.
        go({ query: this.query.value, steps: [], list: undefined }, this.isRecorded);
        this.isRecorded = true;
        reveal();
      }, TYPING_PAUSE);
    });
    this.query.addEventListener('blur', () => (this.isRecorded = false));
    this.byChange.addEventListener('input', () => go({ byChange: this.byChange.checked }));
    this.onlyChanged.addEventListener('input', () => go({ onlyChanged: this.onlyChanged.checked }));
    this.measure.append(...MEASURES.map((measure) => new Option(MEASURE_NAMES[measure], measure)));
    this.measure.addEventListener('change', () => go({ measure: this.measure.value as Measure }));
    const area = hasBase && el('label', this.byChange, ' Area shows what changed');
    const only = hasBase && el('label', this.onlyChanged, ' Only kernels whose code changed');
    this.element = el('div.controls', this.query, this.measure, area, only);
    document.addEventListener('keydown', (event) => {
      if (event.key !== '/' || event.target === this.query) return;
      event.preventDefault();
      this.isRecorded = false;
      this.query.focus();
      this.query.select();
      reveal();
    });
  }

  show({ query, measure, byChange, onlyChanged }: View): void {
    if (this.typing === undefined && this.query.value !== query) [this.query.value, this.isRecorded] = [query, false];
    this.onlyChanged.checked = onlyChanged;
    this.measure.value = measure;
    this.byChange.checked = byChange;
  }
}
