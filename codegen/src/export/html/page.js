// Shows the page for the state in its address: `?target=1.0,pro_int&q=i8&added=1.1&lacking=1#add`.

const sections = all(document, "main > section");
const operators = all(byId("matrix"), "tbody tr").map((line, index) => {
  const section = sections[index];
  const summary = section.querySelector("p").textContent.split(/[^\w]+/);
  return {
    line,
    section,
    names: words(line.dataset.names).map(folded),
    keywords: [...words(line.dataset.keywords).flatMap((word) => [word, ...word.split(/[-_]/)]), ...summary].map(folded),
    lines: all(section, "[data-ways]").map((element) => ({
      element,
      kind: element.dataset.kind,
      since: Number(element.dataset.since),
      types: words(element.dataset.types),
      lackedBy: words(element.dataset.lacked ?? ""),
      ways: element.dataset.ways.split("|").map(words),
    })),
  };
});

// The controls whose values are the state, by their keys in the address.
const fields = { target: byId("target"), q: byId("search"), added: byId("added") };

function readAddress() {
  const query = new URLSearchParams(location.search);
  for (const [key, field] of Object.entries(fields)) field.value = query.get(key) ?? "";
  fields.added.value ||= "";
  byId("lacking").checked = query.has("lacking");
}

function writeAddress(hash) {
  const entries = Object.entries(fields).map(([key, field]) => [key, field.value.trim()]);
  entries.push(["lacking", byId("lacking").checked ? "1" : ""]);
  const query = `${new URLSearchParams(entries.filter(([, value]) => value))}`.replaceAll("%2C", ",");
  history.replaceState(null, "", `${location.pathname}${query && "?"}${query}${hash}`);
}

function showCounts({ line, lines }) {
  [...features.keys()].forEach((name, index) => {
    const names = (ways) => ways.some((way) => way.includes(name));
    const touched = lines.filter(({ kind, ways }) => kind !== "legacy" && names(ways));
    const enabled = touched.filter(({ open }) => names(open));
    const counted = enabled.length > 0 ? enabled : touched;
    const tuples = counted.filter(({ kind }) => kind === "tuple").length;
    const cell = line.cells[index + 1];
    cell.textContent = `${tuples || ""}${counted.length > tuples ? "+" : ""}`;
    cell.classList.toggle("lacking", enabled.length === 0);
  });
}

// Returns whether the operator is listed, and whether the search would find it on another target.
function showOperator(operator, { target, terms, added, withLacking }) {
  const { line, section, lines } = operator;
  for (const one of lines) {
    const isOut = one.since > target.version || one.lackedBy.includes(target.device);
    one.open = isOut ? [] : one.ways.filter((way) => way.every((name) => counts(target, name)));
  }
  const tuples = lines.filter(({ kind }) => kind === "tuple");
  const had = tuples.filter(({ open }) => open.length > 0);
  const isLacking = had.length === 0;

  const ofLines = terms.filter((term) => !findsOperator(term, operator));
  const isFound = (one, ways) =>
    (added < 0 || one.since === added) && ofLines.every((term) => findsLine(term, one, ways));
  const isNarrowed = ofLines.length > 0 || added >= 0;
  const anywhere = lines.filter((one) => isFound(one, one.ways));
  // What a version or an extension adds is worth seeing most from a target that lacks it.
  const isWide = withLacking || (isNarrowed && ofLines.every((term) => term.types.length === 0));
  const here = isWide ? anywhere : lines.filter((one) => !isLacking && one.open.length > 0 && isFound(one, one.open));
  const isListed = !isNarrowed || here.length > 0;
  // An operator that is lacking, or only linked to, shows what it would have.
  const fallback = isLacking ? lines : lines.filter(({ open }) => open.length > 0);
  const options = lines.filter(({ kind }) => kind === "option" && !isNarrowed);
  const shown = new Set([...(here.length > 0 ? here : fallback), ...options]);
  for (const one of lines) {
    one.element.hidden = !shown.has(one);
    one.element.classList.toggle("lacking", one.open.length === 0 || (isLacking && one.kind === "option"));
  }
  for (const table of all(section, ".gated")) table.hidden = !table.querySelector("tbody tr:not([hidden])");

  const wanted = target.device ? "needs another device" : `needs ${needs(target, tuples)}`;
  const lack = tuples.length === 0 ? "on no target" : wanted;
  line.lastElementChild.textContent = isLacking ? lack : "";
  const visible = had.filter((one) => shown.has(one)).length;
  section.querySelector(".tally").textContent = isLacking
    ? `Not on this target: ${tuples.length ? "it " : ""}${lack}.`
    : `Tuples on this target: ${had.length} of ${tuples.length}${visible < had.length ? `; the filter leaves ${visible}` : ""}.`;
  showCounts(operator);
  line.classList.toggle("lacking", isLacking);
  section.classList.toggle("absent", isLacking);
  line.hidden = section.hidden = !isListed;
  return { isListed, isLacking, isElsewhere: !isListed && anywhere.length > 0 };
}

function showTarget(target) {
  byId("version").selectedIndex = target.version;
  byId("level").selectedIndex = target.level;
  for (const [name, { box }] of features) {
    box.checked = target.named.has(name);
    box.parentElement.classList.toggle("idle", box.checked && !counts(target, name));
  }
  for (const bound of all(document, "[data-limit]")) {
    const { name, limits } = vocabulary.levels[target.level];
    bound.textContent = ` = ${limits[bound.dataset.limit]} at level ${name}`;
  }
  const unknown = target.unknown.length > 0 && `No target has the word ${target.unknown.join(", ")}.`;
  const problem = unknown || (![...target.named].some(isProfile) && "A target needs a profile.");
  byId("problem").textContent = problem || "";
  fields.target.setAttribute("aria-invalid", Boolean(problem));
}

function show() {
  const target = parseTarget(fields.target.value);
  const added = vocabulary.versions.indexOf(fields.added.value);
  const state = { target, added, terms: parseSearch(fields.q.value), withLacking: byId("lacking").checked };
  showTarget(target);
  const results = operators.map((operator) => showOperator(operator, state));
  const count = (test) => results.filter(test).length;
  const lacking = count(({ isListed, isLacking }) => isListed && isLacking);
  const elsewhere = count(({ isElsewhere }) => isElsewhere);
  byId("count").value =
    `${count(({ isListed }) => isListed)} of ${operators.length} operators` +
    (lacking ? `, of which the target lacks ${lacking}` : "") +
    (elsewhere ? `; ${elsewhere} more match on other targets` : "");
  for (const part of all(document, ".additions")) part.hidden = state.terms.length > 0;
}

// The switches edit the target's text, which alone is read.
function readSwitches() {
  const named = new Set([...features.keys()].filter((name) => features.get(name).box.checked));
  const [version, level] = ["version", "level"].map((id) => byId(id).selectedIndex);
  fields.target.value = targetText({ version, level, named });
}

function update(hash) {
  writeAddress(hash);
  show();
}

byId("filter").addEventListener("submit", (event) => event.preventDefault());
byId("filter").addEventListener("input", ({ target: control }) => {
  if (control.closest("#the-switches")) readSwitches();
  if (control !== fields.q) return update(location.hash);
  // A new search leaves the linked operator behind, and its results are at the top.
  all(document, ".linked").forEach((section) => section.classList.remove("linked"));
  update("");
  scrollTo(0, 0);
});
for (const button of all(byId("extensions"), "button")) {
  button.addEventListener("click", () => {
    for (const box of all(byId("extensions"), "input")) box.checked = button.value === "all";
    readSwitches();
    update(location.hash);
  });
}

// A link leads to its operator whatever the filter says.
function follow() {
  readAddress();
  show();
  for (const section of sections) section.classList.toggle("linked", `#${section.id}` === location.hash);
  document.querySelector(".linked")?.scrollIntoView();
}
addEventListener("popstate", follow);

// Focus must come to rest below the matrix's header, however long its names are.
new ResizeObserver(([{ target: head }]) => {
  byId("matrix").parentElement.style.scrollPaddingTop = `${head.offsetHeight + 8}px`;
}).observe(byId("matrix").tHead);

byId("switches").open = matchMedia("(min-width: 50rem)").matches;
follow();
