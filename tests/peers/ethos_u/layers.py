"""Random layers as converters write them. Each takes a value of i8 or i16, and gives one."""

import math
from collections.abc import Sequence

from graph import BITS, Value, encode
from parts import Parts

TO_NHWC, TO_NCHW = [0, 2, 3, 1], [0, 3, 1, 2]


class Layers(Parts):
    """`values` are those that a layer may take as its second operand."""

    values: list[Value]

    def offset(self, type: str) -> Value:
        zero = self.choice([0, 0, -128, -7, 11]) if type == "INT8" else 0
        return self.graph.constant([1], type, zero)

    def scale(self, x: Value, to: str, unit: float = 0.1, per_channel: float = 0) -> Value:
        """A rescale, which is by 1 with the chance `unit`."""
        graph, scale32 = self.graph, x.type != "INT48"
        channels = [x.shape[-1] if x.shape[-1] < 300 and self.chance(per_channel) else 1]
        one = 30 if scale32 else 14
        multiplier, shift = 1 << one, one
        if not self.chance(unit):
            multiplier = self.randrange(1 << one, 2 << one)
            is_wider = BITS[to] > BITS[x.type]
            shift += self.choice([-19, -18, -10, -2, 0]) if is_wider else self.randint(0, 12)
        inputs = [
            x,
            graph.constant(channels, "INT32" if scale32 else "INT16", multiplier),
            graph.constant(channels, "INT8", shift),
            self.offset(x.type),
            self.offset(to),
        ]
        mode = "DOUBLE_ROUND" if scale32 and self.chance(0.2) else "SINGLE_ROUND"
        attributes = {"scale32": scale32, "per_channel": channels != [1], "rounding_mode": mode}
        return graph.apply("RESCALE", inputs, x.shape, to, **attributes)

    def reshaped(self, x: Value, shape: Sequence[int]) -> Value:
        return self.graph.apply("RESHAPE", [x, self.graph.shape(shape)], shape, x.type)

    def permuted(self, x: Value, perms: Sequence[int]) -> Value:
        shape = [x.shape[axis] for axis in perms]
        return self.graph.apply("TRANSPOSE", [x], shape, x.type, perms=list(perms))

    def sliced(self, x: Value, axis: int, start: int, size: int) -> Value:
        starts = [start * (index == axis) for index in range(len(x.shape))]
        shape = [*x.shape[:axis], size, *x.shape[axis + 1 :]]
        inputs = [x, self.graph.shape(starts), self.graph.shape(shape)]
        return self.graph.apply("SLICE", inputs, shape, x.type)

    def padded(self, x: Value, pads: Sequence[Sequence[int]], fill: int) -> Value:
        shape = [size + sum(pad) for size, pad in zip(x.shape, pads, strict=True)]
        padding = self.graph.shape([side for pad in pads for side in pad])
        inputs = [x, padding, self.graph.constant([1], x.type, fill)]
        return self.graph.apply("PAD", inputs, shape, x.type)

    def joined(self, inputs: Sequence[Value], axis: int) -> Value:
        shape = list(inputs[0].shape)
        shape[axis] = sum(x.shape[axis] for x in inputs)
        return self.graph.apply("CONCAT", inputs, shape, inputs[0].type, axis=axis)

    def partner(self, shape: Sequence[int], type: str) -> Value:
        """An earlier value, a new input or a constant."""
        earlier = [x for x in self.values if (list(x.shape), x.type) == (list(shape), type)]
        if earlier and self.chance(0.7):
            return self.choice(earlier)
        if math.prod(shape) < 20000 and self.chance(0.5):
            return self.graph.constant(shape, type, self.randint(1, 127))
        return self.graph.input(shape, type)

    def axis(self, x: Value) -> int:
        return self.choice([self.randrange(len(x.shape))] * 2 + [len(x.shape) - 1])

    def reshape(self, x: Value) -> Value:
        shape, axis = list(x.shape), self.randrange(len(x.shape))
        factors = [n for n in (2, 3, 4, 8) if shape[axis] % n == 0]
        options = [[shape[0], math.prod(shape[1:])], [size for size in shape if size > 1] or [1]]
        options += [[*shape[:axis], math.prod(shape[axis : axis + 2]), *shape[axis + 2 :]]] * 2
        if len(shape) < 6:
            options += [[*shape[:axis], 1, *shape[axis:]], [*shape, 1], [1, *shape]]
            options += [[*shape[:axis], shape[axis] // n, n, *shape[axis + 1 :]] for n in factors]
        return self.reshaped(x, self.choice(options))

    def transpose(self, x: Value) -> Value:
        rank = len(x.shape)
        if rank == 4 and self.chance(0.5):
            return self.permuted(x, self.choice([TO_NHWC, TO_NCHW]))
        return self.permuted(x, self.sample(range(rank), rank))

    def shuffle_axes(self, x: Value) -> Value:
        """Transposes and reshapes in a row, as in a channel shuffle or a change of layout."""
        for _ in range(self.randint(2, 4)):
            x = self.choice([self.reshape, self.transpose, self.transpose])(x)
        return x

    def slice(self, x: Value) -> Value:
        axis = self.axis(x)
        size = self.choice([1, x.shape[axis], (x.shape[axis] + 1) // 2, (x.shape[axis] + 1) // 2])
        return self.sliced(x, axis, self.choice([0, x.shape[axis] - size]), size)

    def concat(self, x: Value) -> Value:
        axis, shape = self.axis(x), list(x.shape)
        if shape[axis] > 1 and self.chance(0.5):
            half = shape[axis] // 2
            first = self.sliced(x, axis, half, shape[axis] - half)
            first = self.activation(first) if self.chance(0.3) else first
            return self.joined([first, self.sliced(x, axis, 0, half)], axis)
        shape[axis] = self.choice([shape[axis], shape[axis], 1, 3])
        other = self.partner(shape, x.type)
        other = self.scale(other, x.type) if self.chance(0.4) else other
        return self.joined(self.sample([x, other], 2), axis)

    def pad(self, x: Value) -> Value:
        pads = [self.pads(2 * self.chance(0.4)) for _ in x.shape]
        return self.padded(x, pads, self.choice([0, 0, -128]))

    def tile(self, x: Value) -> Value:
        multiples = [self.choice([1, 1, 1, 1, 2, 2, 4]) for _ in x.shape]
        shape = [size * times for size, times in zip(x.shape, multiples, strict=True)]
        return self.graph.apply("TILE", [x, self.graph.shape(multiples)], shape, x.type)

    def reverse(self, x: Value) -> Value:
        return self.graph.apply("REVERSE", [x], x.shape, x.type, axis=self.axis(x))

    def activation(self, x: Value) -> Value:
        graph, op = self.graph, self.choice(["CLAMP"] * 3 + ["TABLE"] * 3 + ["NEGATE", "IDENTITY"])
        if op == "CLAMP":
            low, high = (
                encode([self.choice(ends)], BITS[x.type]) for ends in ([-128, 0], [96, 127])
            )
            attributes = {"min_val": low, "max_val": high, "nan_mode": "PROPAGATE"}
            return graph.apply(op, [x], x.shape, x.type, **attributes)
        if op == "TABLE" and x.type == "INT16":
            wide = graph.apply(op, [x, graph.constant([513], x.type, 9)], x.shape, "INT32")
            return self.scale(wide, x.type)
        more = [graph.constant([256], x.type, 9)] if op == "TABLE" else []
        more += [self.offset(x.type) for _ in range(2 * (op == "NEGATE"))]
        return graph.apply(op, [x, *more], x.shape, x.type)

    def requantize(self, x: Value) -> Value:
        to = self.choice(["INT8", "INT16"])
        if self.chance(0.6):
            return self.scale(x, to, unit=0.3)
        if self.chance(0.5):
            x = self.graph.apply("CAST", [x], x.shape, "INT32")
        elif x.type == to or self.chance(0.5):
            x = self.scale(x, "INT32", unit=0.6)
        return self.graph.apply("CAST", [x], x.shape, to)

    def narrowed(self, wide: Value, type: str, unit: float = 0.1, per_channel: float = 0) -> Value:
        """Ends a layer. Now and then its wide result is moved before it is rescaled."""
        if wide.type == "INT32" and self.chance(0.15):
            wide = self.choice([self.reshape, self.reshape, self.transpose, self.slice])(wide)
        type = self.choice(["INT8", "INT16"]) if self.chance(0.1) else type
        return self.scale(wide, type, unit, per_channel)

    def arithmetic(self, x: Value) -> Value:
        graph = self.graph
        op = self.choice(["ADD", "ADD", "SUB", "MUL", "MUL", "MAXIMUM", "MINIMUM", "ABS", "SHIFT"])
        shape = [1 if self.chance(0.15) else size for size in x.shape]
        inputs = [x] if op in ("ABS", "SHIFT") else self.sample([x, self.partner(shape, x.type)], 2)
        if op != "MUL" or self.chance(0.6):
            inputs = [self.scale(operand, "INT32", unit=0.5) for operand in inputs]
        attributes: dict[str, object] = {"nan_mode": "PROPAGATE"} if "IMUM" in op else {}
        if op == "MUL":
            inputs.append(graph.constant([1], "INT8", 0))
        elif op == "SHIFT":
            inputs.append(graph.constant([1] * len(shape), "INT32", 3))
            op, attributes = "ARITHMETIC_RIGHT_SHIFT", {"round": self.chance(0.5)}
        return self.narrowed(graph.apply(op, inputs, x.shape, "INT32", **attributes), x.type, 0.2)

    def reduction(self, x: Value) -> Value:
        op, type = self.choice(["REDUCE_SUM", "REDUCE_MAX", "REDUCE_MIN"]), x.type
        if op == "REDUCE_SUM" or self.chance(0.4):
            x = self.scale(x, "INT32", unit=0.6)
        for _ in range(self.choice([1, 1, 1, 2])):
            axis = self.axis(x)
            nan = {} if op == "REDUCE_SUM" else {"nan_mode": "PROPAGATE"}
            shape = [*x.shape[:axis], 1, *x.shape[axis + 1 :]]
            x = self.graph.apply(op, [x], shape, x.type, axis=axis, **nan)
        return self.narrowed(x, type, unit=0.4) if x.type == "INT32" else x

    def weights(self, shape: list[int], type: str = "INT8") -> Value:
        """A constant, now and then behind an operation that a converter left there."""
        graph, fill, roll = self.graph, self.choice([1, 2, 7, -50, 124]), self.random()
        if roll < 0.06:
            return self.reshaped(graph.constant([math.prod(shape)], type, fill), shape)
        if roll < 0.12:
            perms = self.sample(range(len(shape)), len(shape))
            before = [shape[perms.index(axis)] for axis in range(len(shape))]
            return self.permuted(graph.constant(before, type, fill), perms)
        if roll < 0.14:
            return self.scale(graph.constant(shape, type, fill), type, unit=0.5)
        return graph.constant(shape, type, fill)

    def convolve(
        self, op: str, x: Value, weights: list[int], shape: list[int], **window: object
    ) -> Value:
        graph, wide = self.graph, "INT48" if x.type == "INT16" else "INT32"
        inputs = [x, self.weights(weights), graph.constant([shape[-1]], wide, 5)]
        inputs += [self.offset(x.type), graph.constant([1], "INT8", 0)]
        result = graph.apply(op, inputs, shape, wide, acc_type=wide, **window)
        return self.narrowed(result, x.type, unit=0.03, per_channel=0.5)

    def image(self, x: Value) -> Value:
        """The value as NHWC."""
        if len(x.shape) == 4:
            return self.permuted(x, TO_NHWC) if self.chance(0.3) else x
        rows = list(x.shape[-3:]) if len(x.shape) > 3 else [1, 1, *x.shape][-3:]
        if len(x.shape) == 3 and self.chance(0.5):
            return self.reshaped(x, [x.shape[0], x.shape[1], 1, x.shape[2]])
        return self.reshaped(x, [math.prod(x.shape) // math.prod(rows), *rows])

    def window(
        self, x: Value, spans: list[int], stride: list[int], fill: int
    ) -> tuple[Value, list[int], list[int]]:
        """Pads or crops `x` until the windows fit. Gives it, their padding and their counts."""
        is_same, is_explicit, pads, counts = self.chance(0.5), self.chance(0.3), [], []
        for axis, span, step in zip((1, 2), spans, stride, strict=True):
            pad = [span // 2 * is_same, (span - 1) // 2 * is_same]
            if x.shape[axis] + sum(pad) < span:
                pad = [span // 2, (span - 1) // 2]
            count, spare = divmod(x.shape[axis] + sum(pad) - span, step)
            if spare <= pad[1]:
                pad[1] -= spare
            elif spare < x.shape[axis]:
                x = self.sliced(x, axis, 0, x.shape[axis] - spare)
            else:
                pad = [pad[0] + pad[1] - spare, 0]
            pads.append(pad)
            counts.append(count + 1)
        if is_explicit and any(map(any, pads)):
            x, pads = self.padded(x, [[0, 0], *pads, [0, 0]], fill), [[0, 0], [0, 0]]
        return x, [*pads[0], *pads[1]], counts

    def steps(self) -> list[int]:
        stride = [self.choice([1, 1, 1, 1, 2, 2, 3, 4, 4, 5])] * 2
        if self.chance(0.25):
            stride[self.randrange(2)] = 1
        return stride

    def convolution(self, x: Value) -> Value:
        x, stride = self.image(x), self.steps()
        kernel = self.choice([[1, 1], [3, 3], [3, 3], [2, 2], [5, 5], [7, 7], [1, 7], [3, 1]])
        dilation = [self.choice([1, 1, 1, 1, 1, 2, 2, 4])] * 2
        spans = [(size - 1) * gap + 1 for size, gap in zip(kernel, dilation, strict=True)]
        x, pad, counts = self.window(x, spans, stride, self.choice([0, 0, -128]))
        op, channels, filters = "CONV2D", x.shape[3], self.choice([1, 3, 8, 16, 64])
        weights = [filters, *kernel, channels]
        if self.chance(0.3):
            times = self.choice([1, 1, 1, 2, 4])
            op, weights, filters = "DEPTHWISE_CONV2D", [*kernel, channels, times], channels * times
        shape = [x.shape[0], *counts, filters]
        x = self.convolve(op, x, weights, shape, pad=pad, stride=stride, dilation=dilation)
        return self.permuted(x, TO_NCHW) if len(x.shape) == 4 and self.chance(0.25) else x

    def linear(self, x: Value) -> Value:
        rows, filters = math.prod(x.shape[:-1]), self.choice([4, 10, 32, 64])
        window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1]}
        flat = self.reshaped(x, [rows, 1, 1, x.shape[-1]])
        weights, shape = [filters, 1, 1, x.shape[-1]], [rows, 1, 1, filters]
        y = self.convolve("CONV2D", flat, weights, shape, **window)
        return self.reshaped(y, [*x.shape[:-1], filters]) if y.shape == shape else y

    def upscale(self, x: Value) -> Value:
        x, graph = self.image(x), self.graph
        batch, *sizes, channels = x.shape
        if self.chance(0.5):
            factor = self.choice([2, 2, 4])
            parameters = [[2 * factor, 2] * 2, [1 - factor] * 2, [factor - 1] * 2]
            shape = [batch, *(size * factor for size in sizes), channels]
            inputs = [x, *map(graph.shape, parameters)]
            return graph.apply("RESIZE", inputs, shape, x.type, mode="NEAREST")
        kernel, stride = self.choice([2, 3, 4]), self.choice([[1, 1], [2, 2], [2, 2], [2, 1]])
        crop = -(kernel > 2 and self.chance(0.6))
        after = [(n - 1) * step + kernel + 2 * crop for n, step in zip(sizes, stride, strict=True)]
        weights, window = [8, kernel, kernel, channels], {"out_pad": [crop] * 4, "stride": stride}
        return self.convolve("TRANSPOSE_CONV2D", x, weights, [batch, *after, 8], **window)

    def pool(self, x: Value) -> Value:
        x, stride = self.image(x), self.steps()
        kernel = self.choice([[2, 2], [3, 3], [3, 3], [5, 5], [9, 9], [9, 1], [1, 4]])
        if max(x.shape[1:3]) <= 256 and self.chance(0.2):
            kernel, stride, pad, counts = list(x.shape[1:3]), [1, 1], [0] * 4, [1, 1]
        else:
            least = -(1 << BITS[x.type] - 1)
            x, pad, counts = self.window(x, kernel, stride, self.choice([0, least]))
        shape, window = [x.shape[0], *counts, x.shape[3]], {"kernel": kernel, "stride": stride}
        if self.chance(0.5):
            attributes = {**window, "pad": pad, "nan_mode": "PROPAGATE"}
            return self.graph.apply("MAX_POOL2D", [x], shape, x.type, **attributes)
        zero, attributes = self.offset(x.type), {**window, "pad": pad, "acc_type": "INT32"}
        return self.graph.apply("AVG_POOL2D", [x, zero, zero], shape, x.type, **attributes)

    def matmul(self, x: Value) -> Value:
        if len(x.shape) != 3:
            rows = [1, *x.shape][-2:]
            x = self.reshaped(x, [math.prod(x.shape) // math.prod(rows), *rows])
        batch, height, inner = x.shape
        if height < 200 and self.chance(0.4):
            right = self.permuted(x, [0, 2, 1])
        else:
            right = self.partner([batch, inner, self.choice([4, 16, 33])], x.type)
        inputs = [x, right, self.offset(x.type), self.offset(x.type)]
        wide = "INT48" if x.type == "INT16" else "INT32"
        result = self.graph.apply("MATMUL", inputs, [batch, height, right.shape[2]], wide)
        return self.narrowed(result, x.type)
