/* exported element, percent, amount */

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} value @param {Summary} summary */
function percent(value, summary) {
  const share = summary.total > 0 ? (100 * value) / summary.total : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** @param {number} value @param {Summary} summary */
function amount(value, summary) {
  return `${value > 0 && value < 0.005 ? "<0.01" : value.toFixed(2)} ${summary.metric.unit}`;
}
