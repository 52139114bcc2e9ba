#!/usr/bin/env python3
"""Checks `tosa-check downgrade` against LLVM 22 and Arm's reference model.

usage: downgrade.py [MODEL.mlir...]

Without arguments it takes a model of its own for each kind of rewrite. Each result must pass
tosa-check and LLVM 22 at 1.0, and compute the same as the model did. Given valid models, it counts
how many can be downgraded, and compares those that change as far as the peers can take them.

It needs numpy, and on PATH: tosa-check, mlir-opt-22, and from tosa-tools tosa-opt, tosa-translate
and tosa_reference_model.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

TOOLS = ["tosa-check", "mlir-opt-22", "tosa-opt", "tosa-translate", "tosa_reference_model"]
DTYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "f16": np.float16, "f32": np.float32}
EVERYTHING = "1.0,pro_int,pro_fp,int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround,dynamic"
INT, FP = "1.0,pro_int", "1.0,pro_fp"
AWKWARD = [0.3, -0.3, 0.0, -0.0, np.nan, np.inf, 256.0, 1e-30]
RANDOM = np.random.default_rng(1)


class Failed(Exception):
    pass


def run(*command, text=None):
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True)
    if done.returncode != 0:
        raise Failed(f"{command[0]}: {(done.stderr or done.stdout)[:600]}")
    return done.stdout


def validate_in_llvm(tool, model, target):
    version, *features = target.split(",")
    profiles = ",".join(name for name in features if name.startswith("pro_"))
    extensions = ",".join(name for name in features if not name.startswith("pro_"))
    options = f"specification_version={version} level=none profiles={profiles}"
    options += f" extensions={extensions}" if extensions else ""
    run(tool, f"--tosa-attach-target={options}", "--tosa-validate=strict-op-spec-alignment", text=model)


def evaluate(model, inputs):
    """The results of a model whose tensors are named input-N and result-N."""
    results = sorted(set(re.findall(r'tosa.tensor_name = "(result-\d+)"', model)))
    names = [f"input-{index}" for index in range(len(inputs))]
    with tempfile.TemporaryDirectory() as folder:
        files = lambda names: ",".join(f"{folder}/{name}.npy" for name in names)
        for name, values in zip(names, inputs):
            np.save(files([name]), values)
        run("tosa-translate", "--serialize", "--retain-graph-input-output-names", "-o", f"{folder}/m.tosa", text=model)
        run("tosa_reference_model", f"--tosa_file={folder}/m.tosa", "--tosa_level=NONE",
            f"--ifm_name={','.join(names)}", f"--ifm_file={files(names)}",
            f"--ofm_name={','.join(results)}", f"--ofm_file={files(results)}")
        return [np.load(files([name])) for name in results]


def require_same(before, after):
    """Bit for bit, so that NaN and the sign of zero count."""
    described = lambda results: [(one.dtype, one.shape, one.tobytes()) for one in results]
    if not before or described(before) != described(after):
        raise Failed(f"the results differ: {before} and {after}")


def random_tensor(ty):
    *shape, element = ty.split("x")
    shape = list(map(int, shape))
    if element.startswith("f"):
        return RANDOM.uniform(-4, 4, shape).astype(DTYPES[element])
    return RANDOM.integers(*((0, 2) if element == "i1" else (-128, 128)), shape).astype(DTYPES[element])


class Model:
    """A function in the generic form, which every peer reads. A value is its name and its type."""

    def __init__(self):
        self.parameters, self.inputs, self.lines = [], [], []

    def input(self, ty, values=None):
        given = None if values is None else np.array(values, DTYPES[ty.split("x")[-1]])
        self.inputs.append(random_tensor(ty) if given is None else given)
        self.parameters.append((f"%arg{len(self.parameters)}", f"tensor<{ty}>"))
        return self.parameters[-1]

    def op(self, name, operands, ty, attributes=""):
        value = (f"%{len(self.lines)}", ty if ty.startswith("!") else f"tensor<{ty}>")
        names, types = (", ".join(operand[part] for operand in operands) for part in (0, 1))
        properties = attributes and f" <{{{attributes}}}>"
        self.lines.append(f'{value[0]} = "tosa.{name}"({names}){properties} : ({types}) -> {value[1]}')
        return value

    def const(self, values, ty):
        return self.op("const", [], ty, f"values = dense<{values}> : tensor<{ty}>")

    def shape(self, *sizes):
        values = f"values = dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
        return self.op("const_shape", [], f"!tosa.shape<{len(sizes)}>", values)

    def text(self, result):
        parameters = ", ".join(f'{name}: {ty} {{tosa.tensor_name = "input-{index}"}}'
                               for index, (name, ty) in enumerate(self.parameters))
        head = f'func.func @main({parameters}) -> ({result[1]} {{tosa.tensor_name = "result-0"}}) {{'
        return "\n  ".join([head, *self.lines, f"return {result[0]} : {result[1]}"]) + "\n}\n"


def matmul_t(m, a, b, out, batches, zero_points=("0.0", "0.0")):
    operands = [m.input(f"3x2x4x{a}"), m.input(f"{batches}x5x4x{b}")]
    operands += [m.const(zero, f"1x{ty}") for zero, ty in zip(zero_points, (a, b))]
    return m.op("matmul_t", operands, f"3x2x5x{out}")


def batched(m, op, a, b, out, ty="f32", wide="f32", zero_points=("0.0", "0.0")):
    operands = [m.input(f"{a}x{ty}"), m.input(f"{b}x{ty}"), *(m.const(zero, f"1x{ty}") for zero in zero_points)]
    return m.op(op, operands, f"{out}x{wide}")


def argmin(m, ty, values, nan_mode="PROPAGATE", through=None):
    tensor = m.input(f"64x3x{ty}", RANDOM.choice(values, (64, 3)))
    tensor = m.op("cast", [tensor], f"64x3x{through}") if through else tensor
    return m.op("argmin", [tensor], "64xi32", f"axis = 1 : i32, nan_mode = #tosa.nan_mode<{nan_mode}>")


def fp8_product(m, op):
    a, b = (m.op("cast", [m.input("2x4x4xf32")], f"2x4x4x{ty}") for ty in ("f8E4M3FN", "f8E5M2"))
    return m.op(op, [a, b, m.const("0.0", "1xf8E4M3FN"), m.const("0.0", "1xf8E5M2")], "2x4x4xf32")


def window(m):
    kernel = m.op("add_shape", [m.shape(1, 1), m.shape(2, 1)], "!tosa.shape<2>")
    return [kernel, m.shape(2, 1), m.shape(1, 0, 0, 1)]


def avg_pool(m, ty, accumulator, zero_points):
    operands = [m.input(f"1x6x4x2x{ty}"), *(m.const(zero, f"1x{ty}") for zero in zero_points)]
    return m.op("avg_pool2d_adaptive", operands + window(m), f"1x3x4x2x{ty}", f"acc_type = {accumulator}")


def max_pool(m, nan_mode):
    image = m.input("1x6x4x2xf32", RANDOM.choice(AWKWARD, (1, 6, 4, 2)))
    mode = f"nan_mode = #tosa.nan_mode<{nan_mode}>"
    return m.op("max_pool2d_adaptive", [image, *window(m)], "1x3x4x2xf32", mode)


def indices(m):
    return m.input("2x3xi32", [[4, 0, 2], [1, 3, 0]])


def gather(m, ty):
    return m.op("gather", [m.input(f"2x5x4x{ty}"), indices(m)], f"2x3x4x{ty}")


def row_gather(m):
    return m.op("row_gather", [m.input("2x5x4xi1"), indices(m), m.const(1, "1xi32")], "2x3x4xi1")


def scatter(m, ty):
    return m.op("scatter", [m.input(f"2x5x4x{ty}"), indices(m), m.input(f"2x3x4x{ty}")], f"2x5x4x{ty}")


def folded_reshape(m):
    tensor = m.input("2x6xf32")
    rows, columns = (m.op("dim", [tensor], "!tosa.shape<1>", f"axis = {axis} : i32") for axis in (1, 0))
    return m.op("reshape", [tensor, m.op("concat_shape", [rows, columns], "!tosa.shape<2>")], "6x2xf32")


CASES = {
    "matmul_t": (FP, lambda m: matmul_t(m, "f32", "f32", "f32", 3)),
    "matmul_t, broadcast batch": (FP, lambda m: matmul_t(m, "f16", "f16", "f16", 1)),
    "matmul_t, zero points": (INT, lambda m: matmul_t(m, "i8", "i8", "i32", 1, (-7, 19))),
    "matmul_t, fp16 by fp32": (FP, lambda m: matmul_t(m, "f16", "f32", "f32", 1)),
    "matmul_t, fp8": (EVERYTHING, lambda m: fp8_product(m, "matmul_t")),
    "matmul, fp8": (EVERYTHING, lambda m: fp8_product(m, "matmul")),
    "matmul, rank 2": (FP, lambda m: batched(m, "matmul", "2x4", "4x5", "2x5")),
    "matmul, one A": (FP, lambda m: batched(m, "matmul", "1x2x4", "3x4x5", "3x2x5")),
    "matmul, one B": (INT, lambda m: batched(m, "matmul", "2x3x2x4", "4x5", "2x3x2x5", "i8", "i32", (-7, 19))),
    "matmul, equal batches": (FP, lambda m: batched(m, "matmul", "2x3x2x4", "2x3x4x5", "2x3x2x5")),
    "matmul, both broadcast": (FP, lambda m: batched(m, "matmul", "2x1x2x4", "3x4x5", "2x3x2x5")),
    "matmul, A of lower rank": (FP, lambda m: batched(m, "matmul", "2x4", "2x3x4x5", "2x3x2x5", "f16")),
    "matmul_t, both broadcast": (FP, lambda m: batched(m, "matmul_t", "3x1x2x4", "2x1x2x5x4", "2x3x2x2x5")),
    "argmin, i8": (INT, lambda m: argmin(m, "i8", [-128, -127, 0, 127])),
    "argmin, i16": (EVERYTHING, lambda m: argmin(m, "i16", [-32768, -32767, 0, 32767])),
    "argmin, NaN kept": (FP, lambda m: argmin(m, "f32", [*AWKWARD, -np.inf])),
    "argmin, NaN ignored": (FP, lambda m: argmin(m, "f32", [np.nan, np.inf, -np.inf, 0.0, -0.0], "IGNORE")),
    "argmin, fp16": (FP, lambda m: argmin(m, "f16", AWKWARD)),
    "argmin, fp8": (EVERYTHING, lambda m: argmin(m, "f32", [0.3, -2.0, 0.0, 448.0, np.nan], through="f8E4M3FN")),
    "avg_pool2d_adaptive, zero points": (INT, lambda m: avg_pool(m, "i8", "i32", (5, -3))),
    "avg_pool2d_adaptive, fp32": (FP, lambda m: avg_pool(m, "f32", "f32", ("0.0", "0.0"))),
    "max_pool2d_adaptive, NaN kept": (FP, lambda m: max_pool(m, "PROPAGATE")),
    "max_pool2d_adaptive, NaN ignored": (FP, lambda m: max_pool(m, "IGNORE")),
    "gather, bool through i8": (INT, lambda m: gather(m, "i1")),
    "gather, bool through fp32": (FP, lambda m: gather(m, "i1")),
    "gather, i8 through fp32": (FP, lambda m: gather(m, "i8")),
    "scatter, bool through i8": (INT, lambda m: scatter(m, "i1")),
    "scatter, bool through fp32": (FP, lambda m: scatter(m, "i1")),
    "scatter, i16 through fp32": (FP, lambda m: scatter(m, "i16")),
    "row_gather, single rows": (INT, row_gather),
    "cast, fp32 to bool": (FP, lambda m: m.op("cast", [m.input("8xf32", AWKWARD)], "8xi1", "input_unsigned = false")),
    "cast, scalar fp32 to bool": (FP, lambda m: m.op("cast", [m.input("f32", 0.3)], "i1")),
    "cast, bool to fp32": (FP, lambda m: m.op("cast", [m.input("2x8xi1")], "2x8xf32")),
    "shapes, folded": (FP, folded_reshape),
}


def check_case(target, build):
    model = Model()
    before = model.text(build(model))
    after = run("tosa-check", "downgrade", "-", "--target", target, text=before)
    if after == before:
        raise Failed("nothing was rewritten")
    run("tosa-check", "validate", "-", "--target", target, text=after)
    validate_in_llvm("mlir-opt-22", after, target)
    expected = evaluate(before, model.inputs)
    require_same(expected, evaluate(after, model.inputs))

    clauses = run("tosa-opt", text=before)
    after = run("tosa-check", "downgrade", "-", "--target", target, text=clauses)
    validate_in_llvm("tosa-opt", after, target)
    require_same(expected, evaluate(after, model.inputs))
    return "same numbers"


def check_file(path):
    before = Path(path).read_text()
    done = subprocess.run(["tosa-check", "downgrade", path], capture_output=True, text=True)
    if done.returncode == 1:
        return "cannot be rewritten"
    if done.returncode != 0:
        raise Failed(done.stderr)
    after = done.stdout
    run("tosa-check", "validate", "-", "--target", EVERYTHING, text=after)
    if after == before:
        return "unchanged"
    try:
        generic = run("tosa-opt", "--mlir-print-op-generic", text=after)
    except Failed:
        # The two releases do not read each other's custom form.
        generic = run("mlir-opt-22", "--mlir-print-op-generic", text=after)
        before = run("mlir-opt-22", "--mlir-print-op-generic", text=before)
    # LLVM 24 prints this default of its own accord.
    validate_in_llvm("mlir-opt-22", generic.replace("<{input_unsigned = false}>", ""), EVERYTHING)
    try:
        signature = re.search(r"function_type = \((.*?)\) ->", generic)[1]
        inputs = [random_tensor(ty) for ty in re.findall(r"tensor<(.*?)>", signature)]
        expected = evaluate(before, inputs)
    except (Failed, KeyError, ValueError, OSError):
        return "rewritten; the original cannot be run on random numpy inputs"
    require_same(expected, evaluate(generic, inputs))
    return "rewritten; same numbers"


def main(paths):
    if lacking := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"not on PATH: {', '.join(lacking)}")
    checks = [(path, check_file, [path]) for path in paths]
    tally = Counter()
    for name, check, arguments in checks or [(name, check_case, case) for name, case in CASES.items()]:
        try:
            tally[check(*arguments)] += 1
        except Failed as failure:
            tally["WRONG"] += 1
            print(f"{name}: {failure}")
    for outcome, count in sorted(tally.items()):
        print(f"{count:5} {outcome}")
    return 1 if tally["WRONG"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
