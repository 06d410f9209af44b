"use strict";
// The drill-down. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const sections = JSON.parse(byId("data").textContent);
const section = () => sections[byId("section").value];
const runOf = (entry, choice = "method") => entry.runs[byId(choice).value];
const hitsOf = (entry, choice) => runOf(entry, choice)?.phrases.filter(([, kind]) => kind === "hit").length ?? 0;
const markOf = (kind) => (kind === "wrong" ? "wrong" : "hit");

function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function fill(id, nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  byId(id).replaceChildren(fragment);
}

function showSection() {
  for (const [id, first] of [["method", []], ["rival", [new Option("nothing", "")]]]) {
    const before = byId(id).selectedOptions[0]?.text;
    fill(id, [...first, ...section().methods.map((name, row) => new Option(name, row, false, name === before))]);
  }
  byId("text").lang = section().lang;
  showList();
}

function showList(keep) {
  const wanted = byId("find").value.toLowerCase();
  const order = byId("order").value;
  const place = ([, entry]) => (order === "lead" ? hitsOf(entry, "rival") - hitsOf(entry) : order * hitsOf(entry)) / entry.gold;
  const rows = [...section().documents.entries()]
    .filter(([, entry]) => entry.name.toLowerCase().includes(wanted))
    .sort((first, second) => place(first) - place(second));
  fill("list", rows.map(([row, entry]) => new Option(`${hitsOf(entry)} of ${entry.gold} · ${entry.name}`, row)));
  byId("list").value = keep ?? rows[0]?.[0];
  showDocument();
}

function showDocument() {
  const entry = section().documents[byId("list").value];
  if (!entry) return;
  byId("name").textContent = entry.name;
  byId("rival-run").hidden = !runOf(entry, "rival");
  showRun(entry, "method", "");
  if (runOf(entry, "rival")) showRun(entry, "rival", "rival-");
  fill("text", marked(entry));
}

function showRun(entry, choice, prefix) {
  const { phrases, misses } = runOf(entry, choice);
  const name = runOf(entry, "rival") ? `${byId(choice).selectedOptions[0].text}: ` : "";
  const among = entry.k ? ` in the top ${entry.k}` : "";
  byId(`${prefix}count`).textContent = `${name}${hitsOf(entry, choice)} of ${entry.gold}${among}`;
  fill(`${prefix}phrases`, phrases.map(([text, kind]) => item(text, markOf(kind), kind)));
  fill(`${prefix}misses`, misses.map(([text, cause]) => item(text, "miss", cause)));
}

function item(text, className, remark) {
  const node = make("li", "");
  node.append(Object.assign(make("mark", text, className), { dir: "auto" }), " ", make("small", remark));
  return node;
}

function marked(entry) {
  const { phrases, misses } = runOf(entry);
  const characters = Array.from(entry.text);
  const kinds = characters.map(() => "");
  const paint = (rows, kind) => {
    for (const [, , key] of rows) for (const [start, end] of entry.spans[key]) kinds.fill(kind, start, end);
  };
  // Where phrases overlap, the later kind shows.
  paint(misses, "miss");
  for (const kind of ["wrong", "hit"]) paint(phrases.filter((row) => markOf(row[1]) === kind), kind);
  const nodes = [];
  for (let start = 0, end = 0; start < kinds.length; start = end) {
    while (end < kinds.length && kinds[end] === kinds[start]) end++;
    const text = characters.slice(start, end).join("");
    nodes.push(kinds[start] ? make("mark", text, kinds[start]) : text);
  }
  return nodes;
}

fill("section", sections.map(({ title }, row) => new Option(title, row)));
byId("section").onchange = showSection;
byId("method").onchange = byId("rival").onchange = () => showList(byId("list").value || undefined);
byId("order").onchange = byId("find").oninput = () => showList();
byId("list").onchange = showDocument;
showSection();
