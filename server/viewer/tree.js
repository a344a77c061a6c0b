/* exported Tree */

/** A flame graph's boxes, laid out along the cost axis. They come parents first; box 0 is the whole. */
class Tree {
  /** @param {Flame} flame */
  constructor(flame) {
    const count = flame.depth.length;
    this.flame = flame;
    this.start = new Float64Array(count);
    this.parent = new Int32Array(count).fill(-1);
    /** The first box that is not below this one, so that a subtree too thin to see is skipped whole. */
    this.after = new Int32Array(count).fill(count);
    this.levels = 0;
    const filled = new Float64Array(count);
    /** @type {number[]} */
    const path = [];
    for (let box = 0; box < count; box++) {
      for (const ended of path.splice(flame.depth[box])) this.after[ended] = box;
      const parent = path.at(-1);
      if (parent !== undefined) {
        this.parent[box] = parent;
        this.start[box] = this.start[parent] + filled[parent];
        filled[parent] += flame.total[box];
      }
      this.levels = Math.max(this.levels, path.push(box));
    }
  }

  /** @param {number} box @returns {FlameFunction} */
  functionOf(box) {
    return this.flame.functions[this.flame.function[box]];
  }

  /** From the whole down to a box. @param {number} box */
  path(box) {
    const path = [];
    for (let above = box; above >= 0; above = this.parent[above]) path.push(above);
    return path.reverse();
  }

  /** The server's name for a box. @param {number} box */
  nodeId(box) {
    const ids = this.path(box).map((above) => this.functionOf(above).id);
    return box > 0 ? ids.slice(1).join(".") : undefined;
  }

  /** @param {number} box */
  children(box) {
    const children = [];
    for (let child = box + 1; child < this.after[box]; child = this.after[child]) children.push(child);
    return children;
  }

  /** Which functions hold some text, and the cost of all paths through them, each counted once. @param {string} text */
  search(text) {
    const wanted = text.toLowerCase();
    const matching = this.flame.functions.map((found, index) => index > 0 && found.name.toLowerCase().includes(wanted));
    let cost = 0;
    for (let box = 0; box < this.after.length;) {
      const matches = matching[this.flame.function[box]];
      cost += matches ? this.flame.total[box] : 0;
      box = matches ? this.after[box] : box + 1;
    }
    return { matching, cost };
  }
}
