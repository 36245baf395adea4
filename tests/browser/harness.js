// Opens a page of `sim` for each test. SIM is the path of the binary under test. FIREFOX, or else CHROMIUM, is the path
// of the browser. The test files share one tab, so they must run in one process.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** The options of a test that `.ci/page` also runs in Firefox. */
export const CROSS_BROWSER = { tags: ["cross-browser"] };

const outputDirectory = mkdtempSync(join(tmpdir(), "sim-page-"));
/** The file that `page` shows. */
export let outputPath;
const pageErrors = [];

// Chromium's sandbox is unavailable to root, and the tests open only their own files.
const browser = await puppeteer.launch(
  process.env.FIREFOX
    ? { browser: "firefox", executablePath: process.env.FIREFOX }
    : { executablePath: process.env.CHROMIUM, args: ["--no-sandbox"] },
);

after(async () => {
  await browser.close();
  rmSync(outputDirectory, { recursive: true });
});

afterEach(() => assert.deepEqual(pageErrors.splice(0), []));

/** Runs in the page. Stores the labels of the last frame of each canvas in its `drawnLabels`. */
function recordLabels() {
  const { prototype } = CanvasRenderingContext2D;
  const { fillText, resetTransform } = prototype;
  prototype.resetTransform = function () {
    this.canvas.drawnLabels = [];
    resetTransform.call(this);
  };
  prototype.fillText = function (text, x, y) {
    this.canvas.drawnLabels.push({ text, x, y, width: this.measureText(text).width, color: this.fillStyle });
    fillText.call(this, text, x, y);
  };
}

export const page = await browser.newPage();
page.on("console", (message) => pageErrors.push(message.text()));
page.on("pageerror", (error) => pageErrors.push(error.stack));
page.on("dialog", (dialog) => pageErrors.push(dialog.message()));
page.on("request", (request) => /^(file|data):/.test(request.url()) || pageErrors.push(request.url()));
await page.evaluateOnNewDocument(recordLabels);

export const waitForPaint = () =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** Runs `sim` on `map`, which is beside `files`, and opens the page that it writes. */
export async function openPage(map, { command = [], flags = [], files = {}, fragment = "", viewport } = {}) {
  const cwd = mkdtempSync(join(outputDirectory, "input-"));
  for (const [name, text] of Object.entries({ ...files, "map.txt": map })) writeFileSync(join(cwd, name), text);
  outputPath = join(cwd, "run.html");
  const commandLine = [...command, "map.txt", "-o", outputPath, ...flags];
  const result = spawnSync(process.env.SIM, commandLine, { cwd, encoding: "utf8" });
  assert.ok(result.status === 0 || result.status === 1, result.stderr);
  await page.setViewport({ width: 1280, height: 900, ...viewport });
  await page.goto(pathToFileURL(outputPath) + fragment);
  await page.waitForSelector("body[aria-busy=false]");
  await waitForPaint();
}

export const getValue = (selector) => page.$eval(selector, (input) => input.value);
export const getFrame = async () => Number(await getValue("#frame"));
export const getBox = (selector) => page.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
export const getTexts = (selector) =>
  waitForPaint().then(() => page.$$eval(selector, (elements) => elements.map((element) => element.textContent)));
export const countElements = (selector) => page.$$eval(selector, (elements) => elements.length);
export const getInspectorText = async () => (await getTexts("#inspector-text"))[0];
export const getSelectedOption = (selector) => page.$eval(selector, (select) => select.selectedOptions[0].text);

/** Focuses an input and replaces its value. */
export async function fillInput(selector, text) {
  const setValue = (input, value) => {
    input.focus();
    input.value = value;
    input.dispatchEvent(new Event("input"));
  };
  await page.$eval(selector, setValue, text);
  await waitForPaint();
}

/** Clicks the last element that matches `selector` and contains `text`. */
export async function clickText(selector, text) {
  const index = (await getTexts(selector)).findLastIndex((content) => content.includes(text));
  assert.ok(index >= 0, `no ${selector} contains "${text}"`);
  await (await page.$$(selector))[index].click();
}

export const scrubToFrame = (frame) => fillInput("#scrubber", `${frame}`);
export const clickEvent = (text) => clickText("#events .row", text);
export const clickItem = (text) => clickText("#items button", text);
export const getLabels = (selector = "#plan") =>
  waitForPaint().then(() => page.$eval(selector, (canvas) => canvas.drawnLabels));
export const getLabelTexts = async (selector) => (await getLabels(selector)).map((label) => label.text);

/** Each of `chords` is a key, or keys such as `Shift+ArrowRight`. */
export async function pressKeys(...chords) {
  for (const keys of chords.map((chord) => chord.split(/(?<=.)\+/))) {
    for (const key of keys) await page.keyboard.down(key);
    for (const key of keys.reverse()) await page.keyboard.up(key);
  }
}

/** Moves the pointer `offsetX` pixels right of the plan's center, and returns the tooltip's text. */
export async function hoverAndGetTooltip(offsetX = 0) {
  const box = await getBox("#plan");
  await page.mouse.move(box.x + box.width / 2 + offsetX, box.y + box.height / 2);
  return (await getTexts("#tooltip"))[0];
}

/** Returns the color of the pixel at an offset from the plan's center, as `#rrggbb`. */
export async function capturePixel(offsetX, offsetY) {
  await waitForPaint();
  const readPixel = (canvas, [x, y]) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");
    copy.drawImage(canvas, -Math.round(canvas.width / 2 + x), -Math.round(canvas.height / 2 + y));
    return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  return `#${Buffer.from(await page.$eval("#plan", readPixel, [offsetX, offsetY])).toString("hex")}`;
}

/** Returns whether the pixel at an offset from the plan's center is `red`, `green` or `neutral`. */
export async function captureTint(offsetX, offsetY) {
  const [red, green] = Buffer.from((await capturePixel(offsetX, offsetY)).slice(1), "hex");
  return red > green + 20 ? "red" : green > red + 8 ? "green" : "neutral";
}
