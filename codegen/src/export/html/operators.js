// Shows each operator's line of the matrix, and its section, for a target and a search.

const columns = all(byId("matrix"), "thead span").map((label) => label.textContent);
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

function showCounts({ line, lines }) {
  columns.forEach((name, index) => {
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

// With a device as the target, the rules of other devices are folded away.
function showDeviceRules(section, { device }) {
  for (const rules of all(section, "[data-devices]")) {
    rules.open = !device || words(rules.dataset.devices).includes(device);
    rules.classList.toggle("of-others", !rules.open);
  }
}

// Returns whether the operator is listed, and whether the search would find it on another target.
function showOperator(operator, { target, terms, added, withLacking }) {
  const { line, section, lines } = operator;
  for (const one of lines) one.open = waysOn(target, one);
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
  const fallback = isLacking ? lines.filter(({ kind }) => kind !== "option") : lines.filter(({ open }) => open.length > 0);
  // No switch can give a device an option, so it lists only those that it has.
  const isOffered = ({ open }) => !target.device || withLacking || open.length > 0;
  const options = lines.filter((one) => one.kind === "option" && !isNarrowed && isOffered(one));
  const shown = new Set([...(here.length > 0 ? here : fallback), ...options]);
  for (const one of lines) {
    one.element.hidden = !shown.has(one);
    one.element.classList.toggle("lacking", one.open.length === 0 || (isLacking && one.kind === "option"));
  }
  for (const table of all(section, ".gated")) table.hidden = !table.querySelector("tbody tr:not([hidden])");
  showDeviceRules(section, target);

  const [lack, place] = [isLacking ? whyLacking(target, tuples) : "", target.device ?? "this target"];
  line.lastElementChild.textContent = lack.replace(/^is /, "");
  const visible = had.filter((one) => shown.has(one)).length;
  section.querySelector(".tally").textContent = isLacking
    ? `Not on ${place}: it ${lack}.`
    : `Tuples on ${place}: ${had.length} of ${tuples.length}${visible < had.length ? `; the filter leaves ${visible}` : ""}.`;
  showCounts(operator);
  line.classList.toggle("lacking", isLacking);
  section.classList.toggle("absent", isLacking);
  line.hidden = section.hidden = !isListed;
  return { isListed, isLacking, isElsewhere: !isListed && anywhere.length > 0 };
}
