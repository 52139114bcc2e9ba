#!/usr/bin/env python3
"""Compare `tosa-codegen export llvm` with another table of the same layout, tuple by tuple.

The other is LLVM's TosaComplianceData.h.inc, or what Arm's exporter prints. Two requirements are
compared by their verdict on every target. Needs tosa-codegen on PATH.
"""

import argparse
import itertools
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A version, and names that are all needed.
Way = tuple[str, frozenset[str]]
# The ways in each of the two maps. One of each must hold, unless the map has none.
Requirement = tuple[list[Way], list[Way]]
# By operator and tuple.
Table = dict[tuple[str, str], Requirement]


def export(form: str) -> str:
    return subprocess.check_output(["tosa-codegen", "export", form], text=True)


def initializers(text: str) -> list[Any]:
    """The two maps as nested lists, with each name out of its scope."""
    stack: list[list[Any]] = [[]]
    for token in re.findall(r"[{}]|[\w.]+(?![\w:])", re.sub(r"//.*", "", text)):
        if token == "{":
            stack.append([])
        elif token == "}":
            stack[-2].append(stack[-1])
            stack.pop()
        else:
            stack[-1].append(token)
    return [item for item in stack[0] if isinstance(item, list)]


def read(text: str) -> Table:
    table: Table = defaultdict(lambda: ([], []))
    for side, operators in enumerate(initializers(text)):
        for operator, groups in operators:
            for names, tuples, *condition in groups:
                choices = [names] if condition == ["allOf"] else [[name] for name in names]
                for types, version in tuples or [([], "V_1_0")]:
                    since = ".".join(version.split("_")[1:3])
                    ways = [(since, frozenset(choice)) for choice in choices]
                    table[operator, ", ".join(types)][side].extend(ways)
    return dict(table)


def targets(catalog: Any, named: set[str]) -> Iterator[Way]:
    """Each valid target that has no other extensions than some of `named`."""
    profiles = [profile["name"] for profile in catalog["profiles"]]
    extensions = [one for one in catalog["extensions"] if one["name"] in named]
    for version, chosen in itertools.product(catalog["versions"], subsets(profiles)[1:]):
        valid = [
            one["name"]
            for one in extensions
            if one["since"] <= version["name"] and chosen & set(one["profiles"])
        ]
        yield from ((version["name"], chosen | more) for more in subsets(valid))


def subsets(names: list[str]) -> list[frozenset[str]]:
    sizes = range(len(names) + 1)
    return [frozenset(some) for size in sizes for some in itertools.combinations(names, size)]


def meets(target: Way, requirement: Requirement) -> bool:
    version, features = target
    return all(
        not ways or any(since <= version and names <= features for since, names in ways)
        for ways in requirement
    )


def describe(requirement: Requirement) -> str:
    sides = [
        " or ".join(sorted({f"{'+'.join(sorted(names))} ({since})" for since, names in ways}))
        for ways in requirement
    ]
    return ", and ".join(filter(None, sides))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, metavar="TABLE")
    theirs, ours = read(parser.parse_args().table.read_text()), read(export("llvm"))
    catalog = json.loads(export("json"))
    lines = [f"only theirs: {key[0]} {{{key[1]}}}" for key in theirs.keys() - ours.keys()]
    lines += [f"only ours: {key[0]} {{{key[1]}}}" for key in ours.keys() - theirs.keys()]
    for key in theirs.keys() & ours.keys():
        named = {name for _, names in theirs[key][1] + ours[key][1] for name in names}
        verdicts = {
            (meets(target, ours[key]), meets(target, theirs[key]))
            for target in targets(catalog, named)
        }
        both = f"{key[0]} {{{key[1]}}} needs {describe(ours[key])}; theirs {describe(theirs[key])}"
        lines += [f"stricter: {both}"] * ((False, True) in verdicts)
        lines += [f"looser: {both}"] * ((True, False) in verdicts)
    print(*sorted(lines), sep="\n")
    shared = len(theirs.keys() & ours.keys())
    print(f"The export has {len(ours)} tuples, the other table {len(theirs)}, and both {shared}.")


if __name__ == "__main__":
    main()
