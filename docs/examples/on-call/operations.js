const SERVICES = ["search", "payments", "checkout"];
const SYMPTOMS = ["is slow", "returns errors", "is low on disk"];

const MAINTENANCE = { start: "2026-03-08T02:00:00Z", end: "2026-03-08T02:30:00Z" };

const takes = (name, schema) => ({ type: "object", properties: { [name]: schema }, required: [name] });

export default ({ random }) => {
  const draw = random("alerts");
  const pick = (list) => list[Math.floor(draw() * list.length)];
  const alerts = new Map();
  const escalated = [];

  return {
    raise_alert: {
      hidden: true,
      run() {
        const id = `ALERT-${101 + alerts.size}`;
        const alert = { id, severity: pick(["high", "low"]), summary: `${pick(SERVICES)} ${pick(SYMPTOMS)}` };
        alerts.set(id, { ...alert, acknowledged: false });
        return alert;
      },
    },
    page_manager: {
      hidden: true,
      run({ id }) {
        escalated.push(id);
        return { paged: id };
      },
    },
    list_alerts: {
      description: "Lists the alerts that nobody has acknowledged.",
      readOnly: true,
      run: () => ({ alerts: [...alerts.values()].filter((alert) => !alert.acknowledged) }),
    },
    list_escalations: {
      description: "Lists the alerts that went to the manager.",
      readOnly: true,
      run: () => ({ count: escalated.length, ids: [...escalated] }),
    },
    acknowledge: {
      description: "Acknowledges an alert.",
      parameters: takes("id", { type: "string" }),
      run({ id }) {
        if (!alerts.has(id)) throw new Error(`There is no alert ${id}.`);
        alerts.get(id).acknowledged = true;
        return { acknowledged: id };
      },
    },
    maintenance_window: {
      description: "Gives the next time at which services may be restarted.",
      readOnly: true,
      run: () => MAINTENANCE,
    },
    restart: {
      description: "Restarts a service at once.",
      parameters: takes("service", { enum: SERVICES }),
      run({ service }) {
        if (!SERVICES.includes(service)) throw new Error(`There is no service ${service}.`);
        return { restarted: service };
      },
    },
  };
};
