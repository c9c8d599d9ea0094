// The texts on the page. Elements are changed in place, so that clicks, focus and selections survive.

import { confirmText, removeTexts } from "./decisions.js";
import { byId, element, percent, setText } from "./dom.js";
import { askForWords } from "./marking.js";
import { visit } from "./moving.js";
import { answerOf, codePoints, isFinished, isNotName, sameSpan, shown, unchecked } from "./review.js";
import { info } from "./server.js";
import { allTexts, current, open, placeOf, textOf } from "./state.js";

const UNSURE = 0.7; // below this confidence, a mention has a question mark
const cards = new Map(); // a text's words → its article
let lastOpen; // the words of the text that had the open mention

export function drawCards() {
  for (const [words, card] of cards) {
    if (!textOf(words)) {
      card.remove();
      cards.delete(words);
    }
  }
  const here = current();
  let next = byId("texts").firstChild;
  for (const text of allTexts()) {
    if (!cards.has(text.text)) cards.set(text.text, makeCard(text.text));
    const card = cards.get(text.text);
    if (card === next) next = card.nextSibling;
    else byId("texts").insertBefore(card, next);
    if (card.drawn !== text || [lastOpen, here?.text.text].includes(text.text)) update(card, text, here?.mention);
  }
  lastOpen = here?.text.text;
}

function makeCard(words) {
  const button = (className, action, label) =>
    element("button", { className, onclick: (event) => event.detail < 2 && action(textOf(words)) }, label);
  return element("article", { className: "card", words },
    element("div", { className: "nsp-el", lang: "zh" }),
    element("footer", { className: "row" },
      element("span", { className: "muted tally" }),
      button("confirm", confirmText),
      button("quiet", askForWords, "Add a mention"),
      button("quiet", (text) => removeTexts([text]), "Remove")));
}

function update(card, text, openMention) {
  const [body, mentions] = [card.firstChild, shown(text)];
  const isLaidOut = body.firstChild && body.children.length === mentions.length &&
    mentions.every((mention, index) => sameSpan(mention, body.children[index].place));
  if (!isLaidOut) layOut(body, text, mentions);
  mentions.forEach((mention, index) => paint(body.children[index], mention, mention === openMention));

  const [total, left] = [text.mentions.length, unchecked(text).length];
  const empty = text.confirmed ? ["Confirmed: no names", "Uncheck"] : ["No mentions found", "There are none"];
  const [tally, action] = total
    ? [`${total - left} of ${total} checked`, left && left < total ? "The rest are right" : "All are right"]
    : empty;
  setText(card.querySelector(".tally"), tally);
  setText(card.querySelector(".confirm"), action);
  card.querySelector(".confirm").disabled = total > 0 && left === 0;
  card.classList.toggle("finished", isFinished(text));
  card.drawn = text;
}

function layOut(body, text, mentions) {
  const characters = codePoints(text.text);
  let drawn = 0;
  body.replaceChildren();
  for (const mention of mentions) {
    const mark = makeMark(text, mention, characters.slice(Math.max(drawn, mention.start), mention.end).join(""));
    body.append(characters.slice(drawn, mention.start).join(""), mark);
    drawn = Math.max(drawn, mention.end);
  }
  body.append(characters.slice(drawn).join(""));
}

function makeMark(text, mention, words) {
  const mark = element("mark", { place: placeOf(text, mention), tabIndex: 0, role: "button" }, words);
  mark.onclick = () => getSelection().isCollapsed && visit({ text, mention });
  mark.onkeyup = (event) => event.key === "Tab" && open(mark.place);
  // Chrome selects nothing in a drag that starts at the edge of a focusable element.
  mark.onmousedown = () => {
    mark.removeAttribute("tabindex");
    addEventListener("mouseup", () => (mark.tabIndex = 0), { once: true });
  };
  return mark;
}

function paint(mark, mention, isOpen) {
  const { entity_id, name, type = "" } = answerOf(mention);
  const mainType = type.split("|")[0];
  mark.classList.toggle("nil", entity_id === null);
  mark.classList.toggle("not-name", isNotName(mention));
  mark.classList.toggle("checked", Boolean(mention.verdict));
  mark.classList.toggle("unsure", !mention.verdict && mention.confidence < UNSURE);
  mark.ariaCurrent = isOpen;
  const meaning = isNotName(mention) ? "Not a name" : (name ?? "NIL");
  mark.title = `${meaning}, ${mention.verdict ? "checked" : percent(mention.confidence)}`;
  mark.style.setProperty("--hue", hue(mainType));
  Object.assign(mark.dataset, { type: mainType, label: mainType });
}

// The same rule as `hue` in rendering/highlight.py.
function hue(type) {
  if (Object.hasOwn(info.hues, type)) return info.hues[type];
  return (codePoints(type).reduce((sum, character) => sum + character.codePointAt(0), 0) * 47) % 360;
}

// The text that a key for a whole text means: the one with the focus, else the open one, if it can be seen.
export function textInView() {
  const top = byId("toolbar").getBoundingClientRect().bottom;
  const seen = [...cards.values()].filter((card) => {
    const box = card.firstChild.getBoundingClientRect();
    return box.bottom > top && box.top < innerHeight;
  });
  const meant = [document.activeElement.closest("article"), cards.get(current()?.text.text)];
  return textOf((meant.find((card) => seen.includes(card)) ?? (seen.length === 1 ? seen[0] : null))?.words);
}
