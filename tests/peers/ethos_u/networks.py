"""Random graphs of several operations, with the shapes of small networks."""

import math
from collections.abc import Callable

from graph import Graph, Value
from layers import Layers

# How often each layer is drawn.
LAYERS: dict[Callable[[Layers, Value], Value], int] = {
    Layers.reshape: 8,
    Layers.transpose: 9,
    Layers.shuffle_axes: 5,
    Layers.slice: 5,
    Layers.concat: 8,
    Layers.pad: 4,
    Layers.tile: 4,
    Layers.reverse: 5,
    Layers.activation: 10,
    Layers.requantize: 6,
    Layers.arithmetic: 10,
    Layers.reduction: 10,
    Layers.convolution: 12,
    Layers.linear: 4,
    Layers.upscale: 3,
    Layers.pool: 6,
    Layers.matmul: 3,
}
FEWEST_OPERATIONS, MOST_OPERATIONS = 3, 12
# Vela takes long over a larger tensor or constant.
MOST_ELEMENTS, MOST_CONSTANT_BYTES = 1 << 21, 1 << 16


def input_shape(draw: Layers) -> list[int]:
    batch, channels = draw.choice([1, 1, 1, 1, 2]), draw.choice([1, 3, 4, 8, 16, 32])
    side = draw.choice([4, 7, 8, 12, 14, 16, 28, 32, 56, 96, 128, 320])
    length = draw.choice([5, 49, 100, 197, 1024, 16000])
    return draw.choice(
        [
            [batch, side, side, channels],
            [batch, side, side, channels],
            [batch, channels, side, side],
            [batch, 49, 10, channels],
            [batch, channels, length],
            [batch, length, draw.choice([8, 40, 64])],
            [draw.choice([1, 4]), draw.choice([10, 64, 640])],
            [batch, 4, 8, 8, channels],
        ]
    )


def attempt(draw: Layers) -> bool:
    """Draws a graph. Whether it is small enough."""
    graph = draw.graph = Graph()
    draw.values = [graph.input(input_shape(draw), draw.choice(["INT8", "INT8", "INT16"]))]
    wanted = draw.randint(FEWEST_OPERATIONS, MOST_OPERATIONS)
    while len(graph.text) < wanted:
        x = draw.values[-1] if draw.chance(0.8) else draw.choice(draw.values)
        [layer] = draw.choices(list(LAYERS), list(LAYERS.values()))
        if (
            math.prod(x.shape) > MOST_ELEMENTS
            or x.shape[-1] > 20000
            and layer
            not in (
                Layers.reshape,
                Layers.transpose,
                Layers.shuffle_axes,
            )
        ):
            return False
        draw.values.append(layer(draw, x))
    used = {name for operator in graph.block["operators"] for name in operator["inputs"]}
    graph.give(*(x for x in draw.values[1:] if x.name not in used or draw.chance(0.04)))
    tensors = graph.block["tensors"]
    return (
        len(graph.text) <= MOST_OPERATIONS
        and all(math.prod(tensor["shape"]) <= MOST_ELEMENTS for tensor in tensors)
        and all(len(tensor.get("data", ())) <= MOST_CONSTANT_BYTES for tensor in tensors)
    )


def network(seed: int, index: int) -> tuple[str, Graph]:
    draw = Layers(f"{seed}/{index}")
    while not attempt(draw):
        pass
    return "graph", draw.graph
