#!/usr/bin/env python3
"""Run `tosa-check fix` on each .tosa model that an Ethos-U refuses, and check what it writes.

Vela must compile the result, and Arm's reference model must give the same bits before and after on
seeded inputs, the extremes of each type among them. Needs Vela, and tosa_reference_model on PATH.
"""

import argparse
import collections
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

from ethos_u.vela import COMPILES, CONFIGURATIONS, UNDECIDED, Vela
from reference import KINDS, Different, NotRun, compare

ROOT = Path(__file__).resolve().parents[2]
WRONG = ("differs", "refused by Vela", "crashes")


def cycles(model: Path, device: str) -> str:
    """Vela's estimate for one run, or a dash if it does not compile the model."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--accelerator-config", CONFIGURATIONS[device], "--output-dir", folder]
        command = [sys.executable, "-m", "ethosu.vela", *options, str(model)]
        subprocess.run(command, capture_output=True, check=False)
        for summary in Path(folder).glob("*summary*.csv"):
            with summary.open() as rows:
                return f"{float(next(csv.DictReader(rows))['cycles_total']):,.0f}"
    return "-"


def outcome(model: Path, fixed: Path, vela: Vela, options: argparse.Namespace) -> tuple[str, str]:
    """What became of a model that the device refuses, and the details."""
    command = [options.bin, "fix", "--target", options.device, model, "-o", fixed]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return "not fixed" if done.returncode == 1 else "crashes", done.stderr.partition("\n")[0]
    verdict = vela.verdict(fixed, options.device)
    if verdict not in (COMPILES, UNDECIDED):
        return "refused by Vela", verdict
    try:
        compare(model, fixed, options.seed, options.kinds)
    except Different as error:
        return "differs", str(error)[:200]
    except NotRun as error:
        return "fixed, but the original does not run", str(error)[:200]
    if verdict == UNDECIDED:
        return "fixed, but Vela does not finish", ""
    if not options.cycles:
        return "fixed", ""
    other = f"{cycles(model, 'ethos-u85')} before and {cycles(fixed, 'ethos-u85')} after"
    return "fixed", f"{cycles(fixed, options.device)} cycles; on the U85, {other}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help=".tosa files, and folders of them")
    parser.add_argument("--bin", default=ROOT / "target/release/tosa-check")
    parser.add_argument("--device", default="ethos-u55", choices=CONFIGURATIONS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", default=KINDS[1:], choices=KINDS, help="of inputs")
    parser.add_argument("--seconds", type=int, default=300, help="for one run of Vela")
    parser.add_argument("--cycles", action="store_true", help="print Vela's estimates")
    options = parser.parse_args()

    folders = (sorted(path.rglob("*.tosa")) if path.is_dir() else [path] for path in options.paths)
    counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        vela = Vela(Path(folder, "verdicts"), options.seconds)
        for model in (model for models in folders for model in models):
            command = [options.bin, "validate", "--target", options.device, model]
            if subprocess.run(command, capture_output=True, check=False).returncode == 1:
                result, details = outcome(model, Path(folder, "fixed.tosa"), vela, options)
                counts[result] += 1
                if details or result != "fixed":
                    print(f"{model}: {result}: {details}", flush=True)
    print(f"of {counts.total()} that {options.device} refuses:", dict(counts.most_common()))
    sys.exit(1 if not counts or any(counts[result] for result in WRONG) else 0)


if __name__ == "__main__":
    main()
