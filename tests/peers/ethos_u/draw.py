"""Random valid models of the integer operators, with sizes on both sides of the devices' limits."""

import math
from collections.abc import Callable
from random import Random

from graph import BITS, Graph, Value, encode

INTEGERS = ["INT8", "INT16", "INT32"]
ANY = [*INTEGERS, *INTEGERS, "BOOL"]
LONG_AXES = [127, 128, 8192, 8193, 16384, 16385, 32768, 32769, 65535, 65536, 65537, 70000]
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


class Draw(Random):
    """Each family adds operations to `graph`, and returns the last result."""

    graph: Graph

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def dims(self, least_rank: int = 1, most_rank: int = 6) -> list[int]:
        rank = self.randint(least_rank, most_rank)
        if rank == 0 or self.chance(0.6):
            return [self.randint(1, 9 if rank < 5 else 5) for _ in range(rank)]
        dims = [self.choice([1, 2, 2] if rank < 6 else [1, 1, 2]) for _ in range(rank)]
        dims[self.randrange(rank)] = self.choice(LONG_AXES)
        return dims

    def zero_point(self, type: str) -> Value:
        is_free = type == "INT8" and self.chance(0.5)
        return self.graph.constant([1], type, self.randint(-128, 127) if is_free else 0)

    def parameter(self, shape: list[int], type: str, fill: int) -> Value:
        """Weights or a bias: mostly constant."""
        if self.chance(0.07):
            return self.graph.input(shape, type)
        return self.graph.constant(shape, type, fill)

    def rescale(self, value: Value, shift: int = 3, to: str | None = None) -> Value:
        graph, to = self.graph, to or self.choice(INTEGERS)
        scale32 = value.type != "INT48" and self.chance(0.8)
        per_channel = len(value.shape) > 0 and value.shape[-1] < 200 and self.chance(0.25)
        channels, one = [value.shape[-1] if per_channel else 1], 30 if scale32 else 14
        inputs = [
            value,
            graph.constant(channels, "INT32" if scale32 else "INT16", 1 << one),
            graph.constant(channels, "INT8", one + (0 if self.chance(0.05) else shift)),
            self.zero_point(value.type),
            self.zero_point(to),
        ]
        modes = ["SINGLE_ROUND"] * 3 + ["INEXACT_ROUND"] + ["DOUBLE_ROUND"] * scale32
        attributes = {"scale32": scale32, "per_channel": per_channel}
        return graph.apply(
            "RESCALE", inputs, value.shape, to, rounding_mode=self.choice(modes), **attributes
        )

    def accumulated(self, value: Value) -> Value:
        return self.rescale(value) if self.chance(0.65) else value

    def window(self, kernel: int, stride: int, pad: list[int]) -> tuple[int, int]:
        """An input's and an output's size along one axis."""
        steps = self.randint(0, 4)
        while (size := steps * stride + kernel - sum(pad)) < 1:
            steps += 1
        return size, steps + 1

    def pads(self, most: int) -> list[int]:
        return [self.randint(0, most), self.randint(0, most)]

    def pool(self) -> Value:
        graph, type = self.graph, self.choice(["INT8", "INT8", "INT16"])
        kernel = [self.choice([1, 2, 3, 8, 9, 12]), self.choice([1, 2, 3, 8, 9, 12])]
        if self.chance(0.2):
            kernel[self.randrange(2)] = self.choice([256, 257])
        stride = [self.choice([1, 2, 3, 4, 8]) for _ in kernel]
        is_padded = self.chance(0.6)
        pads = [self.pads(min(size - 1, is_padded)) for size in kernel]
        sizes = [self.window(*axis) for axis in zip(kernel, stride, pads)]
        batch, channels = self.randint(1, 2), self.randint(1, 4)
        before, after = ([batch, *side, channels] for side in zip(*sizes))
        inputs = [graph.input(before, type)]
        window: dict[str, object] = {"kernel": kernel, "stride": stride, "pad": sum(pads, [])}
        if self.chance(0.5):
            return graph.apply("MAX_POOL2D", inputs, after, type, nan_mode="PROPAGATE", **window)
        inputs += [self.zero_point(type), self.zero_point(type)]
        return graph.apply("AVG_POOL2D", inputs, after, type, acc_type="INT32", **window)

    def convolve(
        self, op: str, input: Value, weights: list[int], shape: list[int], **attributes: object
    ) -> Value:
        wide = "INT48" if input.type == "INT16" else "INT32"
        weight_type = "INT4" if input.type == "INT8" and self.chance(0.2) else "INT8"
        inputs = [
            input,
            self.parameter(weights, weight_type, self.choice([1, 7])),
            self.parameter([self.choice([1, shape[-1]])], wide, 1 << self.randrange(BITS[wide] - 1)),
            self.zero_point(input.type),
            self.zero_point(weight_type),
        ]
        result = self.graph.apply(op, inputs, shape, wide, acc_type=wide, **attributes)
        return self.accumulated(result)

    def convolution(self) -> Value:
        op = self.choice(["CONV2D", "CONV2D", "DEPTHWISE_CONV2D", "CONV3D"])
        kernel = [self.choice([1, 2, 3, 5, 9]), self.choice([1, 2, 3, 5, 9])]
        if self.chance(0.15):
            kernel[self.randrange(2)] = self.choice([64, 65])
        kernel = [self.choice([1, 1, 2])] * (op == "CONV3D") + kernel
        stride = [self.choice([1, 1, 2, 3, 4, 6, 7]) for _ in kernel]
        dilation = [self.choice([1, 1, 1, 2, 3, 4]) for _ in kernel]
        most_pad = self.choice([0, 1, 1, 3])
        pads = [self.pads(most_pad) for _ in kernel]
        spans = [(size - 1) * step + 1 for size, step in zip(kernel, dilation)]
        before, after = zip(*(self.window(*axis) for axis in zip(spans, stride, pads)))
        batch, channels, filters = self.randint(1, 2), self.randint(1, 3), self.randint(1, 2)
        weights = [filters, *kernel, channels]
        if op == "DEPTHWISE_CONV2D":
            weights, filters = [*kernel, channels, filters], channels * filters
        input = self.graph.input([batch, *before, channels], self.choice(["INT8", "INT8", "INT16"]))
        window = {"pad": sum(pads, []), "stride": stride, "dilation": dilation}
        return self.convolve(op, input, weights, [batch, *after, filters], **window)

    def wide_convolution(self) -> Value:
        """One long axis: of the image, of the channels, or of a filter's weights."""
        dims = [1, self.randint(1, 2), self.randint(1, 2), self.randint(1, 2)]
        dims[self.randint(1, 3)] = self.choice(LONG_AXES)
        input = self.graph.input(dims, self.choice(["INT8", "INT8", "INT16"]))
        filters = self.randint(1, 2)
        window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1]}
        if dims[3] > 20000 or self.chance(0.4):
            weights = [filters, 1, 1, dims[3]]
            return self.convolve("CONV2D", input, weights, [*dims[:3], filters], **window)
        weights, shape = [1, 1, dims[3], filters], [*dims[:3], dims[3] * filters]
        return self.convolve("DEPTHWISE_CONV2D", input, weights, shape, **window)

    def transpose_convolution(self) -> Value:
        before, kernel = ([self.choice([1, 1, 2, 3, 6]) for _ in "yx"] for _ in range(2))
        stride = self.choice([[1, 1], [2, 2], [2, 2], [1, 2], [2, 1], [3, 3], [4, 4], [1, 3]])
        is_padded = self.chance(0.4)
        pads = [[self.randint(-(size // 3), 1) * is_padded for _ in "ab"] for size in kernel]
        axes = zip(before, stride, pads, kernel)
        after = [(size - 1) * step + sum(pad) + span for size, step, pad, span in axes]
        batch = self.choice([1, 1, 2])
        input = self.graph.input([batch, *before, 2], self.choice(["INT8", "INT8", "INT16"]))
        window = {"out_pad": sum(pads, []), "stride": stride}
        return self.convolve("TRANSPOSE_CONV2D", input, [3, *kernel, 2], [batch, *after, 3], **window)

    def matmul(self) -> Value:
        dims = [self.randint(1, 6) for _ in "nhcw"]
        if self.chance(0.35):
            dims = [self.randint(1, 2) for _ in dims]
            dims[self.randint(1, 3)] = self.choice([65536, 65537])
        (batch, rows, inner, columns), graph = dims, self.graph
        type, wide = self.choice([("INT8", "INT32")] * 4 + [("INT16", "INT48")])
        shape = [batch, inner, columns]
        right = graph.constant(shape, type, 1) if self.chance(0.3) else graph.input(shape, type)
        inputs = [graph.input([batch, rows, inner], type), right]
        inputs += [self.zero_point(type), self.zero_point(type)]
        return self.accumulated(graph.apply("MATMUL", inputs, [batch, rows, columns], wide))

    def resize_axis(self, size: int, factor: int, style: str) -> tuple[list[int], int, int]:
        """The scale, offset and border of one axis."""
        if style == "half-pixel":
            return [2 * factor, 2], 1 - factor, factor - 1
        if style == "fraction":
            return [factor, 2], 0, -((size - 1) * factor % 2)
        return [factor, 1], 0, (factor - 1) * (style == "extended")

    def resize(self) -> Value:
        graph, type = self.graph, self.choice(["INT8", "INT8", "INT16"])
        before = [self.randint(1, 5), self.randint(1, 5)]
        factors = [self.choice([1, 2, 2, 3, 4, 8, 16])] * 2
        if self.chance(0.3):
            factors[self.randrange(2)] = self.choice([1, 2, 4])
        style = self.choice(["corners", "corners", "extended", "half-pixel", "fraction"])
        axes = [self.resize_axis(size, factor, style) for size, factor in zip(before, factors)]
        scales, offsets, borders = zip(*axes)
        after = [
            ((size - 1) * scale[0] - offset + border) // scale[1] + 1
            for size, (scale, offset, border) in zip(before, axes)
        ]
        batch, mode = self.choice([1, 1, 1, 2]), self.choice(["NEAREST", "BILINEAR"])
        inputs = [graph.input([batch, *before, 4], type)]
        inputs += [graph.shape(sizes) for sizes in (sum(scales, []), offsets, borders)]
        wide = type if mode == "NEAREST" else "INT32" if type == "INT8" else "INT48"
        result = graph.apply("RESIZE", inputs, [batch, *after, 4], wide, mode=mode)
        shift = (scales[0][0] * scales[1][0]).bit_length() - 1
        return self.rescale(result, shift, type) if wide != type and self.chance(0.7) else result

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
            return graph.apply(op, [input], dims[:axis] + dims[axis + 1 :], "INT32", axis=axis, **nan)
        type = self.choice(REDUCTIONS.get(op, ANY))
        inputs = [graph.input(dims, type) for _ in range(2 if op == "CONCAT" else 1)]
        size = 1 if op in REDUCTIONS else dims[axis] * len(inputs)
        return graph.apply(op, inputs, [*dims[:axis], size, *dims[axis + 1 :]], type, axis=axis, **nan)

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
        op = self.choice([*UNARY, "CAST", "CLAMP", "NEGATE", "RESCALE", "RESCALE", "SELECT", "TABLE"])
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
            return graph.apply("WHILE_LOOP", inputs, [], "INT32", cond_graph="first", body_graph="second")
        inputs = [graph.input([], "BOOL"), graph.input(dims, "INT32")]
        return graph.apply("COND_IF", inputs, dims, "INT32", then_graph="first", else_graph="second")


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
