// What concerns all the texts: progress, order, undo and the download.

import { corrections } from "./corrections.js";
import { removeTexts } from "./decisions.js";
import { byId, counted, element, setText } from "./dom.js";
import { focusMention, toFirstUnchecked } from "./moving.js";
import { complain, say } from "./notices.js";
import { hasLabels, unchecked } from "./review.js";
import { allTexts, history, redo, undo } from "./state.js";

export function drawToolbar() {
  const texts = allTexts();
  const total = texts.reduce((sum, text) => sum + text.mentions.length, 0);
  const checked = total - texts.reduce((sum, text) => sum + unchecked(text).length, 0);
  Object.assign(byId("progress"), { max: total || 1, value: checked });
  setText(byId("tally"), `${checked} of ${total}`);
  setText(byId("download"), `Download corrections${checked ? ` (${checked})` : ""}`);
  byId("download").disabled = !texts.some(hasLabels);
  byId("remove-all").hidden = texts.length < 2;
  for (const [id, steps] of [["undo", history.done], ["redo", history.undone]]) {
    Object.assign(byId(id), { disabled: !steps.length, title: steps.at(-1)?.label ?? "" });
  }
}

byId("download").onclick = () => {
  const records = corrections(allTexts());
  const file = new Blob(records.map((record) => `${JSON.stringify(record)}\n`), { type: "application/jsonl" });
  element("a", { href: URL.createObjectURL(file), download: "corrections.jsonl" }).click();
  const additions = records.flatMap((record) => record.additions).length;
  const importing = additions ? `“nsp-el kb import” for its ${counted(additions, "addition")}, then to ` : "";
  const left = allTexts().flatMap(unchecked);
  const without = left.length ? `, without ${counted(left.length, "unchecked mention")}` : "";
  say(`Downloaded ${counted(records.length, "text")}${without}. Give the file to ${importing}“nsp-el fit”.`);
  const added = left.filter((mention) => mention.added).map((mention) => mention.text);
  if (added.length) complain(`Left out of the download, as you added them but have not checked them: ${added.join("、")}.`);
};

for (const [id, action] of Object.entries({ undo, redo })) {
  byId(id).onclick = () => {
    action();
    focusMention();
  };
}
byId("least-sure").onchange = toFirstUnchecked;
byId("remove-all").onclick = () => {
  if (confirm("Remove every text, and your decisions about them, from this browser?")) removeTexts(allTexts());
};
