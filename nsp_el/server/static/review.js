// A linked text and what a person has said about it. Each change gives a new text, so undo can keep the old.
//
// A text is {text, mentions, order, confirmed}, where `confirmed` matters only if it has no mentions.
// A mention keeps the linker's answer, and is `added` if a person marked it. Its `verdict` is the person's:
// {removed}, or {entity_id, name, type}. That may hold a `newEntity`, or `alias`: whether to teach the KB
// the mention's words, undefined when the entity has that name already.

// The server counts code points, where JavaScript counts an emoji as two.
export const codePoints = (string) => Array.from(string);

export const overlap = (a, b) => a.start < b.end && b.start < a.end;
export const sameSpan = (a, b) => a.start === b.start && a.end === b.end;
export const answerOf = (mention) => mention.verdict ?? mention;
export const isNotName = (mention) => Boolean(mention.verdict?.removed);
export const unchecked = (text) => text.mentions.filter((mention) => !mention.verdict);
export const isFinished = (text) => (text.mentions.length ? !unchecked(text).length : Boolean(text.confirmed));
export const hasLabels = (text) => isFinished(text) || text.mentions.some((mention) => mention.verdict);

// What is not a name stays in view, so that it can be taken back, until another mention covers it.
export function shown(text) {
  const kept = text.mentions.filter((mention) => !isNotName(mention));
  for (const mention of text.mentions.filter(isNotName)) {
    if (!kept.some((other) => overlap(mention, other))) kept.push(mention);
  }
  return inOrder(kept);
}

export const agreement = (mention) => mention.verdict ?? choiceOf(mention, mention.entity_id);

// The verdict for one of the mention's candidates, or for NIL.
export function choiceOf(mention, entity_id) {
  const candidate = mention.candidates.find((one) => one.entity_id === entity_id);
  const name = candidate?.name ?? null;
  const isKnownName = !candidate || [name, candidate.matched_name].includes(mention.text);
  return { entity_id, name, type: mention.type, alias: isKnownName ? undefined : false };
}

// The same words elsewhere in the text, where they are unchecked or have this mention's answer so far.
export function repeatsOf(text, mention) {
  const follows = ({ verdict }) => !verdict || (mention.verdict && verdict.entity_id === mention.verdict.entity_id);
  return text.mentions.filter((other) => other.text === mention.text && !sameSpan(other, mention) && follows(other));
}

export function withVerdicts(text, spans, verdictFor) {
  const isMeant = (mention) => spans.some((span) => sameSpan(span, mention));
  const mentions = text.mentions.map((one) => (isMeant(one) ? { ...one, verdict: verdictFor(one) } : one));
  return { ...text, mentions };
}

// The mentions that a new one would take the place of. "Not a name" stays true of a longer name's pieces.
export const displacedBy = (text, span) =>
  text.mentions.filter((mention) => (isNotName(mention) ? sameSpan : overlap)(mention, span));

export function withMention(text, mention) {
  const displaced = displacedBy(text, mention);
  const kept = text.mentions.filter((other) => !displaced.includes(other));
  return { ...text, mentions: inOrder([...kept, { ...mention, added: true }]) };
}

// The linker's fresh answers fill in around whatever a person has checked or added.
export function relinked(text, fresh) {
  if (isFinished(text)) return text;
  const own = { mentions: text.mentions.filter((mention) => mention.verdict || mention.added) };
  const others = fresh.mentions.filter((mention) => !displacedBy(own, mention).length);
  return { ...text, mentions: inOrder([...own.mentions, ...others]) };
}

const inOrder = (mentions) => mentions.sort((a, b) => a.start - b.start || a.end - b.end);
