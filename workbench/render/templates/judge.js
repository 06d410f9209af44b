"use strict";
const byId = (id) => document.getElementById(id);
const address = new URLSearchParams(location.search);

const STOPPED =
  "The server does not answer, so that was not saved. All before it is. " +
  "Run the same command again, and open the address that it prints.";
const WORD_CHARACTER = /[\p{L}\p{M}\p{N}]/u;
// Each is replaced by one character, since spans count them. Marks of direction show nothing.
const PAGE_BREAKS = /[\v\f\x85\u2028\u2029]/g;
const CONTROLS = /[\0-\x08\x0e-\x1f\x7f-\x9f]/g;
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
let worked = []; // the numbers of the documents that this judge has worked on, in order
let wentBack = false; // if so, the next document is the next of those
const drafts = new Map(); // by document, a phrase that was selected or typed, but not added
let wasDecided = null;
let messageTimer;

// ---- The server. Actions wait in line, and the page changes only after each is on disk.

const waiting = [];

async function ask(path, body, more = {}) {
  const query = new URLSearchParams([...address, ...Object.entries(more).filter(([, value]) => value != null)]);
  const sent = { method: "POST", headers: { "Content-Type": "application/json" } };
  const reply = await fetch(`${path}?${query}`, body && { ...sent, body: JSON.stringify(body) })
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
      const goesOn = waiting[0] === ACTIONS.undo || waiting.every((next) => next === ACTIONS.previous);
      if (sheet?.number !== before && !goesOn) waiting.length = 1;
    } catch (error) {
      if (error.isStale) await load(sheet?.number).catch(() => {});
      tell(error.message, !error.isStale);
      waiting.length = 1;
    }
    waiting.shift();
  }
  document.body.ariaBusy = false;
}

const load = async (number) => show(await ask("state", null, { document: number }));

const marksOf = (phrases) => Object.fromEntries(phrases.map((phrase) => [phrase.text, phrase.mark]));

async function answer(phrases, mark, ending = "") {
  const marks = Object.fromEntries(phrases.map((phrase) => [phrase.text, mark]));
  // The server refuses if what this replaces is not what the page shows.
  const believed = ending ? { were: marksOf(sheet.phrases), ended: sheet.ended } : { were: marksOf(phrases) };
  const then = following();
  const view = await ask("answer", { document: sheet.number, marks, ending, ...believed }, { document: then });
  if (ending) wentBack = then != null;
  tell(ending === "skip" ? "That document is skipped, and does not count. Undo brings it back." : "");
  show(view, true);
}

// ---- What a judge can do

const unjudged = () => sheet.phrases.filter((phrase) => !phrase.mark);
const previous = () => worked.findLast((number) => !sheet || number < sheet.number);
const following = () => (wentBack ? worked.find((number) => number > sheet.number) : undefined);
const judge = (mark) => () => sheet && cursor >= 0 && answer([sheet.phrases[cursor]], mark);

function move(step) {
  if (!sheet?.phrases.length) return;
  const count = sheet.phrases.length;
  cursor = cursor < 0 ? (step > 0 ? 0 : count - 1) : (cursor + step + count) % count;
  draw();
}

/** Adds what the field holds by now, which is nothing after a second Enter. */
async function add() {
  const text = byId("missed").value.trim();
  if (!text || !sheet) return;
  const view = await ask("answer", { document: sheet.number, marks: { [text]: "good" }, were: marksOf(sheet.phrases) });
  clearField();
  show(view);
  tell(`Added: ${text}`);
}

function clearField() {
  byId("missed").value = "";
  byId("missed").blur();
  getSelection().removeAllRanges();
}

/** Asks about a phrase that is still in the field. False if the judge wants to stay. */
async function mayLeave() {
  offerSelection();
  if (!sheet || !byId("missed").value.trim()) return true;
  byId("unconfirmed").textContent = byId("missed").value.trim();
  const reply = await replyTo(byId("confirming"));
  waiting.length = 1; // what was pressed before the question may no longer be meant
  if (reply === "add") await add();
  else if (reply) clearField();
  return Boolean(reply);
}

function replyTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

// A reload would lose a phrase that was not added.
addEventListener("beforeunload", (event) => byId("missed").value.trim() && event.preventDefault());

// ---- Who judges. A cookie remembers it, since other storage goes by the port, which changes.

const { id, given } = document.body.dataset;
const COOKIE = `judge-${id}=`;

function rememberedName() {
  const cookie = document.cookie.split("; ").find((entry) => entry.startsWith(COOKIE));
  const { name, despite } = Object.fromEntries(new URLSearchParams(cookie?.slice(COOKIE.length)));
  // A command that names someone else may mean that another person sits at this browser.
  return !given || [name?.toLowerCase(), despite].includes(given) ? name : undefined;
}

async function askName() {
  if (!(await mayLeave())) return;
  let name;
  do name = await replyTo(byId("naming"));
  while (!name && !address.has("judge"));
  if (!name) return;
  await judgeAs(name);
  const value = new URLSearchParams({ name, despite: given });
  document.cookie = `${COOKIE}${value}; max-age=${400 * 24 * 3600}; samesite=strict`;
}

async function judgeAs(name) {
  address.set("judge", name);
  [sheet, worked, lastStep, wentBack, wasDecided] = [null, [], null, false, null];
  drafts.clear();
  byId("judge").textContent = name;
  byId("who").hidden = false;
  byId("your-name").value = "";
  await load();
}

const ACTIONS = {
  good: judge("good"),
  bad: judge("bad"),
  skip: judge("skip"),
  down: () => move(1),
  up: () => move(-1),
  restBad: () => sheet && unjudged().length && answer(unjudged(), "bad"),
  skipDocument: () => sheet && answer([], null, "skip"),
  async previous() {
    if (previous() == null || !(await mayLeave())) return;
    await load(previous());
    wentBack = true;
  },
  nextPlace() {
    bringIntoView(place + 1);
    [...byId("text").children].forEach((mark, index) => mark.classList.toggle("here", index === place));
  },
  async next() {
    if (!sheet) return;
    const staysSkipped = sheet.ended === "skip" && unjudged().length;
    if (unjudged().length && !staysSkipped) return tell("Judge the other phrases first. R calls them all bad.");
    if (await mayLeave()) await (staysSkipped ? load(following()) : answer([], null, "finish"));
  },
  askName,
  async undo() {
    if (lastStep == null) return;
    const view = await ask("undo", {}, { last: lastStep });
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
  if (!isSame) {
    drafts.set(sheet?.number, byId("missed").value);
    clearField();
    byId("missed").value = drafts.get(view.sheet?.number) ?? "";
  }
  ({ sheet, worked, last: lastStep } = view);
  if (sheet) {
    const text = sheet.text.replace(PAGE_BREAKS, "\n").replace(CONTROLS, "\u200b");
    if (!isSame) [letters, cursor, highlighted] = [Array.from(text), -1, null];
    const { phrases } = sheet;
    const firstOpen = (from) => phrases.findIndex((phrase, index) => !phrase.mark && index >= from);
    const undone = phrases.findIndex((phrase) => view.undone.includes(phrase.text));
    const open = firstOpen(advance ? cursor + 1 : cursor);
    cursor = undone >= 0 ? undone : open >= 0 ? open : firstOpen(0);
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
  for (const button of document.querySelectorAll("[data-action=previous]")) button.hidden = previous() == null;
  byId("next-place").hidden = !current?.spans.length;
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
  button.append(Object.assign(document.createElement("bdi"), { textContent: phrase.text, dir: byId("text").dir }));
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
  const pieces = new DocumentFragment();
  let done = 0;
  for (const [start, end] of phrase?.spans ?? []) {
    if (start < done) continue;
    const textContent = letters.slice(start, end).join("");
    pieces.append(letters.slice(done, start).join(""), Object.assign(document.createElement("mark"), { textContent }));
    done = end;
  }
  byId("text").replaceChildren(pieces, letters.slice(done).join(""));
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

function drawProgress({ done, reopened, left, needed, roughly, decided, seconds_each: seconds }) {
  const ahead = decided ? 0 : needed ?? left;
  const minutes = Math.ceil((ahead * seconds) / 60);
  const time = minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} hours`;
  const outlook = reopened ? `${reopened} ${reopened > 1 ? "need" : "needs"} a few more marks`
    : decided ? "there is a verdict"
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

let offered = ""; // the selection, as it stands in the field

/** It stays in the field when a new highlight ends the selection, and replaces nothing typed. */
function offerSelection() {
  const [words, field] = [selectedWords(), byId("missed")];
  if (words && ["", offered].includes(field.value)) field.value = offered = words;
}

function addOrType() {
  offerSelection();
  if (byId("missed").value.trim()) enqueue(add);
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
  const dialog = document.querySelector("dialog[open]");
  if (dialog === byId("confirming")) {
    if (event.repeat) event.preventDefault(); // the Enter that opened it is no reply
    else if (keyOf(event) === "b") dialog.close("drop");
  }
  if (event.key === "Escape" && !dialog) return clearField();
  if (target.matches("input") || dialog) return;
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
  const reply = target.closest("[data-reply]")?.dataset.reply;
  if (reply != null) target.closest("dialog").close(reply);
  if (!name) return;
  byId("missed").blur(); // or the next keys would be typed into it
  enqueue(ACTIONS[name]);
});
// A clicked button takes no focus, so that Enter still means the next document.
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

document.addEventListener("selectionchange", offerSelection);
byId("text").onclick = () => getSelection().isCollapsed && byId("missed").value === offered && clearField();
byId("adding").onsubmit = (event) => (event.preventDefault(), addOrType());
byId("named").onsubmit = (event) => {
  event.preventDefault();
  byId("naming").close(byId("your-name").value.trim().replace(/\s+/g, " "));
};
for (const link of document.querySelectorAll("[data-format]")) link.href = `verdict/${link.dataset.format}?${address}`;

// Another tab may have moved on meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || enqueue(() => load(sheet?.number)));
const knownName = address.get("judge") || rememberedName();
enqueue(knownName ? () => judgeAs(knownName) : askName);
