#!/usr/bin/env bash
# Uses the last commit from outside the checkout: as a dependency, installed, packaged and edited.
#
#   tests/install.sh [tables|library|git|packages|edits|moved|wheel|sdist|pip_git|hook]...
#
# Each part compiles the crates afresh, which is why `cargo test` leaves this out. Set
# CARGO_TARGET_DIR to keep the compiled dependencies between runs.
set -euo pipefail

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'forget_our_crates; rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
# The workspace's own setting, so that the crates outside it share its compiled dependencies.
export CARGO_PROFILE_DEV_DEBUG=false
# pip's builds are debug builds, as the others are.
export SETUPTOOLS_RUST_CARGO_PROFILE=dev PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
export CARGO_TERM_COLOR=never

crates=(tosa-spec tosa-codegen tosa-tables tosa-compliance)
clone=$work/clone
fixtures=$clone/tests/fixtures/install

# Cargo takes two copies of a workspace for one, and would pass off one part's build as another's.
forget_our_crates() {
  cargo clean --quiet --manifest-path "$checkout/Cargo.toml" "${crates[@]/#/--package=}"
}

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS TEXT COMMAND...: the command ends with STATUS, and its output holds TEXT.
expect() {
  local status=$1 text=$2 actual=0
  shift 2
  output=$("$@" 2>&1) || actual=$?
  [[ $actual == "$status" && $output == *"$text"* ]] ||
    fail "\`$*\` should end with $status and print \`$text\`; it ended with $actual:"$'\n'"$output"
}

# enter_crate PROGRAM DEPENDENCY: makes a crate of one fixture and one line of dependencies.
enter_crate() {
  mkdir -p "$work/$1/src"
  cd "$work/$1"
  cp "$fixtures/$1.rs" src/main.rs
  cp "$clone/Cargo.lock" .
  printf '[package]\nname = "uses-%s"\nedition = "2024"\n\n[dependencies]\n%s\n' "$1" "$2" >Cargo.toml
}

dependencies() {
  cargo tree --quiet --prefix none | tail -n +2 | cut -d ' ' -f 1 | sort -u
}

expect_working_command() {
  expect 0 'passes 1.0,pro_int' "$1" validate --target 1.0,pro_int "$fixtures/add_i32.mlir"
  expect 1 'no target allows add on i8' "$1" validate "$fixtures/add_i8.mlir"
}

python_tool() {
  [[ -d $work/tools ]] || {
    python3 -m venv "$work/tools"
    "$work/tools/bin/pip" install --constraint "$clone/tests/python/requirements.txt" build pre-commit
  }
  "$work/tools/bin/$1" "${@:2}"
}

# expect_working_package REQUIREMENT: pip installs it in a fresh environment, where it checks and
# fixes models.
expect_working_package() {
  local bin=$work/venv/bin
  local script='import sys, tosa_compliance
report = tosa_compliance.Checker("ethos-u55").validate(sys.argv[1])
report.raise_for_verdict()
print(report)'
  cd "$work"
  python3 -m venv --clear venv
  "$bin/pip" install "$1"
  [[ $(head -c 2 "$bin/tosa-check") != '#!' ]] || fail "the command is a script"
  expect_working_command "$bin/tosa-check"
  expect 0 'passes ethos-u55' "$bin/tosa-check" validate --target ethos-u55 "$fixtures/fits_u55.pte"
  expect 1 'error[device]' "$bin/tosa-check" validate --target ethos-u55 "$fixtures/exceeds_u55.pte"
  expect 0 'passes ethos-u55-128' "$bin/tosa-check" validate "$clone/tests/fixtures/containers/vela.pte"
  expect 0 '' "$bin/tosa-check" fix "$clone/tests/fixtures/models/classifier.mlir" -o fixed.tosa
  expect 0 passes "$bin/tosa-check" validate fixed.tosa
  expect 0 'passes ethos-u55' "$bin/python" -c "$script" "$fixtures/fits_u55.pte"
  expect 1 'ComplianceError: ' "$bin/python" -c "$script" "$fixtures/exceeds_u55.pte"
  [[ $output == *'error[device]'* ]] || fail "the exception lacks the finding:"$'\n'"$output"
}

part_tables() {
  enter_crate tables "tosa-tables = { path = '$clone/generated', features = ['generate'] }"
  expect 0 'need the bf16 extension' cargo run --quiet
  enter_crate tables "tosa-tables = { path = '$clone/generated' }"
  expect 0 'need the bf16 extension' cargo run --quiet
  [[ $(dependencies) == tosa-tables ]] || fail "the tables bring more: $(dependencies)"

  enter_crate allows "tosa-tables = { path = '$clone/generated' }"
  printf '[features]\nask = []\n\n[profile.release]\nstrip = true\n' >>Cargo.toml
  local program=$CARGO_TARGET_DIR/release/uses-allows before growth
  expect 0 true cargo run --quiet --release
  before=$(wc -c <"$program")
  expect 0 true cargo run --quiet --release --features ask -- add i32 1.0,pro_int
  growth=$(($(wc -c <"$program") - before))
  echo "Op::allows adds $growth bytes"
  ((growth <= 100000)) || fail "that is more than 100 kB"
  if grep -aq 'each must be at least 1' "$program"; then fail "Op::allows links a rule"; fi
}

part_library() {
  enter_crate library "tosa-compliance = { path = '$clone/runtime', default-features = false }"
  expect 0 'no target allows add on i8' cargo run --quiet <"$fixtures/add_i8.mlir"
  if dependencies | grep -E '^(clap|tosa-codegen)'; then
    fail "the bare library brings the command's or the generator's dependencies"
  fi
}

part_git() {
  cargo install --quiet --debug --locked --root "$work/git" --git "file://$clone" tosa-compliance
  expect_working_command "$work/git/bin/tosa-check"
}

part_packages() {
  local crate version patches=()
  cd "$clone"
  cargo package --quiet --no-verify "${crates[@]/#/--package=}"
  version=$(cargo pkgid --package tosa-spec)
  for crate in "${crates[@]}"; do
    mkdir "$work/$crate"
    tar -xzf "$CARGO_TARGET_DIR/package/$crate-${version##*[#@]}.crate" -C "$work/$crate" --strip-components 1
    cmp "$clone/LICENSE" "$work/$crate/LICENSE" || fail "$crate lacks the licence"
    [[ -s $work/$crate/README.md ]] || fail "$crate lacks a README"
  done
  # The unpacked crates stand in for the registry's.
  for crate in tosa-spec tosa-codegen tosa-tables; do
    patches+=(--config "patch.crates-io.$crate.path='$work/$crate'")
  done
  cd "$work/tosa-compliance"
  cargo install --quiet --debug --root "$work/packages" --path . "${patches[@]}"
  expect_working_command "$work/packages/bin/tosa-check"
}

part_edits() {
  local check=$CARGO_TARGET_DIR/debug/tosa-check add=spec/ops/elementwise-binary/add.toml
  local build=(cargo build --locked --package tosa-compliance)
  cd "$clone"
  expect 0 Finished "${build[@]}"
  expect_working_command "$check"
  expect 0 Finished "${build[@]}"
  [[ $output != *Compiling* ]] || fail "a build with no edit compiled again:"$'\n'"$output"

  # By itself, since no file that the last build read has changed.
  expect 1 'no TOSA operator `squeeze_pairs`' "$check" validate tests/fixtures/replays/squeeze_pairs.mlir
  cp tests/fixtures/replays/squeeze_pairs.toml spec/ops/tensor/
  expect 0 Finished "${build[@]}"
  expect 0 '(3 operations)' "$check" validate tests/fixtures/replays/squeeze_pairs.mlir

  printf '\n[[supports]]\nall_of = ["pro_int"]\ntuples = [["i8"]]\n' >>"$add"
  expect 0 Finished "${build[@]}"
  expect 0 passes "$check" validate "$fixtures/add_i8.mlir"

  printf '\n[[supports]]\nall_of = ["int61"]\ntuples = [["i16"]]\n' >>"$add"
  expect 101 "$add:$(($(wc -l <"$add") - 1)):" "${build[@]}"
  [[ $output == *'all_of = ["int61"]'* ]] || fail "the source line is not shown:"$'\n'"$output"

  git checkout --quiet spec
  git clean --quiet --force spec
}

part_moved() {
  local build=(cargo build --locked --package tosa-spec --target-dir target)
  git clone --quiet "$clone" "$work/before"
  cd "$work/before"
  expect 0 Finished "${build[@]}"
  mv "$work/before" "$work/after"
  cd "$work/after"
  # The library is compiled again, from the list of files that the build script wrote before the move.
  touch spec/src/lib.rs
  expect 0 Finished "${build[@]}"
}

part_wheel() {
  cd "$clone"
  python_tool pip wheel --wheel-dir "$work/dist" .
  expect_working_package "$work"/dist/*-abi3-*.whl
}

part_sdist() {
  cd "$clone"
  python_tool pyproject-build --sdist --outdir "$work/dist" >/dev/null
  expect_working_package "$work"/dist/*.tar.gz
}

part_pip_git() {
  expect_working_package "git+file://$clone"
}

part_hook() {
  export PRE_COMMIT_HOME=$work/pre-commit
  git init --quiet "$work/hook"
  cd "$work/hook"
  cp "$fixtures/add_i8.mlir" .
  git add .
  expect 1 'no target allows add on i8' python_tool pre-commit try-repo "$clone" --all-files
}

git clone --quiet "$checkout" "$clone"
cd "$work"
(($#)) || set -- tables library git packages edits moved wheel sdist pip_git hook
for part; do
  [[ $(type -t "part_$part") == function ]] || fail "there is no part \`$part\`"
  started=$SECONDS
  forget_our_crates
  ("part_$part")
  echo "ok: $part ($((SECONDS - started)) s)"
done
