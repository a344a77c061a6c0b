/* exported connect */
/* global element, percent, amount */

/** The editor around the page, or else the data that was exported with it. @param {() => void} reload @returns {Host} */
function connect(reload) {
  /** @type {Exported | null} */
  const exported = JSON.parse(element("data").textContent ?? "null");
  return exported ? exportedHost(exported) : editorHost(reload);
}

/** @param {() => void} reload @returns {Host} */
function editorHost(reload) {
  const vscode = window.acquireVsCodeApi?.();
  /** @param {object} message */
  const post = (message) => (vscode ? vscode.postMessage(message) : window.heatlineHost?.(JSON.stringify(message)));
  /** @type {Map<number, {resolve: (flame: Flame) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  let lastId = 0;
  window.addEventListener("message", ({ data }) => {
    if (data.theme) document.documentElement.dataset.theme = data.theme;
    if (data.reload) reload();
    const asker = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.error) asker?.reject(new Error(data.error));
    else asker?.resolve(data.flame);
  });
  /** @param {string | undefined} node @returns {Promise<Flame>} */
  const detail = (node) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      post({ kind: "flame", id: lastId, node, pixels: Math.ceil(screen.width) });
    });
  return { detail, first: () => detail(undefined), open: (file, line) => post({ kind: "open", file, line }) };
}

/** @param {Exported} exported @returns {Host} */
function exportedHost({ flame, sources }) {
  return {
    first: () => Promise.resolve(flame),
    open(file, line) {
      const source = sources.find((source) => source.file === file);
      if (element("file").textContent !== file) {
        element("file").textContent = file;
        element("text").replaceChildren(
          source && flame.summary ? listing(source, flame.summary) : "  This file is not in the export.",
        );
      }
      element("source").hidden = false;
      document.querySelector(".chosen")?.classList.remove("chosen");
      const chosen = element("text").children[line - 1];
      chosen?.classList.add("chosen");
      if (chosen)
        element("text").scrollTop +=
          chosen.getBoundingClientRect().top - element("text").getBoundingClientRect().top - 40;
    },
  };
}

/** @param {Exported["sources"][0]} source @param {Summary} summary */
function listing({ text, lines }, summary) {
  const heat = new Map(lines.filter((line) => line.own > 0).map((line) => [line.line, line]));
  const rows = document.createDocumentFragment();
  text.split(/\r?\n/).forEach((code, index) => {
    const row = rows.appendChild(document.createElement("div"));
    const here = heat.get(index + 1);
    const cost = here ? percent(here.own, summary).padStart(7) + amount(here.own, summary).padStart(11) : "";
    row.dataset.margin = `${cost.padEnd(18)}${String(index + 1).padStart(6)}  `;
    row.textContent = code;
    const strength = Math.sqrt(here?.intensity ?? 0);
    if (here) row.style.background = `hsl(${42 - 38 * strength} 95% 52% / ${0.1 + 0.3 * strength})`;
  });
  return rows;
}
