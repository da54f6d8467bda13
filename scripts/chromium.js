// How the browser tests and the benchmark start Chromium.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));

const ADAPTERS = {
  none: ["--disable-gpu"],
  software: ["--enable-unsafe-webgpu"],
  // Headless Chromium on Linux reaches a real GPU only through Vulkan.
  hardware: ["--enable-unsafe-webgpu", "--ignore-gpu-blocklist", ...(process.platform === "linux" ? ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"] : [])],
};

/** @typedef {keyof typeof ADAPTERS} Adapter */

/** @param {Adapter} [adapter] The kind of WebGPU adapter that the page will find. */
export function launchOptions(adapter = "none") {
  return {
    executablePath: process.env.CHROMIUM ?? candidates.find((path) => existsSync(path)),
    args: ["--disable-quic", "--disable-component-update", ...ADAPTERS[adapter]],
  };
}

/** The native command, as `cargo build --release` leaves it. */
export const command = join(process.env.CARGO_TARGET_DIR ?? "target", "release", "tlcd");
