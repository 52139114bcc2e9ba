#!/usr/bin/env python3
"""Compare LLVM and Arm's reference model with the labels of `tosa-codegen export tests --out DIR`.

Prints each peer's agreement, then each class of disagreement with one of its models. Needs tosa-opt
and tosa_reference_model on PATH.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

CATALOG = tomllib.loads((Path(__file__).resolve().parents[2] / "spec/spec.toml").read_text())
SPLIT = "\n// -----\n"
BATCH = 500
# The reference model has no target but its level, so it cannot find these.
OF_THE_TARGET = ("profile", "extension", "version")
# These are gigabytes once their constants are written out.
HUGE = ("max-size", "size-limit")


@dataclass(frozen=True)
class Label:
    path: Path
    target: str
    is_valid: bool
    fault: str

    def level(self) -> str:
        return "8k" if self.target.endswith(",8k") else "none"

    def chunk(self) -> str:
        version, *words = self.target.removesuffix(",8k").split(",")
        draft = ".draft" if CATALOG["versions"][version].get("draft") else ""
        profiles = ", ".join(word for word in words if word in CATALOG["profiles"])
        extensions = ", ".join(word for word in words if word not in CATALOG["profiles"])
        target = f'specification_version = "{version}{draft}", level = "{self.level()}"'
        target += f", profiles = [{profiles}], extensions = [{extensions}]"
        return f"module attributes {{tosa.target_env = #tosa.target_env<{target}>}} {{\n{self.path.read_text()}}}"


# Why a peer refused each model; None for one that it passed.
Answers = dict[Label, str | None]


def run(tool: str, *arguments: str | Path, text: str = "") -> subprocess.CompletedProcess[str]:
    # On a fault the reference model starts gdb for a backtrace, if it finds one, which takes seconds.
    command = [shutil.which(tool) or tool, *arguments]
    return subprocess.run(
        command,
        input=text,
        env={"PATH": ""},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def llvm(labels: list[Label]) -> Answers:
    """A refused chunk prints nothing. A batch that ends early is run again in halves."""
    chunks = [label.chunk() for label in labels]
    done = run(
        "tosa-opt",
        "--split-input-file",
        "--tosa-validate=strict-op-spec-alignment",
        text=SPLIT.join(chunks),
    )
    printed = done.stdout.split("// -----\n")
    if done.returncode not in (0, 1) or len(printed) != len(labels):
        half = len(labels) // 2
        return llvm(labels[:half]) | llvm(labels[half:]) if half else {labels[0]: "it crashes"}
    owners = [
        label for label, chunk in zip(labels, chunks) for _ in range((chunk + SPLIT).count("\n"))
    ]
    errors = re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE)
    reasons = {owners[int(line) - 1]: message for line, message in reversed(errors)}
    return {
        label: None if text.strip() else reasons.get(label, "no message")
        for label, text in zip(labels, printed)
    }


def reference(labels: list[Label]) -> Answers:
    """Of the models that tosa-opt can write as a .tosa file. Its own verifier is kept out of it."""
    answers: Answers = {}
    unverified = [
        "--mlir-very-unsafe-disable-verifier-on-parsing",
        "--verify-each=0",
        "--mlir-print-op-generic",
    ]
    unused = ["--ifm_name=x", "--ifm_file=x", "--ofm_name=y", "--ofm_file=y"]
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / "model.tosa"
        for label in labels:
            if run(
                "tosa-opt",
                label.path,
                *unverified,
                f"--tosa-serialize=tosa-flatbuffer-filename={file}",
            ).returncode:
                print(
                    f"no .tosa file for {label.path.parent.name}/{label.path.name}",
                    file=sys.stderr,
                )
                continue
            level = "EIGHTK" if label.level() == "8k" else "NONE"
            done = run(
                "tosa_reference_model",
                "--tosa_file",
                file,
                "--validate_only=1",
                f"--tosa_level={level}",
                *unused,
            )
            said = [line for line in (done.stderr + done.stdout).splitlines() if line.strip()]
            answers[label] = (
                " ".join(said[:2]) or f"status {done.returncode}" if done.returncode else None
            )
    return answers


def for_reference(labels: list[Label], every: int) -> list[Label]:
    """Each model once for each level, with one in `every` of the rows."""
    fit = (
        label
        for label in labels
        if label.fault not in OF_THE_TARGET and not label.path.name.startswith(HUGE)
    )
    once = list({(label.path, label.level()): label for label in fit}.values())
    rows = [label for label in once if label.path.name.startswith("row-") and label.is_valid]
    left_out = set(rows) - set(rows[::every])
    return [label for label in once if label not in left_out]


def gist(reason: str) -> str:
    """A message without its operator, its place in the peer's source and its particulars."""
    return re.sub(r"'tosa\.\w+' op |/\S+/|:\d+|(, got|\s+\w+ input).*", "", reason)[:160]


def report(peer: str, answers: Answers) -> None:
    classes: defaultdict[str, list[Label]] = defaultdict(list)
    for label, reason in answers.items():
        if label.is_valid and reason is not None:
            classes["refuses: " + gist(reason)].append(label)
        elif not label.is_valid and reason is None:
            classes[f"misses: {label.fault}"].append(label)
    wrong = {label for labels in classes.values() for label in labels}
    for is_valid, verb in (
        (True, "passes {} of {} valid"),
        (False, "refuses {} of {} faulty"),
    ):
        labels = [label for label in answers if label.is_valid == is_valid]
        print(peer, verb.format(len(set(labels) - wrong), len(labels)), "models")
    for name, labels in sorted(classes.items()):
        operators, first = (
            sorted({label.path.parent.name for label in labels}),
            labels[0],
        )
        print(
            f"  {len(labels)} {name}\n      in {' '.join(operators)}; as {first.path.name} on {first.target}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--peer", choices=("llvm", "reference"), help="only this one")
    parser.add_argument(
        "--every",
        type=int,
        default=1,
        metavar="N",
        help="give the reference model one row in N",
    )
    arguments = parser.parse_args()
    if missing := [tool for tool in ("tosa-opt", "tosa_reference_model") if not shutil.which(tool)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    lines = (
        line.split("\t") for line in (arguments.directory / "labels.tsv").read_text().splitlines()
    )
    labels = [
        Label(arguments.directory / file, target, verdict == "pass", fault)
        for file, target, verdict, fault in lines
    ]
    if arguments.peer != "reference":
        batches = (llvm(labels[start : start + BATCH]) for start in range(0, len(labels), BATCH))
        report(
            "tosa-opt",
            {label: reason for batch in batches for label, reason in batch.items()},
        )
    if arguments.peer != "llvm":
        report("tosa_reference_model", reference(for_reference(labels, arguments.every)))


if __name__ == "__main__":
    main()
