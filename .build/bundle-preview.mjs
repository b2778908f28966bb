// A build step. Finding and linking some 370 modules takes longer than a preview does, so they are joined into one file.
// Only `preview` is bundled. It runs no tool and no agent, so no module of the user's ever meets its copies of our classes.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const ENTRY = resolve("dist/cli/preview-action.js");
const NOTICES = `${ENTRY}.LICENSES.txt`;
/** main.js must recognise its `InputError`. */
const SHARED = resolve("dist/time/errors.js");
/** The only lazy import that most previews reach. */
const EAGER = resolve("dist/scenario/parse-yaml.js");

const plugin = {
  name: "preview",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      const target = resolve(resolveDir, path);
      if (target !== SHARED && (kind !== "dynamic-import" || target === EAGER)) return undefined;
      return { path: `./${relative(dirname(ENTRY), target).replaceAll(sep, "/")}`, external: true };
    });
    // Only a namespace import lets the bundler drop the parts of zod that we never use, such as its translations.
    onLoad({ filter: /\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"'),
    }));
  },
};

const { metafile } = await build({
  entryPoints: [ENTRY],
  outfile: ENTRY,
  allowOverwrite: true,
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  format: "esm",
  mainFields: ["module", "main"],
  // The CommonJS packages in it call `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  plugins: [plugin],
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
);
writeFileSync(NOTICES, [...packages].sort().map(noticeOf).join("\n\n"));

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? readFileSync(join(folder, file), "utf8") : `Copyright ${author?.name ?? author}`;
  return `${name} ${version} (${license})\n\n${text}`;
}
