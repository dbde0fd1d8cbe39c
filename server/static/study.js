// A study's pages: tell a person's browser from a driven one, note pasted text, and lose nobody's work.
"use strict";

const client = document.querySelector("input[name=client]");
if (client && !navigator.webdriver) client.value = "browser";

const chat = document.querySelector("[data-pasted]");
for (const type of ["paste", "drop"]) chat?.addEventListener(type, () => navigator.sendBeacon(chat.dataset.pasted));

// "Not yet" is out of date once the participant goes on.
const warning = document.querySelector(".task .warning");
for (const type of ["keydown", "click"]) chat?.addEventListener(type, () => warning?.remove(), true);

// Last, as a browser may refuse storage to a framed page.
const study = `rejoinder-study-${document.documentElement.dataset.study}`;
const known = localStorage.getItem(study);
if (new URLSearchParams(location.search).has("assigned")) {
  if (known) location.replace(known);
  client?.form.addEventListener("submit", () => localStorage.setItem(study, new URL(client.form.action).search));
}
const someoneElse = document.querySelector("#someone-else");
if (someoneElse && known === location.search) {
  someoneElse.hidden = false;
  someoneElse.querySelector("a").addEventListener("click", () => localStorage.removeItem(study));
}

const answers = document.querySelector("#answers");
if (answers) {
  const draft = `${study} ${answers.action} ${answers.elements.trial.value}`;
  for (const [name, value] of JSON.parse(sessionStorage.getItem(draft)) ?? []) answers.elements[name].value = value;
  answers.addEventListener("input", () => sessionStorage.setItem(draft, JSON.stringify([...new FormData(answers)])));
}
