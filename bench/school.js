// Simulated exams of a given size, as files in the plain form.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Students, questions and concepts, from tables I and II of the TLCD paper: 757,003 answers. */
const SCHOOL = {
  maths: [5224, 16, 16],
  physics: [3639, 12, 11],
  chemistry: [3290, 24, 19],
  biology: [2901, 30, 29],
  english: [4773, 65, 23],
  history: [1586, 24, 24],
  politics: [2018, 24, 24],
  geography: [2234, 30, 14],
};

/** @type {Record<string, Record<string, number[]>>} */
const SIZES = {
  class: { maths: [32, 30, 6] },
  school: SCHOOL,
  district: Object.fromEntries(Object.entries(SCHOOL).map(([name, [students, ...rest]]) => [name, [10 * students, ...rest]])),
  "100,000 rows": { maths: [2000, 50, 10] },
  "1,000,000 rows": { maths: [20_000, 50, 10] },
  "9,000,000 rows": { maths: [180_000, 50, 10] },
};

/** @param {number} seed */
export function dice(seed) {
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/**
 * The paths of the files, which are written once.
 * @param {string} scratch
 * @param {string} size
 */
export function simulate(scratch, size) {
  const folder = join(scratch, size);
  if (!existsSync(folder)) {
    mkdirSync(folder);
    const { normal, uniform } = dice(12345);
    const general = Array.from({ length: Math.max(...Object.values(SIZES[size]).map(([students]) => students)) }, normal);
    for (const [subject, [students, questions, concepts]] of Object.entries(SIZES[size])) {
      const items = Array.from({ length: questions }, (_, at) => ({
        tags: [...new Set([at % concepts, uniform() < 0.25 ? Math.floor(uniform() * concepts) : at % concepts])],
        slope: Math.exp(0.3 + 0.3 * normal()),
        difficulty: normal() - 0.3,
      }));
      const script = (/** @type {unknown} */ _, /** @type {number} */ student) => {
        const level = 0.76 * general[student] + 0.47 * normal();
        const skills = Array.from({ length: concepts }, () => level + 0.45 * normal());
        const rows = items.map(({ tags, slope, difficulty }, at) => {
          const own = tags.reduce((sum, tag) => sum + skills[tag], 0) / tags.length;
          return `s${student},q${at},${+(uniform() < 1 / (1 + Math.exp(difficulty - slope * own)))},c${Math.floor(student / 40)}\n`;
        });
        return rows.join("");
      };
      writeFileSync(join(folder, `${subject}.responses.csv`), `student,item,score,class\n${Array.from({ length: students }, script).join("")}`);
      const tags = items.flatMap(({ tags }, at) => tags.map((tag) => `q${at},concept ${tag}\n`));
      writeFileSync(join(folder, `${subject}.concepts.csv`), `item,concept\n${tags.join("")}`);
    }
  }
  return readdirSync(folder).map((name) => join(folder, name));
}

/**
 * The same marks as a school keeps them: a sheet for each class in each subject.
 * @param {string} scratch
 * @param {string} size
 */
export function simulateByClass(scratch, size) {
  const folder = join(scratch, `${size} by class`);
  mkdirSync(folder, { recursive: true });
  for (const file of simulate(scratch, size).filter((file) => file.endsWith(".responses.csv"))) {
    const subject = basename(file, ".responses.csv");
    const [questions, answers] = [SIZES[size][subject][1], readFileSync(file, "utf8").trim().split("\n").slice(1)];
    const heading = `Student,${Array.from({ length: questions }, (_, at) => `q${at}`)}\n`;
    const sheets = new Map();
    for (let first = 0; first < answers.length; first += questions) {
      const own = answers.slice(first, first + questions).map((row) => row.split(","));
      const [student, , , name] = own[0];
      sheets.set(name, `${sheets.get(name) ?? heading}${student},${own.map(([, , score]) => score)}\n`);
    }
    for (const [name, text] of sheets) writeFileSync(join(folder, `${subject} ${name}.csv`), text);
  }
  return readdirSync(folder).map((name) => join(folder, name));
}
