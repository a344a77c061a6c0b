/* exported FlameCanvas */
/* global Surface, element, fit, isDarkPage */

const ROW = 22;
/** In pixels. A thinner box is not drawn, nor anything below it. */
const THINNEST = 0.4;

/** Draws the rows of a tree that are in view, so that a frame costs by its pixels and not by the tree. */
class FlameCanvas extends Surface {
  constructor() {
    super(element("flame"), element("graph"));
    this.scroller = element("graph");
    /** @type {Tree | undefined} */
    this.tree = undefined;
    this.focus = 0;
    this.chosen = -1;
    /** For each function, whether it matches the search. @type {boolean[] | undefined} */
    this.matching = undefined;
    /** @type {{box: number, left: number, top: number, width: number}[]} */
    this.drawn = [];
    this.scroller.addEventListener("scroll", () => this.redraw());
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX: x, offsetY: y }) {
    return this.drawn.find(({ left, top, width }) => y >= top && y < top + ROW && x >= left && x < left + width)?.box;
  }

  /** @param {number} box */
  reveal(box) {
    const top = (this.tree?.flame.depth[box] ?? 0) * ROW;
    const { scrollTop, clientHeight } = this.scroller;
    this.scroller.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW - clientHeight));
  }

  draw() {
    const { scroller, tree, focus } = this;
    element("extent").style.height = `${(tree?.levels ?? 0) * ROW}px`;
    const [width, height] = [scroller.clientWidth, Math.min(scroller.clientHeight, (tree?.levels ?? 0) * ROW)];
    const context = this.begin(width, height);
    this.drawn = [];
    if (!tree) return;
    const { color: ink, fontFamily } = getComputedStyle(document.body);
    const isDark = isDarkPage();
    const { depth, total, inlined } = tree.flame;

    /** @param {number} box @param {number} left @param {number} width */
    const paint = (box, left, width) => {
      const top = depth[box] * ROW - scroller.scrollTop;
      if (top <= -ROW || top >= height) return;
      this.drawn.push({ box, left, top, width });
      context.globalAlpha = depth[box] < depth[focus] ? 0.55 : 1;
      context.fillStyle = this.colour(tree, box, isDark);
      context.fillRect(left, top, width > 3 ? width - 1 : width, ROW - 1);
      if (width > 28) {
        context.font = `${inlined[box] ? "italic " : ""}12px ${fontFamily}`;
        context.fillStyle = "#161616";
        context.fillText(fit(context, tree.functionOf(box).name, width - 11), left + 5, top + ROW / 2);
      }
      if (box === this.chosen) {
        [context.strokeStyle, context.lineWidth] = [ink, 2];
        context.strokeRect(left + 1, top + 1, Math.max(width - 3, 1), ROW - 3);
      }
    };
    for (const above of tree.path(focus)) paint(above, 0, width);
    const scale = width / total[focus];
    const lastLevel = (scroller.scrollTop + height) / ROW;
    for (let box = focus + 1; box < tree.after[focus];) {
      const isSeen = total[box] * scale >= THINNEST && depth[box] < lastLevel;
      if (isSeen) paint(box, (tree.start[box] - tree.start[focus]) * scale, total[box] * scale);
      box = isSeen ? box + 1 : tree.after[box];
    }
  }

  /**
   * The project's code runs from yellow to red with its function's own heat; other code is grey.
   * @param {Tree} tree @param {number} box @param {boolean} isDark
   */
  colour(tree, box, isDark) {
    const { intensity, inProject } = tree.functionOf(box);
    const isMatch = this.matching?.[tree.flame.function[box]];
    if (isMatch) return "hsl(280 80% 80%)";
    if (tree.flame.before && isMatch === undefined) return colourOfChange(tree.flame, box, isDark);
    if (!inProject || isMatch === false) return isDark ? "hsl(215 12% 62%)" : "hsl(215 16% 86%)";
    const heat = Math.sqrt(intensity);
    const hue = 42 - 38 * heat;
    return isDark ? `hsl(${hue} 80% ${68 - 7 * heat}%)` : `hsl(${hue} 92% ${82 - 17 * heat}%)`;
  }
}

/** Red is slower and blue faster, the deeper the more of the box has changed. @param {Flame} flame @param {number} box @param {boolean} isDark */
function colourOfChange({ before, total, isNoise }, box, isDark) {
  const [then, now] = [before?.[box] ?? 0, total[box]];
  const strength = isNoise?.[box] ? 0 : Math.sqrt(Math.abs(now - then) / Math.max(now, then));
  return `hsl(${now > then ? 6 : 208} ${90 * Math.min(1, 3 * strength)}% ${isDark ? 70 - 8 * strength : 88 - 24 * strength}%)`;
}
