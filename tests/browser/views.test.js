// Tests the views of a game's run, of `sim check` and of `sim explore`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DIVIDED_ROWS, LINK_LINES, formatLevel } from "./fixtures.js";
import {
  CROSS_BROWSER,
  captureTint,
  clickEvent,
  clickItem,
  clickText,
  countElements,
  fillInput,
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
} from "./harness.js";

const ERROR_COLOR = "#cf222e";
const GAME_FILE = `${LINK_LINES}player tile 1 1 in town\n`;
const LEVEL_FILES = {
  "attic.tmx": formatLevel(DIVIDED_ROWS, []),
  "cave.tmx": formatLevel(DIVIDED_ROWS, [
    ["ladder", 4, 3, "town"],
    ["gate", 1, 3, "cove"],
    ["gem", 9, 1],
  ]),
  "town.tmx": formatLevel(DIVIDED_ROWS, [["hole", 4, 1, "cave"]]),
};

test("a run shows the level that the player is in, in that level's coordinates", CROSS_BROWSER, async () => {
  await openPage(`${GAME_FILE}script player: walk town/hole; wait 5f`, { files: LEVEL_FILES });
  assert.equal(await getSelectedOption("#level"), "town");
  assert.ok((await getLabelTexts()).includes("hole"));
  await pressKeys("End", "n");
  assert.equal(await getSelectedOption("#level"), "cave");
  assert.equal(await getInspectorText(), "player at (40 0 40) in cave");
  assert.ok(!(await getLabelTexts()).includes("hole"));
  // The player is in the cave by the end of this event's frame.
  await clickEvent("touch player → town/hole");
  assert.equal(await getSelectedOption("#level"), "town");
  assert.match(await hoverAndGetTooltip(), /^x [56]\d(\.\d+)?, z 2\d/);
  await pressKeys("ArrowRight");
  assert.equal(await getSelectedOption("#level"), "cave");
  await fillInput("#filter", "attic");
  assert.equal(await getSelectedOption("#level"), "attic");
});

test("a finding leads to its level and position, where the ground is shaded", CROSS_BROWSER, async () => {
  await openPage(GAME_FILE, { command: ["check"], files: LEVEL_FILES });
  assert.deepEqual(await getTexts("#items .tag"), ["unreachable-level ", "broken-link ", "unreachable-trigger "]);
  await clickItem("unreachable-trigger");
  assert.equal(await getSelectedOption("#level"), "cave (2)");
  assert.equal(await hoverAndGetTooltip(), "cave/gem at (152 0 24)");
  await pressKeys("0");
  assert.deepEqual([await captureTint(-100, -10), await captureTint(100, -10)], ["green", "red"]);
  await pressKeys("ArrowUp");
  assert.equal(await hoverAndGetTooltip(), "cave/gate at (24 0 56)");
  await pressKeys("ArrowUp");
  assert.equal(await getSelectedOption("#level"), "attic (1)");
  assert.equal(await captureTint(100, -10), "neutral");
  await clickText("#tags button", "broken-link");
  assert.deepEqual(await getTexts("#items .tag"), ["broken-link "]);
  await fillInput("#filter", "hole");
  assert.deepEqual(await getTexts("#items .tag"), []);
  await clickText("#inspector button", "Go to cave");
  assert.equal(await hoverAndGetTooltip(), "x 40, z 40");
});

test("the graph marks the levels with findings, and a click opens one", CROSS_BROWSER, async () => {
  await openPage(GAME_FILE, { command: ["check"], files: LEVEL_FILES });
  const labels = await getLabels("#graph");
  const isFaultyByName = Object.fromEntries(labels.map(({ text, color }) => [text, color === ERROR_COLOR]));
  assert.deepEqual(isFaultyByName, { attic: true, cave: true, town: false });
  const { x, y, width } = labels.find(({ text }) => text === "cave");
  await page.click("#graph", { offset: { x: x + width / 2, y: y + 18 } });
  assert.equal(await getSelectedOption("#level"), "cave (2)");
  assert.ok((await getLabelTexts()).includes("broken-link"));
});

test("a report of 1,200 levels opens on its graph, and lists its findings in pages", async (context) => {
  const formatFile = (_, index) => {
    const doors = [
      ["up", 1, 3, `level${index >> 1}`],
      ["left", 4, 1, `level${2 * index}`],
      ["right", 4, 3, `level${2 * index + 1}`],
    ];
    return [`level${index}.tmx`, formatLevel(DIVIDED_ROWS, doors)];
  };
  await openPage(LINK_LINES, {
    command: ["check"],
    files: Object.fromEntries(Array.from({ length: 1200 }, formatFile)),
  });
  context.diagnostic(`opened in ${Math.round(await page.evaluate(() => performance.now()))} ms`);
  assert.equal(await countElements("#level option"), 1200);
  assert.equal(await countElements("#items li"), 100);
  assert.ok((await getLabels("#graph")).length > 10);
  await page.click("#more-items");
  assert.equal(await countElements("#items li"), 200);
  await fillInput("#filter", "level1199/left");
  assert.equal(await hoverAndGetTooltip(), "level1199/left at (72 0 24)");
});

test("a witness opens on its irreversible step, and shades what is unreachable after it", CROSS_BROWSER, async () => {
  const map = `
    fence walls (0 0 0) (1400 0 0) (1400 0 400) (0 0 400) (0 0 0)
    block closetLock (290 0 0) (310 0 400)
    block exitLock (1090 0 0) (1110 0 400)
    counter keys
    trigger key (700 0 80) 16
    trigger exit (1330 0 320) 16
    player (700 0 300)
    on touch player key: add keys 1; remove key
    on touch player *Lock if keys > 0: add keys -1; remove $2
    expect can always touch player exit`;
  await openPage(map, { command: ["explore"] });
  const steps = ["1. walk key", "2. irreversible walk closetLock", "3. unreachable touch player exit"];
  assert.deepEqual(await getTexts("#items button"), steps);
  assert.deepEqual(await getTexts("#items .selected button"), [steps[1]]);
  assert.ok((await getFrame()) > 0 && (await getLabelTexts()).includes("2. irreversible"));
  assert.deepEqual([await captureTint(100, 20), await captureTint(290, -20)], ["neutral", "red"]);
  await pressKeys("ArrowLeft");
  assert.equal(await captureTint(290, -20), "neutral");
  await pressKeys("c");
  assert.equal(await hoverAndGetTooltip(), "exit at (1330 0 320)");
});
