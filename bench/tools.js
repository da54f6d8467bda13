// Clocks, and a page to time.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { chromium } from "@playwright/test";
import { command, launchOptions } from "../scripts/chromium.js";

/** @typedef {{ url: string, scratch: string, data: string, peers: string, exams: string }} Setup */
/** @typedef {import("@playwright/test").Page} Page */

/** @param {string} name @param {...(string | number)} figures Numbers are seconds. */
export function report(name, ...figures) {
  const show = (/** @type {string | number} */ figure) => (typeof figure === "number" ? `${figure.toPrecision(3)} s` : figure);
  console.log([name.padEnd(44), ...figures.map(show)].join("  "));
}

/** @param {() => unknown} work */
export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** @param {string[]} words */
export const timeCommand = (words) => seconds(() => execFileSync(command, words, { stdio: "ignore" }));

/**
 * Opens the page in a fresh browser, once its workers are up, and closes it after `work`.
 * @template T
 * @param {Setup} setup
 * @param {(page: Page, peakMemory: () => Promise<string>) => Promise<T>} work
 * @param {import("../scripts/chromium.js").Adapter} [adapter]
 */
export async function withPage({ url }, work, adapter) {
  const browser = await chromium.launch(launchOptions(adapter));
  const page = await browser.newPage({ locale: "en-GB" });
  page.setDefaultTimeout(180_000);
  await page.goto(url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.waitForTimeout(500);
  await page.evaluate(() => {
    const pauses = (/** @type {any} */ (window).pauses = /** @type {number[]} */ ([]));
    new PerformanceObserver((list) => pauses.push(...list.getEntries().map(({ duration }) => duration))).observe({ type: "longtask" });
  });
  const peakMemory = async () => {
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    if (process.platform !== "linux") return "";
    const sizes = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => {
      const status = readFileSync(`/proc/${id}/status`, "utf8");
      return ["VmHWM", "RssFile"].map((name) => Math.round(Number(status.match(`${name}:\\s+(\\d+)`)?.[1]) / 1000));
    });
    // What is mapped from files is the browser's own code, which every tab shares.
    const [[peak, shared]] = sizes.sort((a, b) => b[0] - a[0]);
    return `${peak} MB, ${peak - shared} MB private`;
  };
  return work(page, peakMemory).finally(() => browser.close());
}

/** The main thread's longest pause since the last call. @param {Page} page */
export async function longestPause(page) {
  const pauses = await page.evaluate(() => /** @type {any} */ (window).pauses.splice(0));
  return `longest pause ${pauses.length ? Math.max(...pauses) : "under 50"} ms`;
}

/** Polls in the page itself, which is more exact than a locator. @param {Page} page @param {string} selector */
export const appears = (page, selector) => page.waitForFunction((selector) => document.querySelector(selector) !== null, selector);

/** @param {Page} page @param {string[]} files */
export async function add(page, files) {
  await page.setInputFiles("input[type=file]", files);
  await appears(page, ".card button.primary:enabled");
}

/** @param {Page} page */
export async function diagnose(page) {
  await page.evaluate(() => /** @type {HTMLElement} */ (document.querySelector("button.primary.large:enabled:not(.hero *)")).click());
  await appears(page, ".findings");
}

/** Opens a view and returns the seconds until it is painted. @param {Page} page @param {string} view */
export function open(page, view) {
  return page.evaluate(async (view) => {
    const start = performance.now();
    await new Promise((done) => {
      addEventListener("hashchange", done, { once: true });
      if (location.hash === `#/${view}`) done(null);
      location.hash = `#/${view}`;
    });
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
  }, view);
}

/** @param {Page} page @param {Record<string, string | number>} settings */
export async function configure(page, settings) {
  await open(page, "diagnose");
  await page.locator(".advanced > summary").click();
  for (const [label, value] of Object.entries(settings)) {
    const field = page.getByLabel(label, { exact: true });
    await (typeof value === "string" ? field.selectOption({ label: value }) : field.fill(String(value)).then(() => field.press("Enter")));
  }
}
