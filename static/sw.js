// Keeps one version of the app's own files, so that it works offline and never mixes two.
// It does not skip waiting: a new version takes over only when every tab of the old one is closed.

/** Each file's hash, and a hash of them all. scripts/stamp.js fills them in. */
const { version, files } = /** @type {{ version: string, files: Record<string, string> }} */ (JSON.parse("STAMP"));

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const family = `tlcd ${worker.registration.scope} `;
const own = family + version;

/**
 * Fetches a file of this version and stores it. The hash refuses a file of any other.
 * @param {string} name
 */
async function store(name) {
  const response = await fetch(name, { integrity: files[name], cache: "no-cache" });
  // Some hosts redirect index.html, and a redirected response may not answer a navigation.
  const copy = new Response(await response.blob(), { headers: { "content-type": response.headers.get("content-type") ?? "" } });
  try {
    await (await caches.open(own)).put(name, copy.clone());
  } catch {
    // A full disk costs only the offline copy.
  }
  return copy;
}

worker.addEventListener("install", (event) => {
  // The WebGPU worker is large, and is stored only once it has been used.
  const needed = Object.keys(files).filter((name) => !name.startsWith("worker-gpu"));
  event.waitUntil(Promise.all(needed.map(store)));
});

worker.addEventListener("activate", (event) => {
  const dropOthers = async () => {
    const others = (await caches.keys()).filter((name) => name.startsWith(family) && name !== own);
    await Promise.all(others.map((name) => caches.delete(name)));
    await worker.clients.claim();
  };
  event.waitUntil(dropOthers());
});

worker.addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  const name = address.slice(worker.registration.scope.length) || "index.html";
  if (event.request.method === "GET" && address.startsWith(worker.registration.scope) && Object.hasOwn(files, name)) {
    event.respondWith(caches.match(name, { cacheName: own }).then((kept) => kept ?? store(name)));
  }
});
