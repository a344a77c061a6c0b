type Activity = import("../../protocol/schemas/protocol").Activity;
type Change = import("../../protocol/schemas/protocol").Change;
type Context = import("../../protocol/schemas/protocol").Context;
type Flame = import("../../protocol/schemas/protocol").Flame;
type FlameFunction = import("../../protocol/schemas/protocol").FlameFunction;
type Heat = import("../../protocol/schemas/protocol").Heat;
type Lane = import("../../protocol/schemas/protocol").Lane;
type Ranks = import("../../protocol/schemas/protocol").Ranks;
type Row = import("../../protocol/schemas/protocol").Row;
type Scaling = import("../../protocol/schemas/protocol").Scaling;
type Spread = import("../../protocol/schemas/protocol").Spread;
type Summary = import("../../protocol/schemas/protocol").Summary;
type Timeline = import("../../protocol/schemas/protocol").Timeline;
type TimelineParams = import("../../protocol/schemas/protocol").TimelineParams;
type TimeRange = import("../../protocol/schemas/protocol").TimeRange;
type ChangeView = "line-changes" | "function-changes";

interface Choice {
  metric?: string;
  rank?: number;
  thread?: number;
  range?: TimeRange;
}

/** What an exported page carries in place of a server. It opens with the first scope. */
interface Exported {
  scopes: { flame: Flame; ranks: Ranks; changes: Record<ChangeView, Row[]>; heat: { file: string; lines: Heat[] }[] }[];
  sources: { file: string; text: string }[];
  /** Of the first scope. */
  timeline: Timeline | null;
  scaling: { strong: Scaling; weak: Scaling } | null;
}

/** Where the page gets its data from, and where it shows source. */
interface Host {
  /** False where the page already holds all the detail that it will get. */
  hasDetail: boolean;
  flame: (node: string | undefined) => Promise<Flame>;
  ranks: () => Promise<Ranks>;
  timeline: (wanted: TimelineParams) => Promise<Timeline>;
  changes: (view: ChangeView) => Promise<{ summary?: Summary; rows: Row[] }>;
  /** Absent where the page has no series. */
  scaling?: (isWeak: boolean) => Promise<Scaling>;
  offers: (choice: Choice) => boolean;
  select: (choice: Choice) => void;
  open: (file: string, line: number) => void;
}

/** Fetches some data, and gives the function that shows it. */
type Load = () => Promise<() => Summary | undefined>;

interface Tab {
  load: Load;
  reset?: () => void;
}

interface Window {
  acquireVsCodeApi?: () => { postMessage(message: unknown): void };
  /** Eclipse's way in. It takes JSON, and answers by `window.postMessage`. */
  heatlineHost?: (message: string) => void;
}
