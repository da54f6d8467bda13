// Serves a built site on this machine only, and sets no header but the content type.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/**
 * @param {string} folder
 * @param {{ port?: number, path?: string }} [options] `path` is the sub-path to serve the site at.
 */
export async function serve(folder, { port = 0, path = "/" } = {}) {
  const server = createServer(async (request, response) => {
    const wanted = (request.url ?? "").split("?")[0];
    const name = wanted === path ? "index.html" : basename(wanted);
    const known = wanted === path || wanted === path + name;
    const body = known ? await readFile(join(folder, name)).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await new Promise((resolve) => server.listen(port, "127.0.0.1", () => resolve(null)));
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${address.port}${path}` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serve("dist", { port: Number(process.env.PORT ?? 8080) });
  console.log(`tlcd is at ${url}`);
}
