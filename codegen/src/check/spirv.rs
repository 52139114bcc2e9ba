//! Checks what SPIR-V calls things.

use super::SpecChecker;
use super::load::Files;
use super::names::{Namespace, Numbers, Style, find, vet};
use crate::model::{EnumId, SpirvDialect, SpirvOperation};
use crate::syntax::{self, Entries, Text};

impl SpecChecker {
    pub(super) fn spirv(&mut self, files: &Files) {
        let tables = Vec::from_iter(files.catalogs.iter().map(|catalog| &catalog.spirv));
        for dialect in tables.iter().flat_map(|table| &table.dialect) {
            self.model.spirv.dialect = self.spirv_dialect(dialect);
        }
        for version in tables.iter().flat_map(|table| &table.version) {
            self.model.spirv.version = self.version(version);
        }
        self.model.spirv.lacks = self.features(tables.iter().flat_map(|table| &table.lacks));
        self.spirv_operations(files, &tables);
        self.spirv_stand_ins(&tables);
        self.spirv_floats(&tables);
        for (name, spellings) in tables.iter().flat_map(|table| &table.enums) {
            self.spirv_enum(name, spellings);
        }
    }

    fn spirv_dialect(&mut self, dialect: &syntax::SpirvDialect) -> Option<SpirvDialect> {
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
            taken.claim(&mut self.diagnostics, name);
            if !name.get_ref().contains('.') {
                self.diagnostics
                    .error(name.span(), format!("`{name}` names no dialect"))
                    .help("write the whole name, as in `spirv.Constant`");
            }
        }
        Some(SpirvDialect {
            names: names.map(|(key, name)| (key, name.to_string())).into(),
            shape_element: self.element_type(&dialect.shape_element)?,
        })
    }

    fn spirv_operations(&mut self, files: &Files, tables: &[&syntax::Spirv]) {
        let mapped = tables.iter().flat_map(|table| &table.operators);
        let dropping = Vec::from_iter(tables.iter().flat_map(|table| &table.drops_axis));
        for operator in &dropping {
            let names = mapped.clone().map(|(operator, _)| operator.get_ref());
            find(&mut self.diagnostics, "operator", operator, names);
        }
        // An operator that has a code in `.tosa` files is no slip, even if it has no file here.
        let coded = self.model.flatbuffer.operators.iter().map(|operator| &operator.name);
        let known = files.operators.keys().chain(coded);
        let mut taken = Namespace::default();
        let operation = |diagnostics: &mut _, operator: &Text| {
            find(diagnostics, "operator", operator, known.clone());
            let drops_axis = dropping.iter().any(|listed| listed.get_ref() == operator.get_ref());
            SpirvOperation { operator: operator.to_string(), drops_axis }
        };
        let format = &mut self.model.spirv;
        for (operator, name) in mapped {
            format.operations.insert(name.to_string(), operation(&mut self.diagnostics, operator));
            vet(&mut self.diagnostics, "an operation", name, Style::Symbol);
            taken.claim(&mut self.diagnostics, name);
        }
        let mut taken = Numbers::new();
        for (set, instructions) in tables.iter().flat_map(|table| &table.instructions) {
            let numbered = format.instructions.entry(set.to_string()).or_default();
            for (operator, syntax::SpirvInstruction { number, attributes }) in instructions {
                taken.claim(&mut self.diagnostics, (set.get_ref(), *number), operator);
                let attributes = attributes.iter().map(Text::to_string).collect();
                numbered.insert(*number, (operation(&mut self.diagnostics, operator), attributes));
            }
        }
        for operator in tables.iter().flat_map(|table| &table.implicit) {
            format.implicit.push(operation(&mut self.diagnostics, operator));
        }
    }

    fn spirv_floats(&mut self, tables: &[&syntax::Spirv]) {
        let mut taken = Numbers::new();
        for (name, float) in tables.iter().flat_map(|table| &table.floats) {
            let operands = (float.bits, float.encoding);
            taken.claim(&mut self.diagnostics, operands, name);
            let entry = self.element_type(name).map(|ty| (operands, ty));
            self.model.spirv.floats.extend(entry);
        }
    }

    fn spirv_stand_ins(&mut self, tables: &[&syntax::Spirv]) {
        let mut taken = Namespace::default();
        for (meant, written) in tables.iter().flat_map(|table| &table.stored_as) {
            taken.claim(&mut self.diagnostics, written);
            let pair = self.element_type(written).zip(self.element_type(meant));
            self.model.spirv.stand_ins.extend(pair);
        }
    }

    fn spirv_enum(&mut self, name: &Text, spellings: &Entries<Text>) {
        let enums = self.model.enums.iter().map(|declared| &declared.name);
        let Some(index) = find(&mut self.diagnostics, "enum", name, enums) else { return };
        let values = self.model.enums[index].values.iter().map(|value| &value.name);
        let listed = self.model.spirv.enums.entry(EnumId(index)).or_default();
        let mut taken = Namespace::default();
        for (value, spelling) in spellings {
            find(&mut self.diagnostics, "value", value, values.clone());
            vet(&mut self.diagnostics, "a value", spelling, Style::Symbol);
            taken.claim(&mut self.diagnostics, spelling);
            listed.push((spelling.to_string(), value.to_string()));
        }
    }
}
