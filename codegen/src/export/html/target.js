// Targets: reading one as `tosa-check --target` does, and what one has and lacks.

const all = (root, selector) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(`the-${id}`);
const words = (text) => text.split(/[\s,+]+/).filter(Boolean);

// `EXT-INT16`, `tosa.conv2d`, `!tosa.mxint8` and `i8_t` without what their writers add.
const folded = (word) =>
  word.toLowerCase().replaceAll("-", "_").replace(/^(ext_|tosa_|!?(spirv\.)?tosa\.)(?=.)/, "");

function spellings(table) {
  const map = new Map();
  for (const [spelling, names] of Object.entries(table)) {
    map.set(folded(spelling), [...(map.get(folded(spelling)) ?? []), ...names]);
  }
  return map;
}

const vocabulary = JSON.parse(byId("filter").dataset.vocabulary);
const typesCalled = spellings(vocabulary.types);
const featuresCalled = spellings(vocabulary.features);
const newest = vocabulary.versions.length - 1;

// In the order of the matrix's columns. A profile owns itself.
const features = new Map(
  all(byId("filter"), "[data-owners]").map((box) => [
    box.value,
    { box, since: Number(box.dataset.since), owners: words(box.dataset.owners) },
  ]),
);
const isProfile = (name) => features.get(name).owners.includes(name);

// An extension counts only beside a profile that owns it, and only from the version that added it.
function counts(target, name) {
  const { since, owners } = features.get(name);
  const isOwned = owners.some((owner) => target.named.has(owner));
  return target.named.has(name) && since <= target.version && isOwned;
}

// `1.00.0` and `1.1.draft` are versions too.
function versionCalled(word) {
  const bare = word.replace(/[._]draft$/, "");
  const numbers = (text) => text.split(".").slice(0, 2).map(Number).join(".");
  const isIt = (name) => name === bare || (/^\d+\.\d+/.test(bare) && numbers(name) === numbers(bare));
  return vocabulary.versions.findIndex(isIt);
}

const deviceCalled = (word) =>
  vocabulary.devices.find(({ name, aliases }) => [name, ...aliases].map(folded).includes(folded(word)));

// A device is a whole target. Otherwise, with no profile or extension named, it has them all.
function parseTarget(text) {
  const device = words(text).map(deviceCalled).find(Boolean);
  return device ? { ...parseParts(device.target), device: device.name } : parseParts(text);
}

function parseParts(text) {
  const target = { version: newest, level: 0, named: new Set(), unknown: [] };
  let isAll = false;
  for (const written of words(text)) {
    const word = folded(written);
    const version = versionCalled(word);
    const level = vocabulary.levels.findIndex(({ name }) => folded(name) === word);
    if (version >= 0) target.version = version;
    else if (level >= 0) target.level = level;
    else if (word === "all") isAll = true;
    else if (featuresCalled.has(word)) featuresCalled.get(word).forEach((name) => target.named.add(name));
    else if (word !== "nothing") target.unknown.push(written);
  }
  if (isAll || (target.named.size === 0 && !words(text).includes("nothing"))) {
    for (const name of features.keys()) target.named.add(name);
  }
  return target;
}

function targetText({ version, level, named }) {
  const listed = [...features.keys()].filter((name) => named.has(name));
  const parts = listed.length === features.size ? ["all"] : listed.length ? listed : ["nothing"];
  const levels = level > 0 ? [vocabulary.levels[level].name] : [];
  return [vocabulary.versions[version], ...parts, ...levels].join(",");
}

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
