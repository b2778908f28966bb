// A build step. Finding, linking and compiling some 370 modules takes longer than a preview does, so they are joined
// into one script, which is saved with its bytecode. Of the commands only `preview` is bundled. It runs no tool and no
// agent, so no module of the user's ever meets its copies of our classes.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const CLI = resolve("dist/cli");
const MAIN = join(CLI, "main.js");
const PREVIEW = join(CLI, "preview-action.js");
/** main.js must recognise its `InputError`. */
const ERRORS = resolve("dist/time/errors.js");
/** What main.js has in common with the commands that it loads later. */
const SHARED = [ERRORS, join(CLI, "host.js"), join(CLI, "terminal.js")];
/** The only lazy import that most previews reach. */
const EAGER = resolve("dist/scenario/parse-yaml.js");

const options = {
  allowOverwrite: true,
  bundle: true,
  metafile: true,
  platform: "node",
  mainFields: ["module", "main"],
};

const fromCli = (target) => `./${relative(CLI, target).replaceAll(sep, "/")}`;

/** Leaves these modules, and those that are imported lazily, in their own files. */
function leaveOut(shared) {
  return {
    name: "leave-out",
    setup({ onResolve }) {
      onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
        const target = resolve(resolveDir, path);
        const isLeftOut = shared.includes(target) || (kind === "dynamic-import" && target !== EAGER);
        return isLeftOut ? { path: fromCli(target), external: true } : undefined;
      });
    },
  };
}

const rewriteImports = {
  name: "rewrite-imports",
  setup({ onLoad }) {
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!path.startsWith(dirname(CLI) + sep)) return undefined;
      const contents = readFileSync(path, "utf8")
        // Only a namespace import lets the bundler drop the parts of zod that we never use, such as its translations.
        .replace('import { z } from "zod"', 'import * as z from "zod"')
        // A script that comes from bytecode has no `import()`, so it borrows its loader's.
        .replace(/\bimport\((?:"(\.[^"]+)")?/g, (call, specifier) => {
          if (specifier === undefined) return "importFromLoader(";
          const target = resolve(dirname(path), specifier);
          return target === EAGER ? call : `importFromLoader("${fromCli(target)}"`;
        });
      return { contents };
    });
  },
};

rmSync(join(CLI, "preview-bundle.bytecode"), { force: true });
const results = await Promise.all([
  build({
    ...options,
    entryPoints: [MAIN],
    outfile: MAIN,
    format: "esm",
    // Commander calls `require` for Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    plugins: [leaveOut(SHARED)],
  }),
  build({
    ...options,
    entryPoints: [PREVIEW],
    outfile: join(CLI, "preview-bundle.cjs"),
    format: "cjs",
    minify: true,
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: '(function (module, require, importFromLoader, moduleUrl) {"use strict";' },
    footer: { js: "})" },
    plugins: [leaveOut([ERRORS]), rewriteImports],
  }),
]);
writeFileSync(PREVIEW, 'export { preview } from "./preview-loader.js";\n');

// V8 compiles a function at its first call, so the examples are previewed before the bytecode is saved.
const WARM_UP = `
  import { preview, saveBytecode } from "./dist/cli/preview-loader.js";
  for (const file of process.argv.slice(1)) await preview(file, {});
  saveBytecode();`;
const examples = readdirSync("docs/examples", { recursive: true })
  .filter((path) => path.endsWith(`${sep}scenario.yaml`))
  .map((path) => join("docs/examples", path));
execFileSync(process.execPath, ["--input-type=module", "--eval", WARM_UP, ...examples], { stdio: "pipe" });

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync(`${PREVIEW}.LICENSES.txt`, [...packages].sort().map(noticeOf).join("\n\n"));

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(join(folder, file), "utf8") : `Copyright ${author?.name ?? author}`;
  return `${name} ${version} (${license})\n\n${text}`;
}
