"""Random pools, convolutions, matrix products and resizes."""

from graph import BITS, Value
from parts import LONG_AXES, Parts


class Windows(Parts):
    def window(self, kernel: int, stride: int, pad: list[int]) -> tuple[int, int]:
        """An input's and an output's size along one axis."""
        steps = self.randint(0, 4)
        while (size := steps * stride + kernel - sum(pad)) < 1:
            steps += 1
        return size, steps + 1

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
            self.parameter(
                [self.choice([1, shape[-1]])], wide, 1 << self.randrange(BITS[wide] - 1)
            ),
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
        return self.convolve(
            "TRANSPOSE_CONV2D", input, [3, *kernel, 2], [batch, *after, 3], **window
        )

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
        inputs += [
            graph.shape([*scales[0], *scales[1]]),
            graph.shape(offsets),
            graph.shape(borders),
        ]
        wide = type if mode == "NEAREST" else "INT32" if type == "INT8" else "INT48"
        result = graph.apply("RESIZE", inputs, [batch, *after, 4], wide, mode=mode)
        shift = (scales[0][0] * scales[1][0]).bit_length() - 1
        return self.rescale(result, shift, type) if wide != type and self.chance(0.7) else result
