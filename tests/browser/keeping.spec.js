import { readFileSync } from "node:fs";
import { add, button, diagnose, download, expect, file, fixture, follow, mastery, runCommand, sabotage, table, test, twoSubjects } from "./helpers.js";

async function work(page, site) {
  await page.goto(site.url);
  await add(page, twoSubjects());
  await expect(page.locator(".subjects > li")).toHaveText([/2 concepts/, /2 concepts/]);
  await follow(page, "Check");
  await page.getByLabel("Concepts of q0").fill("My own tag");
  await page.keyboard.press("Enter");
}

async function expectEditsIntact(page) {
  await follow(page, "Check");
  await expect(page.getByLabel("Concepts of q0")).toHaveValue("My own tag");
}

test("a saved project reopens to identical results, in the page and in the command", async ({ page, site, browser }) => {
  await work(page, site);
  await diagnose(page);
  await page.getByLabel("Pass level").fill("70");
  const rows = await mastery(page);
  await follow(page, "Save and privacy");
  expect(runCommand("diagnose", [await download(page, "Save project")])("mastery.csv")).toEqual(rows);
  await page.getByLabel("Passphrase (optional)").fill("two words");
  await page.getByLabel("Passphrase again").fill("two words");
  const locked = await download(page, "Save project");

  const other = await browser.newPage({ locale: "en-GB" });
  await other.goto(site.url);
  await add(other, locked);
  for (const passphrase of ["a guess", "two words"]) {
    await other.getByLabel("Passphrase").fill(passphrase);
    await button(other, "Open").click();
    await expect(other.getByText(passphrase === "a guess" ? "the passphrase is wrong" : "Look at these first")).toBeVisible();
  }
  expect(await mastery(other)).toEqual(rows);
  await expectEditsIntact(other);
  await other.close();
});

test("a damaged or newer project leaves the open one alone, and version 1 opens", async ({ page, site }) => {
  const saved = readFileSync(fixture("version-1/project.tlcd"));
  await work(page, site);
  await follow(page, "Files");
  await add(page, [file("cut.tlcd", saved.subarray(0, 900)), file("new.tlcd", "tlcd-project 99\n")]);
  await expect(page.getByText("cut.tlcd: the file is damaged or cut short")).toBeVisible();
  await expect(page.getByText("new.tlcd: the file was saved by a newer version")).toBeVisible();
  await expectEditsIntact(page);

  await follow(page, "Files");
  page.once("dialog", (dialog) => dialog.accept());
  await add(page, file("project.tlcd", saved));
  const figures = (rows) => rows.map((row) => ({ ...row, made_with: "" }));
  expect(figures(await mastery(page))).toEqual(figures(table(readFileSync(fixture("version-1/mastery.csv")))));
});

test("closing asks first only while work is unsaved", async ({ page, site }) => {
  const asks = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await work(page, site);
  const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe("beforeunload");
  await dialog.dismiss();
  await follow(page, "Save and privacy");
  await download(page, "Save project");
  expect(await asks()).toBe(false);
});

test("a kept project comes back, and a second tab is told that it cannot keep", async ({ page, site, context }) => {
  await work(page, site);
  await diagnose(page);
  const rows = await mastery(page);
  await follow(page, "Save and privacy");
  await page.getByLabel("Keep on this device").check();
  await expect(page.getByText("Everything is saved.")).toBeVisible();

  const second = await context.newPage();
  await second.goto(site.url);
  await expect(second.getByText("Another tab has the kept project open")).toBeVisible();
  await page.close();
  await second.reload();
  expect(await mastery(second)).toEqual(rows);
  await expect(second.getByText("Another tab")).toHaveCount(0);
});

const stores = {
  full: () => {
    IDBObjectStore.prototype.put = function (value, key) {
      const request = this.add(value, key);
      request.addEventListener("success", () => this.transaction.abort());
      return request;
    };
  },
  blocked: () => {
    for (const name of ["localStorage", "indexedDB", "caches"]) {
      Object.defineProperty(window, name, { get: () => { throw new DOMException("blocked", "SecurityError"); } });
    }
  },
};

for (const [name, fault] of Object.entries(stores)) {
  test(`a ${name} store is said, and loses nothing`, async ({ page, site }) => {
    await page.addInitScript(fault);
    await work(page, site);
    await diagnose(page);
    await follow(page, "Save and privacy");
    await page.getByLabel("Keep on this device").click();
    await expect(page.getByText("so the project is not kept here")).toBeVisible();
    await expect(page.getByText("There are unsaved changes.")).toBeVisible();
    await expectEditsIntact(page);
  });
}

test.describe("faults in a worker", () => {
  test.use({ quiet: false });

  const faults = {
    crashes: () => addEventListener("message", (event) => {
      event.stopImmediatePropagation();
      throw new Error("injected");
    }, { capture: true }),
    "runs out of memory": async () => {
      const { memory } = await (await import(self.script)).default();
      memory.grow(65536 - memory.buffer.byteLength / 65536);
    },
  };

  for (const [name, fault] of Object.entries(faults)) {
    test(`one that ${name} is replaced`, async ({ page, site }) => {
      await page.goto(site.url);
      await add(page, twoSubjects(6000));
      await expect(page.locator(".subjects > li")).toHaveText([/2 concepts/, /2 concepts/]);
      for (const worker of page.workers()) {
        await worker.evaluate((script) => (self.script = script), `${site.url}worker-cpu.js`);
        await worker.evaluate(fault);
      }
      await diagnose(page);
      await expect(page.getByText("stopped unexpectedly and was started again")).toBeVisible();
      expect(await mastery(page)).toHaveLength(24_000);
    });
  }

  test("one that always crashes ends in a message", async ({ page, site }) => {
    await work(page, site);
    page.on("worker", (worker) => worker.evaluate(faults.crashes).catch(() => {}));
    await page.evaluate(() => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (...message) {
        setTimeout(() => post.apply(this, message), 1500);
      };
    });
    await Promise.all(page.workers().map((worker) => worker.evaluate(faults.crashes)));
    await button(page, "Diagnose").click();
    await expect(page.getByText("Not diagnosed. maths: the work stopped unexpectedly")).toBeVisible();
    await expectEditsIntact(page);
  });

  test("one of another build is refused", async ({ page, site }) => {
    await sabotage(page, "cpu", () => {
      const post = self.postMessage;
      // A worker's first message ends with the name of its build.
      self.postMessage = (parts, transfer) => {
        parts[0][parts[0].length - 1] ^= 1;
        post(parts, transfer);
      };
    });
    await page.goto(site.url);
    await add(page, twoSubjects()[0]);
    await expect(page.getByText("the site has been updated")).toBeVisible();
  });

  test("a run that diverges on the CPU ends in a message", async ({ page, site }) => {
    await work(page, site);
    await diagnose(page);
    await follow(page, "Print and export");
    const stored = JSON.parse((await download(page, "Calibration")).buffer);
    // These make the model divide zero by zero.
    for (const name of ["slope", "noise"]) stored.calibration.papers[0].curves[name].fill(0);
    await follow(page, "Files");
    await add(page, file("calibration.json", JSON.stringify(stored)));
    await diagnose(page);
    await expect(page.getByText("Not diagnosed. maths: the training did not settle")).toBeVisible();
    await expectEditsIntact(page);
  });
});
