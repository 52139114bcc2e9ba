#!/usr/bin/env python3
"""Converts each valid TOSA 1.0 file of a labelled folder to .vgf, and compares the two.

usage: vgf.py [--bin PATH] [--converter PATH] FOLDER
FOLDER has a labels.tsv: file, target, verdict, fault. Needs Arm's model converter
(pip install ai-ml-sdk-model-converter). Fails if a .vgf does not pass its source's target, or if
`requires` differs in a way that docs/containers.md does not explain.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def outcome(program: str, source: Path, converted: Path, target: str) -> str:
    """Starts with `!` if it is a failure."""
    command: list[str | Path] = [program, "validate", "--target", target, converted]
    if subprocess.run(command, capture_output=True, check=False).returncode != 0:
        return "! does not pass"
    command = [program, "requires", "--format", "json", source, converted]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    before, after = (json.loads(line)["requires"] for line in lines)
    if before == after:
        return "passes, and requires agrees"
    if {needed.replace(",int4", "") for needed in before} <= set(after):
        return "passes, and needs no int4: the converter stores i4 as i8"
    return f"! requires {after}, not {before}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--bin", default="target/debug/tosa-check")
    parser.add_argument("--converter", default="model-converter")
    arguments = parser.parse_args()

    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as directory:
        converted = Path(directory, "model.vgf")
        for line in (arguments.folder / "labels.tsv").read_text().splitlines():
            file, target, verdict, _ = line.split("\t")
            if not (file.endswith(".tosa") and target.startswith("1.0") and verdict == "pass"):
                continue
            source = arguments.folder / file
            command = [arguments.converter, "-i", source, "-o", converted]
            if subprocess.run(command, capture_output=True, check=False).returncode != 0:
                result = "the converter refuses it"
            else:
                result = outcome(arguments.bin, source, converted, target)
            tally[result] += 1
            if result.startswith("!"):
                print(file, result)
    for result, count in tally.most_common():
        print(f"{count:5}  {result}")
    has_passed = any(result.startswith("passes") for result in tally)
    return int(not has_passed or any(result.startswith("!") for result in tally))


if __name__ == "__main__":
    sys.exit(main())
