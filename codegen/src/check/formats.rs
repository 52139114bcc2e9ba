//! Checks what the file formats call things.

use std::collections::BTreeMap;

use super::SpecChecker;
use super::names::{Numbers, Style, find, vet};
use crate::model::{FlatbufferOperator, FlatbufferType};
use crate::syntax::{CatalogFile, Text, UnsignedUses};

pub fn check(checker: &mut SpecChecker, files: &[CatalogFile]) {
    for mlir in files.iter().map(|file| &file.mlir) {
        let format = &mut checker.model.mlir;
        format.inert_operations.extend(mlir.inert_operations.iter().cloned());
        for (name, spelling) in &mlir.enums {
            let enums = checker.model.enums.iter().map(|one| &one.name);
            find(&mut checker.diagnostics, "enum", name, enums);
            vet(&mut checker.diagnostics, "an enum", spelling, Style::Lower);
            format.enums.insert(name.to_string(), spelling.to_string());
        }
        for (name, attributes) in &mlir.i32_arrays {
            let each = attributes.iter().map(|one| (name.to_string(), one.to_string()));
            format.i32_arrays.extend(each);
        }
        format
            .foreign_types
            .extend(mlir.foreign_types.iter().map(|(name, help)| (name.to_string(), help.clone())));
    }
    files.iter().for_each(|file| unsigned_uses(checker, &file.mlir.unsigned));
    flatbuffer_operators(checker, files);
    let mut taken = Numbers::new();
    for (name, codes) in files.iter().flat_map(|file| &file.flatbuffer.types) {
        taken.claim(&mut checker.diagnostics, codes, name);
        match (checker.element_type(name), &codes[..]) {
            (Some(ty), &[code]) => {
                checker.model.flatbuffer.types.push(FlatbufferType { code, scale_code: 0, ty })
            }
            (Some(ty), &[code, scale_code]) => {
                checker.model.flatbuffer.types.push(FlatbufferType { code, scale_code, ty })
            }
            (Some(_), _) => {
                _ = checker
                    .diagnostics
                    .error(name.span(), "expected the type's code, then perhaps its scale's")
            }
            (None, _) => {}
        }
    }
}

fn unsigned_uses(checker: &mut SpecChecker, written: &UnsignedUses) {
    let SpecChecker { model, diagnostics, .. } = checker;
    let (operators, uses) = (&model.operators, &mut model.mlir.unsigned);
    let operator = |diagnostics: &mut _, name: &Text| {
        let renamed = operators.iter().find(|it| it.formerly.contains(name.get_ref()));
        let names = operators.iter().map(|it| &it.name);
        renamed.or_else(|| Some(&operators[find(diagnostics, "operator", name, names)?]))
    };
    let kept_by = written.kept_by.iter().filter_map(|name| operator(diagnostics, name));
    uses.kept_by.extend(kept_by.map(|operator| operator.name.clone()));
    for (name, flags) in &written.flags {
        let Some(operator) = operator(diagnostics, name) else { continue };
        for (argument, flag) in flags {
            let arguments = operator.inputs.iter().chain(&operator.outputs);
            find(diagnostics, "argument", argument, arguments.map(|it| &it.name));
            find(diagnostics, "attribute", flag, operator.attributes.iter().map(|it| &it.name));
            uses.flags.push((operator.name.clone(), argument.to_string(), flag.to_string()));
        }
    }
}

fn flatbuffer_operators(checker: &mut SpecChecker, files: &[CatalogFile]) {
    let fields: BTreeMap<&Text, &Vec<Text>> =
        files.iter().flat_map(|file| &file.flatbuffer.fields).collect();
    let mut by_code: BTreeMap<u32, &Text> = BTreeMap::new();
    let mut taken = Numbers::new();
    for (name, code) in files.iter().flat_map(|file| &file.flatbuffer.operators) {
        taken.claim(&mut checker.diagnostics, code, name);
        by_code.insert(*code, name);
    }
    for name in fields.keys() {
        find(
            &mut checker.diagnostics,
            "operator",
            name,
            by_code.values().map(|name| name.get_ref()),
        );
    }
    for (code, name) in by_code {
        let operator =
            checker.model.operators.iter().find(|operator| operator.name == *name.get_ref());
        let attributes = operator
            .iter()
            .flat_map(|operator| &operator.attributes)
            .map(|attribute| attribute.name.clone());
        // A listed field need not be an attribute: the schema may be older or newer than the tables.
        let fields = fields.get(name).map_or_else(
            || attributes.collect(),
            |listed| listed.iter().map(Text::to_string).collect(),
        );
        checker.model.flatbuffer.operators.push(FlatbufferOperator {
            code,
            name: name.to_string(),
            fields,
        });
    }
}
