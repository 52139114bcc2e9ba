#!/usr/bin/env python3
"""Run tosa-check and its peers side by side, as whole processes, and print the ratios.

Needs tosa-opt, tosa-translate, tosa_reference_model, mlir-opt-22 and GNU time on PATH. The models
are written once, into the --models directory; a file that is there already is used as it is.
Real networks are not part of the project: name them with --network and --fix.
"""

import argparse
import random
import re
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


def write_model(path: Path, operations: int, weight_bytes: int = 0, varied: bool = True) -> None:
    """int8 layers of ten operations each, in LLVM 24's spelling. If varied, each has a window and attributes of its own."""
    rng, layers = random.Random(0), operations // 10
    base = max(int((weight_bytes / 2 / 9 / layers) ** 0.5), 4)
    side = int(layers**0.5) + 8
    with path.open("w") as out:

        def constant(name: str, data: object, shape: str) -> None:
            out.write(f"  %{name} = tosa.const values(dense<{data}> : tensor<{shape}>) : () -> tensor<{shape}>\n")

        def sizes(name: str, data: list[int]) -> None:
            out.write(f"  %{name} = tosa.const_shape values(dense<{data}> : tensor<4xindex>) : () -> !tosa.shape<4>\n")

        image = f"tensor<1x{side}x{side}x{base + 8}xi8>"
        out.write(f"func.func @main(%image: {image}) {{\n")
        constant("zero", 0, "1xi8")
        constant("wide_zero", 0, "1xi32")
        sizes("corner", [0] * 4)
        for n in range(layers):
            height, width = (5 + n // (side - 5), 5 + n % (side - 5)) if varied else (6, 6)
            before, after = (base + rng.randrange(8), base + rng.randrange(8)) if varied else (base, base)
            window, kernel = f"tensor<1x{height}x{width}x{before}xi8>", f"{after}x3x3x{before}xi8"
            pick = rng if varied else random.Random(0)
            pad, dilation = [pick.randrange(4) for _ in range(4)], [pick.randrange(1, 3) for _ in range(2)]
            spans = [size - 1 + pad[2 * axis] + pad[2 * axis + 1] - 2 * dilation[axis] for axis, size in enumerate((height, width))]
            stride = [pick.choice([step for step in (1, 2, 3) if span % step == 0]) for span in spans]
            narrow, wide = (f"tensor<1x{spans[0] // stride[0] + 1}x{spans[1] // stride[1] + 1}x{after}x{element}>" for element in ("i8", "i32"))
            sizes(f"z{n}", [1, height, width, before])
            constant(f"w{n}", f'"0x{rng.randbytes(9 * before * after).hex()}"' if weight_bytes else rng.randrange(99), kernel)
            constant(f"b{n}", rng.randrange(999), f"{after}xi32")
            constant(f"m{n}", rng.randrange(1 << 31), "1xi32")
            constant(f"s{n}", rng.randrange(2, 63), "1xi8")
            out.write(
                f"  %v{n} = tosa.slice %image, %corner, %z{n} : ({image}, !tosa.shape<4>, !tosa.shape<4>) -> {window}\n"
                f"  %c{n} = tosa.conv2d %v{n}, %w{n}, %b{n}, %zero, %zero pad({pad}) stride({stride}) dilation({dilation}) acc_type(i32)"
                f" : ({window}, tensor<{kernel}>, tensor<{after}xi32>, tensor<1xi8>, tensor<1xi8>) -> {wide}\n"
                f"  %a{n} = tosa.abs %c{n} : ({wide}) -> {wide}\n"
                f"  %r{n} = tosa.rescale %a{n}, %m{n}, %s{n}, %wide_zero, %zero scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false)"
                f" input_unsigned(false) output_unsigned(false) : ({wide}, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> {narrow}\n"
                f"  %y{n} = tosa.clamp %r{n} min_val({pick.randrange(-128, 0)} : i8) max_val({pick.randrange(128)} : i8) : ({narrow}) -> {narrow}\n"
            )
        out.write("  return\n}\n")


def prepare(models: Path) -> None:
    models.mkdir(parents=True, exist_ok=True)
    sizes = {"small": (10, 0), "10k": (10_000, 0), "100k": (100_000, 0), "weights": (1_000, 256_000_000), "repeating": (100_000, 0)}
    for name, (operations, weight_bytes) in sizes.items():
        if not (models / f"{name}.mlir").exists():
            write_model(models / f"{name}.mlir", operations, weight_bytes, name != "repeating")
    # The generic form is the one spelling that both LLVM 22 and LLVM 24 read.
    derived: dict[str, Command] = {
        "10k.tosa": ["tosa-translate", "--serialize", models / "10k.mlir"],
        "weights.generic.mlir": ["tosa-opt", "--mlir-print-op-generic", models / "weights.mlir"],
        **{f"{name}.mlirbc": ["tosa-opt", "--emit-bytecode", models / f"{name}.mlir"] for name in ("100k", "weights")},
    }
    for name, command in derived.items():
        if not (models / name).exists():
            subprocess.run([*command, "-o", models / name], check=True)
    (models / "empty.mlir").write_text("module {}\n")


def prepare_large(models: Path) -> None:
    if not (models / "1m.mlirbc").exists():
        write_model(models / "1m.mlir", 1_000_000)
        subprocess.run(["tosa-opt", "--emit-bytecode", models / "1m.mlir", "-o", models / "1m.mlirbc"], check=True)
    (models / "batch.mlir").write_text(re.sub(r"tensor<1x(\d+x\d+x\d+x)", r"tensor<?x\1", (models / "100k.mlir").read_text()))


def seconds(command: Command, directory: Path = ROOT, may_fail: bool = False) -> float:
    start = time.perf_counter()
    if subprocess.run(command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode > may_fail:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start


def megabytes(command: Command, may_fail: bool) -> float:
    run = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if run.returncode > may_fail:
        sys.exit(f"{command} failed: {run.stderr}")
    return int(run.stderr.split()[-1]) * 1024 / 1e6


def measure(*commands: Command, may_fail: bool = False) -> list[Cost]:
    """Peak memory from a first run, then the median time. The commands take turns, so that they share any noise."""
    peaks = [megabytes(command, may_fail) for command in commands]
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        for command, times in zip(commands, samples):
            end = time.perf_counter() + TURN_SECONDS
            while time.perf_counter() < end:
                times.append(seconds(command, may_fail=may_fail))
    return [Cost(statistics.median(times), peak) for times, peak in zip(samples, peaks)]


def check(model: Path, target: str = "1.0,pro_int,8k") -> Command:
    return [RELEASE / "tosa-check", "validate", "--target", target, model]


def compare(work: str, model: Path, peers: list[Command], target: str = "1.0,pro_int,8k", command: Command | None = None, may_fail: bool = False) -> None:
    ours, *others = measure(command or check(model, target), *peers, may_fail=may_fail)
    peer, theirs = min(zip(peers, others), key=lambda entry: entry[1].seconds)
    print(f"| {work} ({model.stat().st_size / 1e6:.1f} MB) | {ours} | `{peer[0]}`: {theirs} | {theirs.seconds / ours.seconds:.1f} times |", flush=True)


def reading(model: Path, empty: Path, *passes: str) -> list[Command]:
    """The peers that can read the model and run the passes. Each reads only some spellings of MLIR."""
    source: Command = [empty, f"--tosa-deserialize=tosa-flatbuffer-filename={model}"] if model.suffix == ".tosa" else [model]
    commands: list[Command] = [[tool, *source, *passes, "--emit-bytecode", "-o", "/dev/null"] for tool in ("tosa-opt", "mlir-opt-22")]
    able = [command for command in commands if subprocess.run(command, capture_output=True).returncode == 0]
    return able or sys.exit(f"no peer can run {' '.join(passes)} on {model}")


def compare_network(model: Path, empty: Path) -> None:
    """At the least target that the network passes. One that passes none is timed until it is refused."""
    least = subprocess.run([RELEASE / "tosa-check", "requires", model], capture_output=True, text=True).stdout.split()
    target = least[0] if least else "1.1,pro_int,pro_fp,bf16,int64"
    version, *words = target.split(",")
    profiles = ",".join(word for word in words if word.startswith("pro_"))
    extensions = ",".join(word for word in words if not word.startswith("pro_") and word != "8k")
    attach = f"--tosa-attach-target=specification_version={version.replace('1.1', '1.1.draft')} profiles={profiles} level={'8k' if '8k' in words else 'none'}"
    peers = [[*peer, LLVM_PASSES[1]] for peer in reading(model, empty, attach + (f" extensions={extensions}" if extensions else ""))]
    compare(f"`{model.name}`" + ("" if least else ", which fails"), model, peers, target, may_fail=not least)


def compare_fix(model: Path, target: str, models: Path) -> None:
    """The peer only reads the network and writes it again."""
    peers = reading(model, models / "empty.mlir", f"--tosa-serialize=tosa-flatbuffer-filename={models / 'copied.tosa'}")
    compare(f"`fix` on `{model.name}` for `{target}`", model, peers, command=[RELEASE / "tosa-check", "fix", "--target", target, model, "-o", models / "fixed.tosa"])


def relative(work: str, command: Command, base: Command) -> None:
    ours, plain = measure(command, base)
    print(f"{work}: {ours}: {ours.seconds / plain.seconds:.2f} times the time and {ours.megabytes / plain.megabytes:.1f} times the memory", flush=True)


def edit_to_verdict() -> float:
    """In a copy of the specification: from saving one more tuple to the new verdict."""
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name)
        shutil.copytree(ROOT / "spec", copy / "spec")
        (copy / "m.mlir").write_text("func.func @f(%x: tensor<i8>) {\n%y = tosa.abs %x : (tensor<i8>) -> tensor<i8>\nreturn\n}\n")
        with (copy / "spec/ops/elementwise-unary/abs.toml").open("a") as file:
            file.write('\n[[supports]]\nsince = "1.1"\nall_of = ["pro_int"]\ntuples = [["i8"]]\n')
        return statistics.median(seconds([RELEASE / "tosa-check", "validate", "--spec", "spec", "m.mlir"], copy) for _ in range(ROUNDS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=ROOT / "target" / "benchmark")
    parser.add_argument("--network", type=Path, action="append", default=[], help="a real network to check, as MLIR or .tosa")
    parser.add_argument("--fix", nargs=2, metavar=("NETWORK", "TARGET"), action="append", default=[], help="one to fix, and write as .tosa")
    parser.add_argument("--installed", type=Path, help="the tosa-check that pip installed, to time on the small model")
    parser.add_argument("--table-only", action="store_true", help="stop after the comparisons with peers")
    arguments = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    subprocess.run(["cargo", "build", "-q", "--release"], check=True, cwd=ROOT)
    models = arguments.models.resolve()
    prepare(models)

    print("| Work | `tosa-check` | Fastest peer | Faster by |\n|---|---|---|---|")
    for work, name in [("100,000 operations", "100k.mlir"), ("The same as bytecode", "100k.mlirbc"), ("100,000 operations of one repeated layer", "repeating.mlir")]:
        compare(work, models / name, [["tosa-opt", models / name, *LLVM_PASSES]])
    weights = models / "weights.generic.mlir"
    compare("Weights in hexadecimal", weights, [[tool, weights, "--emit-bytecode", *LLVM_PASSES] for tool in ("tosa-opt", "mlir-opt-22")])
    compare("Weights in bytecode", models / "weights.mlirbc", [["tosa-opt", models / "weights.mlirbc", "--emit-bytecode", *LLVM_PASSES]])
    binary, unused = models / "10k.tosa", ["--ifm_name=x", "--ifm_file=x", "--ofm_name=y", "--ofm_file=y"]
    deserialize: Command = ["tosa-opt", models / "empty.mlir", f"--tosa-deserialize=tosa-flatbuffer-filename={binary}", *LLVM_PASSES]
    compare("10,000 operations as `.tosa`", binary, [deserialize, ["tosa_reference_model", "--tosa_file", binary, "--validate_only=1", *unused]])
    for target in ("1.0,pro_int,8k", "ethos-u55"):
        compare(f"One small model on `{target}`", models / "small.mlir", [["tosa-opt", models / "small.mlir", *LLVM_PASSES]], target)
    if arguments.installed:
        small = models / "small.mlir"
        compare("One small model, with pip's command", small, [["tosa-opt", small, *LLVM_PASSES]], command=[arguments.installed.resolve(), *check(small)[1:]])
    for network in arguments.network:
        compare_network(network.resolve(), models / "empty.mlir")
    for network, target in arguments.fix:
        compare_fix(Path(network).resolve(), target, models)
    if arguments.table_only:
        return

    print()
    subprocess.run(["cargo", "build", "-q", "--release", "-p", "tosa-tests", "--bin", "lookup-benchmark"], check=True, cwd=ROOT)
    prepare_large(models)
    for suffix in ("mlir", "mlirbc"):
        relative(f"1,000,000 operations as .{suffix}, against 100,000", check(models / f"1m.{suffix}"), check(models / f"100k.{suffix}"))
    relative("`requires`, against `validate`", [RELEASE / "tosa-check", "requires", models / "100k.mlir"], check(models / "100k.mlir"))
    relative("`validate --input batch=1`, against `validate`", [*check(models / "batch.mlir"), "--input", "batch=1"], check(models / "100k.mlir"))
    for work, question in [("One table lookup", []), ("One conv2d", ["conv2d"]), ("One conv2d with its output inferred", ["conv2d-inferred"])]:
        times = [float(subprocess.check_output([RELEASE / "lookup-benchmark", *question])) for _ in range(ROUNDS)]
        print(f"{work}: {statistics.median(times):.1f} ns")
    print(f"The generator: {measure([RELEASE / 'tosa-codegen', 'generate', '--check', '--spec', ROOT / 'spec'])[0]}")
    print(f"From a TOML edit to a new verdict: {edit_to_verdict() * 1000:.0f} ms")


if __name__ == "__main__":
    main()
