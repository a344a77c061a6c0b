import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import {
  Editor,
  cluster,
  codeServer,
  eventually,
  lacking,
  repository,
  scratch,
  screenshot,
  write,
} from "./support.mjs";

const skip = lacking(codeServer, "chromium", "slurmctld", "sshd", "mpicc", "gdb");
const home = scratch();
const [site, project] = [join(home, "site"), join(home, "ring")];
const source = readFileSync(join(repository, "tests/editors/ring/ring.c"), "utf8").split("\n");
const lineOf = (text) => source.findIndex((line) => line.includes(text)) + 1;
const queue = () => execFileSync("squeue", ["-h"], { env: { ...process.env, SLURM_CONF: join(site, "slurm.conf") } });

after(() => rmSync(home, { recursive: true, force: true }));

describe("Debugging in VS Code", { skip }, () => {
  let editor, page;
  const rank = (number) => editor.row("Call Stack", `rank ${number}`);
  const tool = (title) => page.locator(`.debug-toolbar [aria-label^='${title}']`).click();
  const frames = (line) => editor.pane("Call Stack").locator(".stack-frame", { hasText: `${line}:1` });

  before(async () => {
    cluster("up", site);
    cpSync(join(repository, "tests/editors/ring"), project, { recursive: true });
    const target = `[target.cluster]\nhost = "cluster"\nssh-config = "${site}/ssh_config"\nmodules = ["openmpi"]\n`;
    write(join(project, "heatline.toml"), readFileSync(join(project, "heatline.toml"), "utf8") + target);
    editor = await Editor.start(home, ["--disable-workspace-trust"]);
    page = editor.page;
  });
  afterEach(async (context) => context.passed || screenshot(page, `failed-${context.name.replace(/\W+/g, "-")}`));
  after(async () => {
    await editor?.stop();
    cluster("down", site);
  });

  test("F5 with a breakpoint stops both ranks, which differ, and move alone or together", async () => {
    const line = lineOf("MPI_Sendrecv");
    await editor.open(project);
    await editor.openFile("ring.c");
    await page.locator(".editor-instance .view-line", { hasText: "MPI_Sendrecv" }).click();
    await page.keyboard.press("F9");
    await page.locator(".editor-instance .codicon-debug-breakpoint").waitFor();
    await page.keyboard.press("F5");
    for (const number of [0, 1])
      await rank(number)
        .filter({ hasText: /breakpoint/i })
        .waitFor();
    for (const number of [0, 1]) {
      if ((await rank(number).getAttribute("aria-expanded")) === "false") await rank(number).click();
      await frames(line).nth(number).click();
      await editor.row("Variables", new RegExp(`token =\\s*${100 + number}`)).waitFor();
    }
    await editor.cursorIs("ring.c", line);
    await editor.row("Variables", "mine").click();
    await editor.row("Variables", /owner =\s*1/).waitFor();
    await screenshot(page, "vscode-debug");

    await tool("Continue This Rank Only");
    await rank(1)
      .filter({ hasText: /running/i })
      .waitFor();
    assert.match(await rank(0).innerText(), /breakpoint/i);
    await tool("Pause All Ranks");
    await rank(1).filter({ hasText: /pause/i }).waitFor();
    await tool("Stop");
    await eventually("an empty queue", () => queue().length === 0);
  });

  test("a crash is found with one click, and marked on its line", async () => {
    await page.locator(".editor-instance .view-lines").click();
    await editor.command("Debug: Start Without Debugging");
    await editor.toast("rank 1 crashed").getByText("Find the Crash").click();
    await page.locator(".notification-toast").getByText("Show the Line").click();
    const problem = page.locator(".markers-panel .monaco-list-row", { hasText: "rank 1 crashed with SIGSEGV" });
    await problem.filter({ hasText: `Ln ${lineOf("*nowhere = ")},` }).waitFor();
  });

  test("Fortran takes breakpoints with no extension for it", async () => {
    write(join(project, "hello.f90"), "print *, 1\nend\n");
    await editor.openFile("hello.f90");
    await page.locator(".editor-instance .view-line", { hasText: "print" }).click();
    await page.keyboard.press("F9");
    await editor.row("Breakpoints", "hello.f90").waitFor();
  });
});
