// Keeps the page current, and sends no form to an inbox that cannot take it.

import { refreshCards, retire, steadily } from "./cards.js";
import { merge } from "./merge.js";

const byId = (id) => document.getElementById(id);
const UNREACHABLE =
  "The inbox has stopped, or cannot be reached. If it was restarted, open its new link.";
const SIGNED_OUT = "You are signed out. Sign in again in another tab.";

// It stays on screen after the trouble ends, or the answer would seem to have gone through.
let unsent = false;

function report(trouble) {
  const now = trouble ? `${trouble} What you typed is kept here.` : "";
  const text = unsent ? `Your answer was not sent. ${now || "You can send it now."}` : now;
  if (byId("offline").textContent !== text) byId("offline").textContent = text;
  byId("live").hidden = Boolean(trouble || byId("problem"));
}

// Gives the page as it is now, or else what is wrong.
async function load() {
  let reply, page;
  try {
    reply = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(30000) });
    page = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {
    return { trouble: UNREACHABLE };
  }
  const problem = page.querySelector("#problem h1");
  const advice = page.getElementById("advice")?.textContent;
  if (problem) return { trouble: `${problem.textContent}. ${advice}` };
  if (page.querySelector("[data-base] #main")) return { page };
  return { trouble: reply.status >= 500 ? UNREACHABLE : SIGNED_OUT };
}

async function refresh() {
  const { page, trouble } = await load();
  if (document.body.ariaBusy) return;
  if (byId("problem")) return page && location.reload();
  report(trouble ?? "");
  if (!page) return;
  document.title = page.title;
  steadily(() => {
    for (const id of ["nav", "main"]) merge(byId(id), page.getElementById(id), retire);
    refreshCards();
  });
}

function keepLive(seconds) {
  // A hidden tab still shows the number of open questions in its title.
  const wait = document.hidden ? Math.max(seconds, 10) : seconds;
  setTimeout(() => refresh().finally(() => keepLive(seconds)), wait * 1000);
}

// The cookie holds the token from here on, so it leaves the address bar.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);

// A post that fails would replace the page with the browser's error, so the inbox is tried first.
const idle = () => document.body.removeAttribute("aria-busy");
let cleared = false;
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || cleared) return;
  event.preventDefault();
  // The second half of a double click would be refused, and hide that the first was recorded.
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  const { trouble } = await load();
  unsent = Boolean(trouble);
  report(trouble ?? "");
  if (trouble) return idle();
  cleared = true;
  form.requestSubmit(submitter);
  cleared = false;
});
window.navigation?.addEventListener("navigateerror", idle);

// After Back a browser shows the filter as it was left, over the rows of the one before.
addEventListener("pageshow", () => {
  idle();
  document.querySelector(".filters")?.reset();
});

document.documentElement.classList.add("scripted");
refreshCards();
const seconds = Number(document.body.dataset.refreshSeconds);
if (seconds) {
  report("");
  keepLive(seconds);
}
