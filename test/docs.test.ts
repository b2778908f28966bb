import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { folderWith, ROOT, tickless } from "./support/cli.js";

const pages = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/^```[\s\S]*?^```$/gm, "");

function blocks(language) {
  const fence = new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\`$`, "gm");
  return pages.flatMap((page) =>
    [...read(page).matchAll(fence)].map(([, code], index) => ({ page, number: index + 1, code })),
  );
}

describe("the manual", () => {
  test.each(blocks("js"))("example $number of $page runs", async ({ code }) => {
    const run = promisify(execFile)(process.execPath, ["--input-type=module", "-e", code], { cwd: ROOT });
    await expect(run).resolves.toBeDefined();
  });

  test.each(blocks("yaml").filter(({ code }) => /^start:/m.test(code)))(
    "scenario $number of $page previews",
    async ({ code }) => {
      const outcome = await tickless(folderWith({ "scenario.yaml": code }), "preview", "scenario.yaml");
      expect(outcome).toMatchObject({ code: 0 });
    },
  );

  test.each(pages)("every link of %s leads somewhere", (page) => {
    const anchorsOf = (target) =>
      [...prose(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const broken = [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
