"""Follows each help of the Ethos-U55 that no rewrite carries out.

Vela must compile the model that the help leads to, and the reference model must agree with what the
help says of its values. Run it as compare.py, with tosa_reference_model on PATH too.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from compare import findings, program
from graph import Graph, Value
from reference import Different
from reference import compare as compare_values
from vela import COMPILES, Vela

DEVICE = "ethos-u55"


def rescale(graph: Graph, x: Value, to: str, shift: int) -> Value:
    """Divides by 2 to the power `shift`."""
    fills = [("INT16", 1 << 14), ("INT8", 14 + shift), (x.type, 0), (to, 0)]
    inputs = [x, *(graph.constant([1], type, fill) for type, fill in fills)]
    return graph.apply("RESCALE", inputs, x.shape, to, rounding_mode="SINGLE_ROUND")


def divide(graph: Graph, is_followed: bool) -> Value:
    x = graph.input([64], "INT32")
    if not is_followed:
        return graph.apply("INTDIV", [x, graph.constant([1], "INT32", 3)], x.shape, x.type)
    inputs = [x, graph.constant([1], "INT32", (1 << 31) // 3), graph.constant([1], "INT8", 31)]
    return graph.apply("MUL", inputs, x.shape, x.type)


def argmax(graph: Graph, is_followed: bool) -> Value:
    x = graph.input([8, 64], "INT16")
    x = rescale(graph, x, "INT8", 8) if is_followed else x
    return graph.apply("ARGMAX", [x], [8], "INT32", axis=1, nan_mode="PROPAGATE")


def matmul(graph: Graph, is_followed: bool) -> Value:
    inputs = [graph.input([1, 8, 8], "INT16") for _ in "AB"]
    inputs = [rescale(graph, x, "INT8", 8) for x in inputs] if is_followed else inputs
    inputs += [graph.constant([1], inputs[0].type, 0) for _ in "AB"]
    product = graph.apply("MATMUL", inputs, [1, 8, 8], "INT32" if is_followed else "INT48")
    return rescale(graph, product, "INT16", 2 if is_followed else 18)


def long_filter(graph: Graph, is_followed: bool) -> Value:
    def convolve(x: Value) -> Value:
        weight, bias = (
            graph.constant([1, 2, 1, x.shape[3]], "INT8", 127),
            graph.constant([1], "INT48", 0),
        )
        inputs = [x, weight, bias, graph.constant([1], x.type, 0), graph.constant([1], "INT8", 0)]
        window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "INT48"}
        return rescale(
            graph, graph.apply("CONV2D", inputs, [1, 1, 8, 1], "INT48", **window), "INT32", 12
        )

    x, half = graph.input([1, 2, 8, 40000], "INT16"), [1, 2, 8, 20000]
    if not is_followed:
        return convolve(x)
    starts = [graph.shape([0, 0, 0, start]) for start in (0, half[3])]
    halves = [graph.apply("SLICE", [x, start, graph.shape(half)], half, x.type) for start in starts]
    return graph.apply("ADD", [*map(convolve, halves)], [1, 1, 8, 1], "INT32")


def widened_minimum(graph: Graph, is_followed: bool) -> Value:
    x = graph.input([6, 8], "INT8")
    least = graph.apply("REDUCE_MIN", [x], [1, 8], x.type, axis=0, nan_mode="PROPAGATE")
    if is_followed:
        return graph.apply("CAST", [least], least.shape, "INT32")
    return rescale(graph, least, "INT32", 0)


# Whether each help says that the values stay the same.
HELPS: dict[Callable[[Graph, bool], Value], bool] = {
    divide: False,
    argmax: False,
    matmul: False,
    long_filter: False,
    widened_minimum: True,
}


def write(build: Callable[[Graph, bool], Value], is_followed: bool, directory: Path) -> Path:
    graph, source = Graph(), directory / f"{build.__name__}_{is_followed}.json"
    graph.give(build(graph, is_followed))
    source.write_text(json.dumps(graph.file()))
    flatc = program("flatc")
    subprocess.run([flatc, "-b", "-o", directory, flatc.with_name("tosa.fbs"), source], check=True)
    return source.with_suffix(".tosa")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        vela, are_true = Vela(Path(temporary, "vela.jsonl"), 60), []
        for build, is_exact in HELPS.items():
            before, after = (write(build, it, Path(temporary)) for it in (False, True))
            refused, left = findings([before, after], DEVICE, None)
            try:
                is_same = compare_values(before, after) > 0
            except Different:
                is_same = False
            verdict, values = vela.verdict(after, DEVICE), "the same" if is_same else "other"
            print(
                f"{build.__name__}: Vela {verdict}; {values} values; {[it['help'] for it in refused]}"
            )
            are_true.append(
                bool(refused) and not left and verdict == COMPILES and is_same == is_exact
            )
    sys.exit(0 if all(are_true) else 1)


if __name__ == "__main__":
    main()
