import * as vscode from "vscode";
import { open } from "./navigation";
import type { Projects } from "./projects";
import type { Server } from "./server";
import { inert, messageOf } from "./text";

type FromPage =
  { kind: "flame"; id: number; node?: string; pixels: number } | { kind: "open"; file: string; line: number };

/** The server's viewer in a panel. The page brings its own content security policy. */
export class FlameGraph implements vscode.WebviewPanelSerializer {
  static readonly viewType = "heatline.flameGraph";
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly server: Server,
    private readonly projects: Projects,
    private readonly ready: () => Promise<void>,
  ) {
    projects.onProfileChanged(() => void this.panel?.webview.postMessage({ reload: true }));
  }

  async show(): Promise<void> {
    if (this.panel) return this.panel.reveal();
    // A flame graph is wide, so it goes under the source rather than beside it.
    if (vscode.window.tabGroups.all.length === 1 && vscode.window.activeTextEditor) {
      await vscode.commands.executeCommand("vscode.setEditorLayout", {
        orientation: 1,
        groups: [{ size: 0.7 }, { size: 0.3 }],
      });
    }
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] };
    await this.deserializeWebviewPanel(
      vscode.window.createWebviewPanel(FlameGraph.viewType, "Flame Graph", vscode.ViewColumn.Two, options),
    );
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    this.panel = panel;
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: FromPage) => this.answer(panel, message));
    await this.ready();
    panel.webview.html = await this.server.request("heatline/viewerPage", {});
  }

  private async answer(panel: vscode.WebviewPanel, message: FromPage): Promise<void> {
    const project = this.projects.current?.uri;
    if (message.kind === "flame") {
      const { id, node, pixels } = message;
      const answer = this.server.request("heatline/flame", { project, node, pixels });
      await panel.webview.postMessage(
        await answer.then(
          (flame) => ({ id, flame }),
          (error) => ({ id, error: messageOf(error) }),
        ),
      );
      return;
    }
    const place = await this.server.query("heatline/locate", { project, file: message.file, line: message.line });

    if (place) await open(place, { preserveFocus: true });
    else vscode.window.setStatusBarMessage(inert(`${message.file} is not on this machine`), 5000);
  }
}
