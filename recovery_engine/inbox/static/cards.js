// Keeps ticks and typed text for as long as the tab lives, and says how many each button acts on.
// They go by incident, because a retry that fails asks anew under another question's id.

const { base, user } = document.body.dataset;
const SHELF = `recovery-inbox ${base} ${user}`;
const FIELDS = "textarea, [name=note]";
const TICKS_KEPT = 5000;
const DRAFTS_KEPT = 50;
const GONE_FOR = 5 * 60 * 1000;
const SETTLES_IN = 800;

const all = (root, selector) => [...root.querySelectorAll(selector)];
const boxes = (card) => all(card, "[type=checkbox]");
const incidents = (card, which = "") =>
  all(card, `[data-incident]${which}`).map((each) => each.dataset.incident);

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(SHELF)) ?? {};
  } catch {
    return {}; // Storage is forbidden here, so all is kept only until the page is left.
  }
}
// `chosen` holds only the ticks that a person has set or cleared.
// `arrived` says whether a question came ticked. One that did not comes ticked after a reload.
const shelf = stored();
const [chosen, arrived, drafts] = ["chosen", "arrived", "drafts"].map((name) => new Map(shelf[name]));
// The cards that were open at the last refresh, and those whose fields hold their draft.
const [known, drafted] = [new WeakSet(), new WeakSet()];

function store() {
  const kept = {
    chosen: [...chosen].slice(-TICKS_KEPT),
    arrived: [...arrived].filter(([, ticked]) => ticked).slice(-TICKS_KEPT),
    drafts: [...drafts].slice(-DRAFTS_KEPT),
  };
  try {
    sessionStorage.setItem(SHELF, JSON.stringify(kept));
  } catch {}
}

// A question gets another key when it becomes held, and so loses its tick.
function tickKey(box) {
  const { incident, held } = box.closest("li").dataset;
  return held === undefined ? incident : `${incident} held`;
}

function noteTicks(card, changed) {
  for (const box of changed) {
    chosen.set(tickKey(box), box.checked).set(box.closest("li").dataset.incident, box.checked);
  }
  showTicks(card);
  if (drafted.has(card)) noteDraft(card);
  count(card);
  store();
}

function showTicks(card) {
  const draft = drafted.has(card) && drafts.get(card.id);
  const hasValue = all(card, "textarea").some((field) => field.value);
  for (const box of boxes(card)) {
    const [row, key] = [box.closest("li"), tickKey(box)];
    // An answer is for the questions that the person saw, and a value for those it was typed for.
    const isOthers = draft && hasValue && !draft.incidents.includes(row.dataset.incident);
    if (!arrived.has(key)) arrived.set(key, box.defaultChecked && !known.has(card) && !isOthers);
    box.checked = chosen.get(key) ?? arrived.get(key);
    // One that came unticked is neither answered nor held.
    const isHeld = "held" in row.dataset;
    const isNew = !(isHeld || chosen.has(key) || arrived.get(key));
    row.toggleAttribute("data-new", isNew);
    row.querySelector("[name=shown]").disabled = isHeld || isNew;
  }
}

// A draft is for the questions that are ticked, or for all on the card while none is.
function noteDraft(card) {
  const typed = all(card, FIELDS).map((field) => [field.name, field.value]);
  const ticked = incidents(card, ":has(:checked)");
  drafts.set(card.id, { incidents: ticked.length ? ticked : incidents(card), typed });
  drafted.add(card);
  store();
}

// A card stands for a fault, so it can outlast the threads that its draft was typed for.
function showDraft(card) {
  const draft = drafts.get(card.id);
  const fits = incidents(card).some((id) => draft?.incidents.includes(id));
  if (fits === drafted.has(card)) return;
  if (!fits) {
    for (const field of all(card, `${FIELDS}, select`)) field.value = "";
    for (const details of all(card, ".reply details")) details.open = false;
    card.querySelector("#refusal")?.remove();
    return drafted.delete(card);
  }
  const typed = new Map(draft.typed);
  for (const field of all(card, FIELDS)) {
    if (!typed.get(field.name) || field.value) continue;
    field.value = typed.get(field.name);
    field.closest("details").open = true;
  }
  drafted.add(card);
}

function count(card) {
  const gone = "gone" in card.dataset;
  const live = boxes(card).filter((box) => !box.closest("li[data-gone]"));
  const ticked = live.filter((box) => box.checked).length;
  const text = `${ticked} ${card.dataset.noun}${ticked === 1 ? "" : "s"}`;
  for (const reach of all(card, "[data-count]")) reach.textContent = text;
  const joined = live.filter((box) => box.closest("li[data-new]")).length;
  for (const cue of all(card, "[data-joined]")) cue.textContent = joined ? `${joined} new, not ticked` : "";
  for (const button of all(card, "button[name]")) button.disabled = gone || (live[0] && !ticked);
}

// Call it once the page is loaded, and after each merge.
export function refreshCards() {
  for (const card of all(document, ".question")) {
    if ("gone" in card.dataset) {
      known.delete(card);
    } else {
      showDraft(card);
      showTicks(card);
      // The server fills in a refused answer, which is a draft like any other.
      const isFilled = all(card, `${FIELDS}, select`).some((field) => field.value);
      if (isFilled && !drafted.has(card)) noteDraft(card);
      known.add(card);
    }
    count(card);
  }
  store();
}

// Makes a change to the page. A button that it moves takes no click that was aimed before the move.
export function steadily(change) {
  const places = () => {
    const controls = all(document, "main form :is(button, label)");
    return new Map(controls.map((each) => [each, each.getBoundingClientRect().top]));
  };
  const before = places();
  change();
  for (const [control, top] of places()) {
    if (Math.abs(top - before.get(control)) < 4) continue;
    control.animate({ pointerEvents: ["none", "none"] }, SETTLES_IN);
  }
}

// The page of one closed question says what became of it.
async function explain(card, cover) {
  const ids = all(card, "[name=question]").map((input) => input.value);
  const typedIn = () => all(card, FIELDS).some((field) => field.value);
  try {
    const reply = await fetch(`${base}/?question=${ids[0]}`);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const why = page.getElementById("closed")?.textContent;
    const lead = ids.length > 1 ? "These are no longer open. The first: " : "No longer open. ";
    if (why) cover.querySelector("span").textContent = lead + why;
  } catch {}
  setTimeout(() => cover.isConnected && !typedIn() && steadily(() => card.remove()), GONE_FOR);
}

// What the person may be looking at stays, and says why it is of no more use.
export function retire(node) {
  if (node.matches("[data-keep], [data-gone]")) return;
  if (node.matches(".question")) {
    const cover = document.createElement("div");
    cover.className = "cover";
    cover.innerHTML = '<p role="status"><span></span> <button type="button">Dismiss</button></p>';
    cover.querySelector("span").textContent = "This card has changed, or moved to another page.";
    cover.querySelector("button").onclick = () => steadily(() => node.remove());
    node.append(cover);
    explain(node, cover);
  } else if (!node.matches("li[data-parked]:not([data-new], :has(:checked))")) {
    // An unticked one stays while a worker probes with it, so that it is held all the same.
    return node.remove();
  }
  node.setAttribute("data-gone", "");
}

document.addEventListener("input", ({ target }) => {
  const card = target.closest(".question");
  if (card && target.type === "checkbox") noteTicks(card, [target]);
  else if (card) noteDraft(card);
});

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  const card = target.closest(".question");
  const live = boxes(card).filter((box) => !box.closest("[data-gone]"));
  const tick = live.some((box) => !box.checked);
  for (const box of live) box.checked = tick;
  noteTicks(card, live);
});
