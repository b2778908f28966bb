import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

/** HTML that is safe as it stands. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | false | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  return content === false ? "" : String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values are escaped, unless they are markup themselves. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...values.map(sourceOf)));
}

/** Data for the page's script. Without a `<`, no text in it can end the element. */
export function jsonElement(id: string, value: unknown): Markup {
  const json = new Markup(JSON.stringify(value).replaceAll("<", "\\u003c"));
  return html`<script type="application/json" id="${id}">${json}</script>`;
}

/** One of the bundles that `npm run build` makes. The path is the same from `src` and from `dist`. */
function asset(name: string): Markup {
  return new Markup(readFileSync(new URL(`../../dist/report/assets/${name}`, import.meta.url), "utf8"));
}

interface Page {
  title: string;
  body: Markup;
  /** The names of bundles. */
  style: string;
  script?: string;
}

/** A self-contained page. Its policy lets it fetch nothing, and run no script but its own. */
export function htmlPage({ title, body, style, script }: Page): string {
  const code = script === undefined ? false : asset(script);
  const allowed = code ? `'sha256-${createHash("sha256").update(code.source).digest("base64")}'` : "'none'";
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src ${allowed}">
<title>${title} · Tickless</title>
<style>${asset(style)}</style>
</head>
<body>
${body}
${code && html`<script>${code}</script>`}
</body>
</html>
`.source;
}
