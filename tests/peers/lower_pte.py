#!/usr/bin/env python3
"""Runs the ExecuTorch example of docs/python.md, then a model that the Ethos-U55 refuses.

pip install . executorch==1.6.0 tosa-tools==2026.11.0
tests/peers/lower_pte.py [--fixtures tests/fixtures/install]
"""

import argparse
import re
from pathlib import Path
from typing import Any

import torch

from tosa_compliance import Checker

PAGE = Path(__file__).parents[2] / "docs/python.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixtures", type=Path, help="write the two programs here")
    fixtures = parser.parse_args().fixtures

    torch.manual_seed(0)
    [source] = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    if fixtures:
        # Debug information holds the paths of this installation.
        source = re.sub(r"\.dump_debug_info\(.*\)", "", source)
    example: dict[str, Any] = {}
    exec(source, example)
    refused = example["lower"](torch.nn.Conv3d(2, 2, 2), torch.rand(1, 2, 3, 3, 3))

    for name, program, verdict in [
        ("fits_u55.pte", example["program"], "pass"),
        ("exceeds_u55.pte", refused, "fail"),
    ]:
        report = Checker("ethos-u55").validate(program, name=name)
        print(report)
        if report.verdict != verdict:
            raise SystemExit(f"{name} should {verdict}")
        if fixtures:
            (fixtures / name).write_bytes(program)


if __name__ == "__main__":
    main()
