import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { eventually, heatline, lacking, openBrowser, repository, scratch, screenshot, write } from "./support.mjs";

/** A report in which each of two functions a level calls both of the next: 2 + 4 + … paths. */
function layeredReport(levels, nameOf) {
  const entries = [`[1] 100.0 0.00 0.00 main [1]\n 0.00 0.00 1/1 x [2]\n 0.00 0.00 1/1 x [3]`];
  for (let index = 2; index < 2 * levels + 2; index++) {
    const next = index + 2 - (index % 2);
    const callees =
      next < 2 * levels + 2 ? `\n 0.00 0.00 ${2 + (index % 3)}/9 x [${next}]\n 0.00 0.00 3/9 x [${next + 1}]` : "";
    entries.push(`[${index}] 1.0 1.00 0.00 1 ${nameOf(index)} [${index}]${callees}`);
  }
  return `index % time    self  children    called     name\n${entries.join("\n------\n")}\n------\n`;
}

describe("the exported page", { skip: lacking("chromium") }, () => {
  const folder = scratch();
  const row = (level, x = 20) => ({ position: { x, y: 22 * level + 10 } });
  let browser;
  before(async () => (browser = await openBrowser()));
  after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  async function exported(path, colorScheme = "light") {
    execFileSync(heatline, ["-C", folder, "export", path, "--format", "html", "-o", "page.html"], { stdio: "pipe" });
    const page = await browser.newPage({ colorScheme, viewport: { width: 1100, height: 600 } });
    page.complaints = [];
    page.on("request", (request) => request.url().endsWith("/page.html") || page.complaints.push(request.url()));
    page.on("console", (message) => page.complaints.push(message.text()));
    page.on("pageerror", (error) => page.complaints.push(error.message));
    await page.goto(`file://${folder}/page.html`);
    return page;
  }

  test("has tooltips, search, keys and the source, and needs nothing else", async () => {
    cpSync(join(repository, "tests/fixtures/programs"), folder, { recursive: true });
    for (const scheme of ["light", "dark"]) {
      const page = await exported(join(repository, "tests/fixtures/gprof/c-O2-pie/gmon.out"), scheme);
      await page.locator("#flame").hover(row(2));
      // gprof gives copy_back 3,000 calls and 0.49 of 0.83 s, and residual with absdiff 0.07 s.
      assert.match(
        await page.locator("#tooltip").innerText(),
        /^copy_back\ntotal 0.49 s \(59.0%\).* 3,000 calls\nheat.c:28$/,
      );
      await page.locator("#flame").click({ ...row(2), modifiers: ["Shift"] });
      assert.match(await page.locator(".chosen").innerText(), /^ +copy_back\(/);
      await page.keyboard.press("ArrowRight");
      await page.keyboard.press("Enter");
      assert.match(await page.locator(".chosen").innerText(), /void sweep\(/);
      await screenshot(page, `viewer-${scheme}`);
      await page.locator("#search").fill("SI");
      assert.equal(await page.locator("#matches").innerText(), "8.4%");
      assert.deepEqual(page.complaints, []);
    }
  });

  test("keeps names as text", async () => {
    const name = "</script><img src=x onerror=console.log(1)>/*DATA*/ NONCE";
    write(
      join(folder, "odd.txt"),
      layeredReport(1, () => name),
    );
    const page = await exported("odd.txt");
    await page.locator("#flame").hover(row(2));
    assert((await page.locator("#tooltip").innerText()).startsWith(`${name}\n`));
    assert.deepEqual([await page.locator("img").count(), page.complaints], [0, []]);
  });

  test("draws by the pixel on a tree of 131,071 nodes, and zooms down to a leaf", async () => {
    write(
      join(folder, "big.txt"),
      layeredReport(16, (index) => `level_${index >> 1}_${"ab"[index % 2]}`),
    );
    const page = await exported("big.txt");
    await page.locator("#flame").hover(row(1));
    await screenshot(page, "viewer-large");
    const [boxes, drawn] = await page.evaluate("[view.tree.after.length, view.drawn.length]");
    assert.equal(boxes, 131_072);
    assert(drawn > 100 && drawn < 5000, `${drawn} boxes drawn`);
    for (const level of [7, 13, 17]) {
      await page.locator("#flame").dblclick(row(level, 1));
      await eventually("the zoom", () =>
        page.evaluate(`view.tree.flame.depth[view.focus] === ${level} && !view.isDue`),
      );
    }
    await page.locator("#flame").hover(row(17, 900));
    assert.match(await page.locator("#tooltip").innerText(), /^level_16_/);
  });
});
