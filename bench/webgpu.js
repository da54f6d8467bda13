// What one training step asks of WebGPU, and how a real GPU compares with the CPU.
import { simulate } from "./school.js";
import { add, configure, diagnose, open, report, seconds, withPage } from "./tools.js";

/** Runs in the worker. The host's time is that between dispatches, unless it waited for a read. */
function count() {
  const scope = /** @type {any} */ (self);
  const [pass, buffer] = [scope.GPUComputePassEncoder.prototype, scope.GPUBuffer.prototype];
  const [dispatch, read] = [pass.dispatchWorkgroups, buffer.mapAsync];
  let last = 0;
  scope.tally = { dispatches: 0, host: 0 };
  pass.dispatchWorkgroups = function (/** @type {unknown[]} */ ...sizes) {
    scope.tally.dispatches += 1;
    scope.tally.host += last && performance.now() - last;
    last = performance.now();
    return dispatch.apply(this, sizes);
  };
  buffer.mapAsync = function (/** @type {unknown[]} */ ...range) {
    last = 0;
    return read.apply(this, range);
  };
}

/** Needs no real GPU, and says nothing of a GPU's speed. @param {import("./tools.js").Setup} setup */
export async function dispatches(setup) {
  const measure = async (/** @type {import("./tools.js").Page} */ page) => {
    await add(page, simulate(setup.scratch, "class"));
    const run = async (/** @type {number} */ steps) => {
      // The seed changes so that the subject is trained again.
      await open(page, "files");
      await configure(page, { Model: "NeuralCD", Processor: "WebGPU", Seed: steps, "Most steps (optional)": steps });
      await diagnose(page);
    };
    await run(3);
    const names = await Promise.all(page.workers().map((worker) => worker.evaluate(() => self.name)));
    const worker = page.workers()[names.indexOf("worker-gpu")];
    await worker.evaluate(count);
    const tally = async (/** @type {number} */ steps) => run(steps).then(() => worker.evaluate(() => /** @type {any} */ (self).tally));
    const [short, both] = [await tally(4), await tally(24)];
    // A diagnosis trains twice, so the longer one took 40 more steps.
    const each = (/** @type {string} */ what) => ((both[what] - 2 * short[what]) / 40).toFixed(1);
    report("one NeuralCD step", `${each("dispatches")} dispatches`, `${each("host")} ms of host time`);
  };
  await withPage(setup, measure, "software");
}

/** The sizes, models and widths at which the two processors are compared. */
const RACES = [
  ["school", "Linked", 0],
  ["1,000,000 rows", "Linked", 0],
  ["9,000,000 rows", "Linked", 0],
  ["class", "NeuralCD", 512],
  ["100,000 rows", "NeuralCD", 64],
  ["100,000 rows", "NeuralCD", 128],
  ["100,000 rows", "KaNCD", 256],
  ["100,000 rows", "NeuralCD", 512],
  ["1,000,000 rows", "KaNCD", 64],
  ["school", "KaNCD", 64],
  ["school", "KaNCD", 256],
];

/** A first diagnosis on each processor, starting the worker and compiling shaders included. @param {import("./tools.js").Setup} setup */
export async function realGpu(setup) {
  const describe = async () => {
    const ask = () => /** @type {any} */ (navigator).gpu?.requestAdapter();
    // A headless browser that has just started may turn down the first request.
    const info = ((await ask()) ?? (await ask()))?.info;
    return info?.isFallbackAdapter === false ? info.vendor : "";
  };
  const adapter = await withPage(setup, (page) => page.evaluate(describe), "hardware");
  report("adapter", adapter || "none in hardware, so nothing is timed");
  for (const [size, Model, width] of adapter ? RACES : []) {
    const time = (/** @type {string} */ Processor) => async (/** @type {import("./tools.js").Page} */ page) => {
      await page.evaluate(describe);
      await add(page, simulate(setup.scratch, String(size)));
      await configure(page, { Model, Processor, ...(width && { "Layer 1 width": width, "Layer 2 width": Number(width) / 2 }) });
      const taken = await seconds(() => diagnose(page));
      return (await page.locator(".notice").allInnerTexts()).find((text) => text.includes("WebGPU")) ?? taken;
    };
    const times = [];
    for (const processor of ["CPU", "WebGPU"]) times.push(await withPage(setup, time(processor), "hardware"));
    report(`${size}, ${Model} ${width || ""}: CPU, WebGPU`, ...times);
  }
}
