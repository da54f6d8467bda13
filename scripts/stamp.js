// Trunk's last step: writes the hash of every file of the site into its service worker.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** @param {string | Buffer} content */
const hash = (content) => createHash("sha256").update(content).digest("base64");

const site = process.env.TRUNK_STAGING_DIR ?? process.argv[2];
const names = readdirSync(site).filter((name) => name !== "sw.js");
const files = Object.fromEntries(names.sort().map((name) => [name, `sha256-${hash(readFileSync(join(site, name)))}`]));
const stamp = JSON.stringify({ version: hash(JSON.stringify(files)), files });
writeFileSync(join(site, "sw.js"), readFileSync("static/sw.js", "utf8").replace('"STAMP"', JSON.stringify(stamp)));
