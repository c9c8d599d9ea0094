// What a person can decide. Each decision is one step of the history.

import { byId, counted } from "./dom.js";
import { agreement, choiceOf, repeatsOf, unchecked, withVerdicts } from "./review.js";
import { getEntity } from "./server.js";
import { allTexts, change, current, put, textOf } from "./state.js";

const aliasAnswers = new Map(); // words and an id → what the person said of that alias, though no verdict has it now

export const confirmOpen = () => decide(agreement(current().mention));
export const markNotName = () => decide({ removed: true });
export const markNil = (type = byId("type").value) => decide({ entity_id: null, name: null, type });

export function chooseCandidate(entity_id) {
  const { text, mention } = current();
  if (mention.verdict?.entity_id === entity_id) return confirmOpen();
  const verdict = choiceOf(mention, entity_id);
  decide(verdict);
  if (entity_id === mention.entity_id) return;
  // A candidate comes without its type. That only colours the mention, so the decision does not wait for it.
  getEntity(entity_id).then(({ type }) => {
    verdict.type = type || verdict.type;
    if (textOf(text.text)) put(textOf(text.text));
  }, () => {});
}

// For an entity that was searched for or made. The linker will not be sure of it until the KB learns the name.
export function chooseEntity(entity, isNew) {
  const { mention } = current();
  const isKnownName = [entity.name, ...(entity.aliases ?? [])].includes(mention.text);
  decide({
    entity_id: entity.id,
    name: entity.name,
    type: entity.type || mention.type,
    description: entity.description,
    alias: isKnownName ? undefined : (aliasAnswer(mention.text, entity.id) ?? true),
    newEntity: isNew ? entity : undefined,
  });
}

function aliasAnswer(words, id) {
  const said = allTexts().flatMap((text) => text.mentions)
    .find(({ text, verdict }) => text === words && verdict?.entity_id === id && verdict.aliasAnswered);
  return said ? said.verdict.alias : aliasAnswers.get(JSON.stringify([words, id]));
}

export function createEntity(name, description) {
  // The random part keeps apart namesakes that are made on different days.
  const id = `new:${name}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36).slice(-4)}`;
  chooseEntity({ id, name, type: byId("type").value, description }, true);
}

// An alias belongs to the KB, so it is set alike wherever these words were given this entity.
export function setAlias(alias) {
  const { text: words, verdict: { entity_id, name } } = current().mention;
  aliasAnswers.set(JSON.stringify([words, entity_id]), alias);
  const label = `${words} is ${alias ? "a new" : "no"} alias of ${name}`;
  amend(label, (one) => one.text === words && one.verdict?.entity_id === entity_id, { alias, aliasAnswered: true });
}

// So does the type of an entity that was made on the page.
export function retypeNewEntity(type) {
  const { newEntity } = current().mention.verdict;
  const label = `${newEntity.name} is of the type ${type}`;
  amend(label, (one) => one.verdict?.entity_id === newEntity.id, { type, newEntity: { ...newEntity, type } });
}

function amend(label, isMeant, fields) {
  const amended = (text) => withVerdicts(text, text.mentions.filter(isMeant), (one) => ({ ...one.verdict, ...fields }));
  change(label, allTexts().filter((text) => text.mentions.some(isMeant)).map((text) => [text.text, amended(text)]));
}

export function clearDecision() {
  const { text, mention } = current();
  if (!mention.verdict) return;
  change(`${mention.text} is unchecked`, [[text.text, withVerdicts(text, withRepeats(text, mention), () => undefined)]]);
}

const withRepeats = (text, mention) => [mention, ...(byId("repeats").checked ? repeatsOf(text, mention) : [])];

export function confirmText(text) {
  const rest = unchecked(text);
  if (rest.length) {
    change(`Confirmed ${counted(rest.length, "mention")}`, [[text.text, withVerdicts(text, rest, agreement)]]);
  } else if (!text.mentions.length) {
    const confirmed = !text.confirmed;
    const label = confirmed ? "Confirmed that a text has no names" : "A text is unchecked";
    change(label, [[text.text, { ...text, confirmed }]]);
  }
}

export function removeTexts(texts) {
  change(`Removed ${counted(texts.length, "text")}`, texts.map((text) => [text.text, undefined]));
}

function decide(verdict) {
  const { text, mention } = current();
  const meant = withRepeats(text, mention);
  if (meant.every((one) => JSON.stringify(verdict) === JSON.stringify(one.verdict))) return;
  const meaning = verdict.removed ? "not a name" : (verdict.name ?? `NIL, ${verdict.type}`);
  const label = `${mention.text}${meant.length > 1 ? ` ×${meant.length}` : ""} → ${meaning}`;
  const changed = withVerdicts(text, meant, () => verdict);
  const addition = verdict.newEntity ? ", a new entity" : verdict.alias ? ", as a new alias" : "";
  change(label + addition, [[text.text, changed]]);
}
