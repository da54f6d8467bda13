import { readFileSync } from "node:fs";
import { add, button, diagnose, download, expect, file, fixture, follow, mastery, table, test, twoSubjects } from "./helpers.js";

const moodle = file("grades.csv", readFileSync(fixture("exports/moodle/grades.csv")));
const tags = (page) => page.locator(".editor .wide input").evaluateAll((inputs) => inputs.map((input) => input.value));

async function paste(target, text) {
  await target.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

test("an untagged Moodle export is corrected, tagged and diagnosed", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, moodle);
  await expect(page.locator(".subjects")).toContainText("11 students · 6 questions · no concepts yet · 1 absent");
  await follow(page, "Add concepts");
  await page.getByText("Rows and columns left out").click();
  await expect(page.getByText("the row “Overall average” is left out (a summary or footer)")).toBeVisible();

  await page.getByLabel("Subject", { exact: true }).fill("Maths");
  await page.getByLabel("Maximum of Q. 6").fill("4");
  await page.keyboard.press("Enter");
  await expect(page.getByText("grades.csv, cell O2: 5 is above question Q. 6’s maximum of 4")).toBeVisible();
  await expect(button(page, "Diagnose")).toBeDisabled();
  await page.getByLabel("Maximum of Q. 6").fill("6");
  await page.getByLabel("Drop Q. 3").check();

  await page.getByLabel("Concepts of Q. 1").click();
  await page.keyboard.type("Fractions\nEquations\nGeometry\nfr");
  await page.keyboard.press("End");
  await page.keyboard.type("; e\n");
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.type("eq\n");
  expect(await tags(page)).toEqual(["Fractions", "Equations", "Geometry", "Equations; Fractions", "Equations", "Equations"]);

  await diagnose(page);
  const ada = (await mastery(page)).filter((row) => row.student === "00101");
  expect(ada.map((row) => [row.subject, row.concept, row.marks, row.out_of])).toEqual([
    ["Maths", "Fractions", "3", "3"],
    ["Maths", "Equations", "12", "13"],
  ]);
});

test("tags are pasted, merged, undone, exported, remembered and used again", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, moodle);
  await follow(page, "Add concepts");
  await paste(page.getByLabel("Concepts of Q. 1"), "Fractions\nfraction\nAngles\nAngles\nArea\nArea\n");
  await expect(page.getByText("“fraction” looks like “Fractions”")).toBeVisible();
  await button(page, "Merge").click();
  await page.getByLabel("Rename Area").fill("Angles");
  await page.keyboard.press("Enter");
  await expect.poll(() => tags(page)).toEqual(["Fractions", "Fractions", "Angles", "Angles", "Angles", "Angles"]);
  await button(page, "Undo").click();
  const expected = ["Fractions", "Fractions", "Angles", "Angles", "Area", "Area"];
  await expect.poll(() => tags(page)).toEqual(expected);
  const exported = await download(page, "Export tags");
  expect(table(exported.buffer).map((row) => row.concept)).toEqual(expected);

  page.on("dialog", (dialog) => dialog.accept());
  const reopen = async (files) => {
    await page.goto("about:blank");
    await page.goto(site.url);
    await add(page, files);
    await expect(page.locator(".subjects > li")).toHaveCount(1);
    await follow(page, "Check");
    await expect(page.locator(".editor tbody tr")).toHaveCount(6);
  };
  await reopen(moodle);
  await expect.poll(() => tags(page)).toEqual(expected);

  // Other marks under the same labels may be another paper, so its tags are only offered.
  const other = file("other.csv", moodle.buffer.toString().replace("11.00,1.00,1.00", "10.00,0.00,1.00"));
  await reopen(other);
  await expect(page.getByRole("button", { name: "Use the tags of an earlier paper" })).toBeVisible();
  expect(await tags(page)).toEqual(Array(6).fill(""));
  await reopen([other, exported]);
  await expect.poll(() => tags(page)).toEqual(expected);
});

test("pasted cells are read, and a doubt is a question", async ({ page, site }) => {
  await page.goto(site.url);
  await paste(page.getByRole("main"), "Student\tTeam\tQ1\tQ2\na\tred\t1\t0\nb\tred\t0\t3\na\tred\t1\t1\n");
  await expect(page.getByText("cell A4: “a” is also on row 2")).toBeVisible();
  await page.getByLabel("Which attempt counts").selectOption("the last finished");
  await expect(page.getByText("no maximum is given for Q2")).toBeVisible();
  await follow(page, "Check");
  await button(page, "The maxima are right").click();
  await expect(page.getByText("no maximum is given")).toHaveCount(0);
  await page.getByText("Columns of Pasted 1.tsv").click();
  await page.getByLabel("Role of column B").selectOption("class");
  await expect(page.getByText("Rows and columns left out (1)")).toBeVisible();
  await diagnose(page);
  expect((await mastery(page))[0]).toMatchObject({ student: "a", class: "red", concept: "Overall", marks: "2", out_of: "4" });
});

test("a key is typed in, and a near match is joined only when the user says so", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, [file("quiz.csv", "Student,Q1,Q2\n7,A,c\n8,B,C\n"), file("test.xls", "Student,Q1\n007,1\n8,0\n")]);
  await expect(page.getByText("need a key")).toBeVisible();
  await follow(page, "Check");
  await page.getByLabel("Key of Q1").fill("a");
  await page.getByLabel("Key of Q2").fill("C");
  await expect(page.getByText("7 may be 007 in test")).toBeVisible();
  await page.keyboard.press("Enter");
  await button(page, "Same student").click();
  await diagnose(page);
  expect((await mastery(page)).map((row) => `${row.student}:${row.marks}`)).toEqual(["007:2", "8:1", "007:1", "8:0"]);
});

test("a wrong tag is suggested away, with its evidence", async ({ page, site }) => {
  const [marks, concepts] = twoSubjects(300);
  await page.goto(site.url);
  await add(page, [marks, file(concepts.name, concepts.buffer.toString().replace("q2,Ratio", "q2,Angles"))]);
  await expect(page.locator(".subjects")).toContainText("2 concepts");
  await follow(page, "Check");
  await button(page, "Check tags against the answers").click();
  await expect(page.getByText("q2: tag it “Ratio” in place of “Angles”. The answers of 300 students")).toBeVisible();
  await button(page, "Accept").first().click();
  await expect(page.getByLabel("Concepts of q2")).toHaveValue("Ratio");
});
