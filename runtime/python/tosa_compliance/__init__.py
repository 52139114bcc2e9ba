"""Checks whether a TOSA model fits a target, and says why not.

>>> checker = Checker("1.0,pro_int,8k")
>>> result = checker.check_op("add", [Tensor("i32", [2, 3]), Tensor("i32", [1, 3])])
>>> result.verdict, result.outputs
('pass', [Tensor('i32', [2, 3])])
"""

# To be quick to import, these modules use only what Python has loaded already: not even `typing`.
from ._checker import Checker
from ._native import VERSION, Operation, Tensor, Value
from ._records import (
    Argument,
    Attribute,
    CpuOperation,
    Device,
    Finding,
    Memory,
    Missing,
    Placement,
    Query,
    Ram,
    Row,
    Rule,
    Signature,
    Source,
)
from ._results import ComplianceError, Model, OpResult, Report

__version__ = VERSION

__all__ = [
    "Argument",
    "Attribute",
    "Checker",
    "ComplianceError",
    "CpuOperation",
    "Device",
    "Finding",
    "Memory",
    "Missing",
    "Model",
    "OpResult",
    "Operation",
    "Placement",
    "Query",
    "Ram",
    "Report",
    "Row",
    "Rule",
    "Signature",
    "Source",
    "Tensor",
    "Value",
]
