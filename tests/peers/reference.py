#!/usr/bin/env python3
"""Run two .tosa files in Arm's reference model on the same seeded inputs, and compare the bits.

Inputs and outputs are paired by position. An input on which the first model is not defined is
skipped. Needs tosa-tools, with tosa_reference_model on PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from flatbuffers.table import Table
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

FORMAT = Path(__file__).resolve().parents[2] / "spec/formats/flatbuffer.toml"
TYPE_CODES = tomllib.loads(FORMAT.read_text())["flatbuffer"]["types"]
TYPE_NAMES = {tuple(codes): name for name, codes in TYPE_CODES.items()}
INTEGERS = {"i4": np.int8, "i8": np.int8, "i16": np.int16, "i32": np.int32}
INTEGERS |= {"i48": np.int64, "i64": np.int64}
FLOATS = {"fp32": np.float32, "fp16": np.float16, "bf16": ml_dtypes.bfloat16}
FLOATS |= {"fp8e4m3": ml_dtypes.float8_e4m3fn, "fp8e5m2": ml_dtypes.float8_e5m2}
# The microscaling types come as bytes, and those of fewer bits are packed along the last axis.
PACKED_BITS = {"fp4e2m1": 4, "fp6e2m3": 6, "fp6e3m2": 6, "mxint8": 8, "fp8ue8m0": 8}
# From values on which nearly every operator is defined to those on which few are.
KINDS = ("ones", "small", "signed", "wide", "extreme")
SECONDS = 20


class NotRun(Exception):
    """The reference model refuses the model, or the model is not defined on the inputs."""


class Different(Exception):
    """The second model does not give what the first does."""


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    type: str


def field(table: Table, position: int) -> int:
    return int(table.Offset(4 + 2 * position))


def entries(table: Table, position: int) -> list[int]:
    """Where each entry of a vector of offsets or of 32-bit numbers is."""
    offset = field(table, position)
    return [table.Vector(offset) + 4 * i for i in range(offset and table.VectorLen(offset))]


def tables(table: Table, position: int) -> list[Table]:
    return [Table(table.Bytes, table.Indirect(entry)) for entry in entries(table, position)]


def signature(model: Path) -> tuple[list[Tensor], list[Tensor]]:
    """The inputs and the outputs of the first block. The positions are those of tosa.fbs."""
    data = model.read_bytes()

    def number(at: int) -> int:
        return int.from_bytes(data[at : at + 4], "little", signed=True)

    block = tables(tables(Table(data, number(0)), 1)[0], 1)[0]
    tensors = {}
    for tensor in tables(block, 2):
        name = tensor.String(tensor.Pos + field(tensor, 0)).decode()
        codes = [number(tensor.Pos + field(tensor, at)) for at in (2, 9) if field(tensor, at)]
        type_name = TYPE_NAMES.get(tuple(code for code in codes if code), "unknown")
        tensors[name] = Tensor(name, tuple(map(number, entries(tensor, 1))), type_name)
    inputs, outputs = ([block.String(at).decode() for at in entries(block, n)] for n in (3, 4))
    return [tensors[name] for name in inputs], [tensors[name] for name in outputs]


def draw(tensor: Tensor, kind: str, random: np.random.Generator) -> Array:
    """Values of one of KINDS."""
    if min(tensor.shape, default=0) < 0:
        raise NotRun(f"{tensor.name} has no static shape")
    if tensor.type == "bool":
        return np.asarray(random.integers(0, 2, tensor.shape), np.bool_)
    if tensor.type in INTEGERS:
        most = 2 ** (int(tensor.type[1:]) - 1) - 1
        low, high = {"ones": (1, 1), "small": (0, 3), "signed": (-100, 100)}.get(
            kind, (~most, most)
        )
        values = random.integers(max(low, ~most), min(high, most), tensor.shape, endpoint=True)
        if kind == "extreme":
            values = random.choice([~most, -most, -1, 0, 1, most - 1, most], tensor.shape)
        return np.asarray(values, INTEGERS[tensor.type])
    if bits := PACKED_BITS.get(tensor.type):
        shape = (*tensor.shape[:-1], *(size * bits // 8 for size in tensor.shape[-1:]))
        low, high = (0, 256) if kind in ("wide", "extreme") else (120, 135)
        packed = np.asarray(random.integers(low, high, shape), np.uint8)
        return packed.view(ml_dtypes.float8_e8m0fnu) if bits == 8 else packed
    if tensor.type not in FLOATS:
        raise NotRun(f"no values are drawn for {tensor.type}")
    dtype = FLOATS[tensor.type]
    info = ml_dtypes.finfo(dtype)
    edges = [float(edge) for edge in (0, 1, info.smallest_subnormal, info.tiny, info.max, np.inf)]
    numbers = {
        "ones": np.ones(tensor.shape),
        "small": random.uniform(0.1, 3, tensor.shape),
        "signed": random.uniform(-4, 4, tensor.shape),
        "wide": random.normal(0, min(float(info.max) / 8, 1e10), tensor.shape),
        "extreme": random.choice([*edges, *(-edge for edge in edges), np.nan], tensor.shape),
    }
    return np.asarray(numbers[kind]).astype(dtype)


def save(path: Path, values: Array) -> None:
    # The reference model takes fp8e5m2 as bytes.
    np.save(path, values.view(np.uint8) if values.dtype == ml_dtypes.float8_e5m2 else values)


def run(model: Path, inputs: Sequence[Array]) -> list[Array]:
    """The outputs of `model`. A type that NumPy lacks comes as bytes."""
    tool = shutil.which("tosa_reference_model") or sys.exit("tosa_reference_model is not on PATH")
    takes, gives = signature(model)
    with tempfile.TemporaryDirectory() as folder:
        given = [Path(folder, f"in{index}.npy") for index in range(len(takes))]
        taken = [Path(folder, f"out{index}.npy") for index in range(len(gives))]
        for path, values in zip(given, inputs, strict=True):
            save(path, values)
        test: dict[str, str | list[str]] = {"tosa_file": "model.tosa"}
        for side, tensors, paths in (("ifm", takes, given), ("ofm", gives, taken)):
            test[f"{side}_name"] = [tensor.name for tensor in tensors]
            test[f"{side}_file"] = [path.name for path in paths]
        Path(folder, "model.tosa").symlink_to(model.resolve())
        Path(folder, "desc.json").write_text(json.dumps(test))
        command = [tool, f"--test_desc={folder}/desc.json", "--tosa_level=NONE"]
        try:
            # On a fault the reference model starts gdb, if it finds one, which takes seconds.
            done = subprocess.run(command, env={"PATH": ""}, capture_output=True, timeout=SECONDS)
        except subprocess.TimeoutExpired as error:
            raise NotRun(f"it runs for more than {SECONDS} s") from error
        if done.returncode != 0 or not all(path.exists() for path in taken):
            raise NotRun((done.stderr + done.stdout).decode(errors="replace").strip()[:400])
        return [np.load(path) for path in taken]


def compare(
    before: Path,
    after: Path,
    seed: int = 0,
    kinds: Sequence[str] = KINDS,
    bits: Callable[[Array], bytes] = np.ndarray.tobytes,
) -> int:
    """Returns on how many draws the two agree in their `bits`, which is at least one.

    Raises Different, or NotRun if `before` runs on none.
    """
    random, agreed, refusal = np.random.default_rng(seed), 0, NotRun("there is no draw")
    sides = [
        [[(it.shape, it.type) for it in side] for side in signature(m)] for m in (before, after)
    ]
    if sides[0] != sides[1]:
        raise Different(f"the signatures differ: {sides[0]} and {sides[1]}")
    takes, _ = signature(before)
    for kind in kinds if takes else kinds[:1]:
        inputs = [draw(tensor, kind, random) for tensor in takes]
        try:
            expected = run(before, inputs)
        except NotRun as error:
            refusal = error
            continue
        try:
            found = run(after, inputs)
        except NotRun as error:
            raise Different(f"on {kind} inputs, only the first runs: {error}") from error
        for position, (one, other) in enumerate(zip(expected, found, strict=True)):
            if bits(one) != bits(other):
                raise Different(f"on {kind} inputs, output {position} is {other}, not {one}")
        agreed += 1
    if agreed == 0:
        raise refusal
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    try:
        print(
            f"the same bits on {compare(arguments.before, arguments.after, arguments.seed)} draws"
        )
    except (NotRun, Different) as error:
        sys.exit(f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
