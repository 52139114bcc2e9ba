//! What the operations, types and attributes of MLIR's dialects mean. The readers of text and of
//! bytecode share this.

use tosa_tables::rules::Num;
use tosa_tables::tables::{SpirvFormat, Tables};
use tosa_tables::validate::{Element, Side};

use super::lossy;
use crate::graph::{
    Attribute, Builder, Built, ConstantId, Scalar, ScopeKind, Sign, TextId, Type, TypeRef, Value,
    ValueId,
};
use crate::limits;
use crate::read::spirv::dialect::ConstantForm;
use crate::report::diagnostic::{Diagnostic, Site};

/// The attribute by which a module or a function states its target.
pub const TARGET_ENV: &[u8] = b"tosa.target_env";

/// The attributes of a function that list those of its inputs, and of its outputs.
pub const PORT_ATTRIBUTES: [(&str, Side); 2] =
    [("arg_attrs", Side::Inputs), ("res_attrs", Side::Outputs)];
/// The attributes that name an input or an output: of Arm's tools, and of IREE's importers.
pub const PORT_NAMES: [&[u8]; 3] =
    [b"tosa.tensor_name", b"ml_program.identifier", b"iree.identifier"];
/// TensorFlow's attribute of a function, a dictionary that names them all.
pub const ENTRY_FUNCTION: &[u8] = b"tf.entry_function";

/// Takes the names from one entry of an [`ENTRY_FUNCTION`].
pub fn name_ports(builder: &mut Builder<'_>, key: &[u8], names: &[u8]) {
    let side = match key {
        b"inputs" => Side::Inputs,
        b"outputs" => Side::Outputs,
        _ => return,
    };
    for (position, name) in names.split(|byte| *byte == b',').take(limits::OPERANDS).enumerate() {
        builder.name_port(side, position, name.to_vec());
    }
}

/// What an operation is to a check.
#[derive(Clone, Copy)]
pub enum Role {
    /// Its operator's name starts at this byte of its own.
    Tosa(usize),
    /// The same for an operation of the SPIR-V dialect that stands for one of TOSA's.
    Spirv(usize, &'static SpirvFormat),
    SpirvConstant(ConstantForm),
    Yield,
    Function,
    /// It gives a function's results. Anywhere else it is foreign.
    Return,
    Module,
    /// The one operation of another dialect that counts as a compile-time constant.
    Constant,
    /// It gives one tensor another type.
    Cast,
    Foreign,
}

impl Role {
    #[inline]
    pub fn of(tables: &'static Tables, name: &[u8]) -> Self {
        match name {
            b"tosa.yield" => Self::Yield,
            [b't', b'o', b's', b'a', b'.', operator @ ..] => {
                Self::Tosa(name.len() - operator.len())
            }
            // The others are its names up to LLVM 14.
            b"func.func" | b"func" | b"builtin.func" => Self::Function,
            b"func.return" | b"return" | b"std.return" => Self::Return,
            b"builtin.module" | b"module" => Self::Module,
            b"arith.constant" => Self::Constant,
            b"tensor.cast" => Self::Cast,
            _ => tables.spirv.as_ref().map_or(Self::Foreign, |format| Self::in_spirv(format, name)),
        }
    }

    fn in_spirv(format: &'static SpirvFormat, name: &[u8]) -> Self {
        if name.starts_with(format.prefix.as_bytes()) {
            return Self::Spirv(format.prefix.len(), format);
        }
        let roles = [
            (format.graph, Self::Function),
            (format.graph_outputs, Self::Return),
            (format.constant, Self::SpirvConstant(ConstantForm::Listed)),
            (format.repeated_constant, Self::SpirvConstant(ConstantForm::Repeated)),
            (format.external_constant, Self::SpirvConstant(ConstantForm::External)),
        ];
        roles
            .into_iter()
            .find(|(it, _)| it.as_bytes() == name)
            .map_or(Self::Foreign, |(_, role)| role)
    }
}

/// Whether an operation of another dialect only holds, names or retypes values.
pub fn is_inert(tables: &'static Tables, name: &str) -> bool {
    // Within a function, an operation may be written without its dialect.
    let (name, dotted) = (name.to_ascii_lowercase(), format!(".{}", name.to_ascii_lowercase()));
    let matches = |pattern: String| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => dotted.ends_with(end),
        (_, Some(start)) => name.starts_with(start),
        _ => name == pattern,
    };
    matches!(Role::of(tables, name.as_bytes()), Role::Module | Role::Constant | Role::Cast)
        || tables.mlir.inert_operations.iter().map(|it| it.to_ascii_lowercase()).any(matches)
}

/// An unranked type of the element that MLIR spells so. One that TOSA lacks is `shown` to the user.
pub fn element<'a>(tables: &Tables, spelling: &[u8], shown: impl FnOnce() -> &'a str) -> Type<'a> {
    let known = tables.find_type(|ty| ty.mlir.iter().any(|mlir| mlir.as_bytes() == spelling));
    let element = known.map_or_else(|| Element::Foreign(shown()), Element::Known);
    let sign = match spelling {
        // MLIR ends the name of a float that has no sign in `U`.
        [b'u', b'i', ..] | [b'f', .., b'U'] => Sign::Unsigned,
        [b's', b'i', ..] => Sign::Signed,
        _ => Sign::Signless,
    };
    Type { sign, ..Type::new(element, None) }
}

/// The type of a constant that is written with `stated`. MLIR writes the sizes of a shape as a
/// vector of `index`.
#[inline]
pub fn constant_type(builder: &mut Builder<'_>, stated: TypeRef, site: Site) -> Built<TypeRef> {
    let Type { element: Element::Foreign("index"), dims: Some(dims), .. } = &builder[stated] else {
        return Ok(stated);
    };
    match **dims {
        [Num::Int(length)] if length > limits::LIST_LENGTH as i64 => Ok(stated),
        [length @ Num::Int(0..)] => {
            builder.shared_type(Type::shape_element(builder.tables), Some([length].into_iter()))
        }
        [_] => {
            let message = "the type of a constant must have a static shape";
            Err(Box::new(Diagnostic::unreadable(Some(site), message)))
        }
        _ => Ok(stated),
    }
}

/// The element type, sign, count, row length and scales with which a resource's blob is read.
/// Constants that read one blob alike share what is learnt of it.
pub type BlobView = (Option<u8>, Sign, Option<usize>, usize, Option<TextId>);

/// `None` if the width of the type is not known, so that the blob is never read.
pub fn blob_view(ty: &Type<'_>) -> Option<BlobView> {
    let element = if let Element::Known(element) = ty.element { Some(element.0) } else { None };
    Scalar::is_known(ty).then(|| (element, ty.sign, ty.count(), ty.row_length(), ty.scales))
}

/// The result of a [`Role::Constant`] that holds `value`.
pub fn foreign_constant(builder: &Builder<'_>, value: Attribute<'_>) -> Value {
    match value {
        Attribute::Tensor(value) if !builder.view_of(value).is_shape() => value,
        _ => Value { ty: TypeRef::UNSTATED, constant: ConstantId::OPAQUE },
    }
}

/// Notes an attribute that the present operation's operator neither has nor had.
pub fn unknown_attribute(builder: &mut Builder<'_>, name: &[u8]) {
    let is_symbol = builder.operation().operator.effect.is_some();
    // MLIR lets any operation carry a dialect's attribute, and any symbol a visibility.
    if !(name.contains(&b'.') || (name == VISIBILITY.as_bytes() && is_symbol)) {
        builder.unknown_attribute(&lossy(name));
    }
}

/// What an operation that is a symbol may have beside its name.
pub const VISIBILITY: &str = "sym_visibility";

#[cold]
pub fn given_twice(name: &[u8], site: Site) -> Box<Diagnostic> {
    let message = format!("the attribute `{}` is given twice", lossy(name));
    Box::new(Diagnostic::unreadable(Some(site), message))
}

/// Notes that `value`, which is about to be defined, has been used already. That is a fault only
/// within one block of a function or a TOSA graph: MLIR allows it elsewhere.
pub fn note_early_use(builder: &mut Builder<'_>, value: ValueId, is_in_this_block: bool) {
    if is_in_this_block && matches!(builder.scope().kind, ScopeKind::Function | ScopeKind::Nested) {
        builder.reject_earlier_uses(value);
    }
}

/// Notes that an operation follows the [`Role::Yield`] that was read last.
pub fn misplaced_yield(builder: &mut Builder<'_>) {
    builder.report_structure("yield-last", "it must be the last operation of its graph".to_owned());
}
