// Serves the page, Cesium and the heights on loopback.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const LIBRARY = "/library/";
const TYPES = new Map([
  [".html", "text/html"],
  [".js", "text/javascript"],
  [".mjs", "text/javascript"],
]);

/**
 * @param {string} library Cesium's build folder.
 * @param {string} heights The file of heights.
 */
export async function serve(library, heights) {
  /** @param {string} path */
  const fileAt = (path) => {
    if (path === "/heights") return heights;
    if (path.startsWith(LIBRARY)) return join(library, path.slice(LIBRARY.length));
    return join(import.meta.dirname, path);
  };
  const server = createServer(async (request, response) => {
    try {
      // Parsing resolves every "..", so a path stays inside its folder.
      const file = fileAt(new URL(request.url ?? "", "http://127.0.0.1").pathname);
      const body = await readFile(file);
      const type = TYPES.get(extname(file)) ?? "application/octet-stream";
      response.writeHead(200, { "Content-Type": type }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}
