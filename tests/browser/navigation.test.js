// Tests finding things in a run: search, failed checks, selection, floors, following and labels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DIVIDED_ROWS, GAME_MAP, formatLevel } from "./fixtures.js";
import {
  CROSS_BROWSER,
  captureTint,
  clickEvent,
  clickItem,
  fillInput,
  getBox,
  getFrame,
  getInspectorText,
  getLabelTexts,
  getLabels,
  getSelectedOption,
  getTexts,
  hoverAndGetTooltip,
  openPage,
  page,
  pressKeys,
  scrubToFrame,
  waitForPaint,
} from "./harness.js";

const FAILING_MAP = `${GAME_MAP}
  frames 3000f
  expect no touch player pool
  expect touch player door
  expect score == 99`;

test("typing the name of an untouched trigger centers and labels it", CROSS_BROWSER, async () => {
  const coins = Array.from({ length: 12 }, (_, index) => ["coin", 6 + (index % 4), 1 + Math.floor(index / 4)]);
  const files = { "town.tmx": formatLevel(DIVIDED_ROWS, [["start", 1, 1], ...coins, ["Old well", 4, 3]]) };
  await openPage("include town.tmx", { files });
  await pressKeys("l", "/");
  assert.deepEqual(await getLabelTexts(), []);
  await page.keyboard.type("old WELL");
  assert.deepEqual(await getTexts("#matches .row"), ["trigger Old well"]);
  assert.equal(await hoverAndGetTooltip(), "Old well at (72 0 56)");
  assert.deepEqual(await getLabelTexts(), ["Old well"]);
  await fillInput("#filter", "coi");
  assert.deepEqual(await getTexts("#match-count"), ["12"]);
  await pressKeys("Enter", "n");
  assert.match(await hoverAndGetTooltip(), /^coin#\d at \(120 0 24\)$/);
});

test("a removed body can be found", async () => {
  await openPage(GAME_MAP, { fragment: "#frame=50" });
  await fillInput("#filter", "coin");
  assert.equal(await getInspectorText(), "coin at (200 0 0), removed");
  assert.equal((await getLabelTexts())[0], "coin");
});

test("the plan, three failed checks and the events fit in 1366 by 650", CROSS_BROWSER, async () => {
  await openPage(FAILING_MAP, { viewport: { width: 1366, height: 650 } });
  for (const [selector, minHeight] of Object.entries({ "#plan": 350, "#item-scroller": 120, "#events": 144 })) {
    const { y, height } = await getBox(selector);
    assert.ok(height >= minHeight && y + height <= 650.5, `${selector} is ${height} high at ${y}`);
  }
});

test("a failed check goes to its frame, and centers and marks its bodies", CROSS_BROWSER, async () => {
  await openPage(FAILING_MAP);
  await pressKeys("l");
  await clickItem("no touch player pool");
  assert.equal(await getFrame(), 39);
  assert.equal(await hoverAndGetTooltip(), "player at (390 0 0)");
  assert.deepEqual(await getLabelTexts(), ["player", "pool", "1"]);
  await clickItem("expect touch player door");
  assert.equal(await getFrame(), 3000);
  assert.equal(await hoverAndGetTooltip(), "door at (350 0 150), disabled");
  assert.equal(await captureTint(0, 10), "red");
});

test("no click on a failed check or its link is lost during playback", async () => {
  await openPage(FAILING_MAP);
  for (const selector of ["#items a", "#items button"]) {
    const { x, y } = await getBox(selector);
    for (let clickIndex = 0; clickIndex < 6; clickIndex++) {
      await pressKeys("k");
      await page.waitForFunction(() => document.querySelector("#frame").value > 40);
      await page.mouse.click(x + 8, y + 6);
      await waitForPaint();
      assert.equal(await getFrame(), 39);
    }
  }
});

test("the keyboard alone pans, selects a body and reads its position", CROSS_BROWSER, async () => {
  await openPage(GAME_MAP);
  await pressKeys("n");
  assert.equal(await getInspectorText(), "player at (0 0 0)");
  const [{ x, y }] = await getLabels();
  await pressKeys("a", "Tab", "Tab", "ArrowUp");
  const [label] = await getLabels();
  assert.deepEqual([label.text, Math.round(label.x - x), Math.round(label.y - y)], ["player", 60, 60]);
  await pressKeys("n", "End");
  assert.equal(await getInspectorText(), "coin at (200 0 0)");
});

test("a tap near a small body on a phone selects it", async () => {
  const map = "trigger a (0 0 0) 9\ntrigger b (-900 0 0) 9\ntrigger c (900 0 0) 9";
  await openPage(map, { viewport: { width: 390, height: 800, hasTouch: true, isMobile: true } });
  const { x, y, width, height } = await getBox("#plan");
  await page.touchscreen.tap(x + width / 2 + 8, y + height / 2 + 8);
  assert.equal(await getInspectorText(), "a at (0 0 0)");
  assert.ok((await getBox("#inspector")).height > 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

test("one floor is shown at a time, and the view goes to the player's", CROSS_BROWSER, async () => {
  await openPage(`
    block deck (0 180 0) (900 200 600)
    trigger cellar (600 0 300) 40 height=50
    trigger attic (600 200 300) 40 height=50
    actor guard (300 200 100) 20
    player (100 0 300)
    trigger lift (100 0 400) 20 height=50
    script player: goto lift
    on touch player lift: teleport player (100 200 300)`);
  assert.deepEqual(await getTexts("#floor option"), ["All floors", "Floor 2 (y 200)", "Floor 1 (y 0)"]);
  assert.deepEqual((await getLabelTexts()).sort(), ["cellar", "guard · floor 2", "lift", "player"]);
  await clickEvent("touch player → lift");
  assert.equal(await getSelectedOption("#floor"), "Floor 1 (y 0)");
  await pressKeys("End");
  assert.deepEqual((await getLabelTexts()).sort(), ["attic", "deck", "guard", "player"]);
  await pressKeys("PageDown");
  assert.equal(await getSelectedOption("#floor"), "Floor 1 (y 0)");
  await fillInput("#filter", "attic");
  assert.equal(await hoverAndGetTooltip(), "attic at (600 200 300), floor 2");
  await page.select("#floor", "");
  assert.ok((await getLabelTexts()).includes("cellar"));
});

test("the view and the lanes follow one actor of hundreds, and the lanes zoom", async () => {
  const formatActor = (_, index) =>
    `actor a${index} (0 0 ${index * 100}) 16\nscript a${index}: move (600 0 0) for 400f`;
  const formatGate = (_, index) => `area gate${index} (${100 + index * 190} 0 -50) (${150 + index * 190} 0 20000)`;
  const lines = [...Array.from({ length: 200 }, formatActor), ...Array.from({ length: 20 }, formatGate)];
  await openPage(lines.join("\n"), { flags: ["--frames", "400"] });
  await fillInput("#filter", "a123");
  await pressKeys("Enter", "f");
  await scrubToFrame(300);
  assert.equal(await hoverAndGetTooltip(), "a123 at (3000 0 12300)");
  assert.deepEqual(await getTexts("#timeline .current .description"), ["a123 → gate15"]);
  const bar = '[aria-label^="a123 → gate15,"]';
  const { width } = await getBox(bar);
  await pressKeys("z", "z");
  assert.ok(Math.abs((await getBox(bar)).width / width - 4) < 0.2);
  await pressKeys("Home");
  assert.equal(await page.$eval("#scrubber", (input) => input.max), "100");
  await pressKeys("d");
  assert.equal(await page.$eval("#follow", (button) => button.ariaPressed), "false");
});

test("labels cover a small part of a level with many names, and appear on zooming in", async () => {
  const formatTrigger = (_, index) =>
    `trigger treasure-chest-${index} (${(index % 10) * 60} 0 ${Math.floor(index / 10) * 60}) 9`;
  await openPage(`${Array.from({ length: 110 }, formatTrigger).join("\n")}\nplayer (-90 0 0)`);
  assert.deepEqual(await getLabelTexts(), ["player"]);
  await pressKeys("+", "+", "+");
  assert.ok((await getLabelTexts()).includes("treasure-chest-54"));
});

test("a right-to-left name does not reorder the words around it", CROSS_BROWSER, async () => {
  await openPage(`
    trigger "שער" (100 0 0) 50
    actor "כלב" (0 0 0) 9
    script "כלב": goto (300 0 0)
    expect no touch "כלב" "שער"`);
  /** Runs in the page. */
  const listTextOffsets = (element) => {
    const [walker, range, offsets] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range(), []];
    element.style.whiteSpace = "nowrap";
    while (walker.nextNode()) {
      range.selectNodeContents(walker.currentNode);
      if (walker.currentNode.data.trim()) offsets.push(range.getBoundingClientRect().left);
    }
    return offsets;
  };
  for (const selector of ["#events .description", "#timeline .description", "#items .message", "#items .details"]) {
    const offsets = await page.$eval(selector, listTextOffsets);
    assert.ok(offsets.length >= 3, selector);
    assert.deepEqual(
      offsets,
      offsets.toSorted((a, b) => a - b),
      selector,
    );
  }
});
