"""Random valid models of the integer operators, with sizes on both sides of the devices' limits."""

import math
from collections.abc import Callable

from graph import BITS, Graph, Value, encode
from parts import ANY, INTEGERS
from windows import Windows

UNARY = {
    "ABS": ["INT32"],
    "BITWISE_NOT": INTEGERS,
    "CLZ": ["INT32"],
    "IDENTITY": [*ANY, "INT48"],
    "LOGICAL_NOT": ["BOOL"],
}
BINARY = {
    **dict.fromkeys(["ADD", "SUB", "INTDIV", "MAXIMUM", "MINIMUM"], ["INT32"]),
    **dict.fromkeys(["EQUAL", "GREATER", "GREATER_EQUAL"], ["INT32"]),
    **dict.fromkeys(["BITWISE_AND", "BITWISE_OR", "BITWISE_XOR", "MUL"], INTEGERS),
    **dict.fromkeys(["LOGICAL_AND", "LOGICAL_OR", "LOGICAL_XOR"], ["BOOL"]),
    **dict.fromkeys(["ARITHMETIC_RIGHT_SHIFT", "LOGICAL_LEFT_SHIFT"], INTEGERS),
    "LOGICAL_RIGHT_SHIFT": INTEGERS,
}
REDUCTIONS = {
    **dict.fromkeys(["REDUCE_MAX", "REDUCE_MIN"], INTEGERS),
    **dict.fromkeys(["REDUCE_ALL", "REDUCE_ANY"], ["BOOL"]),
    "REDUCE_SUM": ["INT32"],
}


class Draw(Windows):
    """Each family adds operations to `graph`, and returns the last result."""

    def transpose(self) -> Value:
        input = self.graph.input(self.dims(), self.choice([*ANY, "INT32"]))
        perms = self.sample(range(len(input.shape)), len(input.shape))
        shape = [input.shape[axis] for axis in perms]
        return self.graph.apply("TRANSPOSE", [input], shape, input.type, perms=perms)

    def along_axis(self) -> Value:
        graph, dims = self.graph, self.dims()
        axis = self.choice([self.randrange(len(dims)), len(dims) - 1])
        op = self.choice([*REDUCTIONS, "REDUCE_SUM", "ARGMAX", "ARGMAX", "REVERSE", "CONCAT"])
        nan = {"nan_mode": "PROPAGATE"} if op in ("ARGMAX", "REDUCE_MAX", "REDUCE_MIN") else {}
        if op == "ARGMAX":
            input = graph.input(dims, self.choice(["INT8", "INT8", "INT16"]))
            return graph.apply(
                op, [input], dims[:axis] + dims[axis + 1 :], "INT32", axis=axis, **nan
            )
        type = self.choice(REDUCTIONS.get(op, ANY))
        inputs = [graph.input(dims, type) for _ in range(2 if op == "CONCAT" else 1)]
        size = 1 if op in REDUCTIONS else dims[axis] * len(inputs)
        return graph.apply(
            op, inputs, [*dims[:axis], size, *dims[axis + 1 :]], type, axis=axis, **nan
        )

    def binary(self) -> Value:
        graph, dims, op = self.graph, self.dims(0), self.choice(list(BINARY))
        type = self.choice(BINARY[op])
        other = [1 if self.chance(0.25) else size for size in dims]
        inputs = self.sample([graph.input(dims, type), self.parameter(other, type, 1)], 2)
        attributes: dict[str, object] = {}
        if op == "MUL":
            inputs, type = [*inputs, graph.constant([1], "INT8", 0)], "INT32"
        elif op == "ARITHMETIC_RIGHT_SHIFT":
            attributes["round"] = self.chance(0.5)
        elif op in ("MAXIMUM", "MINIMUM"):
            attributes["nan_mode"] = "PROPAGATE"
        elif "EQUAL" in op or op == "GREATER":
            type = "BOOL"
        return graph.apply(op, inputs, dims, type, **attributes)

    def unary(self) -> Value:
        graph, dims = self.graph, self.dims(0)
        op = self.choice(
            [*UNARY, "CAST", "CLAMP", "NEGATE", "RESCALE", "RESCALE", "SELECT", "TABLE"]
        )
        types = {"CAST": ANY, "SELECT": ANY, "NEGATE": INTEGERS, "RESCALE": [*INTEGERS, "INT48"]}
        type = self.choice({**UNARY, **types}.get(op, ["INT8", "INT16"]))
        inputs = [graph.input(dims, type)]
        attributes: dict[str, object] = {}
        if op == "RESCALE":
            return self.rescale(inputs[0])
        if op == "CAST":
            type = self.choice([other for other in ANY if other != type])
        elif op == "CLAMP":
            low, high = encode([0], BITS[type]), encode([6], BITS[type])
            attributes = {"min_val": low, "max_val": high, "nan_mode": "PROPAGATE"}
        elif op == "NEGATE":
            inputs += [self.zero_point(type), self.zero_point(type)]
        elif op == "SELECT":
            inputs = [graph.input(dims, "BOOL"), *inputs, graph.input(dims, type)]
        elif op == "TABLE":
            inputs.append(graph.constant([256 if type == "INT8" else 513], type, 1))
            type = "INT8" if type == "INT8" else "INT32"
        return graph.apply(op, inputs, dims, type, **attributes)

    def layout(self) -> Value:
        graph, dims, type = self.graph, self.dims(), self.choice(ANY)
        op, inputs = self.choice(["PAD", "RESHAPE", "SLICE", "TILE"]), [graph.input(dims, type)]
        if op == "PAD":
            pads = [self.pads(len(dims) < 5 or self.chance(0.3)) for _ in dims]
            shape = [size + sum(pad) for size, pad in zip(dims, pads)]
            inputs += [graph.shape(sum(pads, [])), graph.constant([1], type, 0)]
        elif op == "RESHAPE":
            shape = self.choice([[math.prod(dims)], dims[::-1]])
            inputs.append(graph.shape(shape))
        elif op == "SLICE":
            shape = [self.choice([size, (size + 1) // 2]) for size in dims]
            start = [self.randint(0, size - part) for size, part in zip(dims, shape)]
            inputs += [graph.shape(start), graph.shape(shape)]
        else:
            multiples = [self.choice([1, 1, 2]) for _ in dims]
            shape = [size * times for size, times in zip(dims, multiples)]
            inputs.append(graph.shape(multiples))
        return graph.apply(op, inputs, shape, type)

    def indexing(self) -> Value:
        graph, type = self.graph, self.choice(INTEGERS)
        batch, picks, channels = (self.randint(1, 4) for _ in range(3))
        table = [batch, self.choice([4, 9, 65536, 65537]), channels]
        inputs = [graph.input(table, type), graph.input([batch, picks], "INT32")]
        if self.chance(0.5):
            return graph.apply("GATHER", inputs, [batch, picks, channels], type)
        inputs.append(graph.input([batch, picks, channels], type))
        return graph.apply("SCATTER", inputs, table, type)

    def control_flow(self) -> Value:
        graph, dims = self.graph, [self.randint(1, 5) for _ in range(self.randint(0, 3))]
        is_loop = self.chance(0.5)
        for name in ("first", "second"):
            inner = graph.nest(name)
            value = inner.input([] if is_loop else dims, "INT32")
            op, type = ("GREATER", "BOOL") if is_loop and name == "first" else ("SUB", "INT32")
            one = inner.constant([1] * len(value.shape), "INT32", 1)
            inner.give(inner.apply(op, [value, one], value.shape, type))
        if is_loop:
            inputs = [graph.input([], "INT32")]
            return graph.apply(
                "WHILE_LOOP", inputs, [], "INT32", cond_graph="first", body_graph="second"
            )
        inputs = [graph.input([], "BOOL"), graph.input(dims, "INT32")]
        return graph.apply(
            "COND_IF", inputs, dims, "INT32", then_graph="first", else_graph="second"
        )


# How often each family is drawn.
FAMILIES: dict[Callable[[Draw], Value], int] = {
    Draw.convolution: 18,
    Draw.wide_convolution: 3,
    Draw.transpose_convolution: 6,
    Draw.pool: 10,
    Draw.matmul: 4,
    Draw.resize: 9,
    Draw.transpose: 10,
    Draw.along_axis: 13,
    Draw.binary: 10,
    Draw.unary: 9,
    Draw.layout: 6,
    Draw.indexing: 1,
    Draw.control_flow: 1,
}


def model(seed: int, index: int, only: list[str]) -> tuple[str, Graph]:
    """A family's name and a model of it, from among the families `only` if there are any."""
    draw = Draw(f"{seed}/{index}")
    families = [family for family in FAMILIES if not only or family.__name__ in only]
    [family] = draw.choices(families, [FAMILIES[family] for family in families])
    draw.graph = Graph()
    draw.graph.give(family(draw))
    return family.__name__, draw.graph
