// The search. A type, a profile or an extension finds lines; any other word finds operators.

// The names that `word` spells, or else those whose spellings it begins.
function meant(called, word, isWhole) {
  const whole = called.get(word) ?? called.get(word.replace(/_t$/, ""));
  if (isWhole || word.length < 2) return whole ?? [];
  return [...called].filter(([spelling]) => spelling.startsWith(word)).flatMap(([, names]) => names);
}

function parseSearch(text) {
  return words(text).map((written) => {
    const word = folded(written);
    const isWhole = [typesCalled, featuresCalled].some((called) => meant(called, word, true).length);
    // `EXT-INT16` is the extension and `int16_t` the type; `int16` is both.
    const types = /^ext[-_]/i.test(written) ? [] : meant(typesCalled, word, isWhole);
    const features = word.endsWith("_t") ? [] : meant(featuresCalled, word, isWhole);
    return { word, isWhole, types, features, isType: isWhole && types.length > 0 };
  });
}

const findsOperator = (term, operator) =>
  !term.isType &&
  (operator.names.some((name) => name.includes(term.word)) ||
    (!term.isWhole && operator.keywords.some((word) => word.startsWith(term.word))));

const findsLine = (term, line, ways) =>
  term.types.some((type) => line.types.includes(type)) ||
  term.features.some((feature) => ways.some((way) => way.includes(feature)));
