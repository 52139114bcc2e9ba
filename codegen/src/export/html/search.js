// The search. A type, a profile, an extension or a device finds lines; any other word finds operators.

// `EXT-INT16`, `tosa.conv2d` and `!tosa.mxint8` without what their writers add.
const folded = (word) => foldName(word).replace(/^(ext_|tosa_|!?(spirv\.)?tosa\.)(?=.)/, "");

// A map from each folded spelling to all that it names.
function spellings(entries) {
  const map = new Map();
  for (const [spelling, names] of entries) map.set(folded(spelling), [...(map.get(folded(spelling)) ?? []), ...names]);
  return map;
}

const typeSpellings = spellings(Object.entries(vocabulary.types));
const featureSpellings = spellings([
  ...vocabulary.features.flatMap(({ name, formerly }) => [name, ...formerly].map((one) => [one, [name]])),
  ...vocabulary.aliases.map(({ name, features }) => [name, features]),
]);
const deviceSpellings = spellings(
  vocabulary.devices.flatMap(({ name, aliases, sizes }, index) =>
    [name, ...aliases, ...sizes].map((one) => [one, [devices[index]]]),
  ),
);

// The names that `word` spells, or else those whose spellings it begins.
function meant(called, word, isWhole) {
  const whole = called.get(word) ?? called.get(word.replace(/_t$/, ""));
  if (isWhole || word.length < 2) return whole ?? [];
  return [...called].filter(([spelling]) => spelling.startsWith(word)).flatMap(([, names]) => names);
}

function parseSearch(text) {
  return words(text).map((written) => {
    const word = folded(written);
    const isWhole = [typeSpellings, featureSpellings, deviceSpellings].some((called) => meant(called, word, true).length);
    // `EXT-INT16` is the extension and `int16_t` the type; `int16` is both.
    const types = /^ext[-_]/i.test(written) ? [] : meant(typeSpellings, word, isWhole);
    const features = word.endsWith("_t") ? [] : meant(featureSpellings, word, isWhole);
    const devices = [...new Set(meant(deviceSpellings, word, isWhole))];
    return { word, isWhole, types, features, devices, isType: isWhole && types.length > 0 };
  });
}

const findsOperator = (term, operator) =>
  !term.isType &&
  (operator.names.some((name) => name.includes(term.word)) ||
    (!term.isWhole && operator.keywords.some((word) => word.startsWith(term.word))));

const findsLine = (term, line, ways) =>
  term.types.some((type) => line.types.includes(type)) ||
  term.devices.some((device) => line.kind !== "legacy" && waysOn(device, line).length > 0) ||
  term.features.some((feature) => ways.some((way) => way.includes(feature)));
