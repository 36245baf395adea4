// Tests playback: the scrubber, the lists, the keys and the camera.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { GAME_MAP } from "./fixtures.js";
import {
  CROSS_BROWSER,
  capturePixel,
  clickEvent,
  clickText,
  countElements,
  fillInput,
  getBox,
  getFrame,
  getTexts,
  getValue,
  hoverAndGetTooltip,
  openPage,
  outputPath,
  page,
  pressKeys,
  scrubToFrame,
} from "./harness.js";

test("scrubbing changes the frame, the counters and the URL fragment", CROSS_BROWSER, async () => {
  await openPage(GAME_MAP);
  assert.deepEqual(await getTexts("#counters .row"), ["score 0", "player.lives 3"]);
  const box = await getBox("#scrubber");
  await page.mouse.move(box.x + 8, box.y + 10);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + 10, { steps: 5 });
  await page.mouse.up();
  assert.ok(Math.abs((await getFrame()) - 50) <= 1);
  assert.deepEqual(await getTexts("#counters .row"), ["score 10", "player.lives 3"]);
  await page.waitForFunction((frame) => location.hash === `#frame=${frame}`, {}, await getFrame());
});

test("the URL fragment sets the frame", async () => {
  await openPage(GAME_MAP, { fragment: "#frame=42" });
  assert.equal(await getFrame(), 42);
  await page.evaluate(() => (location.hash = "frame=99999"));
  await page.waitForFunction(() => location.hash === "#frame=101");
});

test("a click on an event or a bar seeks to its frame and centers its position", async () => {
  await openPage(GAME_MAP);
  await clickEvent("release player → pool");
  assert.equal(await getFrame(), 62);
  assert.equal(await hoverAndGetTooltip(), "player at (620 0 0)");
  await page.click('[aria-label="player → pool, from frame 39 to 62"]');
  assert.equal(await getFrame(), 39);
  assert.equal(await hoverAndGetTooltip(), "player at (390 0 0)");
  // The player has been teleported by the end of this frame.
  await clickEvent("touch player → pad");
  assert.match(await hoverAndGetTooltip(), /^x 7(59|60|61), z -?[01]$/);
});

test("the list is filtered by text, by kind and by a click on a body", async () => {
  await openPage(GAME_MAP);
  await fillInput("#filter", "POOL touch");
  assert.deepEqual(await getTexts("#events .row"), ["39 touch player → pool"]);
  assert.deepEqual(await getTexts("#timeline .description"), ["player → pool"]);
  await pressKeys("Escape");
  await clickText("#kinds button", "disable");
  assert.deepEqual(await getTexts("#events .row"), ["39 disable door"]);
  await clickEvent("disable door");
  await page.click("#plan");
  assert.equal(await getValue("#filter"), '"door"');
});

test("bodies are highlighted while touched, dimmed when disabled and hidden when removed", async () => {
  await openPage(`${GAME_MAP}\nat 1f: change pool height=500`);
  await clickEvent("change pool");
  const pixels = [];
  for (const frame of [38, 39, 62]) pixels.push(await scrubToFrame(frame).then(() => capturePixel(5, 40)));
  assert.notEqual(pixels[0], pixels[1]);
  assert.equal(pixels[0], pixels[2]);
  await clickEvent("disable door");
  assert.equal(await hoverAndGetTooltip(), "door at (350 0 150), disabled");
  await clickEvent("remove coin");
  assert.doesNotMatch(await hoverAndGetTooltip(), /coin/);
  await scrubToFrame(12);
  assert.match(await hoverAndGetTooltip(), /coin/);
});

test("the keys step, play, change speed and zoom", async () => {
  await openPage(GAME_MAP);
  const expectedFrames = { ArrowRight: 1, "Shift+ArrowRight": 61, ",": 60, End: 101, Home: 0, ArrowDown: 13 };
  for (const [key, expected] of Object.entries(expectedFrames)) {
    await pressKeys(key);
    assert.equal(await getFrame(), expected, key);
  }
  await pressKeys("]");
  assert.equal(await getValue("#speed"), "2");
  await pressKeys("Space");
  await page.waitForSelector("#play[aria-label=Play]");
  assert.equal(await getFrame(), 101);
  await pressKeys("0");
  const fittedTooltip = await hoverAndGetTooltip(-99);
  await pressKeys("+");
  assert.notEqual(await hoverAndGetTooltip(-99), fittedTooltip);
});

test("dragging pans and the wheel zooms about the pointer", CROSS_BROWSER, async () => {
  await openPage("trigger a (0 0 0) 9\ntrigger b (-900 0 0) 9\ntrigger c (900 0 0) 9");
  assert.equal(await hoverAndGetTooltip(), "a at (0 0 0)");
  await page.mouse.down();
  await hoverAndGetTooltip(100);
  await page.mouse.up();
  const scale = await getTexts("#scale");
  for (let wheelStep = 0; wheelStep < 3; wheelStep++) await page.mouse.wheel({ deltaY: -300 });
  await page.waitForFunction(
    (previousText) => document.querySelector("#scale").textContent !== previousText,
    {},
    scale[0],
  );
  assert.equal(await hoverAndGetTooltip(100), "a at (0 0 0)");
  assert.doesNotMatch(await hoverAndGetTooltip(), /^a/);
});

test("a name with markup is escaped everywhere, and a failed check links to its frame", CROSS_BROWSER, async () => {
  const name = "</script><img src=x onerror=alert(1)><!-- &amp; ' \\";
  await openPage(`
    trigger "${name}" (100 0 0) 9
    counter "${name}" 7
    player (0 0 0)
    script player: goto (300 0 0)
    expect no touch player "${name}"`);
  await fillInput("#filter", "onerror");
  for (const selector of ["#items", "#events", "#timeline", "#counters", "#matches"]) {
    assert.ok((await getTexts(selector))[0].includes(name), selector);
  }
  assert.equal(await countElements("img"), 0);
  await page.click("#items a");
  await page.waitForSelector("#events .current");
  assert.equal(await getFrame(), 8);
});

test("with only touches listed, bars have end frames and counters are updated", async () => {
  await openPage(GAME_MAP, { flags: ["--events", "touch"], fragment: "#frame=70" });
  assert.deepEqual(await getTexts("#events .kind"), ["touch", "touch", "touch"]);
  assert.equal(await countElements('[aria-label$="from frame 39 to 62"]'), 1);
  assert.equal((await getTexts("#counters .row"))[0], "score 10");
});

test("1,000 movers for 3,600 frames produce a page under 3 MB that can be scrubbed to its last frame", async () => {
  const declarations = Array.from({ length: 1000 }, (_, index) => {
    const [x, z, duration] = [(index % 25) * 400, Math.floor(index / 25) * 100, `${40 + (index % 37)}f`];
    return `trigger t${index} (${x + 100} 0 ${z}) 30\nactor a${index} (${x} 0 ${z}) 16
      script a${index}: repeat: move (240 0 0) for ${duration}; move (-240 0 0) for ${duration}`;
  });
  await openPage(declarations.join("\n"), { flags: ["--frames", "3600"] });
  assert.ok(statSync(outputPath).size < 3e6);
  await scrubToFrame(3600);
  assert.ok((await getTexts("#events .frame-number")).some((frameText) => Number(frameText) > 3590));
  assert.ok((await countElements("*")) < 2000);
  await fillInput("#filter", '"t999" touch');
  await clickEvent("t999");
  assert.match(await hoverAndGetTooltip(), /^a999 /);
});
