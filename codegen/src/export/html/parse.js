// Reads a target exactly as `tosa-check --target` does: it follows `parse_target` in tosa-tables, and
// tests/page/targets.js compares the two. It uses `vocabulary`, and nothing else of the page.

class TargetError extends Error {}

const foldCase = (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const foldName = (text) => foldCase(text).replaceAll("-", "_");

// In any letter case, with `-` for `_`, and with or without `EXT-`, `TOSA-`, `tosa.` or `_t`.
function spells(word, name) {
  const prefix = foldName(word).match(/^(ext_|tosa[._])/)?.[0] ?? "";
  const bare = word.slice(prefix.length);
  if (name.includes(".")) return isVersion(bare, name, prefix === "tosa_");
  return foldName(bare.slice(0, name.length)) === foldName(name) && ["", "_t"].includes(bare.slice(name.length));
}

// `1.00.2` is 1.0, `1.1.draft` is 1.1, and ExecuTorch's `TOSA-1` is 1.0.
function isVersion(text, name, mayLackMinor) {
  const isNumber = (part) => /^[0-9]+$/.test(part) && BigInt(part) < 2n ** 64n;
  const [major, minor = mayLackMinor ? "0" : "", ...rest] = text.split(/[.-]/);
  const isSame = (part, index) => isNumber(part) && BigInt(part) === BigInt(name.split(".")[index]);
  return [major, minor].every(isSame) && rest.every((part) => foldCase(part) === "draft" || isNumber(part));
}

// The profiles and extensions that a word names, or null. An alias such as `+mxfp` adds more after a `+`.
function featuresCalled(word, followsPlus) {
  const own = vocabulary.features.find(({ name, formerly }) => [name, ...formerly].some((one) => spells(word, one)));
  const plain = own ? [own.name] : vocabulary.aliases.find(({ name }) => spells(word, name))?.features;
  const isAfterPlus = ({ name }) => followsPlus && name.startsWith("+") && spells(word, name.slice(1));
  const more = vocabulary.aliases.find(isAfterPlus)?.features;
  return plain || more ? [...(plain ?? []), ...(more ?? [])] : null;
}

// The device that a word names, with the size if it names one.
function deviceCalled(word) {
  const isIt = (name) => spells(word, name);
  const family = vocabulary.devices.find(({ name, aliases }) => [name, ...aliases].some(isIt));
  const sized = vocabulary.devices.find(({ sizes }) => sizes.some(isIt));
  return family ? { device: family } : sized && { device: sized, size: sized.sizes.find(isIt) };
}

// An object with the word, and with one of `version`, `level`, `isAll`, `features` or `device` if it is known.
function meaning(word, followsPlus) {
  const version = vocabulary.versions.findIndex((name) => spells(word, name));
  const level = vocabulary.levels.findIndex(({ name }) => spells(word, name));
  const features = featuresCalled(word, followsPlus);
  if (version >= 0) return { word, version };
  if (level >= 0) return { word, level };
  if (spells(word, "all")) return { word, isAll: true };
  return features ? { word, features } : { word, ...deviceCalled(word) };
}

// In ExecuTorch's `TOSA-1.1+FP+u55` the device decides, and the words beside it are dropped.
function wordsOfGroup(group) {
  const words = group.split("+").flatMap((word, position) => (word ? [meaning(word, position > 0)] : []));
  return words.slice(1).some(({ device }) => device) ? words.filter(({ device }) => device) : words;
}

// An extension takes effect only beside a profile that owns it, and only from the version that added it.
const takesEffect = ({ version, named }, { name, since, owners }) =>
  named.has(name) && since <= version && owners.some((owner) => named.has(owner));

function everything(version) {
  const named = new Set(vocabulary.features.map(({ name }) => name));
  return vocabulary.features.filter((feature) => takesEffect({ version, named }, feature)).map(({ name }) => name);
}

// Returns `{ version, level, named, device, size }`, or throws a `TargetError`. One that names no
// profile has the rest of the target in its `target`.
function parseTarget(text) {
  const words = text.split(/[,\p{White_Space}]/u).flatMap(wordsOfGroup);
  const given = {};
  for (const one of words) {
    if (Object.keys(one).length === 1) {
      throw new TargetError(`unknown version, profile, extension or level \`${one.word}\``);
    }
    for (const key of ["version", "level", "device", "size"].filter((key) => key in one)) {
      if ((given[key] ??= one[key]) === one[key]) continue;
      throw new TargetError(`\`${one.word}\` is a second ${key === "size" ? "device" : key}; a target has one`);
    }
  }
  if (given.device) return deviceTarget(given, words);
  const version = given.version ?? vocabulary.versions.length - 1;
  const named = new Set(words.flatMap(({ isAll, features }) => (isAll ? everything(version) : (features ?? []))));
  const target = { version, level: given.level ?? 0, named };
  if (vocabulary.features.some(({ name, isProfile }) => isProfile && named.has(name))) return target;
  throw Object.assign(new TargetError("the target names no profile; add one, or `all` for everything"), { target });
}

// Other words may only repeat what the device has.
function deviceTarget({ device, size }, words) {
  const { version, level, features } = device;
  const isPart = (one) =>
    one.device || one.version === version || one.level === level || one.features?.every((name) => features.includes(name));
  const other = words.find((one) => !isPart(one));
  if (other) throw new TargetError(`the device has no \`${other.word}\`; a device is a whole target`);
  return { version, level, named: new Set(features), device: device.name, size };
}

// As `tosa-check` prints it.
function targetText({ version, level, named, device, size }) {
  const features = vocabulary.features.map(({ name }) => name).filter((name) => named.has(name));
  const levels = level > 0 ? [vocabulary.levels[level].name] : [];
  return size ?? device ?? [vocabulary.versions[version], ...features, ...levels].join(",");
}
