# gather and scatter move runs of rows, whose length is a new input that may be left out.

for name in gather scatter; do
  file=$(operator $name)
  edit "$file" '^include = \["indices"\]' 'include = ["row_runs"]'
  edit "$file" '\["N", "W", "C"\]' '["N", "W * row_count", "C"]'
  edit "$file" '^\n\[outputs\]' \
    $'row_count = { type = "i32", shape = [1], constant = true, default = 1, since = "1.1" }\n\n[outputs]'
done
rm shared/indices.toml

edit "$(operator scatter)" '"W <= K"' '"W * row_count <= K"'
edit "$(operator scatter)" '\{W\} rows are' '{W * row_count} rows are'
cat >>"$(operator scatter)" <<'TOML'

[[rules]]
id = "runs-apart"
kind = "attribute"
require = """
  row_count == 1
  || all(0..N * W, |a| all(a / W * W..a, |b| abs(values(indices)[a] - values(indices)[b]) >= row_count))"""
message = "two runs of {row_count} rows share a row"
passes = { indices = "1x2 = [[3, 1]]", input = "1x4x3", row_count = 2 }
breaks = { indices = "1x2 = [[2, 1]]" }
TOML
