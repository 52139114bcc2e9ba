#!/usr/bin/env python3
"""Run the example of each rewrite in Arm's reference model, before and after `tosa-check fix`.

The bits must be the same, and Vela must compile the result of each rewrite for an Ethos-U. An example
that is no valid TOSA is compared with what NumPy makes of it. Needs Vela, and tosa_reference_model on
PATH.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import ml_dtypes
import numpy as np
from ethos_u.vela import COMPILES, CONFIGURATIONS, Vela
from reference import KINDS, Array, Different, NotRun, compare, draw, run, signature

ROOT = Path(__file__).resolve().parents[2]
# What the examples that no target allows mean, by the rewrite and the operator, from their inputs.
MEANINGS: dict[tuple[str, str], Callable[..., Array]] = {
    ("equal-ranks", "sub"): np.subtract,
    ("equal-ranks", "select"): np.where,
    ("through-i32", "maximum"): np.maximum,
    ("through-i32", "abs"): np.abs,
    ("through-i32", "greater"): np.greater,
    ("narrow-result", "mul"): np.multiply,
    ("between-bounds", "clamp"): lambda x: np.clip(x, -5, 70000),
    ("mark-greatest", "argmax"): lambda x: np.argmax(x, axis=1).astype(np.int32),
    ("or", "add"): np.copy,
    ("same-type", "cast"): np.copy,
    ("through-fp32", "cast"): lambda x: x.astype(np.float32).astype(ml_dtypes.bfloat16),
    ("without-empty", "concat"): lambda x, z: np.concatenate([x, z], axis=1),
}


def write(binaries: Path, arguments: list[str], model: str, path: Path) -> Path:
    command = [str(binaries / "tosa-check"), *arguments, "-", "-o", str(path)]
    subprocess.run(command, input=model, text=True, capture_output=True, check=True)
    return path


def with_stride_one(binaries: Path, model: str, path: Path) -> Callable[..., Array]:
    """A stride that leaves a remainder takes every so many results of a stride of 1."""
    strides = json.loads(re.findall(r"stride\((\[.*?\])\)", model)[0])
    result = re.findall(r"return .* : (tensor<.*x(\w+)>)", model)[0]
    model = re.sub(r"stride\(\[.*?\]\)", f"stride({[1] * len(strides)})", model)
    write(binaries, ["infer"], model.replace(result[0], f"tensor<*x{result[1]}>"), path)
    steps = (slice(None), *(slice(None, None, stride) for stride in strides))
    return lambda *inputs: run(path, inputs)[0][steps]


def bits(values: Array) -> bytes:
    """With every NaN the same, since TOSA does not say which one an operator gives."""
    is_float = values.dtype.kind == "f"
    return (np.where(np.isnan(values), np.nan, values) if is_float else values).tobytes()


def compare_with(meaning: Callable[..., Array], fixed: Path, seed: int) -> None:
    random, agreed = np.random.default_rng(seed), 0
    for kind in KINDS:
        inputs = [draw(tensor, kind, random) for tensor in signature(fixed)[0]]
        try:
            found = run(fixed, inputs)[0]
        except NotRun:
            # TOSA leaves a result that overflows i32 undefined, and NumPy wraps it round.
            continue
        with np.errstate(all="ignore"):
            expected = meaning(*inputs)
        is_number = expected == expected
        if found.view(expected.dtype)[is_number].tobytes() != expected[is_number].tobytes():
            raise Different(f"on {kind} inputs, the result is {found}, not {expected}")
        agreed += 1
    if agreed == 0:
        raise NotRun("the result runs on no input")


def check(binaries: Path, name: str, target: str, model: str, vela: Vela, folder: Path) -> None:
    fixed = write(binaries, ["fix", "--target", target], model, folder / "after.tosa")
    before, operator = folder / "before.tosa", re.findall(r"= tosa\.(\w+)", model)[-1]
    if name == "drop-remainder":
        compare_with(with_stride_one(binaries, model, before), fixed, 0)
    elif meaning := MEANINGS.get((name, operator)):
        compare_with(meaning, fixed, 0)
    else:
        compare(write(binaries, ["infer"], model, before), fixed, bits=bits)
    if target in CONFIGURATIONS and (verdict := vela.verdict(fixed, target)) != COMPILES:
        raise Different(f"Vela says: {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="the ids of rewrites; all if there is none")
    parser.add_argument("--bins", type=Path, default=ROOT / "target/release")
    options = parser.parse_args()
    command = [options.bins / "tosa-codegen", "export", "json", "--spec", ROOT / "spec"]
    operators = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    examples = {
        (rewrite["id"], rewrite["example"]["target"], rewrite["example"]["model"])
        for operator in operators["operators"]
        for rewrite in operator["downgrades"]
        if not options.only or rewrite["id"] in options.only
    }
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        vela = Vela(Path(folder, "verdicts"), 120)
        for name, target, model in sorted(examples):
            try:
                check(options.bins, name, target, model, vela, Path(folder))
            except (Different, NotRun, subprocess.CalledProcessError) as error:
                print(f"{name} for {target}: {type(error).__name__}: {error}"[:400], flush=True)
                faults += 1
    print(f"{len(examples) - faults} of {len(examples)} examples give the same bits")
    sys.exit(1 if faults or not examples else 0)


if __name__ == "__main__":
    main()
