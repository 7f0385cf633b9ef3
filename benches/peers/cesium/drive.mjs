// Runs one job in Chromium and prints the result as JSON.

import { writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { serve } from "./serve.mjs";

const BROWSER_SETTLE_MS = 1000;
const FLAGS = [
  // These reach llvmpipe with no display; others fall back to SwiftShader.
  "--enable-gpu",
  "--ignore-gpu-blocklist",
  "--use-gl=angle",
  "--use-angle=gl-egl",
  // Nothing leaves loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
];

const [modules, executablePath, jobText] = process.argv.slice(2);
/** @type {Job} */
const job = JSON.parse(jobText);
const { chromium } = createRequire(import.meta.url)(join(modules, "playwright-core"));

const origin = await serve(join(modules, "cesium/Build/Cesium"), job.heights);
// Chromium's sandbox refuses to start as root.
const chromiumSandbox = process.getuid?.() !== 0;
const browser = await chromium.launch({ executablePath, args: FLAGS, chromiumSandbox });
try {
  const page = await browser.newPage({
    viewport: { width: job.size_px[0], height: job.size_px[1] },
  });
  await page.exposeFunction("save", (/** @type {string} */ name, /** @type {Uint8Array} */ bytes) =>
    writeFile(join(job.capture ?? "", name), bytes),
  );
  // The page's clock starts at navigation, when the browser and its GPU process should be up.
  await page.evaluate(() => void document.createElement("canvas").getContext("webgl2"));
  await page.waitForTimeout(BROWSER_SETTLE_MS);
  await page.goto(`${origin}/index.html`);
  const result = await page.evaluate(
    async (/** @type {Job} */ job) => (await import("./page.mjs")).run(job),
    job,
  );
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
}
