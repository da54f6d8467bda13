import { add, advanced, button, diagnose, download, expect, expectClose, file, follow, mastery, runCommand, table, test, twoSubjects } from "./helpers.js";

test("files in, mastery out, as from the command", async ({ page, site }) => {
  const fetched = [];
  site.server.on("request", (request) => fetched.push(request.url));
  await page.goto(site.url);
  await add(page, twoSubjects());
  await diagnose(page);
  const rows = await mastery(page);
  expectClose(rows, runCommand("diagnose", twoSubjects())("mastery.csv"), ["mastery", "low", "high"], 0.001);

  const mean = (concept) => rows.filter((row) => row.student % 2 && row.concept === concept).reduce((sum, row) => sum + row.mastery / 40, 0);
  expect(mean("Ratio") - mean("Angles")).toBeGreaterThan(0.3);
  expect(rows[0].student).toBe("00");
  expect(fetched.filter((url) => url.includes("worker-gpu"))).toEqual([]);
});

for (const [label, model] of [["NeuralCD", "neuralcd"], ["KaNCD", "kancd"]]) {
  test(`${label} trains through the transfer, as in the command`, async ({ page, site }) => {
    await page.goto(site.url);
    await add(page, twoSubjects());
    await advanced(page, { Model: label, "Source subject": "maths", Seed: 5, "Layer 1 width": 32 });
    await diagnose(page);
    const options = ["--model", model, "--source", "maths", "--seed", "5", "--widths", "32/32"];
    expectClose(await mastery(page), runCommand("diagnose", twoSubjects(), ...options)("mastery.csv"), ["mastery"], 0.01);

    await advanced(page, {});
    await expect(page.locator(".lanes li")).toHaveText([/maths.*done on CPU/, /physics.*done on CPU/]);
    await expect(page.locator(".lanes polyline").first()).toHaveAttribute("points", /(\S+ ){8}/);
    await expect(page.locator(".metrics tbody tr").last()).toHaveText(/^physics(0\.\d{3}){5}maths/);
  });
}

test("with no adapter the CPU takes over and the page says so", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, twoSubjects());
  await advanced(page, { Processor: "WebGPU" });
  await diagnose(page);
  await expect(page.getByText("no WebGPU adapter, so the CPU is doing the work")).toBeVisible();
  expect(await mastery(page)).toHaveLength(160);
});

test("cancel stops the workers, and the next run works", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, twoSubjects(2000));
  await advanced(page, { Model: "NeuralCD", "Layer 1 width": 2048, "Layer 2 width": 2048 });
  await button(page, "Diagnose").click();
  await expect(page.locator(".lanes li")).toHaveText([/training on CPU/, /training on CPU/]);
  await button(page, "Cancel").click();
  await expect(page.locator(".lanes li")).toHaveCount(0);
  await expect.poll(() => page.workers().length).toBe(0);
  await page.getByLabel("Model", { exact: true }).selectOption("Linked");
  await diagnose(page);
});

test("a bad file is named, and stops no other subject", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, [file("art.csv", "Name,Q1,Q2\nAda,1,0\nBen,1,oops\nCy,0,1\n"), file("scan.pdf", "%PDF-1.7\n"), ...twoSubjects()]);
  await expect(page.locator(".problems > li")).toHaveText([/art.csv, cell C3: “oops” is not a mark/, /scan.pdf: this is not a table/]);
  await diagnose(page);
  await expect(page.locator(".subject h2")).toHaveText(["maths", "physics"]);
  await expect(page.getByText("Not diagnosed. art.csv")).toBeVisible();
});

test("the sample's files are templates, and make way for real ones", async ({ page, site }) => {
  await page.goto(site.url);
  const templates = await download(page, "Download its files as templates");
  await button(page, "Try a sample school").click();
  await expect(page.getByText("every name and mark is simulated")).toBeVisible();
  await add(page, twoSubjects());
  await expect(page.locator(".subjects > li")).toHaveCount(2);
  await add(page, { ...templates, name: "mine.zip" });
  await expect(page.locator(".subjects > li")).toHaveCount(10);
});

test("Compare models agrees with the command", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, twoSubjects(150));
  await advanced(page, {});
  await follow(page, "Compare models on your files");
  await button(page, "Compare").click();
  const rows = table((await download(page, "Comparison CSV")).buffer);
  const expected = runCommand("compare", twoSubjects(150))("comparison.csv");
  const exact = (row) => !row.model.endsWith("cd");
  expectClose(rows.filter(exact), expected.filter(exact), ["auc", "rmse", "log_loss", "doa", "gain_low", "gain_high"], 0.001);
  expectClose(rows, expected, ["auc", "rmse", "log_loss"], 0.01);

  await expect(page.locator(".conclusions li")).toHaveCount(2);
  await expect(page.locator(".comparison tbody tr").nth(3)).toContainText(Number(rows[3].auc).toFixed(2).slice(0, 3));
  await expect(page.locator(".plot")).toHaveCount(4);
  await page.getByRole("searchbox").fill("017");
  await expect(page.locator(".case-study")).toContainText(/017.*\d of \d hit/);
});

test("a late sitter is diagnosed against a calibration", async ({ page, site }) => {
  await page.goto(site.url);
  await add(page, twoSubjects(100));
  await diagnose(page);
  await follow(page, "Print and export");
  const calibration = await download(page, "Calibration");
  await follow(page, "Files");
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Start again").click();
  await add(page, [calibration, file("late maths.csv", "Name,q0,q1,q2,q3,q4,q5,q6,q7\nLee,2,0,2,0,2,1,2,0\n")]);
  await diagnose(page);
  expect((await mastery(page)).map((row) => [row.concept, row.verdict, row.out_of])).toEqual([["Ratio", "secure", "8"], ["Angles", "needs work", "8"]]);
});
