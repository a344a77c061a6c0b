import type { Run, Summary } from "./protocol";

export function percent(value: number, summary: Summary): string {
  const share = summary.total > 0 ? (100 * value) / summary.total : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

export function amount(value: number, summary: Summary): string {
  return `${value > 0 && value < 0.005 ? "<0.01" : value.toFixed(2)} ${summary.metric.unit}`;
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function scope({ rank, ranks }: Summary): string | false {
  return rank === undefined ? ranks > 1 && `${ranks} ranks` : `rank ${rank} of ${ranks}`;
}

/** States of a later server count as unfinished. */
export function isActive(run: Run): boolean {
  return !["done", "failed", "cancelled"].includes(run.state);
}

export function runName(run: Run): string {
  return run.launch ?? run.importedFrom?.split(/[\\/]/).at(-1) ?? run.id;
}

export function standing(run: Run): string {
  const job = run.job !== undefined && ["queued", "running"].includes(run.state) ? ` as job ${run.job}` : "";
  return `${run.state}${job}${run.reason === undefined ? "" : `: ${run.reason.split("\n")[0]?.replace(/:$/, "")}`}`;
}

export function when(run: Run): string {
  const created = new Date(run.created ?? NaN);
  const isToday = created.toDateString() === new Date().toDateString();
  return isNaN(created.getTime())
    ? ""
    : created.toLocaleString([], { timeStyle: "short", dateStyle: isToday ? undefined : "short" });
}

/** Notifications make links of `[text](command:…)`, and labels make icons of `$(name)`. */
export function inert(text: string): string {
  return text.replaceAll("](", "]\u200b(").replaceAll("$(", "$\u200b(");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
