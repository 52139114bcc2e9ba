// Shows the page for the state in its address: `?target=1.0,pro_int&q=i8&added=1.1&lacking=1#add`.

const boxes = all(byId("parts"), "input");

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

// The target in its field, and what is wrong with it. A device's page has no other.
function readTarget() {
  const text = vocabulary.isOfOneDevice ? "" : fields.target.value.trim();
  try {
    return { target: parseTarget(text || vocabulary.defaultTarget), problem: "" };
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    const instead = error.target ? "" : ` Showing \`${vocabulary.defaultTarget}\` instead.`;
    return { target: error.target ?? parseTarget(vocabulary.defaultTarget), problem: `Not a target: ${error.message}.${instead}` };
  }
}

function showTarget(target, problem) {
  byId("device").value = target.size ?? target.device ?? "";
  byId("parts").disabled = Boolean(target.device);
  byId("whole").hidden = !target.device;
  byId("version").selectedIndex = target.version;
  byId("level").selectedIndex = target.level;
  for (const box of boxes) {
    box.checked = target.named.has(box.value);
    box.parentElement.classList.toggle("idle", box.checked && !has(target, box.value));
  }
  for (const bound of all(document, "[data-limit]")) {
    const { name, limits } = vocabulary.levels[target.level];
    bound.textContent = ` = ${limits[bound.dataset.limit]} at level ${name}`;
  }
  byId("problem").textContent = problem;
  fields.target.setAttribute("aria-invalid", Boolean(problem));
}

// What stands where the results begin: why there are none, or which device a search has found.
function showResult({ target, terms }, listed, elsewhere) {
  const result = byId("result");
  const action = (text, act) => Object.assign(document.createElement("button"), { textContent: text, onclick: act });
  const sought = `No operator matches ${[fields.q.value.trim(), fields.added.value && `what ${fields.added.value} adds`].filter(Boolean).join(" in ")}`;
  result.replaceChildren();
  if (listed === 0 && elsewhere > 0) {
    const widen = action("Show them", () => byId("lacking").click());
    result.append(`${sought} on ${target.device ?? "this target"}; ${elsewhere} would on another. `, widen);
  } else if (listed === 0) {
    const scope = vocabulary.isOfOneDevice ? ` This page has only what ${target.device} has.` : "";
    result.append(`${sought}.${scope}`);
  }
  for (const { device } of terms.flatMap((term) => term.devices).filter(({ device }) => device !== target.device)) {
    result.append(" ", action(`Make ${device} the target`, () => chooseDevice(device)));
  }
  byId("summary").hidden = listed === 0;
}

function show() {
  const { target, problem } = readTarget();
  const added = vocabulary.versions.indexOf(fields.added.value);
  const state = { target, added, terms: parseSearch(fields.q.value), withLacking: byId("lacking").checked };
  showTarget(target, problem);
  const results = operators.map((operator) => showOperator(operator, state));
  const count = (test) => results.filter(test).length;
  const listed = count(({ isListed }) => isListed);
  const lacking = count(({ isListed, isLacking }) => isListed && isLacking);
  const elsewhere = count(({ isElsewhere }) => isElsewhere);
  byId("count").value =
    `${listed} of ${operators.length} operators` +
    (lacking ? `, of which the target lacks ${lacking}` : "") +
    (elsewhere ? `; ${elsewhere} more match on other targets` : "");
  showResult(state, listed, elsewhere);
  for (const part of all(document, ".additions")) part.hidden = state.terms.length > 0;
}

// The switches edit the target's text, which alone is read.
function readSwitches() {
  const named = boxes.filter((box) => box.checked).map((box) => box.value);
  const [version, level] = ["version", "level"].map((id) => byId(id).selectedIndex);
  // A target that had everything in its version keeps everything in another.
  const isAll = [version, readTarget().target.version].some((one) => `${everything(one)}` === `${named}`);
  const [first, ...rest] = targetText({ version, level, named: new Set(isAll ? [] : named) }).split(",");
  fields.target.value = [first, ...(isAll ? ["all"] : []), ...rest].join(",");
}

function chooseDevice(device) {
  fields.target.value = device;
  fields.q.value = "";
  update("");
  fields.q.focus();
}

function update(hash) {
  writeAddress(hash);
  show();
}

byId("filter").addEventListener("submit", (event) => event.preventDefault());
byId("filter").addEventListener("input", ({ target: control }) => {
  // With no device, the switches keep the parts of the last one.
  if (control === byId("device") && control.value) fields.target.value = control.value;
  else if (control === byId("device") || control.closest("#the-parts")) readSwitches();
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

function toSearch(event) {
  event.preventDefault();
  fields.q.focus();
  fields.q.select();
}
for (const link of all(document, ".to-search")) link.addEventListener("click", toSearch);
addEventListener("keydown", (event) => {
  const isTyping = event.target === fields.q || event.target === fields.target;
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) toSearch(event);
});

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

// On a phone each cell is a line of its own, after the name of its column.
for (const table of all(document, "section table, footer table")) {
  const names = all(table, "th").map((head) => head.textContent);
  for (const cell of all(table, "td")) cell.dataset.column = cell.textContent ? names[cell.cellIndex] : "";
}

for (const choice of all(document, ".choice")) choice.hidden = vocabulary.isOfOneDevice;
byId("device").parentElement.hidden ||= devices.length === 0;
if (vocabulary.defaultTarget !== "all") fields.target.placeholder = vocabulary.defaultTarget;
byId("switches").open = matchMedia("(min-width: 50rem)").matches;
follow();
