"use strict";
const byId = (id) => document.getElementById(id);
const address = new URLSearchParams(location.search);
address.set("judge", document.body.dataset.judge);

const STOPPED =
  "The server does not answer, so that was not saved. All before it is. " +
  "Run the same command again, and open the address that it prints.";
const WORD_CHARACTER = /[\p{L}\p{M}\p{N}]/u;
const KEYS = {
  g: "good", ArrowRight: "good", b: "bad", ArrowLeft: "bad", s: "skip", ArrowDown: "down",
  ArrowUp: "up", r: "restBad", a: "add", u: "undo", n: "nextPlace", Enter: "next", p: "previous",
  x: "skipDocument", v: "verdict", "?": "help",
};

let sheet = null; // the document on show
let letters = []; // its text by code points, which spans count
let cursor = -1; // the phrase in question, if any
let highlighted = null;
let place = 0; // which of its occurrences is in view
let lastStep = null;
let previous = null; // the number of the last document before this one that was worked on
let wasDecided = null;
let messageTimer;

// ---- The server. Actions wait in line, and the page changes only after each is on disk.

const waiting = [];

async function ask(path, body, more = "") {
  const sent = { method: "POST", headers: { "Content-Type": "application/json" } };
  const reply = await fetch(`${path}?${address}${more}`, body && { ...sent, body: JSON.stringify(body) })
    .catch(() => Promise.reject(new Error(STOPPED)));
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { isStale: reply.status === 409 });
  return reply.json();
}

async function enqueue(action) {
  if (waiting.push(action) > 1) return;
  document.body.ariaBusy = true;
  while (waiting.length) {
    const before = sheet?.number;
    try {
      await waiting[0]();
      // Keys that were meant for one document must not judge the next, unseen.
      if (sheet?.number !== before && waiting[0] !== ACTIONS.undo) waiting.length = 1;
    } catch (error) {
      if (error.isStale) await load(sheet?.number).catch(() => {});
      tell(error.message, !error.isStale);
      waiting.length = 1;
    }
    waiting.shift();
  }
  document.body.ariaBusy = false;
}

const load = async (number) => show(await ask("state", null, number == null ? "" : `&document=${number}`));

const marksOf = (phrases) => Object.fromEntries(phrases.map((phrase) => [phrase.text, phrase.mark]));

async function answer(phrases, mark, ending = "") {
  const marks = Object.fromEntries(phrases.map((phrase) => [phrase.text, mark]));
  // The server refuses if what this replaces is not what the page shows.
  const believed = ending ? { were: marksOf(sheet.phrases), ended: sheet.ended } : { were: marksOf(phrases) };
  const view = await ask("answer", { document: sheet.number, marks, ending, ...believed });
  tell(ending === "skip" ? "That document is skipped, and does not count. Undo brings it back." : "");
  show(view, true);
}

// ---- What a judge can do

const unjudged = () => sheet.phrases.filter((phrase) => !phrase.mark);
const judge = (mark) => () => sheet && cursor >= 0 && answer([sheet.phrases[cursor]], mark);

function move(step) {
  if (!sheet?.phrases.length) return;
  const count = sheet.phrases.length;
  cursor = cursor < 0 ? (step > 0 ? 0 : count - 1) : (cursor + step + count) % count;
  draw();
}

async function add(text) {
  const view = await ask("answer", { document: sheet.number, marks: { [text]: "good" }, were: marksOf(sheet.phrases) });
  byId("missed").value = "";
  byId("missed").blur();
  getSelection().removeAllRanges();
  show(view);
  tell(`Added: ${text}`);
}

const ACTIONS = {
  good: judge("good"),
  bad: judge("bad"),
  skip: judge("skip"),
  down: () => move(1),
  up: () => move(-1),
  restBad: () => sheet && unjudged().length && answer(unjudged(), "bad"),
  skipDocument: () => sheet && answer([], null, "skip"),
  previous: () => previous != null && load(previous),
  nextPlace: () => bringIntoView(place + 1),
  next() {
    if (sheet && unjudged().length) return tell("Judge the other phrases first. R calls them all bad.");
    return sheet && answer([], null, "finish");
  },
  async undo() {
    if (lastStep == null) return;
    const view = await ask("undo", { last: lastStep });
    tell("");
    show(view);
  },
  async verdict() {
    byId("tables").innerHTML = (await ask("verdict")).html; // escaped by the server's templates
    byId("verdict").showModal();
  },
  help: () => byId("help").showModal(),
  close: () => document.querySelector("dialog[open]")?.close(),
};

// ---- Drawing

function show(view, advance = false) {
  const isSame = view.sheet && view.sheet.number === sheet?.number;
  ({ sheet, previous, last: lastStep } = view);
  if (sheet) {
    if (!isSame) [letters, cursor, highlighted] = [Array.from(sheet.text), -1, null];
    const { phrases } = sheet;
    const firstOpen = (from) => phrases.findIndex((phrase, index) => !phrase.mark && index >= from);
    const undone = phrases.findIndex((phrase) => view.undone?.includes(phrase.text));
    const following = firstOpen(advance ? cursor + 1 : cursor);
    cursor = undone >= 0 ? undone : following >= 0 ? following : firstOpen(0);
  }
  draw();
  if (!isSame && cursor < 0) byId("text").scrollTop = 0;
  if (view.progress) drawProgress(view.progress);
}

function draw() {
  const current = sheet?.phrases[cursor];
  byId("sheet").hidden = !sheet;
  byId("end").hidden = Boolean(sheet);
  for (const id of ["good", "bad", "skip"]) byId(id).hidden = !current;
  byId("next").hidden = !sheet || Boolean(current);
  for (const button of document.querySelectorAll("[data-action=previous]")) button.hidden = previous == null;
  byId("undo").disabled = lastStep == null;
  byId("current").textContent = current?.text ?? (sheet ? "Is a keyphrase missing?" : "");
  byId("prompt").textContent = !sheet ? "" : current ? question(current) : "Select it in the text, or go on.";
  if (!sheet) return;
  byId("name").textContent = sheet.id;
  byId("ended").textContent = { finish: "Finished", skip: "Skipped" }[sheet.ended] ?? "";
  byId("rest-bad").disabled = !unjudged().length;
  byId("count").textContent = `${sheet.phrases.length - unjudged().length} of ${sheet.phrases.length} phrases`;
  byId("phrases").replaceChildren(...sheet.phrases.map(chip));
  byId("phrases").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  highlight(current);
}

function question({ spans: { length } }) {
  const places = ["Not in the text", "Once in the text"][length] ?? `${length} places in the text`;
  return `A keyphrase of this text? · ${places}`;
}

function chip(phrase, index) {
  const button = document.createElement("button");
  button.append(Object.assign(document.createElement("bdi"), { textContent: phrase.text }));
  button.className = [phrase.mark, phrase.added && "added"].filter(Boolean).join(" ");
  button.ariaLabel = `${phrase.text}: ${phrase.mark ?? "unjudged"}`;
  button.tabIndex = -1; // the arrow keys reach it
  if (index === cursor) button.ariaCurrent = true;
  button.onclick = () => enqueue(() => ((cursor = index), draw()));
  const item = document.createElement("li");
  item.append(button);
  return item;
}

function highlight(phrase) {
  if (highlighted === (phrase?.text ?? "")) return; // or a selection would be lost
  highlighted = phrase?.text ?? "";
  const pieces = [];
  let done = 0;
  for (const [start, end] of phrase?.spans ?? []) {
    if (start < done) continue;
    const textContent = letters.slice(start, end).join("");
    pieces.push(letters.slice(done, start).join(""), Object.assign(document.createElement("mark"), { textContent }));
    done = end;
  }
  byId("text").replaceChildren(...pieces, letters.slice(done).join(""));
  // A new document is read from its top, and a text that shows the phrase stays still.
  if (!sheet.phrases.some((phrase) => phrase.mark) && cursor === 0) {
    byId("text").scrollTop = 0;
    place = [...byId("text").children].findLastIndex(isInView);
  } else bringIntoView(Math.max([...byId("text").children].findIndex(isInView), 0));
}

function isInView(mark) {
  const { scrollTop, clientHeight } = byId("text");
  return mark.offsetTop >= scrollTop && mark.offsetTop + mark.offsetHeight <= scrollTop + clientHeight;
}

function bringIntoView(number) {
  const text = byId("text");
  place = number % text.children.length || 0;
  const mark = text.children[place];
  if (mark && !isInView(mark)) text.scrollTop = mark.offsetTop - text.clientHeight / 3;
}

function drawProgress({ done, left, needed, roughly, decided, seconds_each: seconds }) {
  const ahead = decided ? 0 : needed ?? left;
  const minutes = Math.ceil((ahead * seconds) / 60);
  const time = minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} hours`;
  const outlook = decided ? "there is a verdict"
    : needed ? `${roughly} more to a verdict, ${time}`
    : left ? `${left} left, ${time}` : "none left";
  byId("progress").textContent = `${done} judged · ${outlook}`;
  byId("bar").value = ahead ? done / (done + ahead) : 1;
  byId("show-verdict").classList.toggle("primary", decided);
  if (decided && wasDecided === false) tell("There is a verdict. Look at it, or judge on.");
  wasDecided = decided;
}

function tell(text, isLasting = false) {
  Object.assign(byId("message"), { textContent: text, hidden: !text });
  clearTimeout(messageTimer);
  if (text && !isLasting) messageTimer = setTimeout(tell, 4000, "");
}

// ---- Input

/** The selected part of the text, grown to whole words where the script has spaces. */
function selectedWords() {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  if (!range || !byId("text").contains(range.commonAncestorContainer)) return "";
  const before = new Range();
  before.setStart(byId("text"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  let start = Array.from(before.toString()).length;
  let end = start + Array.from(range.toString()).length;
  const isInWord = (at) => [at - 1, at].every((place) => WORD_CHARACTER.test(letters[place] ?? ""));
  if (document.body.dataset.spaced === "true") {
    while (isInWord(start)) start--;
    while (isInWord(end)) end++;
  }
  return letters.slice(start, end).join("").replace(/\s+/g, " ").replace(/^[ .,;:!?]+|[ .,;:!?]+$/g, "");
}

function addOrType() {
  const text = selectedWords() || byId("missed").value.trim();
  if (text && sheet) enqueue(() => add(text));
  else byId("missed").focus();
}

function keyOf(event) {
  // On a Greek or Hebrew keyboard, a key goes by its place.
  const isForeign = /^[^\0-\x7f]$/u.test(event.key) && event.code.startsWith("Key");
  const key = isForeign ? event.code.slice(3) : event.key;
  return key.length === 1 ? key.toLowerCase() : key;
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key === "Escape" && target === byId("missed")) return (target.value = ""), target.blur();
  if (target.matches("input") || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("button") && [" ", "Enter"].includes(event.key)) return;
  const name = KEYS[keyOf(event)];
  if (!name && event.key !== " ") return;
  event.preventDefault();
  if (!name) byId("text").scrollBy(0, (event.shiftKey ? -0.8 : 0.8) * byId("text").clientHeight);
  else if (name === "add") addOrType();
  else if (!event.repeat || ["up", "down"].includes(name)) enqueue(ACTIONS[name]);
});

document.addEventListener("click", ({ target }) => {
  const name = target.closest("[data-action]")?.dataset.action;
  if (name) enqueue(ACTIONS[name]);
});
// A clicked button takes no focus, so that Enter still means the next document.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

let offered = ""; // the selection, as it stands in the field
document.addEventListener("selectionchange", () => {
  const [words, field] = [selectedWords(), byId("missed")];
  if (words || (field.value === offered && document.activeElement !== field)) field.value = offered = words;
});
byId("adding").onsubmit = (event) => (event.preventDefault(), addOrType());
byId("renaming").onsubmit = (event) => {
  event.preventDefault();
  address.set("judge", byId("judge").value);
  location.search = address;
};
for (const link of document.querySelectorAll("[data-format]")) link.href = `verdict/${link.dataset.format}?${address}`;

// Another tab may have moved on meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || enqueue(() => load(sheet?.number)));
enqueue(load);
