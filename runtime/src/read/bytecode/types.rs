//! Types. Each is decoded once, when a TOSA operation first needs it.

use std::sync::LazyLock;

use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::file::{Encoding, File, checked};
use super::stream::Stream;
use crate::graph::{Builder, Built, Literal, Type, TypeRef};
use crate::limits;
use crate::read::mlir::{Fragment, dialects, lossy};

// The numbers with which types start, from LLVM's `BuiltinDialectBytecode.td`.
const INTEGER: u64 = 0;
const INDEX: u64 = 1;
const TENSOR: u64 = 13;
const ENCODED_TENSOR: u64 = 14;
const UNRANKED_TENSOR: u64 = 18;

/// With its spelling and its width. Up to LLVM 23, those from 21 on are written as text.
const FLOATS: [(u64, &str, u64); 18] = [
    (3, "bf16", 16),
    (4, "f16", 16),
    (5, "f32", 32),
    (6, "f64", 64),
    (7, "f80", 80),
    (8, "f128", 128),
    (21, "tf32", 19),
    (22, "f8E5M2", 8),
    (23, "f8E4M3", 8),
    (24, "f8E4M3FN", 8),
    (25, "f8E5M2FNUZ", 8),
    (26, "f8E4M3FNUZ", 8),
    (27, "f8E4M3B11FNUZ", 8),
    (28, "f8E3M4", 8),
    (29, "f4E2M1FN", 4),
    (30, "f6E2M3FN", 6),
    (31, "f6E3M2FN", 6),
    (32, "f8E8M0FNU", 8),
];

/// How any other type is spelt, less its parameters.
fn other_spelling(code: u64) -> Option<&'static str> {
    Some(match code {
        2 => "function",
        9 => "complex",
        10 | 11 | 16 | 17 => "memref",
        12 => "none",
        TENSOR | ENCODED_TENSOR | UNRANKED_TENSOR => "tensor",
        15 => "tuple",
        19 | 20 => "vector",
        33 => "token",
        35 => "mxi8",
        _ => return None,
    })
}

/// The type of one number.
#[derive(Clone, Copy)]
pub struct Primitive {
    pub class: Class,
    pub bits: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Signless,
    Signed,
    Unsigned,
    Index,
    Float(&'static str),
}

impl Primitive {
    /// `None` if the type is not that of a number.
    #[inline]
    pub fn of(file: &File<'_>, index: u64) -> Built<Option<Primitive>> {
        let (encoding, mut stream) = file.ty(index)?;
        let float = match encoding {
            Encoding::Dialect(_) => None,
            Encoding::Text => {
                let text = stream.rest().strip_suffix(b"\0");
                FLOATS.iter().find(|(_, name, _)| Some(name.as_bytes()) == text)
            }
            Encoding::Builtin => match stream.number()? {
                INDEX => return Ok(Some(Primitive { class: Class::Index, bits: 64 })),
                INTEGER => return integer(stream).map(Some),
                code => FLOATS.iter().find(|(known, ..)| *known == code),
            },
        };
        Ok(float.map(|&(_, name, bits)| Primitive { class: Class::Float(name), bits }))
    }

    /// What a quantized type stands for. The numbers are from LLVM's `QuantDialectBytecode.td`.
    fn storage(file: &File<'_>, mut stream: Stream<'_>) -> Built<Option<Primitive>> {
        const CALIBRATED: u64 = 3;
        const IS_SIGNED: u64 = 1;
        let flags = match stream.number()? {
            CALIBRATED => IS_SIGNED,
            1..=6 => stream.number()?,
            code => return Err(file.unknown(&format!("a quantized type, number {code},"))),
        };
        Ok(Self::of(file, stream.number()?)?.map(|storage| match storage.class {
            Class::Signless if flags & IS_SIGNED == 0 => {
                Primitive { class: Class::Unsigned, ..storage }
            }
            _ => storage,
        }))
    }

    /// What the low bits of `word` stand for, where that needs no table of types.
    #[inline]
    pub fn literal(self, word: u64) -> Option<Literal> {
        let unused = 64u64.checked_sub(self.bits).filter(|unused| *unused < 64)?;
        match self.class {
            Class::Float("f64") => Some(Literal::Float(f64::from_bits(word))),
            Class::Float("f32") => Some(Literal::Float(f32::from_bits(word as u32).into())),
            Class::Float(_) => None,
            Class::Unsigned => Some(Literal::Int((word << unused >> unused).into())),
            _ => Some(Literal::Int(((word << unused) as i64 >> unused).into())),
        }
    }

    #[inline]
    pub fn item(self, word: u64) -> Num {
        self.literal(word).map_or(Num::Unknown, Literal::untyped)
    }

    /// A type borrows its name, and the file has none for an integer.
    fn spelling(self) -> &'static str {
        static INTEGERS: LazyLock<Vec<[String; 3]>> = LazyLock::new(|| {
            (0..=128).map(|bits| ["i", "si", "ui"].map(|sign| format!("{sign}{bits}"))).collect()
        });
        let sign = match self.class {
            Class::Float(name) => return name,
            Class::Index => return "index",
            Class::Signless => 0,
            Class::Signed => 1,
            Class::Unsigned => 2,
        };
        let names = usize::try_from(self.bits).ok().and_then(|bits| INTEGERS.get(bits));
        names.map_or("wide integer", |names| &names[sign])
    }
}

/// What has been decoded, by its index in the file. The rest is [`TypeRef::UNSTATED`].
pub struct Types<'a, 'f> {
    file: &'f File<'a>,
    types: Vec<TypeRef>,
    elements: Vec<TypeRef>,
}

impl<'a, 'f> Types<'a, 'f> {
    pub fn new(file: &'f File<'a>) -> Self {
        let undecoded = vec![TypeRef::UNSTATED; file.type_count];
        Self { file, types: undecoded.clone(), elements: undecoded }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<TypeRef> {
        let slot = checked(index, self.types.len(), "type")?;
        if self.types[slot] == TypeRef::UNSTATED {
            self.types[slot] = self.decode_type(index, builder)?;
        }
        Ok(self.types[slot])
    }

    #[inline(never)]
    fn decode_type(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<TypeRef> {
        let (encoding, mut stream) = self.file.ty(index)?;
        let code = match encoding {
            Encoding::Text => return Fragment(stream.text()?).ty(builder),
            Encoding::Builtin => stream.number()?,
            Encoding::Dialect(_) => return self.element(index, builder),
        };
        let dims = match code {
            TENSOR => Some(dimensions(&mut stream)?),
            ENCODED_TENSOR => Some(stream.number().and_then(|_| dimensions(&mut stream))?),
            UNRANKED_TENSOR => None,
            _ => return self.element(index, builder),
        };
        let element = self.element(stream.number()?, builder)?;
        builder.new_type(Type { dims, ..builder[element] })
    }

    /// A type as the element of an unranked tensor.
    #[inline]
    fn element(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<TypeRef> {
        let slot = checked(index, self.elements.len(), "type")?;
        if self.elements[slot] == TypeRef::UNSTATED {
            let element = self.decode_element(index, builder)?;
            self.elements[slot] = builder.new_type(element)?;
        }
        Ok(self.elements[slot])
    }

    fn decode_element(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<Type<'a>> {
        let spelling = match (Primitive::of(self.file, index)?, self.file.ty(index)?) {
            (Some(primitive), _) => primitive.spelling(),
            (_, (Encoding::Text, mut stream)) => return Fragment(stream.text()?).element(builder),
            (_, (Encoding::Builtin, mut stream)) => {
                let code = stream.number()?;
                let unknown = || self.file.unknown(&format!("a builtin type, number {code},"));
                other_spelling(code).ok_or_else(unknown)?
            }
            (_, (Encoding::Dialect(b"quant"), stream)) => {
                Primitive::storage(self.file, stream)?.map_or("!quant", Primitive::spelling)
            }
            (_, (Encoding::Dialect(dialect @ (b"tosa" | b"spirv")), _)) => {
                return Err(self
                    .file
                    .unknown(&format!("an encoding of {}'s types", lossy(dialect))));
            }
            (_, (Encoding::Dialect(dialect), _)) => {
                let name = str::from_utf8(&dialect[..dialect.len().min(80)]).unwrap_or("?");
                return Ok(Type::new(Element::Foreign(name), None));
            }
        };
        Ok(dialects::element(builder.tables, spelling.as_bytes(), || spelling))
    }
}

fn integer(mut stream: Stream<'_>) -> Built<Primitive> {
    let word = stream.number()?;
    match [Class::Signless, Class::Signed, Class::Unsigned].get(word as usize & 3) {
        Some(&class) => Ok(Primitive { class, bits: word >> 2 }),
        None => Err(stream.damaged("an integer type has no valid sign")),
    }
}

fn dimensions(stream: &mut Stream<'_>) -> Built<Box<[Num]>> {
    let rank = stream.count()?;
    // Enough for the builder to refuse.
    let kept = rank.min(limits::RANK + 1);
    let mut dims = Vec::with_capacity(kept);
    for _ in 0..kept {
        dims.push(match stream.signed()? {
            i64::MIN => Num::Unknown,
            size => Num::Int(size),
        });
    }
    stream.skip_numbers((rank - kept) as u64).map(|()| dims.into())
}
