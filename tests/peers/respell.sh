#!/usr/bin/env bash
# Rewrites each model of tests/fixtures/models in the generic form, in LLVM 24's spelling and as a
# .tosa file, into tests/fixtures/respelled. Needs mlir-opt-22, tosa-opt and tosa-translate.
set -euo pipefail
cd "$(dirname "$0")/../fixtures/respelled"
for model in ../models/*.mlir; do
  name=$(basename "$model" .mlir)
  mlir-opt-22 "$model" --mlir-print-op-generic -o "$name.generic.mlir"
  tosa-opt "$name.generic.mlir" -o "$name.llvm24.mlir"
  tosa-translate --serialize "$name.llvm24.mlir" -o "$name.tosa"
done
