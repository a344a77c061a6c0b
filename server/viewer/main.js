/* global FlameCanvas, Tree, amount, connect, element, percent */

const HELP = "Click: go to the definition · Shift+click: go to the call · Double-click: zoom · Italics: inlined";

const view = new FlameCanvas();
const search = /** @type {HTMLInputElement} */ (element("search"));
const host = connect(() => void load(() => host.first()));
let lastLoad = 0;

/** An answer that a later request has overtaken is dropped. @param {() => Promise<Flame>} request */
async function load(request) {
  const thisLoad = ++lastLoad;
  try {
    const flame = await request();
    if (thisLoad === lastLoad) show(flame);
  } catch (error) {
    element("status").textContent = error instanceof Error ? error.message : String(error);
  }
}

/** @param {Flame} flame */
function show(flame) {
  const { summary } = flame;
  view.tree = summary?.total ? new Tree(flame) : undefined;
  element("summary").textContent = summary ? heading(summary) : "There is no profile yet.";
  const warnings = summary?.warnings.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  element("warnings").replaceChildren(...(warnings ?? []));
  element("status").textContent = view.tree ? HELP : "";
  focusOn(flame.focus);
  highlight();
}

/** @param {Summary} summary */
function heading(summary) {
  const { rank, ranks } = summary;
  const parts = [
    `${amount(summary.total, summary)} of ${summary.metric.name}`,
    rank === undefined ? ranks > 1 && `summed over ${ranks} ranks` : `rank ${rank} of ${ranks}`,
    summary.format,
    summary.estimated && "widths estimated from call counts",
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {number} box */
function focusOn(box) {
  view.focus = box;
  view.chosen = box > 0 ? box : -1;
  element("reset").toggleAttribute("disabled", box === 0);
  element("tooltip").hidden = true;
  view.reveal(box);
  view.redraw();
}

/** Zooms at once with what is here, and then asks for the boxes that were too thin to send. @param {number} box */
function zoom(box) {
  const { detail } = host;
  const node = view.tree?.nodeId(box);
  focusOn(box);
  if (detail) void load(() => detail(node));
}

function highlight() {
  const { tree } = view;
  const found = search.value ? tree?.search(search.value) : undefined;
  const summary = tree?.flame.summary;
  view.matching = found?.matching;
  const share = found && summary ? `${tree.flame.cut ? "at least " : ""}${percent(found.cost, summary)}` : "";
  element("matches").textContent = found?.cost === 0 ? "none in view" : share;
  view.redraw();
}

/** @param {Tree} tree @param {number} box */
function describe(tree, box) {
  const { summary, total, self, calls, inlined } = tree.flame;
  const { name, file, line } = tree.functionOf(box);
  /** @param {string} label @param {number} value */
  const cost = (label, value) => summary && `${label} ${amount(value, summary)} (${percent(value, summary)})`;
  const called = inlined[box]
    ? "inlined"
    : calls[box] > 0 && `${calls[box].toLocaleString("en")} call${calls[box] > 1 ? "s" : ""}`;
  const costs = [cost("total", total[box]), self[box] > 0 && self[box] < total[box] && cost("self", self[box]), called];
  return [name, costs.filter(Boolean).join(" · "), file && [file, line].filter(Boolean).join(":")].filter(Boolean);
}

/** @param {number} box */
function choose(box) {
  view.chosen = box;
  if (view.tree) element("status").textContent = describe(view.tree, box).join(" · ");
  view.reveal(box);
  view.redraw();
}

/** Code outside the project opens at the line that calls it. @param {Tree} tree @param {number} box @param {boolean} atCall */
function openSource(tree, box, atCall) {
  const { file, line, inProject } = tree.functionOf(box);
  const { callFile, callLine, files } = tree.flame;
  if (!atCall && inProject && file) return host.open(file, line ?? 1);
  const call = tree.path(box).findLast((above) => callLine[above] > 0 && tree.functionOf(tree.parent[above]).inProject);
  if (call !== undefined) host.open(files[callFile[call]], callLine[call]);
}

/** @param {Tree} tree @param {number} box @param {string} key */
function neighbour(tree, box, key) {
  const siblings = box > view.focus ? tree.children(tree.parent[box]) : [box];
  const place = siblings.indexOf(box);
  const down = box < view.focus ? tree.path(view.focus)[tree.flame.depth[box] + 1] : tree.children(box)[0];
  return {
    ArrowUp: Math.max(tree.parent[box], 0),
    ArrowDown: down,
    ArrowLeft: siblings[place - 1],
    ArrowRight: siblings[place + 1],
  }[key];
}

view.canvas.addEventListener("mousemove", (event) => {
  const box = view.boxAt(event);
  const tooltip = element("tooltip");
  tooltip.hidden = box === undefined;
  view.canvas.style.cursor = box === undefined ? "" : "pointer";
  if (box === undefined || !view.tree) return;
  tooltip.textContent = describe(view.tree, box).join("\n");
  tooltip.style.left = "0";
  const below = event.clientY + 18;
  tooltip.style.top = `${below + tooltip.offsetHeight < innerHeight ? below : Math.max(0, event.clientY - tooltip.offsetHeight - 8)}px`;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8))}px`;
});
view.canvas.addEventListener("mouseleave", () => (element("tooltip").hidden = true));
view.canvas.addEventListener("click", (event) => {
  // Opening the source may have moved the graph since the first of two clicks.
  if (event.detail === 2 && view.chosen >= 0) return zoom(view.chosen);
  const box = view.boxAt(event);
  choose(box ?? view.focus);
  if (box !== undefined && view.tree) openSource(view.tree, box, event.shiftKey);
});
view.canvas.addEventListener("keydown", (event) => {
  const { tree } = view;
  const box = Math.max(view.chosen, 0);
  if (!tree) return;
  if (event.key === "Enter") openSource(tree, box, event.shiftKey);
  else if (event.key === " ") zoom(box);
  else if (event.key === "Escape") zoom(0);
  else if (event.key.startsWith("Arrow")) choose(neighbour(tree, box, event.key) ?? box);
  else return;
  event.preventDefault();
});
search.addEventListener("input", highlight);
element("reset").addEventListener("click", () => zoom(0));
void load(() => host.first());
