"use strict";
// The view of one document. Its state is in the address, so that links and Back work.
// Users' text only ever becomes text nodes.

const CONTROLS = ["section", "method", "rival", "order", "find", "list"];
const byId = (id) => document.getElementById(id);
const sections = JSON.parse(byId("data").textContent);
const section = () => sections[byId("section").value];
const runOf = (entry, choice = "method") => entry.runs[byId(choice).value];
const hitsOf = (entry, choice) => runOf(entry, choice)?.phrases.filter(([, kind]) => kind === "hit").length ?? 0;
const nameOf = (choice) => byId(choice).selectedOptions[0]?.text;
const markOf = (kind, prefix) => prefix + (kind === "wrong" ? "wrong" : "hit");

function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function fill(id, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  byId(id).replaceChildren(fragment);
}

// A value that the list lacks gives its first.
function choose(id, value) {
  byId(id).value = value ?? "";
  if (byId(id).selectedIndex < 0) byId(id).selectedIndex = 0;
}

function show(state) {
  for (const id of ["section", "order"]) choose(id, state[id]);
  byId("find").value = state.find ?? "";
  const methods = () => section().methods.map((name, row) => new Option(name, row));
  fill("method", methods());
  fill("rival", [new Option("nothing", ""), ...methods()]);
  for (const id of ["method", "rival"]) choose(id, state[id]);
  showList();
  choose("list", state.list);
  showDocument(section().documents[byId("list").value]);
}

function showList() {
  const wanted = byId("find").value.toLowerCase();
  const order = byId("order").value;
  const place = ([, entry]) => (order === "lead" ? hitsOf(entry, "rival") - hitsOf(entry) : order * hitsOf(entry)) / entry.gold;
  const rows = Object.entries(section().documents)
    .filter(([, entry]) => entry.name.toLowerCase().includes(wanted))
    .sort((first, second) => place(first) - place(second));
  fill("list", rows.map(([row, entry]) => new Option(`${hitsOf(entry)} of ${entry.gold} · ${entry.name}`, row)));
  byId("no-rival").hidden = order !== "lead" || byId("rival").value !== "";
}

function showDocument(entry) {
  byId("name").textContent = entry?.name ?? "No document has such a name.";
  byId("view").hidden = !entry;
  if (!entry) return fill("text", []);
  const hasRival = Boolean(runOf(entry, "rival"));
  byId("rival-run").hidden = byId("rival-key").hidden = !hasRival;
  showRun(entry, "method", "");
  if (hasRival) showRun(entry, "rival", "rival-");
  Object.assign(byId("text"), { lang: section().lang, dir: section().direction, scrollTop: 0 });
  fill("text", [marked(entry)]);
}

function showRun(entry, choice, prefix) {
  const { phrases, misses } = runOf(entry, choice);
  const name = runOf(entry, "rival") ? `${nameOf(choice)}: ` : "";
  const among = entry.k ? ` in the top ${entry.k}` : "";
  byId(`${prefix}count`).textContent = `${name}${hitsOf(entry, choice)} of ${entry.gold}${among}`;
  byId(`${prefix}key-name`).textContent = `${nameOf(choice)}:`;
  fill(`${prefix}phrases`, phrases.map(([text, kind]) => item(text, markOf(kind, prefix), kind)));
  fill(`${prefix}misses`, misses.map(([text, cause]) => item(text, "miss", cause)));
}

function item(text, className, remark) {
  const node = make("li", "");
  node.append(Object.assign(make("mark", text, className), { dir: /^[ -~]*$/.test(text) ? "ltr" : section().direction }), " ", make("small", remark));
  return node;
}

// A mark is always one whole phrase. It may hold others, but one that crosses its end is left out.
function marked(entry) {
  const classes = new Map();
  for (const [choice, prefix] of [["method", ""], ["rival", "rival-"]]) {
    for (const [, kind, key] of runOf(entry, choice)?.phrases ?? []) classes.set(key, `${classes.get(key) ?? ""} ${markOf(kind, prefix)}`);
  }
  for (const [, , key] of runOf(entry).misses) if (!classes.has(key)) classes.set(key, "miss");
  const spans = [...classes].flatMap(([key, name]) => entry.spans[key].map(([start, end]) => [start, end, name.trim()]));
  const characters = Array.from(entry.text);
  const open = [[document.createDocumentFragment(), characters.length]];
  let done = 0;
  const writeUpTo = (place) => open.at(-1)[0].append(characters.slice(done, (done = place)).join(""));
  const closeBefore = (place) => {
    for (; open.length > 1 && open.at(-1)[1] <= place; open.pop()) writeUpTo(open.at(-1)[1]);
    writeUpTo(place);
  };
  for (const [start, end, name] of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    closeBefore(start);
    if (end <= open.at(-1)[1]) open.push([open.at(-1)[0].appendChild(make("mark", "", name)), end]);
  }
  closeBefore(characters.length);
  return open[0][0];
}

// Choosing a method keeps the document. Any other control begins at the top of its list.
function changed({ target }) {
  const state = Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value]));
  if (["section", "order", "find"].includes(target.id)) delete state.list;
  if (target.id === "section") {
    const { methods } = section();
    for (const id of ["method", "rival"]) state[id] = methods.indexOf(nameOf(id));
  }
  if (target.id === "list") showDocument(section().documents[state.list]);
  else show(state);
  history.replaceState(null, "", `#documents?${new URLSearchParams(CONTROLS.map((id) => [id, byId(id).value]))}`);
}

function follow() {
  const [anchor, query] = location.hash.slice(1).split("?");
  show(Object.fromEntries(new URLSearchParams(query)));
  if (query) byId("name").scrollIntoView();
  else if (byId(anchor)?.matches("details")) byId(anchor).open = true;
}

fill("section", sections.map(({ title }, row) => new Option(title, row)));
for (const id of CONTROLS) byId(id).addEventListener(id === "find" ? "input" : "change", changed);
addEventListener("hashchange", follow);
addEventListener("pageshow", follow);
addEventListener("beforeprint", () => document.querySelectorAll(".errors").forEach((part) => (part.open = true)));
follow();
