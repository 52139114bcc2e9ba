//! Checks what LLVM's compliance table calls things.

use std::collections::BTreeMap;

use super::SpecChecker;
use super::load::Files;
use super::names::{Style, find, vet};
use crate::syntax::{Entries, Text};

impl SpecChecker {
    pub(super) fn llvm(&mut self, files: &Files) {
        for llvm in files.catalogs.iter().map(|catalog| &catalog.llvm) {
            let versions = self.llvm_names(&llvm.versions, Self::version);
            let features = self.llvm_names(&llvm.features, Self::feature);
            let types = self.llvm_names(&llvm.types, Self::element_type);
            let format = &mut self.model.llvm;
            format.release = llvm.release.or(format.release);
            format.versions.extend(versions);
            format.features.extend(features);
            format.types.extend(types);
            for (operator, operands) in &llvm.operands {
                find(&mut self.diagnostics, "operator", operator, files.operators.keys());
                self.llvm_operands(operator, operands);
            }
        }
    }

    fn llvm_names<Id: Ord>(
        &mut self,
        names: &Entries<Text>,
        resolve: fn(&mut Self, &Text) -> Option<Id>,
    ) -> BTreeMap<Id, String> {
        let resolved = names.iter().filter_map(|(ours, theirs)| {
            vet(&mut self.diagnostics, "anything in C++", theirs, Style::Symbol);
            Some((resolve(self, ours)?, theirs.to_string()))
        });
        resolved.collect()
    }

    fn llvm_operands(&mut self, name: &Text, operands: &[Text]) {
        let mut operators = self.model.operators.iter();
        let Some(operator) = operators.find(|operator| operator.name == *name.get_ref()) else {
            return;
        };
        let values = operator.inputs.iter().chain(&operator.outputs).map(|value| &value.name);
        let arguments = values.chain(operator.attributes.iter().map(|attribute| &attribute.name));
        for operand in operands {
            find(&mut self.diagnostics, "argument", operand, arguments.clone());
        }
        let operands = operands.iter().map(Text::to_string).collect();
        self.model.llvm.operands.insert(name.to_string(), operands);
    }
}
