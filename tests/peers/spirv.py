#!/usr/bin/env python3
"""Compares the verdicts of tosa-check and iree-opt on the SPIR-V dialect, in both forms.

The graphs are those of tests/fixtures/spirv, and each valid one again with one type changed.
Needs iree-opt, from PyPI's iree-base-compiler. IREE_OPT and TOSA_CHECK name the programs.
--verbose lists what only tosa-check refuses; --write refreshes the fixtures in the generic form.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures/spirv"
IREE_OPT = os.environ.get("IREE_OPT", "iree-opt")
TOSA_CHECK = os.environ.get("TOSA_CHECK", str(ROOT / "target/debug/tosa-check"))
# All that the dialect can express.
TARGET = "1.0,pro_int,pro_fp,int16,bf16,fp8e4m3,fp8e5m2,fft,doubleround,inexactround"
MARKER = "// -----\n"
ELEMENTS = ["i1", "i8", "i16", "i32", "i64", "f8E4M3FN", "f8E5M2", "f16", "bf16", "f32"]
ALIAS = re.compile(r"^(!\w+) = !spirv\.arm\.tensor<((?:\d+x)+)(\w+)>$", re.M)


def run(program, arguments, graphs):
    command = [program, *arguments, "--split-input-file", "-"]
    return subprocess.run(command, input=MARKER.join(graphs), capture_output=True, text=True)


def our_findings(graphs):
    """The findings of each graph; none if it passes."""
    lines = run(TOSA_CHECK, ["validate", "--format=json", f"--target={TARGET}"], graphs).stdout
    reports = [json.loads(line) for line in lines.splitlines()]
    assert len(reports) == len(graphs), "tosa-check did not report on every graph"
    return [[] if report["verdict"] == "pass" else report["findings"] for report in reports]


def peer_errors(graphs):
    """The first error of each graph; None if it passes."""
    result = run(IREE_OPT, ["-o", os.devnull], graphs)
    assert result.returncode in (0, 1), result.stderr
    starts = list(accumulate((graph.count("\n") + 1 for graph in graphs), initial=0))
    errors = [None] * len(graphs)
    located = r"^<stdin>:(\d+):\d+: error: (.*)"
    for line, message in reversed(re.findall(located, result.stderr, re.M)):
        errors[bisect_right(starts, int(line)) - 1] = message
    assert any(errors) == (result.returncode == 1), "the errors of iree-opt were not understood"
    return errors


def generic(graphs):
    """Each graph as iree-opt prints it in the generic form, valid or not."""
    unverified = ["--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false"]
    result = run(IREE_OPT, [*unverified, "--mlir-print-op-generic"], graphs)
    assert result.returncode == 0, result.stderr
    return [graph.strip() + "\n" for graph in result.stdout.split(MARKER)]


def in_custom_graph(twin):
    """The generic operations in a custom graph. iree-opt cannot read the generic one that it prints."""
    frame = r'"spirv.ARM.Graph"\(\) <{(.*) -> (.*), sym_name = "(\w+)"}> \({\s*\^bb0(.*):((?s:.*?))}\) : \(\) -> \(\)'
    properties, results, name, parameters, body = (found := re.search(frame, twin)).groups()
    attributes = "attributes {entry_point = true}" if "entry_point = true" in properties else ""
    return twin.replace(found[0], f"spirv.ARM.Graph @{name}{parameters} -> {results} {attributes} {{{body}}}")


def retyped(graph, alias, dims, element):
    """The graph with another type for one value. A constant becomes all zeros."""
    graph = re.sub(f"^{alias} = .*", f"{alias} = !spirv.arm.tensor<{dims}{element}>", graph, flags=re.M)
    zero = "false" if element == "i1" else "0" if element.startswith("i") else "0.0"
    return re.sub(f"dense<.*> : {alias}$", f"dense<{zero}> : {alias}", graph, flags=re.M)


def variants(graph):
    """Another element type, size or rank for one value, and another type for all that share one."""
    values = ALIAS.findall(graph)
    for alias, dims, element in values:
        yield from (retyped(graph, alias, dims, other) for other in ELEMENTS if other != element)
        yield retyped(graph, alias, dims[:-1] + "0x", element)
        yield retyped(graph, alias, "1x" + dims, element)
    shared = values[0][2]
    for other in (element for element in ELEMENTS if element != shared):
        changed = graph
        for alias, dims, _ in (value for value in values if value[2] == shared):
            changed = retyped(changed, alias, dims, other)
        yield changed


def operation(graph):
    return re.search(r"spirv\.Tosa\.(\w+)", graph)[1]


def compare(title, graphs, must_pass=None):
    """Prints how the verdicts fall, and returns what should not happen."""
    twins = generic(graphs)
    framed = [in_custom_graph(twin) for twin in twins]
    verdicts = zip(graphs, our_findings(graphs), peer_errors(graphs), our_findings(twins), peer_errors(framed))
    tally, problems = Counter(), []
    for graph, ours, theirs, ours_generic, theirs_generic in verdicts:
        kinds, kinds_generic = ([finding["kind"] for finding in found] for found in (ours, ours_generic))
        if kinds != kinds_generic or bool(theirs) != bool(theirs_generic):
            problems.append(f"the forms differ:\n{graph}")
        if "syntax" in kinds or must_pass not in (None, not ours) or (theirs and not ours):
            problems.append(f"tosa-check: {ours}\niree-opt: {theirs}\n{graph}")
        if ours and not theirs:
            tally[f"only tosa-check refuses ({kinds[0]})"] += 1
            if "--verbose" in sys.argv:
                print(f"{operation(graph)}: {ours[0]['message']}")
        else:
            tally["both refuse" if ours else "only iree-opt refuses" if theirs else "both pass"] += 1
    print(f"{title}: {len(graphs)} graphs, each in both forms")
    for outcome, count in sorted(tally.items()):
        print(f"  {count:5} {outcome}")
    return problems


def fixture(name):
    return (FIXTURES / f"{name}.mlir").read_text().split(MARKER)


def main():
    for program, cure in (IREE_OPT, "pip install iree-base-compiler"), (TOSA_CHECK, "cargo build"):
        if not shutil.which(program):
            sys.exit(f"error: {program} is missing; run `{cure}`")
    valid, modules = fixture("valid"), fixture("module")
    if "--write" in sys.argv:
        for name, graphs in ("valid", valid), ("module", modules):
            header = f"// {name}.mlir as iree-opt prints it. Refresh with `tests/peers/spirv.py --write`.\n"
            (FIXTURES / f"{name}.generic.mlir").write_text(header + MARKER.join(generic(graphs)))
    print(f"{len(set(map(operation, valid)))} operations")
    problems = compare("valid", valid + modules, must_pass=True)
    problems += compare("faults", fixture("faults"), must_pass=False)
    problems += compare("variants", [variant for graph in valid for variant in variants(graph)])
    if problems:
        sys.exit("\n".join([*problems, f"error: {len(problems)} unexpected verdicts"]))


if __name__ == "__main__":
    main()
