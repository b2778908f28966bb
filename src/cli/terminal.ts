// Everything that the commands print goes through here, so that no user's or agent's text can drive the terminal.
import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Control characters, line separators and the marks that reorder text. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES = new Map([
  ["\n", "\\n"],
  ["\r", "\\r"],
  ["\t", "\\t"],
]);
const PIPE_WIDTH = 120;

/** Text from a user or an agent, on one line, with each control character written as an escape. */
export function safe(text: string): string {
  return text.replace(
    UNSAFE,
    (character) => SHORT_ESCAPES.get(character) ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The same, but line breaks stay. */
export function safeLines(text: string): string {
  return text.split(/\r?\n/).map(safe).join("\n");
}

/** Colours text that is already safe, if the stream shows colours. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  // Given a list of styles, Node 20 colours the text whatever the stream is.
  return [style].flat().reduce((painted, one) => styleText(one, painted, { stream }), text);
}

/** Cuts text to a length, and marks the cut. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, Math.max(length - 1, 0))}…` : text;
}

/** Breaks text into lines, between words where it can, and marks what does not fit in them. */
export function wrap(text: string, width: number, maxLines: number): string[] {
  const lines: string[] = [];
  let rest = text;
  while (rest.length > width && lines.length < maxLines - 1) {
    const space = rest.lastIndexOf(" ", width);
    const cut = space > width / 2 ? space : width;
    lines.push(rest.slice(0, cut));
    rest = rest.slice(cut).trimStart();
  }
  return [...lines, clip(rest, width)];
}

export function terminalWidth(): number {
  return process.stdout.columns || PIPE_WIDTH;
}

/** Such as "1 turn" or "1,200 turns". */
export function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${number === 1 ? "" : "s"}`;
}

export type Cell = string | { text: string; style: Style };

/** Lines up rows under a heading. It makes every cell safe. */
export function table(heading: string[], rows: Cell[][]): string {
  const cells = [heading.map((text): Cell => ({ text, style: "dim" })), ...rows].map((row) =>
    row.map((cell) => (typeof cell === "string" ? { text: safe(cell) } : { ...cell, text: safe(cell.text) })),
  );
  const widths = heading.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.text.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row.map((cell, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - cell.text.length);
      return ("style" in cell ? paint(cell.style, cell.text) : cell.text) + padding;
    }),
  );
  return lines.map((line) => line.join("  ").trimEnd()).join("\n");
}

/** Writes a result, which must be safe already, to standard output. */
export function print(text = ""): void {
  process.stdout.write(`${text}\n`);
}

/** Writes one line of JSON to standard output. The escapes of `safe` are JSON's too, so the value is unchanged. */
export function printJson(value: unknown): void {
  print(safe(JSON.stringify(value)));
}

/** Writes a remark to standard error. */
export function note(text: string): void {
  process.stderr.write(`${safeLines(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${paint("yellow", "warning:", process.stderr)} ${safeLines(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${paint("red", "error:", process.stderr)} ${safeLines(text)}\n`);
}
