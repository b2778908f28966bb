export { timeZoneOf } from "./build.js";
export { renderTimeline, TIMELINE_FILE, type TimelineOptions } from "./page.js";
