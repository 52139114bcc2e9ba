"""A TOSA graph, built in the JSON that flatc turns into a .tosa file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

BITS = {"BOOL": 8, "INT4": 4, "INT8": 8, "INT16": 16, "INT32": 32, "INT48": 48}
# The attribute tables whose names are not their operators' in camel case.
TABLES = {"ARGMAX": "ArgMax", "INTDIV": "IntDiv", "MATMUL": "MatMul"}


@dataclass(frozen=True)
class Value:
    name: str
    shape: Sequence[int]
    type: str
    text: str


def encode(values: Sequence[int], bits: int) -> list[int]:
    if bits == 4:
        return [low & 15 | (high & 15) << 4 for low, high in zip(values[::2], [*values[1::2], 0])]
    return list(b"".join(value.to_bytes(bits // 8, "little", signed=True) for value in values))


def filled(value: int, count: int, bits: int) -> list[int]:
    return encode([value] * count, bits) if bits == 4 else encode([value], bits) * count


def spell(shape: Sequence[int], type: str) -> str:
    return "".join(f"{size}x" for size in shape) + type.lower().replace("int", "i")


class Graph:
    """One basic block. `text` says in a line what it holds."""

    def __init__(self, name: str = "main") -> None:
        lists = ("operators", "tensors", "shapes", "inputs", "outputs")
        self.block: dict[str, Any] = {"name": name, **{key: [] for key in lists}}
        self.nested: list[Graph] = []
        self.text: list[str] = []

    def tensor(self, shape: Sequence[int], type: str, text: str = "", **more: object) -> Value:
        name = f"{self.block['name']}_t{len(self.block['tensors'])}"
        self.block["tensors"].append({"name": name, "shape": list(shape), "type": type, **more})
        return Value(name, shape, type, text or spell(shape, type))

    def input(self, shape: Sequence[int], type: str) -> Value:
        value = self.tensor(shape, type)
        self.block["inputs"].append(value.name)
        return value

    def constant(self, shape: Sequence[int], type: str, fill: int) -> Value:
        count = math.prod(shape)
        text = str(fill) if list(shape) == [1] else f"{spell(shape, type)}={fill}"
        value = self.tensor(shape, type, text, data=filled(fill, count, BITS[type]))
        self.add("CONST", [], [value])
        return value

    def shape(self, sizes: Sequence[int]) -> Value:
        name = f"s{len(self.block['shapes'])}"
        self.block["shapes"].append({"name": name, "rank": len(sizes), "data": encode(sizes, 64)})
        value = Value(name, [len(sizes)], "SHAPE", str(list(sizes)))
        self.add("CONST_SHAPE", [], [value])
        return value

    def apply(
        self,
        op: str,
        inputs: Sequence[Value],
        shape: Sequence[int],
        type: str,
        **attributes: object,
    ) -> Value:
        result = self.tensor(shape, type)
        self.add(op, inputs, [result], **attributes)
        arguments = [value.text for value in inputs]
        arguments += [f"{key}={value}" for key, value in attributes.items()]
        self.text.append(f"{op.lower()}({', '.join(arguments)}) -> {result.text}")
        return result

    def add(
        self, op: str, inputs: Sequence[Value], outputs: Sequence[Value], **attributes: object
    ) -> None:
        table = TABLES.get(op, "".join(word.capitalize() for word in op.split("_")))
        self.block["operators"].append(
            {
                "op": op,
                "attribute_type": f"{table}Attribute",
                "attribute": attributes,
                "inputs": [value.name for value in inputs],
                "outputs": [value.name for value in outputs],
            }
        )

    def give(self, *values: Value) -> None:
        self.block["outputs"] += [value.name for value in values]

    def nest(self, name: str) -> "Graph":
        self.nested.append(Graph(name))
        return self.nested[-1]

    def file(self) -> dict[str, Any]:
        blocks = [graph.block for graph in (self, *self.nested)]
        return {
            "version": {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False},
            "regions": [{"name": block["name"], "blocks": [block]} for block in blocks],
        }
