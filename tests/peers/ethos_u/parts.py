"""Random shapes, constants and rescales."""

from random import Random

from graph import Graph, Value

INTEGERS = ["INT8", "INT16", "INT32"]
ANY = [*INTEGERS, *INTEGERS, "BOOL"]
LONG_AXES = [127, 128, 8192, 8193, 16384, 16385, 32768, 32769, 65535, 65536, 65537, 70000]


class Parts(Random):
    """What the families of models share."""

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

    def pads(self, most: int) -> list[int]:
        return [self.randint(0, most), self.randint(0, most)]
