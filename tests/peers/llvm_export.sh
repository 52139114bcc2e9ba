#!/usr/bin/env bash
# Compiles `tosa-codegen export llvm --llvm 22` against LLVM 22's headers, and prints how LLVM's own
# table differs from it: `<` is an entry of LLVM's, `>` one of the export's.
#
# Needs g++ and Debian's libmlir-22-dev and llvm-22-dev. LLVM_PREFIX names another installation.
set -euo pipefail
cd "$(dirname "$0")/../.."

prefix=${LLVM_PREFIX:-/usr/lib/llvm-22}
theirs=$prefix/include/mlir/Dialect/Tosa/IR/TosaComplianceData.h.inc
for header in "$theirs" "$prefix/include/llvm/ADT/SmallVector.h"; do
  if [[ ! -f $header ]]; then
    echo "error: $header is missing; install libmlir-22-dev and llvm-22-dev, or set LLVM_PREFIX" >&2
    exit 2
  fi
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# entries TABLE OUTPUT
entries() {
  "${CXX:-g++}" -std=c++17 -Wall -Werror -isystem "$prefix/include" -DTABLE="\"$1\"" \
    tests/peers/llvm_table.cpp -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lMLIR -lLLVM \
    -o "$scratch/print"
  "$scratch/print" | LC_ALL=C sort >"$2"
}

cargo run -q -p tosa-codegen -- export llvm --llvm 22 >"$scratch/export.h.inc"
entries "$scratch/export.h.inc" "$scratch/ours"
entries "$theirs" "$scratch/theirs"

diff "$scratch/theirs" "$scratch/ours" | grep '^[<>]' || true
shared=$(LC_ALL=C comm -12 "$scratch/theirs" "$scratch/ours" | wc -l)
echo "The export compiles. It has $(wc -l <"$scratch/ours") entries, LLVM's table has" \
  "$(wc -l <"$scratch/theirs"), and $shared are the same."
