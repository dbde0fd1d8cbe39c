// Shows, beside the chat, the insight that comes with each reply under `serve --explain`.
"use strict";

const byId = (id) => document.getElementById(id);
const SIGNS = { "=": "", "!=": "not ", "<=": "≤ ", ">=": "≥ ", all: "" };
const MOVES = {
  request: "Ask for",
  confirm: "Confirm",
  offer: "Offer a row",
  nomatch: "Say nothing matches",
  reqmore: "Ask for anything else",
  results: "List the matches",
  bye: "Say goodbye",
};

function line(lead, name, share, figure, isMarked) {
  const item = byId("line").content.firstChild.cloneNode(true);
  item.querySelector(".name").append(`${lead} `, Object.assign(document.createElement("b"), { textContent: name }));
  item.querySelector("i").style.width = `${100 * share}%`;
  item.querySelector(".figure").textContent = figure;
  item.classList.toggle("marked", isMarked);
  return item;
}

function beliefLine({ slot, op, value, confidence, confirmed }) {
  const wish = (SIGNS[op] ?? `${op} `) + [value].flat().join(op === "all" ? " and " : " or ");
  return line(slot, wish, confidence, confirmed ? "sure" : `${Math.min(Math.round(100 * confidence), 99)}%`, confirmed);
}

function moveLines(moves) {
  const values = moves.map(({ value }) => value ?? 0);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return moves.map(({ move, value, chosen }) => {
    const [kind, ...slot] = move.split(" ");
    const share = value === null || high === low ? Number(chosen) : 0.1 + (0.9 * (value - low)) / (high - low);
    return line(MOVES[kind] ?? kind, slot.join(" "), share, value?.toFixed(1) ?? (chosen ? "chosen" : ""), chosen);
  });
}

document.addEventListener("rejoinder:reply", ({ detail: { insight } }) => {
  if (!insight) return;
  byId("matches").textContent = insight.matches.toLocaleString("en");
  byId("rows").textContent = `of ${insight.rows.toLocaleString("en")}`;
  byId("share").style.width = `${(100 * insight.matches) / insight.rows}%`;
  const open = insight.any.map((slot) => line(slot, "any", 0, "", false));
  byId("beliefs").replaceChildren(...insight.beliefs.map(beliefLine), ...open);
  byId("moves").replaceChildren(...moveLines(insight.moves));
});
