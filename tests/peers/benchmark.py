#!/usr/bin/env python3
"""Run tosa-check and its peers side by side, as whole processes, and print the ratios.

Needs tosa-opt, tosa-translate, tosa_reference_model, mlir-opt-22 and GNU time on PATH. The models
are written once, into the --models directory; a file that is there already is used as it is.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "target" / "release"
TOOLS = ("tosa-opt", "tosa-translate", "tosa_reference_model", "mlir-opt-22", "time")
ROUNDS = 11
TURN_SECONDS = 0.2
LLVM_PASSES = [
    "--tosa-attach-target=specification_version=1.0 level=8k profiles=pro_int",
    "--tosa-validate=strict-op-spec-alignment",
    "-o",
    "/dev/null",
]

Command = list[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:.1f} ms, {self.megabytes:.0f} MB"


def write_model(path: Path, operations: int, weight_bytes: int = 0) -> None:
    """A chain of int8 layers of eight operations each, in LLVM 24's spelling. Widths vary by layer."""
    rng, layers = random.Random(0), operations // 8
    base = max(int((weight_bytes / 2 / 9 / layers) ** 0.5), 4)
    with path.open("w") as out:

        def constant(name: str, data: object, shape: str) -> None:
            out.write(f"  %{name} = tosa.const values(dense<{data}> : tensor<{shape}>) : () -> tensor<{shape}>\n")

        out.write(f"func.func @main(%v0: tensor<1x6x6x{base}xi8>) -> tensor<1x6x6x{base}xi8> {{\n")
        constant("zero", 0, "1xi8")
        constant("wide_zero", 0, "1xi32")
        before = base
        for n in range(layers):
            after = base if n == layers - 1 else base + rng.randrange(8)
            narrow, wide, kernel = f"tensor<1x6x6x{after}xi8>", f"tensor<1x6x6x{after}xi32>", f"{after}x3x3x{before}xi8"
            constant(f"w{n}", f'"0x{rng.randbytes(9 * before * after).hex()}"' if weight_bytes else rng.randrange(99), kernel)
            constant(f"b{n}", rng.randrange(999), f"{after}xi32")
            constant(f"m{n}", rng.randrange(1 << 31), "1xi32")
            constant(f"s{n}", rng.randrange(2, 63), "1xi8")
            out.write(
                f"  %c{n} = tosa.conv2d %v{n}, %w{n}, %b{n}, %zero, %zero pad([1, 1, 1, 1]) stride([1, 1]) dilation([1, 1]) acc_type(i32)"
                f" : (tensor<1x6x6x{before}xi8>, tensor<{kernel}>, tensor<{after}xi32>, tensor<1xi8>, tensor<1xi8>) -> {wide}\n"
                f"  %a{n} = tosa.abs %c{n} : ({wide}) -> {wide}\n"
                f"  %r{n} = tosa.rescale %a{n}, %m{n}, %s{n}, %wide_zero, %zero scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false)"
                f" input_unsigned(false) output_unsigned(false) : ({wide}, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> {narrow}\n"
                f"  %v{n + 1} = tosa.reverse %r{n} axis({rng.randrange(4)}) : ({narrow}) -> {narrow}\n"
            )
            before = after
        out.write(f"  return %v{layers} : tensor<1x6x6x{base}xi8>\n}}\n")


def prepare(models: Path) -> None:
    models.mkdir(parents=True, exist_ok=True)
    sizes = {"small": (8, 0), "10k": (10_000, 0), "100k": (100_000, 0), "1m": (1_000_000, 0), "weights": (1_000, 256_000_000)}
    for name, (operations, weight_bytes) in sizes.items():
        if not (models / f"{name}.mlir").exists():
            write_model(models / f"{name}.mlir", operations, weight_bytes)
    # The generic form is the one spelling that both LLVM 22 and LLVM 24 read.
    derived: dict[str, Command] = {
        "10k.tosa": ["tosa-translate", "--serialize", models / "10k.mlir"],
        "weights.generic.mlir": ["tosa-opt", "--mlir-print-op-generic", models / "weights.mlir"],
    }
    for name, command in derived.items():
        if not (models / name).exists():
            subprocess.run([*command, "-o", models / name], check=True)
    (models / "empty.mlir").write_text("module {}\n")


def seconds(command: Command, directory: Path = ROOT) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def megabytes(command: Command) -> float:
    run = subprocess.run(["time", "-f", "%M", *command], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    return int(run.stderr.split()[-1]) * 1024 / 1e6


def measure(*commands: Command) -> list[Cost]:
    """Peak memory from a first run, then the median time. The commands take turns, so that they share any noise."""
    peaks = [megabytes(command) for command in commands]
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        for command, times in zip(commands, samples):
            end = time.perf_counter() + TURN_SECONDS
            while time.perf_counter() < end:
                times.append(seconds(command))
    return [Cost(statistics.median(times), peak) for times, peak in zip(samples, peaks)]


def check(model: Path) -> Command:
    return [RELEASE / "tosa-check", "validate", "--target", "1.0,pro_int,8k", model]


def compare(work: str, model: Path, peers: list[Command]) -> None:
    ours, *others = measure(check(model), *peers)
    peer, theirs = min(zip(peers, others), key=lambda entry: entry[1].seconds)
    print(f"| {work} ({model.stat().st_size / 1e6:.1f} MB) | {ours} | `{peer[0]}`: {theirs} | {theirs.seconds / ours.seconds:.0f} times |", flush=True)


def edit_to_verdict() -> float:
    """In a copy of the last commit: from saving one more tuple to the new verdict, in a debug build."""
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        subprocess.run(["git", "clone", "-q", ROOT, copy], check=True)
        (copy / "m.mlir").write_text("func.func @f(%x: tensor<i8>) {\n%y = tosa.abs %x : (tensor<i8>) -> tensor<i8>\nreturn\n}\n")
        seconds(["cargo", "build", "-p", "tosa-compliance"], copy)
        with (copy / "spec/ops/elementwise-unary/abs.toml").open("a") as file:
            file.write('\n[[supports]]\nall_of = ["pro_int"]\ntuples = [["i8"]]\n')
        return seconds(["cargo", "run", "-p", "tosa-compliance", "--", "validate", "m.mlir"], copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=ROOT / "target" / "benchmark")
    parser.add_argument("--edit", action="store_true", help="also time a TOML edit, which takes a build from nothing")
    arguments = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    programs = ["--bin", "tosa-check", "--bin", "tosa-codegen", "--bin", "lookup-benchmark"]
    subprocess.run(["cargo", "build", "-q", "--release", "--workspace", *programs], check=True, cwd=ROOT)
    models = arguments.models.resolve()
    prepare(models)

    print("| Work | `tosa-check` | Fastest peer | Faster by |\n|---|---|---|---|")
    compare("100,000 operations", models / "100k.mlir", [["tosa-opt", models / "100k.mlir", *LLVM_PASSES]])
    weights = models / "weights.generic.mlir"
    compare("Weights in hexadecimal", weights, [[tool, weights, "--emit-bytecode", *LLVM_PASSES] for tool in ("tosa-opt", "mlir-opt-22")])
    binary, unused = models / "10k.tosa", ["--ifm_name=x", "--ifm_file=x", "--ofm_name=y", "--ofm_file=y"]
    deserialize: Command = ["tosa-opt", models / "empty.mlir", f"--tosa-deserialize=tosa-flatbuffer-filename={binary}", *LLVM_PASSES]
    compare("10,000 operations as `.tosa`", binary, [deserialize, ["tosa_reference_model", "--tosa_file", binary, "--validate_only=1", *unused]])
    compare("One small model", models / "small.mlir", [["tosa-opt", models / "small.mlir", *LLVM_PASSES]])

    large, huge = measure(check(models / "100k.mlir"), check(models / "1m.mlir"))
    print(f"\n1,000,000 operations: {huge}: {huge.seconds / large.seconds:.1f} times the time and {huge.megabytes / large.megabytes:.1f} times the memory of 100,000")
    lookups = [float(subprocess.check_output([RELEASE / "lookup-benchmark"])) for _ in range(ROUNDS)]
    print(f"One table lookup: {statistics.median(lookups):.1f} ns")
    print(f"The generator: {measure([RELEASE / 'tosa-codegen', 'generate', '--check', '--spec', ROOT / 'spec'])[0]}")
    if arguments.edit:
        print(f"From a TOML edit to a new verdict: {edit_to_verdict():.1f} s")


if __name__ == "__main__":
    main()
