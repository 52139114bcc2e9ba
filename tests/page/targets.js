// Checks that the reference page reads each target of a table as the checker does.
//
//   node tests/page/targets.js PAGE TABLE
//
// PAGE is from `tosa-codegen export html`, and TABLE from the program `target-table`.

const assert = require("node:assert");
const fs = require("node:fs");
const vm = require("node:vm");

const [page, table] = process.argv.slice(2).map((path) => fs.readFileSync(path, "utf8"));
const parser = fs.readFileSync(`${__dirname}/../../codegen/src/export/html/parse.js`, "utf8");
assert(page.includes(parser), "the page has another parser");

const entities = { "&quot;": '"', "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const vocabulary = JSON.parse(page.match(/data-vocabulary="(.*?)"/)[1].replace(/&\w+;/g, (name) => entities[name]));
const read = vm.runInNewContext(`${parser}; (text) => targetText(parseTarget(text))`, { vocabulary });

function answer(text) {
  try {
    return read(text);
  } catch (error) {
    return `error: ${error.message}`;
  }
}

const lines = table.split("\n").filter(Boolean).map((line) => line.split("\t"));
const misses = lines.filter(([text, expected]) => answer(text) !== expected);
for (const [text, expected] of misses.slice(0, 20)) console.error(`${text}\n  checker: ${expected}\n  page:    ${answer(text)}`);
const refused = lines.filter(([, expected]) => expected.startsWith("error")).length;
assert(refused > 0 && refused < lines.length, "the table lacks good targets or bad ones");
assert.equal(misses.length, 0, `${misses.length} of ${lines.length} targets are read in another way`);
console.log(`ok: ${lines.length} targets, of which ${refused} are refused`);
