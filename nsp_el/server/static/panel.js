// The open mention: its candidates, and the ways to correct it.

import { candidateRow, entityRow, paintRow, verdictRow } from "./choices.js";
import { newEntities } from "./corrections.js";
import { clearDecision, confirmOpen, createEntity, markNil, markNotName, retypeNewEntity } from "./decisions.js";
import { byId, counted, percent, setText } from "./dom.js";
import { closePanel, step, toNextUnchecked } from "./moving.js";
import { answerOf, repeatsOf } from "./review.js";
import { resetSearch } from "./search.js";
import { info } from "./server.js";
import { allTexts, current } from "./state.js";

const BOUNCE_MS = 60;
const panel = byId("panel");
let drawn = null; // Every version of a mention shares the linker's list of candidates, so that names it.

export function drawPanel() {
  const { text, mention } = current() ?? {};
  if (Boolean(mention) !== Boolean(drawn)) byId("help").open = !mention; // it would crowd the candidates
  document.body.classList.toggle("reviewing", Boolean(mention));
  if (mention && mention.candidates !== drawn) fill(mention);
  drawn = mention?.candidates;
  if (!mention) return;
  const answer = answerOf(mention);
  const rows = () => [...panel.querySelectorAll(".choice")];
  if (answer.entity_id && !rows().some((row) => row.entityId === answer.entity_id)) {
    byId("others").replaceChildren(verdictRow(answer));
  }
  for (const row of rows()) paintRow(row, mention);
  setText(byId("status"), status(mention));
  byId("clear").hidden = !mention.verdict;
  byId("nil").ariaPressed = mention.verdict?.entity_id === null;
  byId("not-name").ariaPressed = Boolean(answer.removed);
  const isOwnType = mention.verdict?.entity_id === null || answer.newEntity;
  if (isOwnType && !byId("new-entity").open) showType(answer.type);
  const repeats = repeatsOf(text, mention).length;
  setText(byId("repeats-label"), `Decide repeats too (${repeats})`);
}

function fill(mention) {
  const { candidates, reranked } = mention;
  const isOwn = (made) => made.name === mention.text && !candidates.some((one) => one.entity_id === made.id);
  byId("mention").textContent = mention.text;
  byId("candidates-title").textContent = candidates.length ? counted(candidates.length, "candidate") : "No candidates";
  byId("reranked").textContent = reranked ? "A close call, read twice" : "Settled at first reading";
  byId("reranked").hidden = !candidates.length || reranked === undefined;
  byId("candidates").replaceChildren(...candidates.map((candidate) => candidateRow(candidate, mention)));
  byId("others").replaceChildren(...newEntities(allTexts()).filter(isOwn).map((made) => entityRow(made, true)));
  resetSearch();
  byId("type").replaceChildren(...info.types.map(({ id, name }) => new Option(name, id)));
  showType(mention.type);
  byId("new-entity").open = false;
  byId("new-name").value = mention.text;
  byId("new-description").value = "";
  byId("panel-body").scrollTop = 0;
}

function showType(type) {
  const select = byId("type");
  if (![...select.options].some((option) => option.value === type)) select.prepend(new Option(type, type));
  select.value = type;
}

function status(mention) {
  const { removed, entity_id, name, type } = answerOf(mention);
  if (removed) return "Not a name · decided by you";
  const meaning = `${entity_id === null ? "NIL" : name} · ${type}`;
  if (!mention.verdict) return `${meaning} · ${percent(mention.confidence)} sure`;
  const isSame = entity_id === mention.entity_id && (entity_id !== null || type === mention.type);
  return `${meaning} · ${isSame ? "confirmed" : "corrected"} by you`;
}

export function focusPanel() {
  (panel.querySelector(".chosen > button") ?? byId("right")).focus();
}

export function startNewEntity() {
  byId("new-entity").open = true;
  byId("new-description").focus();
}

// The second half of a double click is no decision: by then something else may lie under the pointer.
// The buttons at the panel's head stay where they are, so there only a bounce of the switch is dropped.
let lastClick = 0;
panel.addEventListener("click", (event) => {
  const isFixed = event.target.closest("#right, #previous, #next");
  const isDropped = isFixed ? event.timeStamp - lastClick < BOUNCE_MS : event.target.closest("button, label");
  lastClick = event.timeStamp;
  if (event.detail > 1 && isDropped) {
    event.stopPropagation();
    event.preventDefault();
  }
}, { capture: true });

const decideAndGoOn = (decide) => () => {
  decide();
  toNextUnchecked();
};
byId("right").onclick = decideAndGoOn(confirmOpen);
byId("nil").onclick = (event) => (event.detail ? markNil : decideAndGoOn(markNil))();
byId("not-name").onclick = (event) => (event.detail ? markNotName : decideAndGoOn(markNotName))();
byId("type").onchange = () => {
  if (byId("new-entity").open) return; // the type is for the entity that is being made
  const { entity_id, newEntity } = answerOf(current().mention);
  if (newEntity) retypeNewEntity(byId("type").value);
  else if (entity_id === null) markNil();
};
byId("new-form").onsubmit = (event) => {
  event.preventDefault();
  createEntity(byId("new-name").value.trim(), byId("new-description").value.trim());
  byId("new-entity").open = false;
  focusPanel();
};
byId("explain").onchange = () => panel.querySelector(".why")?.toggleAttribute("open", byId("explain").checked);
byId("clear").onclick = () => {
  clearDecision();
  focusPanel();
};
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = closePanel;
