// What a target has and lacks. A line is a tuple or an option: `{ since, ways, lackedBy }`.

const all = (root, selector) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(`the-${id}`);
const words = (text) => text.split(/[\s,+]+/).filter(Boolean);

const vocabulary = JSON.parse(byId("filter").dataset.vocabulary);
const features = new Map(vocabulary.features.map((feature) => [feature.name, feature]));
const devices = vocabulary.devices.map((device) => deviceTarget({ device }, []));

const has = (target, name) => takesEffect(target, features.get(name));

// The ways in which the target's version, profiles and extensions enable a line, whatever its device.
const enabledWays = (target, line) =>
  line.since > target.version ? [] : line.ways.filter((way) => way.every((name) => has(target, name)));

const waysOn = (target, line) => (line.lackedBy.includes(target.device) ? [] : enabledWays(target, line));

// What to add to `target` for it to have all of `way` from the version `since`.
function missing(target, since, way) {
  const owners = way
    .map((name) => features.get(name).owners)
    .filter((owners) => !owners.some((owner) => target.named.has(owner) || way.includes(owner)))
    .map((owners) => (owners.length > 1 ? `(${owners.join(" or ")})` : (owners[0] ?? "what an overlay took away")));
  const version = Math.max(since, ...way.map((name) => features.get(name).since));
  const later = version > target.version ? [vocabulary.versions[version]] : [];
  return [...new Set([...later, ...owners, ...way.filter((name) => !target.named.has(name))])];
}

// The least additions that would give the target one of `lines`.
function needs(target, lines) {
  const options = lines.flatMap(({ since, ways }) => ways.map((way) => missing(target, since, way)));
  const least = [];
  for (const option of options.sort((a, b) => a.length - b.length)) {
    if (!least.some((shorter) => shorter.every((part) => option.includes(part)))) least.push(option);
  }
  const common = least[0].filter((part) => least.every((option) => option.includes(part)));
  const rest = least.map((option) => option.filter((part) => !common.includes(part)).join(" + "));
  const choice = [...rest.slice(0, 3), ...(rest.length > 3 ? ["others"] : [])].join(" or ");
  if (least.length === 1 || common.length === 0) return choice || common.join(" + ");
  return `${common.join(" + ")} + (${choice})`;
}

// Why `target` has none of an operator's tuples: the devices that have one, or else what it would take.
function whyLacking(target, tuples) {
  const others = devices.filter((other) => target.device && tuples.some((line) => waysOn(other, line).length > 0));
  if (tuples.length === 0) return "is on no target";
  if (others.length > 0) return `needs ${others.map(({ device }) => device).join(" or ")}`;
  return tuples.some((line) => enabledWays(target, line).length > 0) ? "is on no device" : `needs ${needs(target, tuples)}`;
}
