import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";

const files = Object.fromEntries(readdirSync("dist").map((name) => [name, readFileSync(`dist/${name}`)]));
writeFileSync("tlcd-site.zip", zipSync(files, { level: 9 }));
console.log("Wrote tlcd-site.zip");
