//! What the operations of MLIR's SPIR-V dialect mean. The readers of text and of bytecode share this.

use tosa_tables::rules::Num;
use tosa_tables::tables::{SpirvFormat, SpirvOperation};
use tosa_tables::validate::Check;

use crate::graph::{Attribute, Builder, Built, ConstantId, Data, Literal, TypeRef};
use crate::read::mlir::lossy;
use crate::report::diagnostic::{Diagnostic, Site};
use crate::suggest::did_you_mean;

/// How a constant gives its elements.
#[derive(Clone, Copy)]
pub enum ConstantForm {
    /// `dense<[1, 2]> : T`
    Listed,
    /// `[1 : i8] : T`
    Repeated,
    /// `id = 0 : T`, or only a dictionary.
    External,
}

impl ConstantForm {
    /// What is known of a constant of the type `ty` whose attribute is `value`.
    pub fn constant(
        self,
        builder: &mut Builder<'_>,
        value: Attribute<'_>,
        ty: TypeRef,
    ) -> ConstantId {
        let element = match (self, value) {
            (Self::Listed, Attribute::Tensor(tensor))
                if builder[tensor.ty].is_same(&builder[ty]) =>
            {
                return tensor.constant;
            }
            (Self::Repeated, Attribute::Number(Num::Int(element), _)) => {
                Literal::Int(element.into())
            }
            (Self::Repeated, Attribute::Number(Num::Float(element), _)) => {
                Literal::Float(element.get())
            }
            (Self::Repeated, Attribute::Bool(element)) => Literal::Bool(element),
            _ => return ConstantId::OPAQUE,
        };
        builder.constant(ty, Data::Splat(element)).constant
    }
}

/// Begins the operation that has `name` after the dialect's prefix, or notes that there is none.
pub fn begin_operation(
    builder: &mut Builder<'_>,
    format: &'static SpirvFormat,
    name: &[u8],
    site: Site,
) -> Built<Option<&'static SpirvOperation>> {
    let entry = format.operation(name);
    let Some(operator) = entry.and_then(|entry| builder.operator(entry.operator.as_bytes())) else {
        return builder
            .reject_operation(unknown_operation(format, &lossy(name), site))
            .map(|()| None);
    };
    builder.begin_operation(operator, site);
    Ok(entry)
}

fn unknown_operation(format: &SpirvFormat, name: &str, site: Site) -> Diagnostic {
    let help = match format.operation(name.as_bytes()) {
        Some(entry) => Some(format!("these tables lack its operator, `{}`", entry.operator)),
        None => did_you_mean(name, format.operations.iter().map(|entry| entry.name)),
    };
    let message = format!("there is no operation `{}{name}`", format.prefix);
    Diagnostic::structure(Check::UnknownOperator, name, site, message).help_if(help)
}
