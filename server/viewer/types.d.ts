type Activity = import("../../protocol/schemas/protocol").Activity;
type Flame = import("../../protocol/schemas/protocol").Flame;
type FlameFunction = import("../../protocol/schemas/protocol").FlameFunction;
type Heat = import("../../protocol/schemas/protocol").Heat;
type Ranks = import("../../protocol/schemas/protocol").Ranks;
type Row = import("../../protocol/schemas/protocol").Row;
type Spread = import("../../protocol/schemas/protocol").Spread;
type Summary = import("../../protocol/schemas/protocol").Summary;

interface Choice {
  metric?: string;
  rank?: number;
  thread?: number;
}

/** What an exported page carries in place of a server. It opens with the first scope. */
interface Exported {
  scopes: { flame: Flame; ranks: Ranks; heat: { file: string; lines: Heat[] }[] }[];
  sources: { file: string; text: string }[];
}

/** Where the page gets its data from, and where it shows source. */
interface Host {
  /** False where the page already holds all the boxes that there are. */
  hasDetail: boolean;
  flame: (node: string | undefined) => Promise<Flame>;
  ranks: () => Promise<Ranks>;
  offers: (choice: Choice) => boolean;
  select: (choice: Choice) => void;
  open: (file: string, line: number) => void;
}

/** Fetches some data, and gives the function that shows it. */
type Load = () => Promise<() => Summary | undefined>;

interface Tab {
  load: Load;
  reset: () => void;
}

interface Window {
  acquireVsCodeApi?: () => { postMessage(message: unknown): void };
  /** Eclipse's way in. It takes JSON, and answers by `window.postMessage`. */
  heatlineHost?: (message: string) => void;
}
