export { html, htmlPage, type Markup } from "./html.js";
export { renderTimeline, TIMELINE_FILE, type TimelineOptions } from "./page.js";
export { countInWords, spanInWords } from "./words.js";
