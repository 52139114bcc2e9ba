//! Checks what an argument's type can be: element types and enums.

use crate::check::SpecChecker;
use crate::check::names::{Namespace, Numbers, Style, refuse_reserved, vet};
use crate::check::renames::former_names;
use crate::model::{self, TypeClass};
use crate::syntax::{self, Text};

/// Words that mean something else as an argument's type.
const RESERVED_TYPES: [&str; 3] = ["shape", "string", "graph"];
/// An enum becomes a type of `tosa-tables`, which has or uses types of these names.
const RESERVED_ENUMS: [&str; 17] = [
    "version",
    "profile",
    "extension",
    "level",
    "limit",
    "element_type",
    "op",
    "kind",
    "missing",
    "parse_error",
    "refusal",
    "requirement",
    "row",
    "tables",
    "target",
    "option",
    "result",
];

pub fn declare_type(
    checker: &mut SpecChecker,
    name: Text,
    ty: syntax::Type,
    types: &mut Namespace,
) {
    refuse_reserved(&mut checker.diagnostics, "a type", &name, &RESERVED_TYPES);
    let problem = match ty.class {
        _ if !(1..=64).contains(&ty.bits) => Some("`bits` must be from 1 to 64"),
        TypeClass::Float
            if !(1..=11).contains(&ty.exponent_bits) || ty.exponent_bits >= ty.bits =>
        {
            Some("a float needs `exponent_bits` from 1 to 11, and fewer than `bits`")
        }
        TypeClass::BlockScaled if ty.block.unwrap_or(0) < 2 || ty.element.is_none() => {
            Some("a block-scaled type needs `element`, and a `block` of 2 or more")
        }
        TypeClass::BlockScaled => None,
        _ if ty.block.is_some() || ty.element.is_some() => {
            Some("only a block-scaled type has `block` and `element`")
        }
        _ => None,
    };
    if let Some(problem) = problem {
        checker.diagnostics.error(name.span(), problem);
    }
    for spelling in &ty.mlir {
        if let Some(other) = checker.model.types.iter().find(|other| other.mlir.contains(spelling))
        {
            let message = format!("MLIR's `{spelling}` is already the type `{}`", other.name);
            checker.diagnostics.error(name.span(), message);
        }
    }
    let ty = model::Type {
        formerly: former_names(&mut checker.diagnostics, &name, &ty.formerly, types),
        name: name.into_inner(),
        class: ty.class,
        bits: ty.bits,
        exponent_bits: ty.exponent_bits,
        infinity: ty.infinity,
        block: ty.block.unwrap_or(1),
        element: ty.element.and_then(|element| checker.element_type(&element)),
        implies: checker.features(&ty.implies),
        mlir: ty.mlir,
        help: ty.help,
    };
    checker.model.types.push(ty);
}

pub fn declare_enum(checker: &mut SpecChecker, name: Text, declared: syntax::Enum) {
    refuse_reserved(&mut checker.diagnostics, "an enum", &name, &RESERVED_TYPES);
    refuse_reserved(&mut checker.diagnostics, "an enum", &name, &RESERVED_ENUMS);
    if declared.values.is_empty() {
        checker.diagnostics.error(name.span(), format!("the enum `{name}` has no values"));
    }
    let mut names = Namespace::default();
    let (mut numbers, mut values) = (Numbers::new(), Vec::new());
    for (name, value) in declared.values {
        vet(&mut checker.diagnostics, "an enum's value", &name, Style::Upper);
        names.claim_loosely(&mut checker.diagnostics, &name);
        numbers.claim(&mut checker.diagnostics, value.number, &name);
        values.push(model::EnumValue {
            name: name.into_inner(),
            number: value.number,
            correction: value.correction,
            needs: checker.features(&value.needs),
            ty: value.ty.and_then(|ty| checker.element_type(&ty)),
        });
    }
    checker.model.enums.push(model::Enum {
        name: name.into_inner(),
        summary: declared.summary,
        values,
    });
}
