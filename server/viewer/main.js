/* global FlameTab, RanksTab, amount, connect, create, element */

const host = connect((tab) => openTab(tab in tabs ? tab : current));
/** @type {Record<string, Tab>} */
const tabs = { flame: new FlameTab(host, request), ranks: new RanksTab(host) };
const metrics = /** @type {HTMLSelectElement} */ (element("metric"));
let current = "flame";
let lastRequest = 0;
/** @type {Summary | undefined} */
let shown;

/** @param {string} name */
function openTab(name) {
  current = name;
  for (const part of document.querySelectorAll("[data-tab]"))
    part.toggleAttribute("hidden", part.getAttribute("data-tab") !== name);
  for (const tab of Object.keys(tabs)) element(`${tab}-tab`).setAttribute("aria-selected", String(tab === name));
  element("tooltip").hidden = true;
  request(() => tabs[name].load());
}

/** An answer that a later request has overtaken is dropped. @param {Load} load */
function request(load) {
  const thisRequest = ++lastRequest;
  load().then(
    (show) => thisRequest === lastRequest && showSummary(show()),
    (error) => (element("status").textContent = error instanceof Error ? error.message : String(error)),
  );
}

/** @param {Summary | undefined} summary */
function showSummary(summary) {
  shown = summary;
  element("summary").textContent = summary ? heading(summary) : "There is no profile yet.";
  element("warnings").replaceChildren(...(summary?.warnings ?? []).map((warning) => create("li", warning)));
  const { rank, thread, metric } = summary ?? {};
  const offered = summary?.metrics.filter(({ name }) => host.offers({ metric: name, rank, thread })) ?? [];
  metrics.replaceChildren(
    ...offered.map(({ name, title }) => new Option(title ?? name, name, false, name === metric?.name)),
  );
  metrics.hidden = offered.length < 2;
  element("widen").textContent = thread === undefined ? "All ranks" : "All threads";
  element("widen").hidden = (rank ?? thread) === undefined || !host.offers(wider());
}

function wider() {
  return { metric: shown?.metric.name, rank: shown?.thread === undefined ? undefined : shown.rank };
}

/** @param {Summary} summary */
function heading(summary) {
  const { rank, ranks, thread, metric } = summary;
  const parts = [
    `${amount(summary.total, summary)} of ${metric.name}`,
    rank === undefined ? ranks > 1 && `${metric.combine ?? "summed"} over ${ranks} ranks` : `rank ${rank} of ${ranks}`,
    thread !== undefined && `thread ${thread}`,
    summary.format,
    summary.estimated && "call tree estimated",
  ];
  return parts.filter(Boolean).join(" · ");
}

for (const name of Object.keys(tabs)) element(`${name}-tab`).addEventListener("click", () => openTab(name));
metrics.addEventListener("change", () =>
  host.select({ metric: metrics.value, rank: shown?.rank, thread: shown?.thread }),
);
element("widen").addEventListener("click", () => host.select(wider()));
element("reset").addEventListener("click", () => tabs[current].reset());
openTab(current);
