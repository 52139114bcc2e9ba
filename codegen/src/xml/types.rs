//! The element types. The XML uses them but declares none, so the reader must bring them.

use indexmap::IndexMap;

use crate::model::{Model, TypeClass};
use crate::statements::Names;

/// What a `DEDUCE-EXT` row needs when its types bring no extension.
pub const IMPLIED_FALLBACK: &str = "pro_fp";

/// Name, class, bits, exponent bits, infinity, implied extension, and spelling in MLIR.
type Scalar = (&'static str, TypeClass, u8, u8, bool, Option<&'static str>, Option<&'static str>);

const SCALARS: [Scalar; 18] = [
    ("bool", TypeClass::Bool, 1, 0, false, None, Some("i1")),
    ("i4", TypeClass::Integer, 4, 0, false, Some("int4"), Some("i4")),
    ("i8", TypeClass::Integer, 8, 0, false, None, Some("i8")),
    ("i16", TypeClass::Integer, 16, 0, false, Some("int16"), Some("i16")),
    ("i32", TypeClass::Integer, 32, 0, false, None, Some("i32")),
    ("i48", TypeClass::Integer, 48, 0, false, None, Some("i48")),
    ("i64", TypeClass::Integer, 64, 0, false, Some("int64"), Some("i64")),
    ("fp8e4m3", TypeClass::Float, 8, 4, false, Some("fp8e4m3"), Some("f8E4M3FN")),
    ("fp8e5m2", TypeClass::Float, 8, 5, true, Some("fp8e5m2"), Some("f8E5M2")),
    ("fp16", TypeClass::Float, 16, 5, true, None, Some("f16")),
    ("bf16", TypeClass::Float, 16, 8, true, Some("bf16"), Some("bf16")),
    ("fp32", TypeClass::Float, 32, 8, true, None, Some("f32")),
    ("fp4e2m1", TypeClass::Float, 4, 2, false, Some("mx_fp4e2m1"), Some("f4E2M1FN")),
    ("fp6e2m3", TypeClass::Float, 6, 2, false, Some("mx_fp6e2m3"), Some("f6E2M3FN")),
    ("fp6e3m2", TypeClass::Float, 6, 3, false, Some("mx_fp6e3m2"), Some("f6E3M2FN")),
    ("mxint8", TypeClass::Opaque, 8, 0, false, Some("mx_int8"), Some("!tosa.mxint8")),
    ("fp8ue8m0", TypeClass::Opaque, 8, 0, false, Some("mx_common"), Some("f8E8M0FNU")),
    ("tensor_size", TypeClass::Shape, 64, 0, false, None, None),
];

/// The values of each block-scaled type, and the extension that it implies beside its scale's.
const BLOCK_VALUES: [(&str, &str); 6] = [
    ("fp4e2m1", "mx_fp4e2m1"),
    ("fp6e2m3", "mx_fp6e2m3"),
    ("fp6e3m2", "mx_fp6e3m2"),
    ("fp8e4m3", "mx_fp8e4m3"),
    ("fp8e5m2", "mx_fp8e5m2"),
    ("mxint8", "mx_int8"),
];
const BLOCK_PREFIX: &str = "bs32_fp8ue8m0_";

#[derive(Clone)]
pub struct ElementType {
    pub class: TypeClass,
    pub bits: u8,
    pub exponent_bits: u8,
    pub infinity: bool,
    /// For a block-scaled type, the size of a block and the type of one element.
    pub block: Option<(u32, String)>,
    pub implies: Names,
    pub mlir: Option<String>,
}

#[derive(Clone, Default)]
pub struct Types(pub IndexMap<String, ElementType>);

impl Types {
    /// Those of TOSA 1.0 and the 1.1 draft.
    pub fn built_in() -> Self {
        let mut types = IndexMap::new();
        for (name, class, bits, exponent_bits, infinity, implies, mlir) in SCALARS {
            let implies = implies.into_iter().map(str::to_owned).collect();
            let mlir = mlir.map(str::to_owned);
            let ty =
                ElementType { class, bits, exponent_bits, infinity, block: None, implies, mlir };
            types.insert(name.to_owned(), ty);
        }
        for (values, extension) in BLOCK_VALUES {
            let ty = block_scaled(&types[values], extension);
            types.insert(format!("{BLOCK_PREFIX}{values}"), ty);
        }
        Self(types)
    }

    /// Those that `model` declares.
    pub fn of(model: &Model) -> Self {
        let types = model.types.iter().map(|ty| {
            let declared = ElementType {
                class: ty.class,
                bits: ty.bits,
                exponent_bits: ty.exponent_bits,
                infinity: ty.infinity,
                block: ty.element.map(|element| (ty.block, model[element].name.clone())),
                implies: model.feature_names(&ty.implies),
                mlir: ty.mlir.first().cloned(),
            };
            (ty.name.clone(), declared)
        });
        Self(types.collect())
    }

    /// These, then those of `others` that have a new name.
    pub fn or(mut self, others: Self) -> Self {
        for (name, ty) in others.0 {
            self.0.entry(name).or_insert(ty);
        }
        self
    }

    /// The type that the XML writes as `text`.
    pub(super) fn named<'a>(&self, text: &'a str) -> Option<&'a str> {
        text.strip_suffix("_t").filter(|name| self.0.contains_key(*name))
    }

    /// The types that `text` stands for in a type set, which may be a family of block-scaled ones.
    pub(super) fn family<'a>(&'a self, text: &'a str) -> Vec<&'a str> {
        match text.strip_suffix("set_t").filter(|prefix| prefix.ends_with('_')) {
            Some(prefix) => {
                self.0.keys().map(String::as_str).filter(|name| name.starts_with(prefix)).collect()
            }
            None => Vec::from_iter(self.named(text)),
        }
    }

    /// The type of one element of a tensor of type `name`.
    pub fn element_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).and_then(|ty| ty.block.as_ref()).map_or(name, |(_, element)| element)
    }

    /// The extensions that `names` bring to a row.
    pub fn implied_by<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Names {
        let types = names.into_iter().filter_map(|name| self.0.get(name));
        types.flat_map(|ty| &ty.implies).cloned().collect()
    }
}

fn block_scaled(values: &ElementType, extension: &str) -> ElementType {
    let spelled = |values| format!("!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{values}>");
    ElementType {
        class: TypeClass::BlockScaled,
        bits: values.bits,
        exponent_bits: 0,
        infinity: false,
        block: Some((32, "fp32".to_owned())),
        implies: Names::from(["mx_common".to_owned(), extension.to_owned()]),
        mlir: values.mlir.as_ref().map(spelled),
    }
}
