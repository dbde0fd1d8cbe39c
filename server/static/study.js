// A study's pages: tell a person's browser from a driven one, and note text that is pasted into the chat.
"use strict";

const client = document.querySelector("input[name=client]");
if (client && !navigator.webdriver) client.value = "browser";

const chat = document.querySelector("[data-pasted]");
for (const type of ["paste", "drop"]) chat?.addEventListener(type, () => navigator.sendBeacon(chat.dataset.pasted));
