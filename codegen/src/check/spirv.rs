//! Checks what SPIR-V calls things.

use super::SpecChecker;
use super::load::Files;
use super::names::{Namespace, Numbers, Style, find, vet};
use crate::model::{EnumId, SpirvDialect, SpirvOperation};
use crate::syntax::{self, Entries, Text};

pub fn check(checker: &mut SpecChecker, files: &Files) {
    let tables = Vec::from_iter(files.catalogs.iter().map(|catalog| &catalog.spirv));
    for dialect in tables.iter().flat_map(|table| &table.dialect) {
        checker.model.spirv.dialect = check_dialect(checker, dialect);
    }
    for version in tables.iter().flat_map(|table| &table.version) {
        checker.model.spirv.version = checker.version(version);
    }
    checker.model.spirv.lacks = checker.features(tables.iter().flat_map(|table| &table.lacks));
    check_operations(checker, files, &tables);
    check_stand_ins(checker, &tables);
    check_floats(checker, &tables);
    for (name, spellings) in tables.iter().flat_map(|table| &table.enums) {
        check_enum(checker, name, spellings);
    }
}

fn check_dialect(
    checker: &mut SpecChecker,
    dialect: &syntax::SpirvDialect,
) -> Option<SpirvDialect> {
    let names = [
        ("prefix", &dialect.prefix),
        ("graph", &dialect.graph),
        ("graph_outputs", &dialect.graph_outputs),
        ("constant", &dialect.constant),
        ("repeated_constant", &dialect.repeated_constant),
        ("external_constant", &dialect.external_constant),
        ("tensor_type", &dialect.tensor_type),
        ("struct_type", &dialect.struct_type),
    ];
    let mut taken = Namespace::default();
    for (_, name) in names {
        taken.claim(&mut checker.diagnostics, name);
        if !name.get_ref().contains('.') {
            checker
                .diagnostics
                .error(name.span(), format!("`{name}` names no dialect"))
                .help("write the whole name, as in `spirv.Constant`");
        }
    }
    Some(SpirvDialect {
        names: names.map(|(key, name)| (key, name.to_string())).into(),
        shape_element: checker.element_type(&dialect.shape_element)?,
    })
}

fn check_operations(checker: &mut SpecChecker, files: &Files, tables: &[&syntax::Spirv]) {
    let mapped = tables.iter().flat_map(|table| &table.operators);
    let dropping = Vec::from_iter(tables.iter().flat_map(|table| &table.drops_axis));
    for operator in &dropping {
        let names = mapped.clone().map(|(operator, _)| operator.get_ref());
        find(&mut checker.diagnostics, "operator", operator, names);
    }
    // An operator that has a code in `.tosa` files is no slip, even if it has no file here.
    let coded = checker.model.flatbuffer.operators.iter().map(|operator| &operator.name);
    let known = files.operators.keys().chain(coded);
    let mut taken = Namespace::default();
    let operation = |diagnostics: &mut _, operator: &Text| {
        find(diagnostics, "operator", operator, known.clone());
        let drops_axis = dropping.iter().any(|listed| listed.get_ref() == operator.get_ref());
        SpirvOperation { operator: operator.to_string(), drops_axis }
    };
    let format = &mut checker.model.spirv;
    for (operator, name) in mapped {
        format.operations.insert(name.to_string(), operation(&mut checker.diagnostics, operator));
        vet(&mut checker.diagnostics, "an operation", name, Style::Symbol);
        taken.claim(&mut checker.diagnostics, name);
    }
    let mut taken = Numbers::new();
    for (set, instructions) in tables.iter().flat_map(|table| &table.instructions) {
        let numbered = format.instructions.entry(set.to_string()).or_default();
        for (operator, syntax::SpirvInstruction { number, attributes }) in instructions {
            taken.claim(&mut checker.diagnostics, (set.get_ref(), *number), operator);
            let attributes = attributes.iter().map(Text::to_string).collect();
            numbered.insert(*number, (operation(&mut checker.diagnostics, operator), attributes));
        }
    }
    for operator in tables.iter().flat_map(|table| &table.implicit) {
        format.implicit.push(operation(&mut checker.diagnostics, operator));
    }
}

fn check_floats(checker: &mut SpecChecker, tables: &[&syntax::Spirv]) {
    let mut taken = Numbers::new();
    for (name, float) in tables.iter().flat_map(|table| &table.floats) {
        let operands = (float.bits, float.encoding);
        taken.claim(&mut checker.diagnostics, operands, name);
        let entry = checker.element_type(name).map(|ty| (operands, ty));
        checker.model.spirv.floats.extend(entry);
    }
}

fn check_stand_ins(checker: &mut SpecChecker, tables: &[&syntax::Spirv]) {
    let mut taken = Namespace::default();
    for (meant, written) in tables.iter().flat_map(|table| &table.stored_as) {
        taken.claim(&mut checker.diagnostics, written);
        let pair = checker.element_type(written).zip(checker.element_type(meant));
        checker.model.spirv.stand_ins.extend(pair);
    }
}

fn check_enum(checker: &mut SpecChecker, name: &Text, spellings: &Entries<Text>) {
    let enums = checker.model.enums.iter().map(|declared| &declared.name);
    let Some(index) = find(&mut checker.diagnostics, "enum", name, enums) else { return };
    let values = checker.model.enums[index].values.iter().map(|value| &value.name);
    let listed = checker.model.spirv.enums.entry(EnumId(index)).or_default();
    let mut taken = Namespace::default();
    for (value, spelling) in spellings {
        find(&mut checker.diagnostics, "value", value, values.clone());
        vet(&mut checker.diagnostics, "a value", spelling, Style::Symbol);
        taken.claim(&mut checker.diagnostics, spelling);
        listed.push((spelling.to_string(), value.to_string()));
    }
}
