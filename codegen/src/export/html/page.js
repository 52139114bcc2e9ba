"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const words = (text) => text.split(/\s+/).filter(Boolean);

const form = document.getElementById("the-filter");
const search = document.getElementById("the-search");
const version = document.getElementById("the-version");
// In the order of the matrix's columns.
const switches = all(form, "[type=checkbox]");

const sections = all(document, "section");
const operators = all(document, "#the-matrix tbody tr").map((line, index) => ({
  line,
  section: sections[index],
  text: line.dataset.words.toLowerCase(),
  tuples: all(sections[index], "[data-ways]").map((element) => ({
    element,
    since: Number(element.dataset.since),
    ways: element.dataset.ways.split("|").map(words),
  })),
}));

// An extension counts only beside a profile that owns it, and only from the version that added it.
// A profile owns itself.
function readTarget() {
  const target = { version: Number(version.value), features: new Set() };
  const chosen = new Set(switches.filter((box) => box.checked).map((box) => box.value));
  for (const box of switches) {
    const counts =
      Number(box.dataset.since) <= target.version &&
      words(box.dataset.owners).some((owner) => chosen.has(owner));
    if (box.checked && counts) target.features.add(box.value);
  }
  return target;
}

function waysOn(target, tuple) {
  if (tuple.since > target.version) return [];
  return tuple.ways.filter((way) => way.every((feature) => target.features.has(feature)));
}

// Returns whether the operator is shown.
function showOperator({ line, section, text, tuples }, target, wanted) {
  const enabled = [];
  for (const tuple of tuples) {
    const ways = waysOn(target, tuple);
    tuple.element.hidden = ways.length === 0;
    if (ways.length > 0) enabled.push(new Set(ways.flat()));
  }
  switches.forEach((box, index) => {
    const count = enabled.filter((features) => features.has(box.value)).length;
    line.cells[index + 1].textContent = count || "";
  });
  section.querySelector(".tally").textContent =
    `Tuples on this target: ${enabled.length} of ${tuples.length}`;
  const isShown = enabled.length > 0 && wanted.every((word) => text.includes(word));
  line.hidden = section.hidden = !isShown;
  return isShown;
}

function show() {
  const target = readTarget();
  for (const box of switches) {
    box.parentElement.classList.toggle("idle", box.checked && !target.features.has(box.value));
  }
  const wanted = words(search.value.toLowerCase().replace(/\btosa\./g, ""));
  const shown = operators.filter((operator) => showOperator(operator, target, wanted));
  document.getElementById("the-count").value = `${shown.length} of ${operators.length} operators`;
}

for (const button of all(form, "button")) {
  button.addEventListener("click", () => {
    for (const box of all(form, "#the-extensions input")) box.checked = button.value === "all";
    show();
  });
}
search.addEventListener("input", () => {
  // A new search leaves the linked operator behind, and its results are at the top.
  if (location.hash) location.hash = "";
  scrollTo(0, 0);
});
form.addEventListener("input", show);
form.addEventListener("submit", (event) => event.preventDefault());
show();
