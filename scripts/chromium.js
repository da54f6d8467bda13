// How the browser tests and the benchmark start Chromium.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));

/** @param {{ webgpu?: boolean }} [options] Without a GPU, `webgpu` gives a software adapter. */
export function launchOptions({ webgpu = false } = {}) {
  return {
    executablePath: process.env.CHROMIUM ?? candidates.find((path) => existsSync(path)),
    args: ["--disable-quic", "--disable-component-update", webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"],
  };
}

/** The native command, as `cargo build --release` leaves it. */
export const command = join(process.env.CARGO_TARGET_DIR ?? "target", "release", "tlcd");
