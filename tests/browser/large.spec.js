import { add, button, diagnose, download, expect, expectClose, file, follow, mastery, runCommand, sabotage, test, twoSubjects } from "./helpers.js";

/** A sheet for each class of five, whose marks depend on the subject's name. */
function classes(subject, count) {
  const marks = (student) => [0, 1, 2, 3].map((question) => +((student * (question + 2) + subject.length) % 5 < 3));
  const sheet = (number) => [0, 1, 2, 3, 4].map((seat) => `s${5 * number + seat},${marks(6 * number + seat)}\n`).join("");
  return Array.from({ length: count }, (_, number) => file(`${subject} ${number + 1}A.csv`, `Student,Q1,Q2,Q3,Q4\n${sheet(number)}`));
}

test("many class files merge as in the command, and are listed a page at a time", async ({ page, site }) => {
  const files = [...classes("Maths", 60), ...classes("Art", 55)];
  await page.goto(site.url);
  await add(page, files);
  await expect(page.locator(".subjects li strong")).toHaveText(["Maths", "Art"]);
  await expect(page.getByText("1–50 of 115")).toBeVisible();
  await button(page, "Next").click();
  await button(page, "Remove Art 1A.csv").click();
  await expect(page.locator(".subjects")).toContainText("270 students");
  await diagnose(page);
  const [found, expected] = [await mastery(page), runCommand("diagnose", files.filter(({ name }) => name !== "Art 1A.csv"))("mastery.csv")];
  const who = ({ subject, student, class: name, marks }) => [subject, student, name, marks];
  expect(found.map(who)).toEqual(expected.map(who));
  expectClose(found, expected, ["mastery"], 0.001);
});

test("a merged subject keeps its tags until its last file goes", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, classes("Maths", 3));
  await follow(page, "Add concepts");
  await page.getByLabel("Concepts of Q1").fill("Ratio");
  await page.keyboard.press("Enter");
  await follow(page, "Files");
  await button(page, "Remove Maths 2A.csv").click();
  await expect(page.locator(".subjects")).toContainText("10 students · 4 questions · 1 concept");
  for (const name of ["1A", "3A"]) await button(page, `Remove Maths ${name}.csv`).click();
  await add(page, classes("Maths", 4));
  await expect(page.locator(".subjects")).toContainText("20 students · 4 questions · no concepts yet");
});

test("marks added together with a project join it, in either order", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, twoSubjects());
  await diagnose(page);
  await follow(page, "Save and privacy");
  const project = await download(page, "Save project");
  for (const files of [[project, ...classes("Art", 20)], [...classes("Art", 20), project]]) {
    page.once("dialog", (dialog) => dialog.accept());
    await page.goto("about:blank");
    await page.goto(site.url);
    await add(page, files);
    await expect(page.locator(".findings, .subjects li").first()).toBeVisible();
    await follow(page, "Files");
    await expect(page.locator(".subjects li strong")).toHaveText(["maths", "physics", "Art"]);
    page.removeAllListeners("dialog");
  }
});

test("a subject too large for one message comes through whole", async ({ page, site }) => {
  const files = twoSubjects(45_000).slice(0, 2);
  await page.goto(site.url);
  await add(page, files);
  await diagnose(page);
  const [found, expected] = [await mastery(page), runCommand("diagnose", files)("mastery.csv")];
  const differs = (row, at) => ["student", "class", "marks"].some((key) => row[key] !== expected[at][key]) || Math.abs(row.mastery - expected[at].mastery) > 0.001;
  expect([found.length, found.findIndex(differs)]).toEqual([90_000, -1]);
});

test("a worker that has grown large is ended once idle, and the page carries on", async ({ page, site }) => {
  await sabotage(page, "cpu", () => {
    const instantiate = WebAssembly.instantiateStreaming;
    WebAssembly.instantiateStreaming = async (...sources) => {
      const made = await instantiate(...sources);
      made.instance.exports.memory.grow(4000);
      return made;
    };
  });
  await page.goto(site.url);
  await add(page, twoSubjects());
  await diagnose(page);
  await expect.poll(() => page.workers().length).toBe(0);
  expectClose(await mastery(page), runCommand("diagnose", twoSubjects())("mastery.csv"), ["mastery"], 0.001);
});
