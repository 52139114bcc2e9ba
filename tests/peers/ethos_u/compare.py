"""Compare tosa-check with Vela on random models, or on the given .tosa files.

Run it with the Python that has ethos-u-vela. tosa-check and flatc must be on PATH; flatc comes
with tosa-tools, which keeps tosa.fbs beside it. The exit status is 1 if a device's agreement is
below the bar.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from draw import FAMILIES, model
from networks import network
from vela import COMPILES, CONFIGURATIONS, UNDECIDED, Vela

BAR = 0.997
# Vela compiles what breaks these rules, to a program that computes something else.
MISCOMPILED = {"bias-bits", "filter-sum"}
# Every drawn model must pass this.
INTEGER_TOSA = "1.0,pro_int,int16,int4,doubleround,inexactround,controlflow,8k"


def program(name: str) -> Path:
    return Path(shutil.which(name) or sys.exit(f"not on PATH: {name}")).resolve()


def write_models(arguments: argparse.Namespace, directory: Path) -> dict[Path, str]:
    """Each drawn model's file, with a line that describes it."""
    models = {}
    for index in range(arguments.count):
        if arguments.graphs:
            family, graph = network(arguments.seed, index)
        else:
            family, graph = model(arguments.seed, index, arguments.only)
        path = directory / f"{index:04}_{family}.tosa"
        path.with_suffix(".json").write_text(json.dumps(graph.file()))
        models[path] = "; ".join(graph.text)
    flatc, sources = program("flatc"), [path.with_suffix(".json") for path in models]
    subprocess.run(
        [flatc, "-b", "-o", directory, flatc.with_name("tosa.fbs"), *sources], check=True
    )
    for source in sources:
        source.unlink()
    return models


def findings(models: list[Path], target: str, spec: Path | None) -> list[list[dict[str, Any]]]:
    """For each model, why tosa-check fails it."""
    command: list[str | Path] = [program("tosa-check"), "validate", "--format=json", "-t", target]
    command += ["--spec", spec] if spec else []
    done = subprocess.run([*command, *models], capture_output=True, text=True)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    if len(reports) != len(models):
        sys.exit(f"tosa-check did not report on every model:\n{done.stderr}")
    return [[] if report["verdict"] == "pass" else report["findings"] for report in reports]


def compare(vela: Vela, device: str, models: dict[Path, str], spec: Path | None) -> bool:
    tally: Counter[str] = Counter()
    for (path, text), ours in zip(models.items(), findings(list(models), device, spec)):
        theirs = vela.verdict(path, device)
        if theirs == UNDECIDED:
            tally[UNDECIDED] += 1
        elif theirs == COMPILES and ours and {one["rule"] for one in ours} <= MISCOMPILED:
            tally["miscompiled"] += 1
        elif (theirs == COMPILES) != bool(ours):
            tally["refused" if ours else "passed"] += 1
        else:
            tally["refused alone" if ours else "passed alone"] += 1
            said = ours[0]["message"] if ours else "passes"
            print(f"{device} {path.name}: {text}\n    Vela: {theirs}\n    tosa-check: {said}")
    agreed = tally["passed"] + tally["refused"]
    judged = len(models) - tally[UNDECIDED] - tally["miscompiled"]
    counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items()))
    print(f"{device}: agree on {agreed} of {judged} ({agreed / max(judged, 1):.2%}); {counts}")
    return judged > 0 and agreed >= BAR * judged


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    families = [family.__name__ for family in FAMILIES]
    parser.add_argument("files", nargs="*", type=Path, help="models to take in place of a draw")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--graphs", action="store_true", help="draw graphs of 3 to 12 operations")
    parser.add_argument("--only", action="append", default=[], choices=families)
    parser.add_argument("--device", action="append", choices=list(CONFIGURATIONS))
    parser.add_argument("--spec", type=Path, help="a specification for tosa-check to load")
    parser.add_argument("--keep", type=Path, help="a directory for the models and Vela's verdicts")
    parser.add_argument("--seconds", type=int, default=10, help="Vela's time for one model")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary:
        directory = arguments.keep or Path(temporary)
        directory.mkdir(parents=True, exist_ok=True)
        vela = Vela(directory / "vela.jsonl", arguments.seconds)
        models = dict.fromkeys(arguments.files, "") or write_models(arguments, directory)
        for path, faults in zip(list(models), findings(list(models), INTEGER_TOSA, None)):
            if faults:
                print(f"left out, as it is not integer TOSA: {path.name}: {faults[0]['message']}")
                if models.pop(path):
                    sys.exit("the draw is at fault")
        devices = arguments.device or CONFIGURATIONS
        agrees = [compare(vela, device, models, arguments.spec) for device in devices]
    sys.exit(0 if all(agrees) else 1)


if __name__ == "__main__":
    main()
