// Times tlcd through the page and the command, beside its peers. docs/speed.md explains the output.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../scripts/serve.js";
import { classFiles, features, firstVisit, readers, sparse } from "./features.js";
import { networks, wholeSchool } from "./peers.js";
import { dispatches, realGpu } from "./webgpu.js";

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    exams: { type: "string", default: "" },
    peers: { type: "string" },
    only: { type: "string" },
  },
});

const { server, url } = await serve("dist");
const scratch = mkdtempSync(join(tmpdir(), "tlcd-bench-"));
/** @type {import("./tools.js").Setup} */
const setup = { url, scratch, data: values.data ?? "", peers: values.peers ?? "", exams: values.exams };

/** @type {Record<string, () => Promise<void>>} */
const parts = {
  visit: () => firstVisit(),
  class: () => features(setup, "class"),
  school: () => features(setup, "school"),
  district: () => features(setup, "district"),
  "class-files": () => classFiles(setup),
  readers: () => readers(setup),
  webgpu: () => dispatches(setup),
  gpu: () => realGpu(setup),
  ...(values.data && { sparse: () => sparse(setup) }),
  ...(values.peers && { "school-peers": () => wholeSchool(setup) }),
  ...(values.peers && values.data && { networks: () => networks(setup) }),
};

console.log(`${cpus().length} cores of ${cpus()[0].model}`);
try {
  for (const name of values.only?.split(",") ?? Object.keys(parts)) {
    console.log(`\n## ${name}`);
    await parts[name]();
  }
} finally {
  server.close();
  rmSync(scratch, { recursive: true });
}
