#!/usr/bin/env python3
"""Writes every MLIR file of some folders as bytecode, and compares its findings with its text's.

Each peer writes what it can, with its verifier off. Exits with 1 if any report differs.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WRITE = [
    "--emit-bytecode",
    "--allow-unregistered-dialect",
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=false",
]
# The model's own target, or else everything; then one with a level, and one that most models fail.
TARGETS: list[list[str]] = [[], ["-t", "1.1,all,8k"], ["-t", "1.0,pro_int"]]
FILES_PER_RUN = 500

Outcome = tuple[str, int, list[str]]


def written(peer: str, model: Path, directory: Path) -> Path | None:
    """The model as bytecode, unless the peer cannot write it. An earlier attempt is kept."""
    path = directory / Path(peer).name / model.resolve().relative_to("/").with_suffix(".mlirbc")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        run = subprocess.run([peer, model, *WRITE], capture_output=True, check=False)
        path.write_bytes(run.stdout if run.returncode == 0 else b"")
    return path if path.stat().st_size > 0 else None


def outcome(report: dict[str, Any]) -> Outcome:
    """What must agree. Bytecode has no lines, and no names for its values."""
    findings = [
        f"{severity}: {finding['rule']}: {finding['message']}"
        for severity in ("findings", "warnings")
        for finding in report[severity]
    ]
    unnamed = [re.sub(r"%[\w.$#-]+", "an operand", finding) for finding in findings]
    return report["verdict"], report["operators"], sorted(unnamed)


def outcomes(checker: Path, target: list[str], files: list[Path]) -> Iterator[Outcome]:
    for start in range(0, len(files), FILES_PER_RUN):
        some = files[start : start + FILES_PER_RUN]
        command: list[str | Path] = [checker, "validate", "--format", "json", *target, *some]
        run = subprocess.run(command, capture_output=True, check=False)
        lines = run.stdout.splitlines()
        if len(lines) != len(some):
            sys.exit(f"{checker} gave {len(lines)} reports for {len(some)} files: {run.stderr!r}")
        yield from (outcome(json.loads(line)) for line in lines)


def compare(checker: Path, peer: str, models: list[Path], directory: Path) -> int:
    """Prints each model whose reports differ, and returns how many do."""
    pairs = {model: path for model in models if (path := written(peer, model, directory))}
    if not pairs:
        sys.exit(f"{peer} wrote none of the {len(models)} files")
    different: set[Path] = set()
    for target in TARGETS:
        texts = outcomes(checker, target, list(pairs))
        codes = outcomes(checker, target, list(pairs.values()))
        for model, text, code in zip(pairs, texts, codes, strict=True):
            if text != code and model not in different:
                different.add(model)
                print(f"{model}, by {peer}, {' '.join(target)}")
                for form, own, other in (("text", text, code), ("bytecode", code, text)):
                    print(f"  {form}: {own[0]}, {own[1]} operators")
                    for finding in sorted(set(own[2]) - set(other[2]))[:3]:
                        print(f"    {finding}")
    print(f"{peer} wrote {len(pairs)} of {len(models)} files; {len(different)} differ")
    return len(different)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/tosa-check")
    parser.add_argument("--peer", action="append", help="default: mlir-opt-22 and tosa-opt")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the bytecode between runs")
    arguments = parser.parse_args()
    arguments.bin = arguments.bin.resolve()
    peers = arguments.peer or ["mlir-opt-22", "tosa-opt"]
    for program in [*peers, arguments.bin]:
        if not shutil.which(program):
            sys.exit(f"{program} is not installed")
    models = sorted(model for folder in arguments.folders for model in folder.rglob("*.mlir"))
    with tempfile.TemporaryDirectory() as temporary:
        directory = arguments.keep or Path(temporary)
        different = sum(compare(arguments.bin, peer, models, directory) for peer in peers)
    sys.exit(1 if different else 0)


if __name__ == "__main__":
    main()
