// tlcd beside EduCDM and R's mirt and CDM, on the same answers and one core each.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { unzipSync } from "fflate";
import { command } from "../scripts/chromium.js";
import { dice, simulate } from "./school.js";
import { add, configure, diagnose, report, seconds, timeCommand, withPage } from "./tools.js";

/** @typedef {import("./tools.js").Setup} Setup */

/** @param {Setup} setup @param {string} program @param {string[]} words */
function peer({ peers }, program, ...words) {
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };
  const output = execFileSync(join(peers, "bin", program), words, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return JSON.parse(output.trim().split("\n").at(-1) ?? "");
}

/** @param {Setup} setup */
export async function wholeSchool(setup) {
  const files = simulate(setup.scratch, "school");
  const stems = files.filter((file) => file.endsWith(".responses.csv")).map((file) => file.replace(".responses.csv", ""));
  const total = (/** @type {(stem: string) => { seconds: number }} */ fit) => stems.reduce((sum, stem) => sum + fit(stem).seconds, 0);
  report("tlcd command", await timeCommand(["diagnose", ...files, "--out", join(setup.scratch, "out")]));
  report("tlcd page, Diagnose", await withPage(setup, (page) => add(page, files).then(() => seconds(() => diagnose(page)))));
  report("mirt, 2-parameter fit alone", total((stem) => peer(setup, "Rscript", "bench/peers.R", "mirt", stem)));
  report("EduCDM KaNCD, to its best epoch", total((stem) => peer(setup, "python", "bench/educdm.py", "kancd", stem)));
}

/** Hides a fifth of an exam's answers, and returns the stem of the rest. @param {Setup} setup @param {string} exam */
function split({ data, scratch }, exam) {
  const [folder, { uniform }] = [join(scratch, exam), dice(99)];
  mkdirSync(folder, { recursive: true });
  const [heading, ...rows] = readFileSync(join(data, `${exam}.responses.csv`), "utf8").trim().split("\n");
  const [kept, hidden] = [[heading], ["subject,student,item,score"]];
  for (const [student, item, score] of rows.map((row) => row.split(","))) {
    const row = `${student},${item},${+(Number(score) >= 0.5)}`;
    if (uniform() < 0.2) hidden.push(`exam,${row}`);
    else kept.push(row);
  }
  writeFileSync(join(folder, "exam.responses.csv"), kept.join("\n"));
  writeFileSync(join(folder, "exam.hidden.csv"), hidden.join("\n"));
  copyFileSync(join(data, `${exam}.concepts.csv`), join(folder, "exam.concepts.csv"));
  return join(folder, "exam");
}

/** Our AUC on the hidden answers. @param {string} stem @param {string[]} options */
function auc(stem, ...options) {
  execFileSync(command, ["diagnose", `${stem}.responses.csv`, `${stem}.concepts.csv`, "--out", stem, "--predict", `${stem}.hidden.csv`, ...options], { stdio: "ignore" });
  const read = (/** @type {string} */ path) => /** @type {Record<string, string>[]} */ (parse(readFileSync(path), { columns: true, bom: true }));
  const hidden = read(`${stem}.hidden.csv`);
  const ranked = read(join(stem, "predictions.csv")).map(({ p }, at) => [Number(p), Number(hidden[at].score)]);
  let [wrong, ordered] = [0, 0];
  for (const [, right] of ranked.sort((a, b) => a[0] - b[0])) [wrong, ordered] = [wrong + 1 - right, ordered + right * wrong];
  return ordered / (wrong * (ranked.length - wrong));
}

/** @param {Setup} setup */
export async function networks(setup) {
  for (const exam of setup.exams) {
    const stem = split(setup, exam);
    const files = [`${stem}.responses.csv`, `${stem}.concepts.csv`];
    const inPage = (/** @type {Record<string, string | number>} */ settings) =>
      withPage(setup, (page) => add(page, files).then(() => configure(page, settings)).then(() => seconds(() => diagnose(page))));
    report(`${exam}: linked in the page`, await inPage({}), `AUC ${auc(stem).toFixed(4)}`);
    const dina = peer(setup, "Rscript", "bench/peers.R", "dina", stem);
    if (dina.seconds) report(`${exam}: CDM's DINA`, dina.seconds);
    for (const [Model, model, widths] of [["NeuralCD", "neuralcd", "512/256"], ["KaNCD", "kancd", "256/128"]]) {
      const theirs = peer(setup, "python", "bench/educdm.py", model, stem, `${stem}.hidden.csv`);
      report(`${exam}: EduCDM ${Model}`, theirs.seconds, `AUC ${theirs.auc.toFixed(4)}`, `${Math.round(theirs.rate)} answers a second`);
      // The shortest training that matches EduCDM, timed as a whole diagnosis.
      const steps = [24, 48, 96, 192].find((steps) => auc(stem, "--model", model, "--steps", String(steps)) >= theirs.auc) ?? 1000;
      const time = await inPage({ Model, "Most steps (optional)": steps });
      const ours = auc(stem, "--model", model, "--steps", String(steps));
      report(`${exam}: ${Model} in the page, ${steps} steps`, time, `AUC ${ours.toFixed(4)}`, `${(theirs.seconds / time).toFixed(1)} times`);

      const options = ["--model", model, "--widths", widths, "--batch", "256", "--steps", "100", "--export", "parameters"];
      execFileSync(command, ["diagnose", ...files, "--out", stem, ...options], { stdio: "ignore" });
      const rate = trainingRate(join(stem, "parameters.zip"));
      report(`${exam}: ${Model} at EduCDM's widths`, `${Math.round(rate)} answers a second`, `${(rate / theirs.rate).toFixed(1)} times`);
    }
  }
}

/** @param {string} path */
function trainingRate(path) {
  const [training] = /** @type {Record<string, string>[]} */ (parse(Buffer.from(unzipSync(readFileSync(path))["exam/network-training.csv"]), { columns: true, bom: true }));
  return Number(training.answers_per_second);
}
