import { add, advanced, diagnose, expect, expectClose, follow, mastery, runCommand, sabotage, test, twoSubjects } from "./helpers.js";

test.describe.configure({ mode: "parallel" });
test.use({ quiet: false });

async function run(page, site, settings, processor, files = twoSubjects()) {
  await page.goto(site.url);
  await add(page, files);
  await advanced(page, settings);
  await diagnose(page);
  const [rows, notices] = [await mastery(page), await page.locator(".notices").innerText()];
  await follow(page, "Diagnose");
  expect(await page.locator(".lanes li .muted").allInnerTexts(), notices).toEqual(Array(2).fill(`done on ${processor}`));
  return { rows, notices };
}

test("linked agrees with the CPU, with more answers to a question than one thread adds up", async ({ page, site }) => {
  const files = twoSubjects(600);
  const { rows } = await run(page, site, { Processor: "WebGPU" }, "WebGPU", files);
  expectClose(rows, runCommand("diagnose", files)("mastery.csv"), ["mastery", "low", "high"], 0.001);
});

// A batch of 300 is summed in parts, and these widths do not fill the tiles of a product.
for (const [label, model, mix] of [["NeuralCD", "neuralcd"], ["KaNCD", "kancd", "gmf"], ["KaNCD", "kancd", "ncf1"], ["KaNCD", "kancd", "ncf2"]]) {
  test(`${[label, mix].join(" ").trim()} agrees with the CPU through the transfer`, async ({ page, site }) => {
    const sizes = { "Most steps (optional)": 5, "Batch (optional)": 300, "Layer 1 width": 30, "Layer 2 width": 13 };
    const settings = { Model: label, Processor: "WebGPU", "Source subject": "maths", ...sizes, ...(mix && { "KaNCD type": mix }) };
    const { rows } = await run(page, site, settings, "WebGPU");
    const options = ["--model", model, "--source", "maths", "--steps", "5", "--batch", "300", "--widths", "30/13", "--mix", mix ?? "gmf"];
    expectClose(rows, runCommand("diagnose", twoSubjects(), ...options)("mastery.csv"), ["mastery"], 0.002);
  });
}

test("Auto leaves a software adapter alone", async ({ page, site }) => {
  await page.addInitScript(() => Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => true }));
  await run(page, site, { Model: "KaNCD", "Layer 1 width": 1024, "Layer 2 width": 1024, "Most steps (optional)": 1 }, "CPU", twoSubjects(1600));
});

const faults = {
  "a GPU that computes wrongly": () => {
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function (shader) {
      return create.call(this, { ...shader, code: shader.code.replaceAll("sqrt(", "abs(") });
    };
  },
  "a lost GPU": () => {
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (wanted) {
      const device = await request.call(this, wanted);
      addEventListener("message", () => device.destroy());
      return device;
    };
  },
  "a run that diverges on the GPU": () => {
    const read = GPUBuffer.prototype.getMappedRange;
    addEventListener("message", () => {
      GPUBuffer.prototype.getMappedRange = function (...range) {
        return new Float32Array(read.apply(this, range)).fill(NaN).buffer;
      };
    });
  },
};

for (const [name, fault] of Object.entries(faults)) {
  test(`${name} ends on the CPU`, async ({ page, site }) => {
    await sabotage(page, "gpu", fault);
    const { rows, notices } = await run(page, site, { Processor: "WebGPU" }, "CPU");
    expect(notices).toContain("the CPU has taken over");
    expectClose(rows, runCommand("diagnose", twoSubjects())("mastery.csv"), ["mastery"], 0.001);
  });
}
