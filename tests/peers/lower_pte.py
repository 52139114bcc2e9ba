#!/usr/bin/env python3
"""Runs the ExecuTorch example of docs/python.md as printed, then on a model that Vela refuses.

pip install . 'executorch[ethos-u]==1.6.0' torchvision
tests/peers/lower_pte.py [--fixtures tests/fixtures/install]
"""

import argparse
import re
from pathlib import Path
from typing import Any

import torch
from executorch.backends.arm.quantizer import TOSAQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import to_edge_transform_and_lower
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

from tosa_compliance import ComplianceError

PAGE = Path(__file__).parents[2] / "docs/python.md"


class Focus(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """The partitioner takes its change of layout, which is too large for Vela."""

    def __init__(self) -> None:
        super().__init__()
        self.mix = torch.nn.Conv2d(12, 4, 1)

    def forward(self, patches: torch.Tensor) -> Any:
        return self.mix(patches.squeeze(4))


def run_example() -> None:
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    [source] = [block for block in blocks if "EthosUPartitioner" in block]
    example: dict[str, Any] = {}
    exec(source, example)
    try:
        example["build"](Focus(), torch.rand(1, 12, 320, 320, 1))
    except ComplianceError as error:
        print(error)
    else:
        raise SystemExit("Vela should refuse the second model")


def lower_to_tosa(model: torch.nn.Module, image: torch.Tensor) -> bytes:
    spec = TosaCompileSpec("TOSA-1.0+INT")
    quantizer = TOSAQuantizer(spec).set_global(get_symmetric_quantization_config())
    traced = torch.export.export(model.eval(), (image,)).module(check_guards=False)
    observed = prepare_pt2e(traced, quantizer)
    observed(image)
    exported = torch.export.export(convert_pt2e(observed), (image,))
    edge = to_edge_transform_and_lower(exported, partitioner=[TOSAPartitioner(spec)])
    return bytes(edge.to_executorch().buffer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixtures", type=Path, help="only write two TOSA programs here")
    fixtures = parser.parse_args().fixtures
    torch.manual_seed(0)
    if fixtures is None:
        return run_example()
    for name, model, image in [
        ("fits_u55.pte", torch.nn.Conv2d(3, 4, 3), torch.rand(1, 3, 8, 8)),
        ("exceeds_u55.pte", torch.nn.Conv3d(2, 2, 2), torch.rand(1, 2, 3, 3, 3)),
    ]:
        (fixtures / name).write_bytes(lower_to_tosa(model, image))


if __name__ == "__main__":
    main()
