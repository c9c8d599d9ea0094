// Starts the page.

import { drawCards } from "./cards.js";
import { byId, counted } from "./dom.js";
import "./keys.js";
import "./linking.js";
import { complain, dismissErrors, reported } from "./notices.js";
import { drawPanel } from "./panel.js";
import { connect, info } from "./server.js";
import { announce, onChange, restore } from "./state.js";
import { isSaved, keepField } from "./storage.js";
import { drawToolbar } from "./toolbar.js";

async function greet(token) {
  await connect(token);
  byId("about").textContent = `${info.kb} · ${counted(info.entities, "entity", "entities")} · ${info.preset} preset`;
  await restore();
  byId("link").ariaDisabled = false;
}

byId("token-form").onsubmit = reported(() => {
  dismissErrors();
  return greet(byId("token").value.trim().replace(/[^!-~]/g, "?")); // a header cannot hold anything else
});
byId("words-cancel").onclick = () => byId("words-dialog").close();
window.onbeforeunload = (event) => {
  if (!isSaved()) event.preventDefault();
};

["text", "by-line", "least-sure", "repeats", "explain"].map(byId).forEach(keepField);
[drawCards, drawPanel, drawToolbar].forEach(onChange);
announce();
greet().catch((error) => error.needsToken || complain(error.message));
