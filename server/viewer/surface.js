/* exported Surface */

/** A canvas that is drawn again, once a frame at most, when its size or the theme changes. */
class Surface {
  /** @param {HTMLElement} canvas @param {HTMLElement} around */
  constructor(canvas, around) {
    this.canvas = /** @type {HTMLCanvasElement} */ (canvas);
    this.isDue = false;
    new ResizeObserver(() => this.redraw()).observe(around);
    // VS Code changes the theme by restyling the page.
    new MutationObserver(() => this.redraw()).observe(document.documentElement, { attributes: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.draw();
    });
  }

  draw() {}

  /** Clears the canvas, at a size in the page's pixels. @param {number} width @param {number} height */
  begin(width, height) {
    const { canvas } = this;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    return context;
  }
}
