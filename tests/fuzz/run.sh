#!/usr/bin/env bash
# Fuzzes with libFuzzer: run.sh mlir|bytecode|flatbuffer|spv|vgf|pte|fix|rule [SECONDS]
# More seeds may be put in target/corpus/NAME. An input that fails is saved in target/.
set -euo pipefail
cd "$(dirname "$0")"
name=${1:?give mlir, bytecode, flatbuffer, spv, vgf, pte, fix or rule}
corpus=target/corpus/$name
mkdir -p "$corpus"
case $name in
  mlir) program=model; find ../fixtures -name '*.mlir' -exec cp -t "$corpus" {} + ;;
  bytecode) program=model; cp ../fixtures/bytecode/*.mlirbc "$corpus" ;;
  flatbuffer) program=model; cp ../fixtures/respelled/*.tosa "$corpus" ;;
  spv | vgf | pte) program=model; cp ../fixtures/containers/*."$name" "$corpus" ;;
  fix) program=fix; cp ../fixtures/{fix,models,older,respelled}/* ../fixtures/bytecode/*.mlirbc "$corpus" ;;
  rule) program=rule; split -l 4 ../fixtures/rules.txt "$corpus/seed-" ;;
  *) echo "no fuzzer is called $name" >&2; exit 2 ;;
esac

host=$(rustc --print host-tuple)
coverage=-Cllvm-args=-sanitizer-coverage
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module $coverage-level=4 $coverage-inline-8bit-counters \
  $coverage-pc-table $coverage-trace-compares" \
  cargo build --quiet --release --target "$host" --target-dir target --bin "$program"
"target/$host/release/$program" "$corpus" -artifact_prefix=target/ -max_len=8192 -timeout=10 \
  -max_total_time="${2:-600}" -print_final_stats=1
