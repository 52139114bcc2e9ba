#!/usr/bin/env python3
"""Compare the verdicts of tosa-check, LLVM and Arm's reference model on labelled models.

Without LABELS the models are the examples in spec/. Each line of LABELS has, between tabs, a path
relative to it, a target, `pass` or `fail`, and the name of the fault. LLVM gets the MLIR text and
the reference model the .tosa files. Needs tosa-check, tosa-codegen, tosa-opt and
tosa_reference_model on PATH.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

SPEC = Path(__file__).resolve().parents[2] / "spec"
TOOLS = ("tosa-check", "tosa-codegen", "tosa-opt", "tosa_reference_model")
PROFILES = list(tomllib.loads((SPEC / "spec.toml").read_text())["profiles"])
EXTENSIONS = list(tomllib.loads((SPEC / "extensions.toml").read_text())["extensions"])


@dataclass
class Case:
    path: Path
    target: str
    is_valid: bool
    name: str


def examples(directory: Path) -> list[Case]:
    text = subprocess.check_output(["tosa-codegen", "export", "examples", "--spec", SPEC], text=True)
    cases: list[Case] = []
    for index, chunk in enumerate(text.split("\n// -----\n")):
        _, operator, verb, rule, target = chunk.split("\n")[0].split()
        (path := directory / f"{index}.mlir").write_text(chunk)
        cases.append(Case(path, target, verb != "breaks", f"{operator} {rule}"))
    return cases


def labelled(labels: Path) -> list[Case]:
    rows = (line.split("\t") for line in labels.read_text().splitlines())
    return [
        Case(labels.parent / path, target, verdict == "pass", f"{Path(path).name.split('_')[0]} {fault}")
        for path, target, verdict, fault in rows
    ]


def passes(tool: str, *arguments: str | Path) -> bool:
    # On a fault the reference model starts gdb for a backtrace, if it finds one, which takes seconds.
    done = subprocess.run([shutil.which(tool) or tool, *arguments], env={"PATH": ""}, capture_output=True)
    return done.returncode == 0


def ours(case: Case) -> bool:
    return passes("tosa-check", "validate", "--target", case.target, case.path)


def llvm(case: Case) -> bool:
    words = case.target.split(",")
    profiles, extensions = (",".join(name for name in names if name in words or "all" in words) for names in (PROFILES, EXTENSIONS))
    target = f"specification_version={'1.0' if '1.0' in words else '1.1.draft'} level={'8k' if '8k' in words else 'none'} profiles={profiles}"
    target += f" extensions={extensions}" if extensions else ""
    return passes("tosa-opt", case.path, f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment", "-o", "/dev/null")


def reference(case: Case) -> bool:
    level = "EIGHTK" if "8k" in case.target.split(",") else "NONE"
    unused = ["--ifm_name=x", "--ifm_file=x", "--ofm_name=y", "--ofm_file=y"]
    return passes("tosa_reference_model", "--tosa_file", case.path, "--validate_only=1", f"--tosa_level={level}", *unused)


def tally(name: str, judge: Callable[[Case], bool], cases: list[Case], is_verbose: bool) -> None:
    if not cases:
        return
    wrong = [case for case in cases if judge(case) != case.is_valid]
    valid, refused = (sum(case.is_valid for case in group) for group in (cases, wrong))
    print(f"| {name} | {cases[0].path.suffix} | {valid - refused} of {valid} | {len(cases) - valid - len(wrong) + refused} of {len(cases) - valid} |")
    if is_verbose:
        for (is_valid, fault), count in sorted(Counter((case.is_valid, case.name) for case in wrong).items()):
            print(f"    {'refused' if is_valid else 'missed'} {count}: {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path, nargs="?", metavar="LABELS")
    parser.add_argument("--verbose", action="store_true", help="list each wrong verdict")
    arguments = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as directory:
        cases = labelled(arguments.labels) if arguments.labels else examples(Path(directory))
        print("| Program | Files | Valid ones passed | Faulty ones refused |\n|---|---|---|---|")
        for suffix, name, peer in ((".mlir", "tosa-opt", llvm), (".tosa", "tosa_reference_model", reference)):
            files = [case for case in cases if case.path.suffix == suffix]
            tally("tosa-check", ours, files, arguments.verbose)
            tally(name, peer, files, arguments.verbose)


if __name__ == "__main__":
    main()
