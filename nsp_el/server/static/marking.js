// Adding a mention that the linker missed, by selecting its words, typing them, or moving another's ends.

import { byId } from "./dom.js";
import { focusMention, visit } from "./moving.js";
import { reported, waitFor } from "./notices.js";
import { codePoints, displacedBy, overlap, sameSpan, shown, withMention } from "./review.js";
import { link } from "./server.js";
import { change, current, textOf } from "./state.js";

const button = byId("mark-selection");
const GAP = 8; // pixels between the button and the selection or the window's edge

// The selected words as {text, range}. A drag or a triple click may end beyond the text.
function selected() {
  if (getSelection().isCollapsed) return null;
  const range = getSelection().getRangeAt(0).cloneRange();
  const body = range.startContainer.parentElement?.closest("article .nsp-el");
  if (!body) return null;
  if (!body.contains(range.endContainer)) range.setEnd(body, body.childNodes.length);
  return range.toString().trim() ? { text: textOf(body.parentElement.words), body, range } : null;
}

function placeButton() {
  const selection = selected();
  button.hidden = !selection;
  if (!selection) return;
  // Below, because a phone puts its own menu above.
  const { left, bottom } = [...selection.range.getClientRects()].at(-1);
  const within = (value, most) => `${Math.max(GAP, Math.min(value, most - GAP))}px`;
  button.style.left = within(left, document.documentElement.clientWidth - button.offsetWidth);
  button.style.top = within(bottom + GAP, innerHeight - button.offsetHeight);
}

export const markWords = reported(() => {
  const selection = selected();
  if (!selection) return current() && askForWords(current().text);
  const { text, body, range } = selection;
  const before = new Range();
  before.setStart(body, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const span = spanAt(text, before.toString().length + range.toString().search(/\S/), range.toString().trim());
  getSelection().removeAllRanges();
  return addMention(text, span);
});

export function askForWords(text) {
  const input = Object.assign(byId("words"), { value: "" });
  input.oninput = () => {
    input.setCustomValidity(spansOf(text, input.value).length ? "" : "The text does not have these words.");
  };
  byId("words-form").onsubmit = reported(() => {
    byId("words-dialog").close();
    const spans = spansOf(text, input.value).filter((span) => !shown(text).some((one) => sameSpan(one, span)));
    const here = current()?.text.text === text.text ? current().mention : { start: 0, end: 0 };
    const isFree = (span) => !displacedBy(text, span).length;
    const span = spans.find((one) => overlap(one, here)) ?? spans.find(isFree) ?? spans[0];
    return addMention(textOf(text.text), span ?? spansOf(text, input.value)[0]);
  });
  byId("words-dialog").showModal();
}

// Key presses take turns, since each moves the mention that the one before it made.
let moving = Promise.resolve();
export function moveEnds(startBy, endBy) {
  moving = moving.then(reported(() => {
    if (!current()) return;
    const { text, mention } = current();
    const [start, end] = [mention.start + startBy, mention.end + endBy];
    if (0 <= start && start < end && end <= codePoints(text.text).length) return addMention(text, { start, end }, mention);
  }));
}

function spanAt(text, index, words) {
  const start = codePoints(text.text.slice(0, index)).length;
  return { start, end: start + codePoints(words).length };
}

function spansOf(text, typed) {
  const [words, spans] = [typed.trim(), []];
  for (let at = -1; words && (at = text.text.indexOf(words, at + 1)) >= 0; ) spans.push(spanAt(text, at, words));
  return spans;
}

// `moved` is the mention whose ends are being moved, if any. Its neighbours are then not meant to go.
async function addMention({ text: words }, span, moved) {
  const same = shown(textOf(words)).find((mention) => sameSpan(mention, span));
  if (same) return visit({ text: textOf(words), mention: same });
  const from = current()?.mention;
  const { mentions: [mention] } = await waitFor((signal, describe) => {
    describe("Linking the new mention…");
    return link({ text: words, mentions: [span] }, signal);
  });
  const text = textOf(words); // as it is now, with whatever was decided during the wait
  if (!text) return;
  const displaced = displacedBy(text, mention);
  const others = displaced.filter((one) => !moved || !sameSpan(one, moved));
  const listed = (mentions) => mentions.map((one) => one.text).join(", ");
  const atStake = [
    [displaced.filter((one) => one.verdict), ", which you have checked"],
    [others.filter((one) => !one.verdict && one.added), ", which you added"],
    [others.filter((one) => !one.verdict && !one.added && moved), ""],
  ].filter(([some]) => some.length).map(([some, why]) => listed(some) + why);
  const question = `${mention.text} would take the place of ${atStake.join(", and ")}. Go on?`;
  if (atStake.length && !confirm(question)) return focusMention();
  change(`Marked ${mention.text}${others.length ? `, in place of ${listed(others)}` : ""}`, [[words, withMention(text, mention)]]);
  // Someone who has gone on to another mention is not pulled back under their next key press.
  const now = current()?.mention;
  if (!now || sameSpan(now, from ?? mention)) visit({ text, mention });
}

document.addEventListener("selectionchange", placeButton);
document.addEventListener("scroll", placeButton, { passive: true });
button.onmousedown = (event) => event.preventDefault(); // or the press would clear the selection
button.onclick = markWords;
