// Linking what is in the text box.

import { byId, counted, isNarrow } from "./dom.js";
import { visit } from "./moving.js";
import { complain, dismissErrors, reported, say, waitFor } from "./notices.js";
import { relinked, unchecked } from "./review.js";
import { link } from "./server.js";
import { open, put, textOf } from "./state.js";

async function linkAll(signal, describe) {
  const isByLine = byId("by-line").checked;
  const lines = isByLine ? byId("text").value.split("\n") : [byId("text").value];
  const total = lines.filter((line) => line.trim()).length;
  if (!total) {
    byId("text").focus();
    throw new Error("There is no text to link. Paste or type some first.");
  }
  open(null); // or keys would go on deciding in a text that the new ones have pushed away
  const batch = Date.now();
  let [tried, linked, isOpened] = [0, 0, false];
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    describe(total > 1 ? `Linking ${++tried} of ${total}…` : "Linking…");
    try {
      const fresh = await link({ text: line }, signal);
      const earlier = textOf(line);
      const order = earlier?.order[0] === batch ? earlier.order : [batch, index];
      put({ ...(earlier ? relinked(earlier, fresh) : fresh), order });
      linked += 1;
      isOpened ||= openFirst(textOf(line));
    } catch (error) {
      if (!isByLine) throw error;
      if (signal.aborted) return say(`Cancelled. Nothing from line ${index + 1} on was linked.`);
      if (!error.isAboutInput) throw new Error(`Nothing from line ${index + 1} on was linked. ${error.message}`);
      complain(`Line ${index + 1} was not linked. ${error.message}`);
    }
  }
  say(`Linked ${linked < total ? `${linked} of ` : ""}${counted(total, "text")}.`);
}

// Only for someone who is still waiting at the Link button. On a phone the panel would hide the new text.
function openFirst(text) {
  const mentions = unchecked(text);
  if (byId("least-sure").checked) mentions.sort((a, b) => a.confidence - b.confidence);
  if (mentions.length && !isNarrow() && document.activeElement === byId("link")) visit({ text, mention: mentions[0] });
  return mentions.length > 0;
}

// The button is not `disabled` meanwhile, because that would drop the focus.
byId("link-form").onsubmit = reported(async () => {
  if (byId("link").ariaDisabled === "true") return;
  dismissErrors();
  byId("link").focus();
  byId("link").ariaDisabled = true;
  await waitFor(linkAll).finally(() => (byId("link").ariaDisabled = false));
});

byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("link-form").requestSubmit();
};
