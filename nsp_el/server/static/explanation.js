// What lies behind a choice: why the linker scored it so, and what the KB says of it.

import { byId, element } from "./dom.js";
import { reported } from "./notices.js";
import { getEntity, info } from "./server.js";

const NEGLIGIBLE = 0.005;
const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

export function reasons({ entity_id, signals = {}, matched_name, matched_by, prompt }, mention) {
  // Signals of every candidate share one scale, so that their bars can be compared.
  const scale = Math.max(1, ...mention.candidates.flatMap((one) => Object.values(one.signals ?? {}).map(Math.abs)));
  const ranked = Object.entries(signals).filter(([, value]) => Math.abs(value) >= NEGLIGIBLE);
  ranked.sort((a, b) => b[1] - a[1]);
  const total = Object.values(signals).reduce((sum, value) => sum + value, 0);
  const open = byId("explain").checked && entity_id === mention.candidates[0].entity_id;
  return element("details", { className: "why", open },
    element("summary", {}, "Why"),
    matched_name && element("p", { className: "matched" },
      "Matched the name ", element("span", { lang: "zh" }, matched_name), matched_by && ` (${matched_by})`),
    ranked.length > 0 && element("table", { className: "signals" },
      element("caption", { className: "muted" }, "What counts for it (+) and against it (−)"),
      element("tbody", {}, ...ranked.map(([name, value]) => signalRow(name, value, scale))),
      element("tfoot", {}, element("tr", {},
        element("th", { colSpan: 2 }, total < 0 ? "In all, less likely than “not in the KB”" : "In all, likelier than “not in the KB”"),
        element("td", {}, signed(total))))),
    prompt && mention.reranked !== false &&
      element("div", { className: "prompt" },
        element("p", { className: "muted" }, "The model judged whether the second of these follows from the first:"),
        ...prompt.map((segment) => element("p", { lang: "zh" }, segment))));
}

function signalRow(name, value, scale) {
  const bar = element("span", { className: value < 0 ? "against" : "for" });
  bar.style.width = `${(50 * Math.abs(value)) / scale}%`;
  const meaning = (Object.hasOwn(info.signals, name) && info.signals[name]) || name;
  return element("tr", {},
    element("th", {}, meaning), element("td", { className: "scale" }, bar), element("td", {}, signed(value)));
}

export function entityDetails(id) {
  const facts = element("dl", { className: "facts", lang: "zh" });
  const details = element("details", {}, element("summary", {}, "In the KB"), facts);
  details.ontoggle = reported(async () => {
    if (!details.open) return;
    const rows = factsOf(await getEntity(id)).filter(([, value]) => value);
    facts.replaceChildren(...rows.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]));
  });
  return details;
}

function factsOf({ id, type, aliases, summary, facts, ...optional }) {
  const { parent, relations = [], children = [], more_children, examples = [], names = {} } = optional;
  const named = (other) => (Object.hasOwn(names, other) ? names[other] : other);
  return [
    ["Id", id],
    ["Type", type],
    ["Part of", parent && named(parent)],
    ["Also called", aliases.join("、")],
    ["Summary", summary],
    ...facts,
    ...relations.map(([relation, other]) => [relation, named(other)]),
    ["Its parts", children.map(named).join("、") + (more_children ? "…" : "")],
    ["Examples", examples.join("\n")],
  ];
}
