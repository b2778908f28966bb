import { Chart } from "./chart.js";
import { connectControls } from "./controls.js";
import { Conversation } from "./conversation.js";
import { connectDetails } from "./details.js";
import { byId } from "./dom.js";
import { listenToPointer } from "./pointer.js";
import { View } from "./view.js";

const view = new View(JSON.parse(byId("timeline").textContent));
new Conversation(view);
connectDetails(view);
// The panels come first, since the chart paints into the room that they leave.
const chart = new Chart(view);
listenToPointer(view, chart);
connectControls(view, chart);
