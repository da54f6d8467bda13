import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/chromium.js";

export default defineConfig({
  testDir: "tests/browser",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  reporter: "list",
  use: { locale: "en-GB", actionTimeout: 30_000 },
  projects: [
    { name: "cpu", testIgnore: "webgpu.spec.js", use: { launchOptions: launchOptions() } },
    {
      name: "webgpu",
      testMatch: "webgpu.spec.js",
      timeout: 900_000,
      expect: { timeout: 600_000 },
      use: { launchOptions: launchOptions("software") },
    },
  ],
});
