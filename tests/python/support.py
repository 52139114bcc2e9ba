"""Models and a way to run the command."""

import subprocess
from pathlib import Path

CLASSIFIER = Path("tests/fixtures/models/classifier.mlir")
FITS_U55 = Path("tests/fixtures/install/fits_u55.pte")
EXCEEDS_U55 = Path("tests/fixtures/install/exceeds_u55.pte")
WREN = Path("tests/vendor-example/overlay")

DYNAMIC = b"""func.func @main(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %y = tosa.exp %x : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}"""


def run(*command: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
