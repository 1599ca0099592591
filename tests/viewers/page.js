// page.js CHECK FILE JSON: uses a report as a person would. JSON is the same log's JSON report.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const withPage = require("./browser");

const [check, file, json] = process.argv.slice(2);
const { jobs } = JSON.parse(fs.readFileSync(json, "utf8"));
const { functions, samples } = jobs.flatMap((job) => job.profiles)[0];
const total = (name) => functions.find((row) => row.name === name).total;

const frame = (page, name) => page.locator(`.frame[data-name="${name}"] rect`).first();
const width = async (page, name) => (await frame(page, name).boundingBox()).width;
const share = async (page, name) => (await width(page, name)) / (await width(page, "all"));
const near = (got, wanted) => assert.ok(Math.abs(got - wanted) < 0.01, `${got} is not ${wanted}`);

async function zoom(page) {
  near(await share(page, "branch"), total("branch") / samples);
  await frame(page, "branch").click();
  near(await share(page, "branch"), 1);
  assert.equal(await frame(page, "holder").isVisible(), false);
  await frame(page, "all").click();
  near(await share(page, "holder"), total("holder") / samples);
}

/** WCAG 2's contrast ratio of two CSS colours, and the luminance of the second. */
function contrast(...colours) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const [a, b] = colours.map((colour) => {
    const [red, green, blue] = colour.match(/[\d.]+/g).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  });
  return { ratio: (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05), behind: b };
}

async function lightAndDark(page) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const pairs = await page.$$eval(".frame", (frames) =>
      frames.map((one) => ["text", "rect"].map((part) => getComputedStyle(one.querySelector(part)).fill)),
    );
    for (const pair of pairs) {
      const { ratio, behind } = contrast(...pair);
      assert.ok(ratio >= 4.5, `${pair} has a contrast of ${ratio}`);
      assert.equal(behind < 0.2, colorScheme === "dark");
    }
  }
}

const checks = {
  async svg(page) {
    await zoom(page);
    await lightAndDark(page);
  },

  async html(page) {
    const text = await page.innerText("body");
    for (const part of ["Source: emulated PMU", "Emulated Intel", jobs[0].results[0].values[0].value])
      assert.ok(text.includes(part), `the page lacks ${part}`);
    const names = () => page.locator(".profile tbody tr:visible td:last-child").allInnerTexts();
    assert.equal((await names())[0], "leaf");
    await page.locator(".profile th", { hasText: "total" }).click();
    assert.equal((await names())[0], "main");

    await zoom(page);
    await frame(page, "branch").hover();
    assert.ok((await page.innerText(".detail")).includes(`branch: ${total("branch")} samples`));

    // It is recursive, and counts once.
    await page.fill("input", "DESCEND");
    near(parseFloat(await page.innerText("output")) / 100, total("descend") / samples);
    assert.equal(await page.locator(".frame.match").count(), 5);
    assert.deepEqual(await names(), ["descend"]);
    await frame(page, "descend").click();
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".frame.match").count(), 0);
    near(await share(page, "branch"), total("branch") / samples);

    await lightAndDark(page);
    await page.setViewportSize({ width: 400, height: 800 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
  },

  // The graphs of the new profile and of the old zoom each by itself.
  async change(page) {
    const grew = page.locator('.frame.grew[data-name="grows"]');
    const widths = async () => Promise.all((await grew.locator("rect").all()).map((one) => one.boundingBox()));
    const [after, before] = await widths();
    assert.match(await grew.first().locator("title").textContent(), /; \+[56]\.\d\dM ±\d+k instructions:u$/);
    await grew.first().locator("rect").click();
    const zoomed = await widths();
    assert.ok(zoomed[0].width > 1.4 * after.width);
    assert.equal(zoomed[1].width, before.width);
    await lightAndDark(page);
  },

  async names(page) {
    assert.equal(await page.locator("script").count(), 1);
    const labels = await page.locator(".frame text").allTextContents();
    for (const { name } of functions.slice(0, 3)) assert.ok(labels.includes(name), `no label is ${name}`);
  },
};

withPage(file, checks[check]);
