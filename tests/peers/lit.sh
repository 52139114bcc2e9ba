#!/usr/bin/env bash
# Exports the lit tests, and runs each file by its own RUN line. The arguments go to
# `tosa-codegen export tests --lit`, as in `tests/peers/lit.sh --exhaustive --op matmul_t`.
#
# Needs lit and tosa-opt on PATH. MLIR_OPT names another build.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo run -q -p tosa-codegen -- export tests --lit --out "$scratch" "$@"
lit --succinct --verbose -Dmlir-opt="${MLIR_OPT:-tosa-opt}" "$scratch"
