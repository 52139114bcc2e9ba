#!/usr/bin/env python3
"""Check that each form from before TOSA 1.0 computes what it did, once `fix` has upgraded it.

Each function of tests/fixtures/older/llvm16.mlir and llvm19.mlir is compiled and run by that release
of LLVM. Its upgrade, from text and from that release's bytecode, must give the same bits in Arm's
reference model, and LLVM 22 must read the upgraded text.

Needs tosa-tools, and on PATH: tosa-check, tosa_reference_model, mlir-opt-22, and mlir-opt and
mlir-cpu-runner of LLVM 16 and 19. The .mlirbc fixtures are each release's
`mlir-opt FILE --strip-debuginfo --emit-bytecode`.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import reference
from reference import Array

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/older"
DRAWS = 4
TO_LINALG = (
    "builtin.module(func.func(tosa-optional-decompositions,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-tensor,tosa-to-arith{include-apply-rescale=true}))"
)
TO_BUFFERS = {
    16: "--empty-tensor-to-alloc-tensor --one-shot-bufferize=allow-return-allocs",
    19: "--one-shot-bufferize",
}
TO_LLVM = (
    "--convert-linalg-to-loops --convert-scf-to-cf --expand-strided-metadata --lower-affine "
    "--arith-expand --convert-math-to-llvm --convert-arith-to-llvm --{memref}-memref-to-llvm "
    "--convert-index-to-llvm --convert-func-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts"
)


class Failed(Exception):
    pass


def run(command: str, data: bytes, *more: str) -> bytes:
    done = subprocess.run([*command.split(), *more], input=data, capture_output=True)
    if done.returncode != 0:
        raise Failed(f"{command.split()[0]}: {done.stderr.decode(errors='replace')[:1000]}")
    return done.stdout


def program(function: str, inputs: list[Array], count: int) -> str:
    """The function's body on constant inputs. It prints the bytes of its `count` results."""
    head, *body, last, _ = function.strip().splitlines()
    lines = []
    for (name, ty), values in zip(re.findall(r"(%\w+): (tensor<\w+>)", head), inputs, strict=True):
        signless = ty.replace("ui", "i")
        lines.append(f'{name}_0 = arith.constant dense<"0x{values.tobytes().hex()}"> : {signless}')
        lines.append(f"{name} = builtin.unrealized_conversion_cast {name}_0 : {signless} to {ty}")
    _, result, _, ty = last.split()
    *sizes, element = ty.removeprefix("tensor<").removesuffix(">").replace("ui", "i").split("x")
    signless, bits = ty.replace("ui", "i"), int(element[1:])
    lines += [*body, f"%all = builtin.unrealized_conversion_cast {result} : {ty} to {signless}"]
    lines += [f"%c{size} = arith.constant {size} : index" for size in range(count)]
    for at, place in enumerate(np.ndindex(*map(int, sizes))):
        indices = ", ".join(f"%c{index}" for index in place)
        lines.append(f"%e{at} = tensor.extract %all[{indices}] : {signless}")
        lines.append(f"%i{at} = arith.bitcast %e{at} : {element} to i{bits}")
        lines.append(f"%w{at} = arith.extui %i{at} : i{bits} to i64")
        for shift in range(0, bits, 8):
            lines.append(f"%s{at}_{shift} = arith.constant {shift} : i64")
            lines.append(f"%h{at}_{shift} = arith.shrui %w{at}, %s{at}_{shift} : i64")
            lines.append(f"%b{at}_{shift} = arith.trunci %h{at}_{shift} : i64 to i32")
            lines.append(f"func.call @putchar(%b{at}_{shift}) : (i32) -> i32")
    return "\n".join(
        ["func.func private @putchar(i32) -> i32", "func.func @main() {", *lines, "return }"]
    )


def run_in_llvm(release: int, function: str, inputs: list[Array], count: int) -> bytes:
    opt = f"mlir-opt-{release}"
    text = run(opt, program(function, inputs, count).encode(), f"--pass-pipeline={TO_LINALG}")
    # Once the operations are lowered, nothing needs the sign of a type.
    text = re.sub(rb"ui(8|16)\b", rb"i\1", text)
    text = run(f"{opt} --canonicalize {TO_BUFFERS[release]}", text)
    # A strided `memref.copy` would call a library that the tools come without.
    copy = rb"memref\.copy (%\w+), (%\w+) : (.*) to (.*)"
    text = re.sub(copy, rb"linalg.copy ins(\1 : \3) outs(\2 : \4)", text)
    text = run(f"{opt} {TO_LLVM.format(memref='convert' if release == 16 else 'finalize')}", text)
    return run(f"mlir-cpu-runner-{release} --entry-point-result=void", text)


def draw(tensor: reference.Tensor, random: np.random.Generator) -> Array:
    """Floats are quarters, whose sums are exact in any order."""
    values = reference.draw(tensor, "wide" if tensor.type in ("i8", "i16") else "signed", random)
    is_float = tensor.type in reference.FLOATS
    return np.asarray(np.round(values * 4) / 4 + 0.0, values.dtype) if is_float else values


def check(release: int, function: str, folder: Path) -> None:
    fix, text = "tosa-check fix - -t 1.0,all", function.encode()
    run("mlir-opt-22", run(fix, text))
    models = [folder / "from_text.tosa", folder / "from_bytecode.tosa"]
    for model, source in zip(models, [text, run(f"mlir-opt-{release} --emit-bytecode", text)]):
        run(fix, source, "-o", str(model))
    random = np.random.default_rng(release)
    for _ in range(DRAWS):
        inputs = [draw(tensor, random) for tensor in reference.signature(models[0])[0]]
        results = [reference.run(model, inputs)[0] for model in models]
        expected = run_in_llvm(release, function, inputs, results[0].size)
        for model, result in zip(models, results):
            if result.tobytes() != expected:
                shown = np.frombuffer(expected, result.dtype)
                raise Failed(f"{model.stem} gives {result.ravel()}, and LLVM {shown}")


def main() -> None:
    failures = 0
    for release in TO_BUFFERS:
        text = (FIXTURES / f"llvm{release}.mlir").read_text()
        for match in re.finditer(r"^func\.func @(\w+).*?^}", text, re.MULTILINE | re.DOTALL):
            with tempfile.TemporaryDirectory() as folder:
                try:
                    check(release, match[0], Path(folder))
                    print(f"LLVM {release} {match[1]}: the same")
                except (Failed, reference.NotRun) as error:
                    failures += 1
                    print(f"LLVM {release} {match[1]}: FAILED: {error}")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
