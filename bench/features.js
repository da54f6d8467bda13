// Every feature, through the page and the command.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { dice, simulate, simulateByClass } from "./school.js";
import { add, appears, configure, diagnose, longestPause, open, report, seconds, timeCommand, withPage } from "./tools.js";

/** @typedef {import("./tools.js").Setup} Setup */
/** @typedef {import("./tools.js").Page} Page */

export async function firstVisit() {
  const compressors = { gzip: (/** @type {Buffer} */ bytes) => gzipSync(bytes, { level: 9 }), brotli: brotliCompressSync };
  for (const [method, compress] of Object.entries(compressors)) {
    const files = readdirSync("dist").filter((name) => method === "gzip" || !name.startsWith("worker-gpu"));
    const sizes = files.map((name) => ({ name, size: compress(readFileSync(join("dist", name))).length }));
    const total = (/** @type {RegExp} */ wanted) => `${Math.round(sizes.reduce((sum, { name, size }) => sum + (wanted.test(name) ? size : 0), 0) / 1000)} KB`;
    report(`${method}: page, whole CPU path`, total(/^(?!worker|sw)/), total(/^(?!worker-gpu)/), method === "gzip" ? `WebGPU worker ${total(/^worker-gpu/)}` : "");
  }
}

/** @param {Page} page @param {string} name @param {string} path */
async function download(page, name, path) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name, exact: true }).click()]);
  await file.saveAs(path);
}

/** The longest gap between frames while scrolling down. @param {Page} page */
function scroll(page) {
  return page.evaluate(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    let [last, longest] = [await frame(), 0];
    for (let step = 0; step < 40; step++) {
      scrollBy(0, 40);
      const now = await frame();
      [last, longest] = [now, Math.max(longest, now - last)];
    }
    return `longest frame ${Math.round(longest)} ms`;
  });
}

/** @param {Setup} setup @param {string} size */
export async function features(setup, size) {
  const [files, out, project] = [simulate(setup.scratch, size), join(setup.scratch, "out"), join(setup.scratch, "project.tlcd")];
  const run = (/** @type {string[]} */ ...options) => timeCommand(["diagnose", ...files, "--out", out, ...options]);
  // A district's workbook and networks take minutes, and show nothing that a school's do not.
  const everything = size !== "district";
  report("command: import", await timeCommand(["import", ...files]));
  report("command: diagnose", await run());
  for (const format of everything ? ["workbook", "by-class", "parameters"] : []) report(`command: diagnose and ${format}`, await run("--export", format));
  report("command: diagnose and save", await run("--save", project));
  report("command: open", await timeCommand(["diagnose", project, "--out", out]));
  for (const model of everything ? ["neuralcd", "kancd"] : []) report(`command: ${model}`, await run("--model", model));

  await withPage(setup, async (page, peakMemory) => {
    const [reading, training] = [await seconds(() => add(page, files)), await seconds(() => diagnose(page))];
    report("page: read, diagnose, both", reading, training, reading + training, await peakMemory(), await longestPause(page));
    for (const view of ["check", "overview", "classes", "map", "students", "students/0/7", "questions", "export"]) {
      report(`page: view ${view}`, await open(page, view), view === "map" ? await scroll(page) : "");
    }
    report("page: views", await longestPause(page));
    const exports = ["Mastery CSV", "Classes CSV", "HTML report", "Calibration", ...(everything ? ["Excel workbook", "Zip by class", "Parameters"] : [])];
    for (const name of exports) report(`page: ${name}`, await seconds(() => download(page, name, join(out, "file"))), await longestPause(page));
    await open(page, "privacy");
    report("page: save", await seconds(() => download(page, "Save project", project)), await longestPause(page));
  });
  await withPage(setup, async (page) => {
    const opening = await seconds(() => page.setInputFiles("input[type=file]", project).then(() => appears(page, ".findings")));
    report("page: open", opening, await longestPause(page));
    for (const Model of everything ? ["NeuralCD", "KaNCD"] : []) {
      await configure(page, { Model });
      const time = await seconds(() => diagnose(page));
      await configure(page, {});
      const rates = (await page.locator(".rate").allInnerTexts()).map(Number);
      report(`page: ${Model}`, time, `answers a second by subject: ${rates.sort((a, b) => a - b).join(", ")}`);
      await open(page, "files");
    }
  });

  // A comparison trains each network four times a subject, so a school's is timed on two subjects.
  const some = files.filter((file) => /maths|physics/.test(file));
  if (!everything) return;
  report("command: compare", await timeCommand(["compare", ...some, "--out", out]));
  await withPage(setup, async (page) => {
    await add(page, some);
    await open(page, "compare");
    const compare = () => page.locator("button.primary").click().then(() => page.getByRole("button", { name: "Comparison CSV" }).waitFor());
    report("page: compare", await seconds(compare), await longestPause(page));
  });
}

/** @param {Setup} setup */
export async function classFiles(setup) {
  for (const size of ["school", "district"]) {
    const files = simulateByClass(setup.scratch, size);
    report(`${size} in ${files.length} files: command`, await timeCommand(["diagnose", ...files, "--out", join(setup.scratch, "out")]));
    await withPage(setup, async (page, peakMemory) => {
      const [reading, training] = [await seconds(() => add(page, files)), await seconds(() => diagnose(page))];
      report("page: read, diagnose, both", reading, training, reading + training, await peakMemory(), await longestPause(page));
    });
  }
}

/** @param {string[][]} rows */
function workbook(rows) {
  const cell = (/** @type {string} */ text) => (/^\d$/.test(text) ? `<c><v>${text}</v></c>` : `<c t="inlineStr"><is><t>${text}</t></is></c>`);
  const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const parts = {
    "_rels/.rels": `<Relationships><Relationship Id="r" Type="${office}/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
    "xl/workbook.xml": `<workbook xmlns:r="${office}"><sheets><sheet name="Marks" sheetId="1" r:id="r"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="r" Type="${office}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cell).join("")}</row>`).join("")}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])));
}

/** @param {Setup} setup */
export async function readers(setup) {
  const { uniform } = dice(7);
  const labels = Array.from({ length: 50 }, (_, at) => `Q${at + 1}`);
  const wide = (/** @type {() => string} */ cell, name = "s") => Array.from({ length: 20_000 }, (_, at) => [`${name}${at}`, ...labels.map(cell)]);
  const marks = [["Student", ...labels], ...wide(() => String(Math.floor(uniform() * 4)))];
  const text = (/** @type {string[][]} */ rows) => rows.map((row) => `${row.join()}\n`).join("");
  const long = simulate(setup.scratch, "1,000,000 rows").filter((file) => file.endsWith("responses.csv"));
  const made = {
    "wide.csv": text(marks),
    "letters.csv": text([marks[0], ["Key", ...labels.map(() => "B")], ...wide(() => "ABCD"[Math.floor(uniform() * 4)])]),
    "wide.xlsx": workbook(marks),
    "long-chinese.csv": readFileSync(long[0], "utf8").replaceAll("\ns", "\n学生"),
    "long.zip": zipSync({ "maths.csv": readFileSync(long[0]) }),
  };
  const cases = ["100,000 rows", "1,000,000 rows", "9,000,000 rows"].map((size) => ({ name: size, files: simulate(setup.scratch, size) }));
  for (const [name, content] of Object.entries(made)) {
    writeFileSync(join(setup.scratch, name), content);
    cases.push({ name: `${name}, a million marks`, files: [join(setup.scratch, name)] });
  }
  for (const { name, files } of cases) {
    const inPage = await withPage(setup, async (page) => [await seconds(() => add(page, files)), await diagnose(page).then(() => longestPause(page))]);
    report(`${name}: command, page`, await timeCommand(["import", ...files]), ...inPage);
  }
}

/** @param {Setup} setup */
export async function sparse(setup) {
  const files = readdirSync(join(setup.data, "assist0910")).map((name) => join(setup.data, "assist0910", name));
  report("command", await timeCommand(["diagnose", ...files, "--out", join(setup.scratch, "out")]));
  await withPage(setup, async (page, peakMemory) => {
    const before = await peakMemory();
    report("page", await seconds(() => add(page, files).then(() => diagnose(page))), `${await peakMemory()} (empty: ${before})`, await longestPause(page));
  });
}
