#!/usr/bin/env bash
# Compiles the header of `tosa-codegen export cpp`, and checks it against `export rows`: for the
# specification, and for a vendor's overlay. Needs g++, or CXX.
set -euo pipefail
cd "$(dirname "$0")/../.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
compile=("${CXX:-g++}" -std=c++17 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -I "$work")

export_as() {
  cargo run --quiet --locked --package tosa-codegen -- export "$@"
}

# check OPTION...: with these options of `export`.
check() {
  export_as cpp "$@" >"$work/tosa_tables.h"
  "${compile[@]}" tests/cpp/check_rows.cpp -o "$work/check_rows"
  export_as rows "$@" >"$work/rows.tsv"
  for device in $("$work/check_rows" --devices); do
    export_as rows --target "$device" "$@" >"$work/$device.tsv"
  done
  "$work/check_rows" "$work"
}

check
"${compile[@]}" -fsyntax-only tests/cpp/static_asserts.cpp

# The manual's example, which also shows that the header brings no code to run before main.
sed -n '/^```cpp$/,/^```$/{/^```/!p}' docs/cpp.md >"$work/example.cpp"
"${compile[@]}" -c "$work/example.cpp" -o "$work/example.o"
nm "$work/example.o" >"$work/symbols"
if grep -E '_GLOBAL__sub_I|__cxa_guard|_Zn[wa]m' "$work/symbols"; then
  echo "error: the header has a static initializer, or allocates" >&2
  exit 1
fi
"${compile[@]}" "$work/example.o" -o "$work/example"
[[ $("$work/example") == 'add int16' ]]

check --overlay tests/vendor-example/overlay --overlay tests/fixtures/sum-pool

export_as cpp --target ethos-u55 >"$work/tosa_tables.h"
"${compile[@]}" -fsyntax-only -x c++ "$work/tosa_tables.h"
