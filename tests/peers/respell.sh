#!/usr/bin/env bash
# Rewrites each model of tests/fixtures/models in the generic form, in LLVM 24's spelling and as a
# .tosa file, into tests/fixtures/respelled, and writes the bytecode of tests/fixtures/bytecode.
# Needs mlir-opt-22, tosa-opt, tosa-translate and iree-opt.
set -euo pipefail
cd "$(dirname "$0")/../fixtures/respelled"
for model in ../models/*.mlir; do
  name=$(basename "$model" .mlir)
  mlir-opt-22 "$model" --mlir-print-op-generic -o "$name.generic.mlir"
  tosa-opt "$name.generic.mlir" -o "$name.llvm24.mlir"
  tosa-translate --serialize "$name.llvm24.mlir" -o "$name.tosa"
done

cd ../bytecode
write=(--emit-bytecode --allow-unregistered-dialect
  --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false)
for name in classifier stateful; do
  mlir-opt-22 "../models/$name.mlir" "${write[@]}" -o "$name.llvm22.mlirbc"
  tosa-opt "../respelled/$name.generic.mlir" "${write[@]}" -o "$name.llvm24.mlirbc"
done
for version in 0 3; do
  mlir-opt-22 ../models/stateful.mlir "${write[@]}" --emit-bytecode-version=$version \
    -o "stateful.version$version.mlirbc"
done
mlir-opt-22 hosted.mlir "${write[@]}" -o hosted.llvm22.mlirbc
tosa-opt recent.mlir "${write[@]}" -o recent.llvm24.mlirbc
iree-opt ../spirv/module.mlir "${write[@]}" -o module.iree.mlirbc
