// Renews docs/images/dashboard.png, given the address that `rankd demo` printed.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [baseURL] = process.argv.slice(2);
if (!baseURL) throw new Error("usage: node screenshot.js http://127.0.0.1:PORT/");

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-lcd-text"] });
const page = await browser.newPage({ baseURL, colorScheme: "dark", viewport: { width: 1280, height: 1176 }, deviceScaleFactor: 1 });
await page.goto("?key=demo:arena");
await page.getByRole("table", { name: "Ranking" }).getByRole("link").nth(4).click();
await page.getByRole("table", { name: "Neighbours" }).waitFor();
await page.mouse.move(0, 0);
await page.screenshot({ path: fileURLToPath(new URL("../../../docs/images/dashboard.png", import.meta.url)), animations: "disabled" });
await browser.close();
