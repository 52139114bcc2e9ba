//! Checks `[executorch]`.

use super::names::find;
use crate::diagnostic::Diagnostics;
use crate::model::{ExecutorchFormat, Kernel, Operator};
use crate::syntax::{self, CatalogFile};

pub fn format(
    files: &[CatalogFile],
    operators: &[Operator],
    diagnostics: &mut Diagnostics,
) -> ExecutorchFormat {
    let mut format = ExecutorchFormat::default();
    for written in files.iter().map(|file| &file.executorch) {
        format.quantize.extend(written.quantize.iter().cloned());
        format.dequantize.extend(written.dequantize.iter().cloned());
        format.views.extend(written.views.iter().cloned());
        format.types.extend(written.types.iter().map(|(name, code)| (name.to_string(), *code)));
        let kernels = written.kernels.iter();
        format.kernels.extend(kernels.filter_map(|one| kernel(one, operators, diagnostics)));
    }
    format
}

fn kernel(
    written: &syntax::Kernel,
    operators: &[Operator],
    diagnostics: &mut Diagnostics,
) -> Option<Kernel> {
    let name = &written.operator;
    let renamed = operators.iter().position(|one| one.formerly.contains(name.get_ref()));
    let names = operators.iter().map(|operator| &operator.name);
    let operator = &operators[renamed.or_else(|| find(diagnostics, "operator", name, names))?];
    let tensors = operator.inputs.iter().chain(&operator.outputs).map(|one| &one.name);
    let known = tensors.chain(operator.attributes.iter().map(|one| &one.name));
    for (name, source) in &written.arguments {
        find(diagnostics, "argument", name, known.clone());
        if source.at.is_some() == source.word.is_some() {
            diagnostics.error(name.span(), format!("`{name}` needs either an `at` or a `word`"));
        }
    }
    let arguments = written.arguments.iter();
    Some(Kernel {
        names: written.names.clone(),
        when: written.when.clone(),
        operator: operator.name.clone(),
        arguments: arguments.map(|(name, source)| (name.to_string(), source.clone())).collect(),
    })
}
