import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { serve } from "../../scripts/serve.js";
import { add, button, diagnose, download, expect, file, fixture, follow, mastery, sample, test } from "./helpers.js";

const moodle = file("Year 10 grades.csv", readFileSync(fixture("exports/moodle/grades.csv")));
const PERSONAL = /Ada|Sample|00101|example\.org|Year 10/;

const controlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

function stored(page) {
  return page.evaluate(async () => ({
    local: JSON.stringify({ ...localStorage, ...sessionStorage }) + document.cookie,
    databases: (await indexedDB.databases()).map(({ name }) => name),
    cached: (await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()))).flat().map(({ url }) => url),
  }));
}

test("every request of a whole run is a GET for one of the app's files", async ({ page, site, context }) => {
  const [requests, addresses] = [[], []];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  site.server.on("request", (request) => requests.push(`${request.method} ${new URL(request.url, site.url)}`));
  page.on("framenavigated", (frame) => addresses.push(frame.url()));
  await page.goto(site.url);
  await add(page, moodle);
  await diagnose(page);
  await follow(page, "Students");
  await page.getByRole("searchbox").fill("Ada");
  await page.locator(".people a").click();
  await mastery(page);
  await expect(page).toHaveTitle("tlcd");
  await follow(page, "Save and privacy");
  await download(page, "Save project");

  const own = ["", ...readdirSync("dist")].map((name) => `GET ${site.url}${name}`);
  expect(requests).toContain(`GET ${site.url}worker-cpu_bg.wasm`);
  expect(requests.filter((request) => !own.includes(request) && !request.startsWith("GET blob:"))).toEqual([]);
  expect(addresses.filter((address) => !/^(#\/[a-z]+(\/\d+)*)?$/.test(address.slice(site.url.length)))).toEqual([]);
});

test.describe(() => {
  test.use({ quiet: false });

  test("the policy stops the page and its workers from reaching a second server", async ({ page, site }) => {
    const [other, reached] = [await serve("dist"), []];
    other.server.on("request", (request) => reached.push(request.url));
    await sample(page, site);
    const attempt = (url) => fetch(url, { mode: "no-cors" }).then(() => "reached", () => "blocked");
    expect(await page.workers()[0].evaluate(attempt, site.url)).toBe("reached");
    for (const place of [page, ...page.workers()]) expect(await place.evaluate(attempt, other.url)).toBe("blocked");
    expect(reached).toEqual([]);
    other.server.close();
  });
});

test("after one visit the job runs offline, and the app can be installed", async ({ page, site, context }) => {
  await page.goto(site.url);
  await controlled(page);
  const { installabilityErrors } = await (await context.newCDPSession(page)).send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  site.server.closeAllConnections();
  site.server.close();
  await page.goto("about:blank");
  await sample(page, site);
  expect((await mastery(page)).length).toBeGreaterThan(5000);
});

test("an update waits until the old version's tabs are closed", async ({ context }, info) => {
  const folder = info.outputPath("site");
  cpSync("dist", folder, { recursive: true });
  const [site, page] = [await serve(folder), await context.newPage()];
  await page.goto(site.url);
  await controlled(page);
  appendFileSync(`${folder}/app.css`, "/* newer */");
  execFileSync("node", ["scripts/stamp.js", folder]);

  const isNewer = (page) => page.evaluate(async () => (await (await fetch("app.css")).text()).includes("newer"));
  await page.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await expect.poll(() => page.evaluate(async () => Boolean((await navigator.serviceWorker.ready).waiting))).toBe(true);
  await sample(page, site);
  expect(await isNewer(page)).toBe(false);
  await page.close();
  await expect(async () => {
    const next = await context.newPage();
    await next.goto(site.url);
    expect(await isNewer(next).finally(() => next.close())).toBe(true);
  }).toPass();
  site.server.closeAllConnections();
  site.server.close();
});

test("a default run stores no student, and erasing leaves nothing", async ({ page, site }) => {
  await page.goto(site.url);
  await controlled(page);
  await add(page, moodle);
  await follow(page, "Add concepts");
  await page.getByLabel("Concepts of Q. 1").fill("Fractions");
  await page.getByText("Columns of").click();
  await page.getByLabel("Role of column E").selectOption("left out");
  await diagnose(page);
  const before = await stored(page);
  expect(before.local).toMatch(/Fractions/);
  expect(before.local).not.toMatch(PERSONAL);
  expect(before.databases).toEqual([]);
  expect(before.cached.every((url) => readdirSync("dist").includes(url.slice(site.url.length)))).toBe(true);

  await follow(page, "Save and privacy");
  await expect(page.locator(".stored dd")).toHaveText(["none", "papers: 1 (Fractions)", "tables: 1", "stored"]);
  await page.getByLabel("Keep on this device").check();
  await expect(page.getByText("Everything is saved.")).toBeVisible();
  expect((await stored(page)).databases).toEqual(["tlcd"]);
  await button(page, "Erase everything stored").click();
  await expect(page.getByText("is erased")).toBeVisible();
  expect(await stored(page)).toEqual({ local: "{}", databases: [], cached: [] });
});
