import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { strFromU8, unzipSync } from "fflate";
import { add, button, diagnose, download, expect, file, follow, mastery, sample, table, test } from "./helpers.js";

const VIEWS = ["files", "check/4", "diagnose", "overview", "classes/1", "map", "students", "students/1/70", "questions/4", "export", "compare", "privacy"];
const SIGNS = { secure: "●", "needs work": "▼", unclear: "○" };

async function open(page, view) {
  await page.evaluate((view) => (location.hash = `#/${view}`), view);
  await page.evaluate(() => new Promise((done) => setTimeout(() => requestAnimationFrame(done), 50)));
}

/** Presses a print button and returns the number of pages that come out on Letter, which is shorter than A4. */
async function printed(page, name) {
  await page.evaluate(() => {
    window.printed = new Promise((done) => (window.print = done));
  });
  await button(page, name).click();
  await page.evaluate(() => window.printed);
  const text = await page.locator("#print").textContent();
  return { text, pages: (await page.pdf({ format: "Letter" })).toString("latin1").match(/\/Type \/Page\b/g).length };
}

test("the report leads with the wrong key and the missed topic, and one click mends the key", async ({ page, site }) => {
  await sample(page, site);
  await expect(page.locator(".findings li").nth(0)).toContainText("English · Q14 The key is probably wrong");
  await expect(page.locator(".findings li").nth(1)).toContainText("Physics · 10C · Circuits");
  await follow(page, "Physics · 10C · Circuits");
  await expect(page.locator(".lessons > li").first()).toContainText(/Circuits.*behind/);
  await page.goBack();
  await follow(page, "English · Q14");
  await page.getByRole("button", { name: "the key and rerun" }).click();
  await expect(page.getByText("The key is probably wrong")).toHaveCount(0);
  await button(page, "Drop Q1 and rerun").click();
  await expect(page.getByText("Dropped: Q1.")).toBeVisible();
});

test("the screen and the exports agree, at any pass level", async ({ page, site }) => {
  await sample(page, site);
  await follow(page, "Mastery map");
  let before;
  for (const pass of ["60", "80"]) {
    await page.getByLabel("Pass level").fill(pass);
    const rows = (await mastery(page)).slice(0, 300);
    const cells = await page.locator(".map td[title]").allInnerTexts();
    expect(cells).not.toEqual(before);
    before = cells;
    rows.forEach((row, at) => {
      const [, sign, about, marks] = cells[at].match(/(.) ~(\d+)\s+(\S+)/);
      expect([sign, marks]).toEqual([SIGNS[row.verdict], `${row.marks}/${row.out_of}`]);
      expect(Math.abs(about - row.mastery * 100)).toBeLessThanOrEqual(5);
    });
  }

  await follow(page, "Students");
  await page.getByRole("searchbox").fill("0305");
  await page.locator(".people a").click();
  const own = (await mastery(page)).filter((row) => row.student === "0305");
  await expect(page.locator(".student .verdict")).toHaveText(own.map((row) => `${SIGNS[row.verdict]} ${row.verdict}`));

  await open(page, "classes/1");
  const map = await page.locator(".by-class tbody tr").nth(3).locator("td").allInnerTexts();
  await open(page, "questions/0");
  const facility = await page.locator(".questions tbody tr td:nth-of-type(1)").allInnerTexts();
  await follow(page, "Print and export");
  const percent = (share) => Math.floor((Math.round(share * 1e4) + 50) / 100);
  const classes = table((await download(page, "Classes CSV")).buffer).filter((row) => row.concept === "Circuits");
  expect(map.map((cell) => cell.slice(2))).toEqual(classes.map((row) => `${percent(row.mastery)}${row.flag ? " ⚑" : ""}`));
  const questions = table((await download(page, "Questions CSV")).buffer).filter((row) => row.subject === "Mathematics");
  expect(facility.sort()).toEqual(questions.map((row) => `${percent(row.facility)}%`).sort());
});

test("every download opens, for one class and with pseudonyms", async ({ page, site, context }, info) => {
  await sample(page, site);
  const findings = await page.locator(".findings li").allInnerTexts();
  await follow(page, "Print and export");
  const report = info.outputPath("report.html");
  writeFileSync(report, (await download(page, "HTML report")).buffer);
  const viewer = await context.newPage();
  await viewer.goto(pathToFileURL(report).href);
  expect(await viewer.locator(".findings li").allInnerTexts()).toEqual(findings);
  await viewer.close();

  const inside = async (name) => unzipSync((await download(page, name)).buffer);
  expect(Object.keys(await inside("Zip by class"))).toHaveLength(8 * 3);
  expect(Object.keys(await inside("Parameters"))).toContain("Physics/questions.csv");
  expect(strFromU8((await inside("Excel workbook"))["xl/sharedStrings.xml"])).toContain("Ada Alder");

  await page.getByLabel("For", { exact: true }).selectOption("10C");
  await page.getByLabel("Replace names").check();
  const [rows, key] = [await mastery(page), table((await download(page, "Key file")).buffer)];
  expect(key).toHaveLength(30);
  expect(rows.every((row) => row.class === "10C" && row.name === "" && key.some((entry) => entry.code === row.student))).toBe(true);
  await expect(button(page, "Parameters")).toBeDisabled();
});

test("each student gets one printed page, and so does the head", async ({ page, site }) => {
  await sample(page, site);
  await follow(page, "Print and export");
  expect((await printed(page, "Summary for the head")).pages).toBe(1);
  await page.getByLabel("For", { exact: true }).selectOption("10E");
  expect((await printed(page, "Student pages")).pages).toBe(30);
  expect((await printed(page, "Class summary")).text).toMatch(/Class summary 10E.*Suggested groups/);
});

test("a student with many subjects and long concept names still fits one page", async ({ page, site }) => {
  const sheet = (subject) => {
    const items = Array.from({ length: 60 }, (_, item) => item);
    const topics = items.map((item) => `H${item % 30} A very long description of what this concept is meant to be about`);
    const rows = Array.from({ length: 40 }, (_, s) => `Student ${s},${items.map((item) => +((s * 7 + item * 13 + subject) % 40 < s)).join()}`);
    return file(`${"abcdefghij"[subject].repeat(20)}.csv`, [`Name,${items.map((item) => `Q${item}`)}`, `Topic,${topics}`, ...rows].join("\n"));
  };
  await page.goto(site.url);
  page.on("dialog", (dialog) => dialog.accept());
  for (const count of [1, 3, 10]) {
    await follow(page, "Files");
    await add(page, Array.from({ length: count }, (_, subject) => sheet(subject)));
    await diagnose(page);
    await follow(page, "Print and export");
    expect((await printed(page, "Student pages")).pages, `${count} subjects`).toBe(40);
  }
});

for (const [locale, colorScheme, width] of [["en-GB", "light", 1280], ["zh-CN", "dark", 360]]) {
  test.describe(`${locale}, ${colorScheme}, ${width} px`, () => {
    test.use({ locale, colorScheme, viewport: { width, height: 800 } });

    test("every view fits the screen, speaks the language and passes axe", async ({ page, site }) => {
      await page.goto(site.url);
      await page.locator(".hero button.primary").click();
      await page.locator(".card button.primary:enabled").click();
      await expect(page.locator(".findings")).toBeVisible();
      for (const view of VIEWS) {
        await open(page, view);
        const { violations } = await new AxeBuilder({ page }).analyze();
        const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
        expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), view).toEqual([]);
        expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBeLessThanOrEqual(width);
        expect(await page.getByRole("main").innerText(), view).not.toMatch(locale === "zh-CN" ? /\b(the|and|of)\b/ : /\p{Script=Han}/u);
      }
    });
  });
}

test("the whole job can be done from the keyboard", async ({ page, site }) => {
  const press = async (name) => {
    await expect(page.getByText(name, { exact: true }).last()).toBeEnabled();
    const isFocused = () => page.evaluate((name) => document.activeElement.matches("a, button") && document.activeElement.textContent === name, name);
    for (let presses = 0; !(await isFocused()); presses++) {
      expect(presses).toBeLessThan(40);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await page.goto(site.url);
  await press("Try a sample school");
  await expect(page.locator(".subjects > li")).toHaveCount(8);
  await press("Diagnose");
  await press("Questions");
  await Promise.all([page.waitForEvent("download"), press("Mastery CSV")]);
});

test("hostile names stay text in every view", async ({ page, site }) => {
  const evil = "<img src=x id=evil onerror=alert(1)>";
  const rows = Array.from({ length: 12 }, (_, s) => `${evil}${s},${evil},${evil},${s % 2},${s % 3 ? 1 : 0}`);
  await page.goto(site.url);
  await add(page, file(`${evil}.csv`, [`Student,Name,Class,${evil}1,${evil}2`, `Topic,,,${evil},${evil}`, ...rows].join("\n")));
  await diagnose(page);
  for (const view of ["files", "check", "diagnose", "overview", "classes", "map", "students", "students/0/0", "questions", "export"]) {
    await open(page, view);
    await expect(page.getByRole("main"), view).toContainText("<img src=x");
    await expect(page.locator("#evil"), view).toHaveCount(0);
  }
  expect((await printed(page, "Student pages")).text).toContain("<img src=x");
  expect((await download(page, "Mastery CSV")).name).toBe("mastery.csv");
});
