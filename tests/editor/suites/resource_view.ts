// The resource view: what it draws, how it follows the editor, and the ways back to the source.

import assert from "node:assert/strict";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { linkKernel } from "../support/code_object";
import { eventually } from "../support/eventually";
import { shows, themes, type Workbench } from "../support/workbench";

async function edges(locator: Locator): Promise<{ left: number; right: number }> {
  const box = await locator.boundingBox();
  assert(box);
  return { left: box.x, right: box.x + box.width };
}

export function resourceView(vscode: Workbench): void {
  const inView = (selector: string): Locator => vscode.webview.locator(selector);
  const names = (): Locator => inView("tbody .name");

  async function showFor(file: string): Promise<void> {
    await vscode.openAnalysed(file);
    await vscode.command("Wavelens: Show Resources");
    await inView("canvas").waitFor();
  }

  it("sorts the functions and goes to the one that is clicked", async () => {
    await showFor("merged.s");
    await shows(inView("tbody tr"), /leaf\D+20\s+20\s+–[^]*entry\D+20\s+16\s+36\s+48/);
    await vscode.webview.getByRole("button", { name: "Stack" }).click();
    await shows(names(), /^entry\nleaf$/);
    await vscode.webview.getByRole("button", { name: "Stack" }).click();
    await shows(names(), /^leaf\nentry$/);
    await names().first().click();
    await shows(vscode.cursor, /Ln 6,/);
    await shows(inView("h2"), /^leaf$/);
    await shows(inView(".hint:visible"), /More are live than the table counts/);
  });

  it("stacks the frames against the declared size", async () => {
    await showFor("example.s");
    await shows(inView("main"), /Needs 36 bytes per lane; \S+ declares 16\. 20 too few/);
    await shows(inView(".call.deepest .name"), /^main\naccumulate$/);
    const [caller, callee] = [await edges(inView(".frame").nth(0)), await edges(inView(".frame").nth(1))];
    assert.ok(Math.abs(callee.left - caller.right) < 1);
    assert.ok(Math.abs((callee.right - callee.left) / (caller.right - caller.left) - 20 / 16) < 0.02);
    assert.deepEqual(await edges(inView(".overflow")), callee);

    await inView(".call").nth(1).click();
    await shows(vscode.cursor, /Ln 8,/);
    await shows(inView("h2"), /^main$/);
  });

  it("follows edits, the cursor and the active editor", async () => {
    await showFor("example.s");
    await vscode.lines().click();
    await vscode.goTo(11, 100);
    await shows(inView("h2"), /^accumulate$/);
    await vscode.page.keyboard.type("0");
    await shows(inView("tbody tr"), /main\D+16\s+16\s+180\s+192/);
    await vscode.open("spill.s");
    await shows(names(), /^spill$/);
  });

  it("opens on the function whose code lens is clicked", async () => {
    await vscode.openAnalysed("merged.s");
    await vscode.editor().locator(".codelens-decoration a").first().click();
    await shows(inView("h2"), /^leaf$/);
  });

  it("comes back with the window, as listings and generated assembly do", async () => {
    linkKernel(vscode.workspace, "spill");
    await vscode.openAnalysed("spill.hsaco");
    await vscode.page.locator(".tab.active").dblclick();
    await vscode.openAnalysed("calls.ll");
    await vscode.command("Wavelens: Show Generated Assembly");
    await shows(vscode.lines(1), /scratch_store_b32/);
    await vscode.lines(1).click();
    await vscode.command("Wavelens: Show Resources");
    await inView("canvas").waitFor();
    await vscode.reload();
    await shows(names(), /caller/);
    await shows(vscode.lines(1), /scratch_store_b32/);
    await vscode.page.locator(".tab", { hasText: "spill.hsaco" }).click();
    await shows(vscode.lines(), /scratch_store_dwordx4/);
  });

  it("leads with what limits occupancy, and goes to the peak", async () => {
    await showFor("gemm.s");
    await shows(inView("h1"), /gfx942 \(a guess\)/);
    await shows(
      inView(".verdict"),
      /^1 wave per SIMD of 8, limited by LDS\. Using 32768 fewer bytes of LDS gives 2 waves/,
    );
    await shows(inView(".plot .hint"), /^LDS limit: 1 wave/);
    const [waves, table] = [await edges(inView("th:has-text('Waves')")), await edges(inView(".table"))];
    assert.ok(waves.right <= table.right);
    await inView(".peak").click();
    await shows(vscode.cursor, /Ln 7,/);
  });

  it("keeps a name whole beside its note", async () => {
    vscode.write(
      "twice.ll",
      ["a_leaf", "the_middle_one", "left", "top"]
        .map((name, index, all) => {
          const calls = all.slice(Math.max(0, index - 2), index).map((callee) => `call void @${callee}()`);
          return `define void @${name}() noinline "target-cpu"="gfx1100" {\n${calls.join("\n")}\nret void\n}\n`;
        })
        .join(""),
    );
    await showFor("twice.ll");
    await names().last().click();
    const noted = inView(".call:has(small) .name").first();
    await shows(noted, /the_middle_one/);
    assert.ok(await noted.evaluate((name) => name.scrollWidth <= name.clientWidth));
  });

  it("works from the keyboard", async () => {
    await showFor("merged.s");
    await inView("th button").last().press("Tab");
    await vscode.page.keyboard.press("ArrowUp");
    await vscode.page.keyboard.press("Space");
    await shows(inView("h2"), /^leaf$/);
    await vscode.page.keyboard.press("ArrowDown");
    await vscode.page.keyboard.press("Enter");
    await shows(vscode.cursor, /Ln 14,/);

    await shows(inView("h2"), /^entry$/);
    await inView(".u-over").press("End");
    await vscode.page.keyboard.press("ArrowLeft");
    await vscode.page.keyboard.press("Enter");
    await shows(vscode.cursor, /Ln 27,/);
  });

  it("keeps a function named like markup as text, and loads nothing", async () => {
    await showFor("calls.ll");
    await shows(names(), /<img src=x>/);
    await shows(inView(".call .name"), /^caller\n<img src=x>$/);
    assert.equal(await inView("img").count(), 0);
    const policy = await inView("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
    assert.match(policy ?? "", /^default-src 'none'/);
    assert.doesNotMatch(policy ?? "", /unsafe|img-src|connect-src/);
  });

  it("draws the entry registers and the plot in each theme", async () => {
    await showFor("merged.s");
    await shows(inView(".legend"), /s5 wave offset[^]*s8 GIT pointer[^]*s\[8:11\] SRSRC/);
    const pictures = new Set<string>();
    for (const theme of ["light", "contrast", "dark"] as const) {
      await vscode.useTheme(theme);
      await eventually(async () => {
        const picture = await inView("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
        assert.ok(!pictures.has(picture) && (await inView(`body.${themes[theme].webviewClass}`).count()) === 1);
        pictures.add(picture);
      });
      const colours = await inView(".legend .swatch:not(.input)").evaluateAll((swatches) =>
        swatches.map((swatch) => getComputedStyle(swatch).backgroundColor),
      );
      assert.equal(new Set(colours).size, 3, "each of the three roles has its own colour");
      await vscode.screenshot(`resources-${theme}`);
    }
  });
}
