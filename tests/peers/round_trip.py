#!/usr/bin/env python3
"""Write valid .tosa files again through each writer, and check that nothing has changed.

Each file goes to .tosa, and to MLIR text and from there to .tosa. All must have the same findings,
`fix` must leave its own output as it is, and the reference model must give the same bits where it
runs the original. With --open, tosa-opt must also read the .tosa and the text, and LLVM 22 the text
of a model that passes 1.0.

Needs tosa-tools, and on PATH: tosa-check and tosa_reference_model; for --open, tosa-opt and mlir-opt-22.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import reference

KINDS = ("small", "extreme")


class Failed(Exception):
    pass


def run(*command: str | Path, text: str = "", allowed: int = 0) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if not 0 <= done.returncode <= allowed:
        raise Failed(f"{command[0]} {command[1]}: {(done.stderr or done.stdout)[:600]}")
    return done.stdout


def findings(models: list[Path], *options: str) -> list[tuple[str, list[str]]]:
    """The target and the findings of each."""
    lines = run(
        "tosa-check", "validate", "--format=json", *options, *models, allowed=1
    ).splitlines()
    reports = map(json.loads, lines)
    return [(it["target"], sorted(one["message"] for one in it["findings"])) for it in reports]


def check(model: Path, folder: Path, opens: bool) -> str:
    [(target, faults)] = findings([model])
    if faults:
        return "not valid"
    direct, text, indirect = folder / "direct.tosa", folder / "text.mlir", folder / "indirect.tosa"
    is_static = all(-1 not in tensor.shape for tensor in reference.signature(model)[0])
    steps = [(model, direct), (model, text), (text, indirect)][: 2 + is_static]
    for source, written in steps:
        again = written.with_stem("again")
        run("tosa-check", "fix", "-t", target, source, "-o", written)
        run("tosa-check", "fix", "-t", target, written, "-o", again)
        if again.read_bytes() != written.read_bytes():
            raise Failed(f"fix changes its own {written.name}")
    # The narrow targets give most models some findings to keep.
    for other in (target, "1.0,pro_int,8k", "1.0,pro_fp,8k"):
        original, *written_again = findings([model, *(it for _, it in steps)], "-t", other)
        for _, found in written_again:
            # An output that is an input gets an `identity`, which fails wherever its type does.
            is_failing = bool(original[1])
            added = {it for it in found if is_failing and it.startswith("identity on ")}
            if differences := (set(found) ^ set(original[1])) - added:
                raise Failed(f"for {other} the findings differ in {differences}")
    if opens:
        run("tosa-opt", f"--tosa-deserialize=tosa-flatbuffer-filename={direct}", text="module {}")
        run("tosa-opt", text)
        if not findings([text], "-t", "1.0,all")[0][1]:
            run("mlir-opt-22", text)
    try:
        for _, written in steps:
            if written.suffix == ".tosa":
                reference.compare(model, written, kinds=KINDS)
    except reference.NotRun:
        return "the same findings; the reference model does not run it"
    return "the same findings and bits"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--open", type=int, default=0, metavar="N", help="for one model in N")
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    for index, model in enumerate(arguments.models):
        with tempfile.TemporaryDirectory() as folder:
            try:
                opens = arguments.open > 0 and index % arguments.open == 0
                outcomes[check(model, Path(folder), opens)] += 1
            except (Failed, reference.Different) as error:
                outcomes["FAILED"] += 1
                print(f"{model}: {error}", flush=True)
    for outcome, count in outcomes.most_common():
        print(f"{count:6} {outcome}")
    sys.exit(outcomes["FAILED"] > 0)


if __name__ == "__main__":
    main()
