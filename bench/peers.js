// tlcd beside EduCDM and R's mirt and CDM, on the same answers and one core each.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { unzipSync } from "fflate";
import { command } from "../scripts/chromium.js";
import { simulate } from "./school.js";
import { add, configure, diagnose, report, seconds, timeCommand, withPage } from "./tools.js";

/** @typedef {import("./tools.js").Setup} Setup */

/** @param {Setup} setup @param {string} program @param {string[]} words */
function peer({ peers }, program, ...words) {
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };
  const output = execFileSync(join(peers, "bin", program), words, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return JSON.parse(output.trim().split("\n").at(-1) ?? "");
}

/** The median and the range of five runs, for a time that is too short for one. @param {() => Promise<number>} time */
async function fiveTimes(time) {
  const times = [];
  while (times.length < 5) times.push(await time());
  times.sort((a, b) => a - b);
  return [times[2], `(${times[0].toFixed(2)} to ${times[4].toFixed(2)})`];
}

/** @param {Setup} setup */
export async function wholeSchool(setup) {
  const files = simulate(setup.scratch, "school");
  const stems = files.filter((file) => file.endsWith(".responses.csv")).map((file) => file.replace(".responses.csv", ""));
  const total = (/** @type {(stem: string) => { seconds: number }} */ fit) => stems.reduce((sum, stem) => sum + fit(stem).seconds, 0);
  report("tlcd command", ...(await fiveTimes(() => timeCommand(["diagnose", ...files, "--out", join(setup.scratch, "out")]))));
  report("tlcd page, Diagnose", ...(await fiveTimes(() => withPage(setup, (page) => add(page, files).then(() => seconds(() => diagnose(page)))))));
  report("mirt, 2-parameter fit alone", total((stem) => peer(setup, "Rscript", "bench/peers.R", "mirt", stem)));
  report("EduCDM KaNCD, to its best epoch", total((stem) => peer(setup, "python", "bench/educdm.py", "kancd", stem)));
}

/**
 * Each exam, the share of its answers that is hidden, and the AUC that NeuralCD and KaNCD must reach on those.
 * @type {[string, number, number, number][]}
 */
const TARGETS = [
  ["frcsub/fractions", 0.2, 0.895, 0.897],
  ["ecpe/english", 0.2, 0.735, 0.737],
  ["timss07_g4/math", 0.2, 0.796, 0.808],
  ["enem2015/math", 0.2, 0.66, 0.669],
  ["enem2015/human_sciences", 0.2, 0.677, 0.696],
  ["enem2015/human_sciences", 0.8, 0.674, 0.673],
  ["slp/physics", 0.2, 0.809, 0.856],
  ["slp/biology", 0.2, 0.769, 0.808],
  ["slp/biology", 0.9, 0.71, 0.711],
  ["assist0910/math", 0.2, 0.745, 0.759],
];
const STEPS = [8, 12, 16, 24, 32, 48, 64, 96, 144, 192, 384];

/** Hides the answers that hash lowest. @param {Setup} setup @param {string} exam @param {number} share */
function split({ data, scratch }, exam, share) {
  const folder = join(scratch, `${exam}-${share}`);
  mkdirSync(folder, { recursive: true });
  const [heading, ...rows] = readFileSync(join(data, `${exam}.responses.csv`), "utf8").trim().split("\n");
  const [kept, hidden] = [[heading], ["subject,student,item,score"]];
  for (const [student, item, score] of rows.map((row) => row.split(","))) {
    const row = `${student},${item},${+(Number(score) >= 0.5)}`;
    if (createHash("sha256").update(`${student}|${item}`).digest().readUInt32BE() < share * 2 ** 32) hidden.push(`exam,${row}`);
    else kept.push(row);
  }
  writeFileSync(join(folder, "exam.responses.csv"), kept.join("\n"));
  writeFileSync(join(folder, "exam.hidden.csv"), hidden.join("\n"));
  copyFileSync(join(data, `${exam}.concepts.csv`), join(folder, "exam.concepts.csv"));
  return { stem: join(folder, "exam"), answers: kept.length - 1 };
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
  for (const [exam, share, ...targets] of TARGETS.filter(([exam]) => exam.includes(setup.exams))) {
    const { stem, answers } = split(setup, exam, share);
    const [name, files, batch] = [`${exam} ${share}`, [`${stem}.responses.csv`, `${stem}.concepts.csv`], Math.max(256, Math.floor(answers / 48))];
    const inPage = (/** @type {Record<string, string | number>} */ settings) =>
      withPage(setup, async (page) => {
        await add(page, files).then(() => configure(page, settings));
        const whole = await seconds(() => diagnose(page));
        await configure(page, {});
        return { whole, rate: Number((await page.locator(".rate").allInnerTexts())[0]) };
      });
    report(`${name}: linked in the page`, (await inPage({})).whole, `AUC ${auc(stem).toFixed(4)}`);
    const dina = peer(setup, "Rscript", "bench/peers.R", "dina", stem);
    if (dina.seconds) report(`${name}: CDM's DINA`, dina.seconds);
    for (const [at, [Model, model, widths]] of [["NeuralCD", "neuralcd", "512/256"], ["KaNCD", "kancd", "256/128"]].entries()) {
      const theirs = peer(setup, "python", "bench/educdm.py", model, stem, `${stem}.hidden.csv`);
      report(`${name}: EduCDM ${Model}`, theirs.seconds, `AUC ${theirs.auc.toFixed(4)}`, `${Math.round(theirs.rate)} answers a second`);
      const reached = (/** @type {number} */ steps) => auc(stem, "--model", model, "--batch", String(batch), "--steps", String(steps));
      const steps = STEPS.find((steps) => reached(steps) >= targets[at]) ?? Math.max(...STEPS);
      const { whole, rate } = await inPage({ Model, "Batch (optional)": batch, "Most steps (optional)": steps });
      const against = (/** @type {number} */ time) => `${time.toPrecision(2)} s, ${(theirs.seconds / time).toFixed(1)} times`;
      report(`${name}: ${Model}, ${steps} steps`, `AUC ${reached(steps).toFixed(4)} of ${targets[at]}`, `one fit ${against((steps * batch) / rate)}`, `diagnosis ${against(whole)}`);

      const options = ["--model", model, "--widths", widths, "--batch", "256", "--steps", "100", "--export", "parameters"];
      execFileSync(command, ["diagnose", ...files, "--out", stem, ...options], { stdio: "ignore" });
      const native = trainingRate(join(stem, "parameters.zip"));
      report(`${name}: ${Model} at EduCDM's widths`, `${Math.round(native)} answers a second`, `${(native / theirs.rate).toFixed(1)} times`);
    }
  }
}

/** @param {string} path */
function trainingRate(path) {
  const [training] = /** @type {Record<string, string>[]} */ (parse(Buffer.from(unzipSync(readFileSync(path))["exam/network-training.csv"]), { columns: true, bom: true }));
  return Number(training.answers_per_second);
}
