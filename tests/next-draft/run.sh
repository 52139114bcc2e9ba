#!/usr/bin/env bash
# Rehearses the changes that Arm has announced for the next draft, on a copy of the checkout.
#
# Each numbered file beside this one edits only TOML. After it, `generate` and a refresh of the
# snapshots must be all that `cargo test --workspace` needs. With --together, the tests run once,
# after the last change. Needs git and perl.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(git -C "$here" rev-parse --show-toplevel)
[[ $# == 0 || $* == --together ]] || { echo "usage: $0 [--together]" >&2; exit 2; }

# The copy keeps its place, so that a second run reuses the build.
work=$root/target/next-draft
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
rm -rf "$work/copy"
mkdir -p "$work/copy"
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --files-from - -cf - | tar -C "$work/copy" -xmf -
cd "$work/copy"
git init --quiet
git add --all

# The command reads spec/ as it runs, so one build serves every change.
cargo build --quiet -p tosa-codegen
codegen=$work/tosa-codegen
cp "$CARGO_TARGET_DIR/debug/tosa-codegen" "$codegen"

# edit FILE PATTERN REPLACEMENT: replaces each match of a Perl pattern, of which there must be one.
edit() {
  PATTERN=$2 REPLACEMENT=$3 perl -0pi -e \
    's/$ENV{PATTERN}/$ENV{REPLACEMENT}/gm or die "$ARGV has no `$ENV{PATTERN}`\n"' "$1"
}

# prepend FILE LINE
prepend() {
  edit "$1" '\A' "$2"$'\n'
}

# operator NAME: its file.
operator() {
  echo ops/*/"$1".toml
}

refresh_and_test() {
  INSTA_UPDATE=always cargo test --quiet --workspace --no-fail-fast
}

for change in "$here"/[0-9]-*.sh; do
  echo "== $(basename "$change" .sh)"
  # shellcheck source=/dev/null
  (cd spec && source "$change")
  "$codegen" check
  "$codegen" generate
  (($#)) || refresh_and_test
  git diff --name-status
  git ls-files --others --exclude-standard | sed 's/^/A\t/'
  git add --all
done
((!$#)) || { refresh_and_test && git diff --name-status; }
