//! Types, from what the graph knows of them. A quantized type has become its storage type.

use std::io::{self, Write};

use tosa_tables::rules::Num;
use tosa_tables::tables::Tables;
use tosa_tables::validate::Element;

use crate::graph::{Sign, Type};

/// The type of a tensor or of a shape value.
pub fn write_type(out: &mut impl Write, tables: &'static Tables, ty: &Type<'_>) -> io::Result<()> {
    match ty.dims.as_deref() {
        Some([length]) if ty.view(tables).is_shape() => write!(out, "!tosa.shape<{length}>"),
        dims => write_tensor_type(out, dims, element_name(tables, ty)),
    }
}

pub fn write_tensor_type(
    out: &mut impl Write,
    dims: Option<&[Num]>,
    element: &str,
) -> io::Result<()> {
    out.write_all(if dims.is_some() { b"tensor<" } else { b"tensor<*x" })?;
    dims.into_iter().flatten().try_for_each(|size| write!(out, "{size}x"))?;
    out.write_all(element.as_bytes())?;
    out.write_all(b">")
}

/// MLIR lists the sizes of a shape as `index`, the one type that has no spelling in the tables.
pub fn element_name<'a>(tables: &Tables, ty: &Type<'a>) -> &'a str {
    let spellings = match ty.element {
        Element::Known(id) => tables[id].mlir,
        Element::Foreign(name) => return name,
    };
    let prefix = match ty.sign {
        Sign::Signless => "",
        Sign::Signed => "si",
        Sign::Unsigned => "ui",
    };
    let signed = spellings.iter().find(|spelling| spelling.starts_with(prefix));
    signed.or(spellings.first()).unwrap_or(&"index")
}
