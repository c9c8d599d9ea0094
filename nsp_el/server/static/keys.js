// The keyboard. A key that means nothing here is left to the browser. page.html lists them for the person.

import { textInView } from "./cards.js";
import { clearDecision, confirmText } from "./decisions.js";
import { byId } from "./dom.js";
import { markWords, moveEnds } from "./marking.js";
import { closePanel, focusMention, step, toNextUnchecked } from "./moving.js";
import { say } from "./notices.js";
import { focusPanel, startNewEntity } from "./panel.js";
import { focusFound } from "./search.js";
import { current, open, redo, undo } from "./state.js";

const click = (id) => () => byId(id).click();
const andShow = (action) => () => {
  action();
  focusMention();
};

const ANYWHERE = {
  j: () => step(1),
  k: () => step(-1),
  u: andShow(undo),
  r: andShow(redo),
  m: markWords,
  d: click("download"),
  l: click("least-sure"),
};
const WITH_CONTROL = { z: ANYWHERE.u, y: ANYWHERE.r };
const ON_A_MENTION = {
  enter: focusPanel,
  " ": focusPanel,
  arrowright: ANYWHERE.j,
  arrowleft: ANYWHERE.k,
};
const WHILE_OPEN = {
  y: click("right"),
  n: click("nil"),
  x: click("not-name"),
  c: clearDecision,
  a: click("repeats"),
  w: click("explain"),
  e: startNewEntity,
  t: () => byId("type").focus(),
  "/": () => byId("search").focus(),
  "[": () => moveEnds(-1, 0),
  "]": () => moveEnds(1, 0),
  ",": () => moveEnds(0, -1),
  ".": () => moveEnds(0, 1),
  f: confirmRest,
};
const MAY_REPEAT = ["j", "k", "arrowleft", "arrowright", "arrowup", "arrowdown"];

function confirmRest() {
  const text = textInView();
  if (!text) return say("Click a mention in the text that you mean, and press F again.");
  confirmText(text);
  toNextUnchecked();
}

function leaveTextBox() {
  byId("text").blur();
  focusMention();
}

function actionFor(key, { target, ctrlKey, metaKey, altKey, shiftKey }) {
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  const isInPanel = byId("panel").contains(target);
  if (altKey || document.querySelector("dialog[open]")) return null;
  if (ctrlKey || metaKey) return !isTyping && WITH_CONTROL[shiftKey && key === "z" ? "y" : key];
  if (key === "escape") {
    if (isInPanel) return focusMention;
    if (!byId("waiting").hidden) return click("cancel");
    if (!byId("error").hidden) return click("dismiss");
    return target.id === "text" ? leaveTextBox : !isTyping && current() && closePanel;
  }
  if (target.id === "search" && ["enter", "arrowdown"].includes(key)) return focusFound;
  if (isTyping || (shiftKey && key.startsWith("arrow"))) return null;
  if (isInPanel && key === "arrowup") return () => moveInPanel(target, -1);
  if (isInPanel && key === "arrowdown") return () => moveInPanel(target, 1);
  if (target.place && ON_A_MENTION[key]) {
    return () => {
      open(target.place);
      ON_A_MENTION[key]();
    };
  }
  if (ANYWHERE[key] || !current()) return ANYWHERE[key];
  return /^[1-9]$/.test(key) ? () => byId("candidates").children[key - 1]?.firstChild.click() : WHILE_OPEN[key];
}

function moveInPanel(from, by) {
  const stops = [...byId("panel").querySelectorAll("#right, .choice > button, #search")];
  const index = stops.findIndex((stop) => stop === from || stop.parentElement === from.closest(".choice"));
  stops[Math.max(0, index) + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key) return;
  const key = event.key.toLowerCase();
  // A key that is held down must not decide one mention after another.
  if (event.repeat && key === "enter" && event.target.matches("button")) return event.preventDefault();
  const action = actionFor(key, event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || MAY_REPEAT.includes(key)) action();
});
