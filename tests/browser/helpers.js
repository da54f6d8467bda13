import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { parse } from "csv-parse/sync";
import { command } from "../../scripts/chromium.js";
import { serve } from "../../scripts/serve.js";

export { expect };

/** Every test opens the site from a sub-path, and fails on any uncaught error or console output of the page. */
export const test = base.extend({
  folder: ["dist", { option: true }],
  site: async ({ folder }, use) => {
    const site = await serve(folder, { path: "/school/tlcd/" });
    await use(site);
    site.server.closeAllConnections();
    site.server.close();
  },
  quiet: [true, { option: true }],
  page: async ({ page, quiet }, use) => {
    const noise = [];
    page.on("pageerror", (error) => noise.push(error.message));
    page.on("console", (message) => noise.push(message.text()));
    await use(page);
    if (quiet) expect(noise.filter((line) => !/No available adapters|WebGPU/.test(line))).toEqual([]);
  },
});

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const file = (name, text) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
export const table = (bytes) => parse(bytes, { columns: true, bom: true });
export const fixture = (path) => join("tests/fixtures", path);

export async function add(page, files) {
  await page.locator("input[type=file]").setInputFiles(files);
}

export async function diagnose(page) {
  await button(page, "Diagnose").click();
  await expect(page.getByRole("heading", { name: "Look at these first" })).toBeVisible();
}

export async function sample(page, site) {
  await page.goto(site.url);
  await button(page, "Try a sample school").click();
  await diagnose(page);
}

export async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return { name: saved.suggestedFilename(), mimeType: "application/octet-stream", buffer: readFileSync(await saved.path()) };
}

export const mastery = async (page) => table((await download(page, "Mastery CSV")).buffer);

/** Opens Advanced and sets the fields with these labels. */
export async function advanced(page, settings) {
  await follow(page, "Diagnose");
  await page.getByText("Advanced", { exact: true }).click();
  for (const [label, value] of Object.entries(settings)) {
    const field = page.getByLabel(label, { exact: true });
    if (typeof value === "string") await field.selectOption({ label: value });
    else await field.fill(String(value)).then(() => field.press("Enter"));
  }
}

/** Two related subjects in the plain form. Odd students are strong on ratio and weak on angles. */
export function twoSubjects(students = 40) {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return ["maths", "physics"].flatMap((subject) => {
    const items = Array.from({ length: 8 }, (_, item) => item);
    const marks = Array.from({ length: students }, (_, student) =>
      items.map((item) => {
        const chance = 0.15 + (0.3 * student) / students + (student % 2 === item % 2 ? 0 : 0.5);
        return `0${student},q${item},${(random() < chance) + (random() < chance)},2,${"AB"[student % 4 >> 1]}`;
      }),
    );
    return [
      file(`${subject}.responses.csv`, ["student,item,score,max,class", ...marks.flat()].join("\n")),
      file(`${subject}.concepts.csv`, ["item,concept", ...items.map((item) => `q${item},${["Ratio", "Angles"][item % 2]}`)].join("\n")),
    ];
  });
}

/** Runs the native command on the files, and returns a reader of what it wrote. */
export function runCommand(action, files, ...options) {
  const folder = test.info().outputPath(`command-${Math.random()}`);
  mkdirSync(folder, { recursive: true });
  files.forEach(({ name, buffer }) => writeFileSync(join(folder, name), buffer));
  const paths = files.map(({ name }) => join(folder, name));
  execFileSync(command, [action, ...paths, "--out", join(folder, "out"), ...options], { stdio: "pipe" });
  return (name) => table(readFileSync(join(folder, "out", name)));
}

export function expectClose(found, expected, columns, tolerance) {
  expect(found.length).toBe(expected.length);
  expect(found.length).toBeGreaterThan(0);
  const gaps = found.flatMap((row, at) => columns.map((column) => Math.abs(row[column] - expected[at][column])));
  expect(Math.max(...gaps)).toBeLessThanOrEqual(tolerance);
}

/** Runs `code` inside every worker of a kind, before its WebAssembly starts. */
export async function sabotage(page, kind, code) {
  await page.addInitScript(
    ([kind, code]) => {
      const Real = Blob;
      window.Blob = function (parts, options) {
        const source = options?.type === "text/javascript" ? new TextDecoder().decode(parts[0]) : "";
        const hit = source.includes(`worker-${kind}.js`);
        return new Real(hit ? [`(${code})();\n`, ...parts] : parts, options);
      };
      window.Blob.prototype = Real.prototype;
    },
    [kind, code.toString()],
  );
}
