type Flame = import("../../protocol/schemas/protocol").Flame;
type FlameFunction = import("../../protocol/schemas/protocol").FlameFunction;
type Heat = import("../../protocol/schemas/protocol").Heat;
type Summary = import("../../protocol/schemas/protocol").Summary;

/** What an exported page carries in place of a server. */
interface Exported {
  flame: Flame;
  sources: { file: string; text: string; lines: Heat[] }[];
}

/** Where the page gets its tree from, and where it shows source. */
interface Host {
  /** Absent where the page already holds all that there is. */
  detail?: (node: string | undefined) => Promise<Flame>;
  first: () => Promise<Flame>;
  open: (file: string, line: number) => void;
}

interface Window {
  acquireVsCodeApi?: () => { postMessage(message: unknown): void };
  /** Eclipse's way in. It takes JSON, and answers by `window.postMessage`. */
  heatlineHost?: (message: string) => void;
}
