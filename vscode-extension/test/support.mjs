// Real VS Code (code-server) in Chromium, and the test cluster.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE_MS = Number(process.env.HEATLINE_PATIENCE_MS ?? 90_000);
export const repository = resolve(import.meta.dirname, "../..");
export const heatline = process.env.HEATLINE_BINARY ?? join(repository, "target/debug/heatline");

export function find(program) {
  const folders = `${process.env.PATH}${delimiter}/usr/sbin`.split(delimiter);
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}

/** The reason to skip, where a program is missing. */
export function lacking(...programs) {
  const missing = programs.filter((program) => !find(program));
  assert(missing.length === 0 || !process.env.HEATLINE_NO_SKIPS, `not installed: ${missing}`);
  return missing.length > 0 && `SKIPPED: needs ${missing}`;
}

export function scratch() {
  return mkdtempSync(join(tmpdir(), "hl"));
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export async function eventually(what, look, seconds = PATIENCE_MS / 1000) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(100)) {
    const found = await look();
    if (found) return found;
  }
  assert.fail(`waited in vain for ${what}`);
}

export function openBrowser() {
  const args = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-quic",
  ];
  return chromium.launch({ executablePath: find("chromium"), args });
}

/** HEATLINE_SCREENSHOTS names a folder to keep pictures in. */
export async function screenshot(page, name) {
  if (!process.env.HEATLINE_SCREENSHOTS) return;
  await sleep(800);
  await page.screenshot({ path: join(process.env.HEATLINE_SCREENSHOTS, `${name}.png`) });
}

export function cluster(verb, folder) {
  const env = { ...process.env, TEST_CLUSTER_PORT: "22900" };
  execFileSync(join(repository, "tests/cluster/test-cluster"), [verb, folder], {
    env,
    stdio: ["ignore", "ignore", "inherit"],
  });
}

export const codeServer = process.env.HEATLINE_CODE_SERVER ?? "code-server";

export class Editor {
  /** Installs the .vsix into a new profile under `home`, and starts VS Code. */
  static async start(home, flags, environment = {}) {
    const editor = new Editor();
    const program = find(codeServer);
    // On another Node.js than its own, the workbench opens but no extension activates.
    const PATH = `${dirname(program)}${delimiter}${process.env.PATH}`;
    const env = { ...process.env, PATH, HOME: home, EXTENSIONS_GALLERY: "{}", ...environment };
    const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
    const vsix = join(repository, `vscode-extension/heatline-${process.platform}-${process.arch}.vsix`);
    execFileSync(program, [...folders, "--install-extension", vsix], { env });
    const settings = {
      "workbench.startupEditor": "none",
      "chat.disableAIFeatures": true,
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "json.schemaDownload.enable": false,
      "workbench.colorTheme": "Dark Modern",
      "window.autoDetectColorScheme": false,
      "editor.minimap.enabled": false,
      "editor.fontFamily": "DejaVu Sans Mono",
      "editor.fontSize": 13,
      "remote.autoForwardPorts": false,
      "files.autoSave": "off",
      "security.workspace.trust.startupPrompt": "never",
      "editor.stickyScroll.enabled": false,
    };
    write(join(home, "data/User/settings.json"), JSON.stringify(settings));
    const port = await new Promise((found) => {
      const probe = createServer().listen(0, "127.0.0.1", () => {
        const { port } = probe.address();
        probe.close(() => found(port));
      });
    });
    const quiet = [
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-getting-started-override",
      "--disable-proxy",
    ];
    const args = [...folders, ...quiet, ...flags, "--auth", "none", "--bind-addr", `127.0.0.1:${port}`];
    editor.process = spawn(program, args, { env, stdio: "ignore", detached: true });
    editor.address = `http://127.0.0.1:${port}`;
    await eventually("code-server", () => fetch(`${editor.address}/healthz`).catch(() => false));
    editor.browser = await openBrowser();
    editor.page = await editor.browser.newPage({ viewport: { width: 1400, height: 900 } });
    editor.page.setDefaultTimeout(PATIENCE_MS);
    return editor;
  }

  async open(path) {
    await this.page.goto(`${this.address}/?${path.endsWith(".code-workspace") ? "workspace" : "folder"}=${path}`);
    const icon = this.page.locator(".activitybar [aria-label^=heatline]").first();
    await icon.waitFor();
    // In a browser, VS Code starts from its cached copy of a workspace file, at first an empty one, and misses the
    // real file if that is read too soon. It does fill the cache.
    if (!path.endsWith(".code-workspace")) return;
    const folder = this.page.locator(".explorer-item").first();
    await folder.waitFor({ timeout: 10_000 }).catch(() => this.page.reload());
    await folder.waitFor();
    await icon.waitFor();
  }

  async stop() {
    await this.browser?.close();
    process.kill(-this.process.pid, "SIGKILL");
  }

  /** Types into the quick pick that is open, and takes the row that holds `text`. */
  async choose(text, typed = text) {
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
    await eventually(
      text,
      async () => {
        await this.page.locator(".quick-input-box input").fill(typed);
        await sleep(400);
        return (await row.isVisible()) || this.page.locator(".quick-input-box input").fill(typed.slice(0, 1));
      },
      40,
    );
    await row.click();
  }

  async answer(question, text) {
    await this.page.locator(".quick-input-widget", { hasText: question }).waitFor();
    if (text !== undefined) await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async command(title) {
    await this.page.locator(".command-center-center").first().click();
    await this.choose(title, `>${title}`);
  }

  async openFile(name) {
    await this.page.locator(".command-center-center").first().click();
    await this.choose(name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  async sideBar() {
    if (!(await this.pane("Hot Lines").isVisible()))
      await this.page.locator(".activitybar a[aria-label^=heatline]").click();
  }

  pane(title) {
    return this.page.locator(".pane", { has: this.page.locator(".pane-header .title", { hasText: title }) });
  }

  row(pane, text) {
    return this.pane(pane).locator(".monaco-list-row", { hasText: text }).first();
  }

  toast(text) {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  status(text) {
    return this.page.locator(".statusbar-item", { hasText: text }).first();
  }

  /** The file and line of the cursor in the first editor group. */
  async cursorIs(file, line) {
    const group = this.page.locator(".editor-group-container").first();
    await group.locator(".tab.active", { hasText: file }).waitFor();
    await group.locator(".active-line-number", { hasText: new RegExp(`^${line}$`) }).waitFor();
  }

  /** By line number: the text at the end of each line in view, and how the line is painted. */
  decorations() {
    return this.page
      .locator(".editor-instance .monaco-editor")
      .first()
      .evaluate((editor) => {
        const found = {};
        const at = (selector, top) => [...editor.querySelectorAll(selector)].find((row) => row.style.top === top);
        for (const line of editor.querySelectorAll(".view-lines > .view-line")) {
          const texts = [...line.querySelectorAll("span")].map((span) => getComputedStyle(span, "::after").content);
          const label = texts.find((text) => text.includes("%"));
          const paint = at(".view-overlays > div", line.style.top)?.querySelector("[class*=TextEditorDecorationType]");
          const { backgroundColor, borderTopStyle } = paint ? getComputedStyle(paint) : {};
          if (label)
            found[at(".margin-view-overlays > div", line.style.top)?.textContent] = {
              label,
              backgroundColor,
              borderTopStyle,
            };
        }
        return found;
      });
  }
}
