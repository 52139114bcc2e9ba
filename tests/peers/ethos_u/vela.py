"""Vela's verdicts. Its start takes longer than most compilations, so each runs in a forked copy."""

import hashlib
import importlib
import json
import os
import re
import resource
import sys
import tempfile
from pathlib import Path

VERSION = "5.2.0"
CONFIGURATIONS = {
    "ethos-u55": "ethos-u55-128",
    "ethos-u65": "ethos-u65-256",
    "ethos-u85": "ethos-u85-256",
}
COMPILES = "compiles"
# Vela unrolls some operations into a great many. Such a model gets no verdict, nor does one on
# which it crashes.
UNDECIDED = "undecided"
MOST_BYTES = 3 << 30


class Vela:
    def __init__(self, cache: Path, seconds: int) -> None:
        self.module = importlib.import_module("ethosu.vela.vela")
        if self.module.__version__ != VERSION:
            sys.exit(f"this is Vela {self.module.__version__}; the devices follow {VERSION}")
        self.cache, self.seconds = cache, seconds
        lines = cache.read_text().splitlines() if cache.exists() else []
        self.known: dict[str, str] = dict(json.loads(line) for line in lines)

    def verdict(self, model: Path, device: str) -> str:
        """COMPILES, UNDECIDED, or why Vela stops."""
        key = f"{device} {hashlib.sha256(model.read_bytes()).hexdigest()}"
        if key not in self.known:
            self.known[key] = self.compile(model, device)
            with self.cache.open("a") as cache:
                print(json.dumps([key, self.known[key]]), file=cache)
        return self.known[key]

    def compile(self, model: Path, device: str) -> str:
        with tempfile.TemporaryDirectory() as directory, tempfile.TemporaryFile() as log:
            sys.stdout.flush()
            if (child := os.fork()) == 0:
                for stream in (1, 2):
                    os.dup2(log.fileno(), stream)
                arguments = ["--accelerator-config", CONFIGURATIONS[device]]
                os._exit(self.run([*arguments, "--output-dir", directory, str(model)]))
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            log.seek(0)
            said = log.read().decode(errors="replace")
        if status < 0 or re.search("bad_alloc|MemoryError", said):
            return UNDECIDED
        return " ".join(said.split("\n")[-2].split()) if status else COMPILES

    def run(self, arguments: list[str]) -> int:
        resource.setrlimit(resource.RLIMIT_CPU, (self.seconds, self.seconds + 1))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        try:
            return int(self.module.main(arguments))
        except BaseException as error:
            print(" ".join(str(error).split()) or repr(error))
            return 1
        finally:
            sys.stdout.flush()
