//! One element of a constant, as its bits and as a number.

use tosa_tables::rules::Num;
use tosa_tables::tables::{Tables, TypeClass, TypeInfo};
use tosa_tables::validate::Element;

use super::{Sign, Type};

/// An element as a person or a text gives it, before it has a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Int(i128),
    Float(f64),
    /// An integer, or the bits of a float.
    Bits(u64),
}

impl Literal {
    pub fn of(number: Num) -> Option<Self> {
        match number {
            Num::Int(value) => Some(Self::Int(value.into())),
            Num::Float(value) => Some(Self::Float(value.get())),
            _ => None,
        }
    }

    pub fn is_negative(self) -> bool {
        matches!(self, Self::Int(..0)) || matches!(self, Self::Float(value) if value < 0.0)
    }

    pub fn untyped(self) -> Num {
        match self {
            Self::Bool(value) => Num::Int(value.into()),
            Self::Int(value) => value.try_into().map_or(Num::float(value as f64), Num::Int),
            Self::Float(value) => Num::float(value),
            Self::Bits(bits) => Self::Int(bits.into()).untyped(),
        }
    }
}

/// How to read one element.
#[derive(Clone, Copy)]
pub struct Scalar {
    class: TypeClass,
    pub bits: u8,
    sign: Sign,
    /// No rule reads its values. `class` then only says how a text writes them.
    is_opaque: bool,
}

/// The bias of a scale, which is a power of two that is stored as its exponent.
const SCALE_BIAS: i32 = 127;

impl Scalar {
    /// Of a type of which not even the width is known.
    const FOREIGN: Self =
        Self { class: TypeClass::Opaque, bits: 8, sign: Sign::Signless, is_opaque: true };

    #[inline]
    pub fn of(tables: &Tables, ty: &Type<'_>) -> Self {
        let (class, bits) = match ty.element {
            Element::Known(id) if tables[id].class == TypeClass::BlockScaled => {
                return Self::block_scaled(tables, &tables[id]);
            }
            Element::Known(id) => (tables[id].class, tables[id].bits),
            // TOSA lacks it, but its constants can be narrowed.
            Element::Foreign("f64") => {
                (TypeClass::Float { exponent_bits: 11, has_infinity: true }, 64)
            }
            Element::Foreign(_) => return Self::FOREIGN,
        };
        Self { class, bits, sign: ty.sign, is_opaque: class == TypeClass::Opaque }
    }

    /// MLIR's spelling of a block-scaled type ends in the type of its values.
    #[cold]
    fn block_scaled(tables: &Tables, info: &TypeInfo) -> Self {
        let spelling = info.mlir.first().and_then(|it| it.trim_end_matches('>').rsplit(':').next());
        let values = tables.find_type(|ty| spelling.is_some_and(|it| ty.mlir.contains(&it)));
        let class = values.map_or(TypeClass::Opaque, |id| tables[id].class);
        Self { class, bits: info.bits, ..Self::FOREIGN }
    }

    /// Whether the bits of a constant of `ty` can be told.
    pub fn is_known(ty: &Type<'_>) -> bool {
        matches!(ty.element, Element::Known(_) | Element::Foreign("f64"))
    }

    pub fn is_opaque(self) -> bool {
        self.is_opaque
    }

    /// The same, with an opaque element read as the number that a text writes for it.
    pub fn readable(self) -> Self {
        let class = if self.class == TypeClass::Opaque { TypeClass::Integer } else { self.class };
        Self { class, is_opaque: false, ..self }
    }

    /// The value of a scale; `None` if it is NaN.
    pub fn scale(byte: u8) -> Option<f64> {
        (byte != u8::MAX).then(|| 2f64.powi(i32::from(byte) - SCALE_BIAS))
    }

    /// The byte of the scale that is nearest to `literal`.
    pub fn encode_scale(literal: Literal) -> u8 {
        match literal {
            Literal::Bits(bits) => bits as u8,
            Literal::Float(value) if !value.is_nan() => {
                // Adding half rounds up from one and a half times a power of two.
                let exponent = ((value.to_bits() + (1 << 51)) >> 52 & 0x7FF) as i32 - 1023;
                (exponent + SCALE_BIAS).clamp(0, u8::MAX.into()) as u8
            }
            Literal::Int(value) => Self::encode_scale(Literal::Float(value as f64)),
            _ => u8::MAX,
        }
    }

    /// `word` without the bits above the element's. Any boolean but zero is true.
    #[inline]
    pub fn truncate(self, word: u64) -> u64 {
        match self.class {
            TypeClass::Bool => (word != 0).into(),
            _ => word & (u64::MAX >> (64 - self.bits)),
        }
    }

    pub fn is_integer(self) -> bool {
        self.class == TypeClass::Integer
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8).into()
    }

    /// For an integer of at most 16 bits, the mask of its bits and that of its sign, if it has one.
    pub fn narrow_integer(self) -> Option<(i32, i32)> {
        let is_signed = i32::from(self.sign != Sign::Unsigned);
        (self.class == TypeClass::Integer && self.bits <= 16)
            .then(|| ((1 << self.bits) - 1, is_signed << (self.bits - 1)))
    }

    /// From the first of `bytes`, which are little-endian.
    pub fn read(self, bytes: &[u8]) -> Option<Num> {
        Some(self.decode(super::constant::little_endian(bytes.get(..self.bytes())?)))
    }

    /// From the low bits of `word`.
    #[inline]
    pub fn decode(self, word: u64) -> Num {
        let unused = 64 - self.bits;
        match self.class {
            _ if self.is_opaque => Num::Unknown,
            TypeClass::Bool => Num::Int((word != 0).into()),
            TypeClass::Integer if self.sign == Sign::Unsigned => {
                i64::try_from(word << unused >> unused).map_or(Num::Unknown, Num::Int)
            }
            TypeClass::Integer | TypeClass::Shape => Num::Int((word << unused) as i64 >> unused),
            TypeClass::Float { .. } if self.bits == 64 => Num::float(f64::from_bits(word)),
            TypeClass::Float { exponent_bits, has_infinity } => {
                Num::float(self.float(exponent_bits, has_infinity).decode(word))
            }
            TypeClass::Opaque | TypeClass::BlockScaled => Num::Unknown,
        }
    }

    /// The bits that stand for `literal`; `None` if it is no value of this type.
    #[inline]
    pub fn encode(self, literal: Literal) -> Option<u64> {
        match (self.class, literal) {
            // The only opaque type without a sign is that of scales.
            (TypeClass::Opaque, _) if self.sign == Sign::Unsigned => {
                (!literal.is_negative()).then(|| Self::encode_scale(literal).into())
            }
            (TypeClass::Float { .. }, Literal::Float(value)) if self.bits == 64 => {
                Some(value.to_bits())
            }
            (class, Literal::Bool(value)) => (class == TypeClass::Bool).then_some(value.into()),
            (TypeClass::Float { exponent_bits, has_infinity }, Literal::Float(value)) => {
                Some(self.float(exponent_bits, has_infinity).encode(value))
            }
            (TypeClass::Float { .. }, Literal::Int(value)) => {
                self.encode(Literal::Float(value as f64))
            }
            (_, Literal::Float(_)) => None,
            (_, Literal::Int(value)) => self.encode_integer(value),
            (_, Literal::Bits(bits)) => self.encode_integer(bits.into()),
        }
    }

    #[inline]
    fn encode_integer(self, value: i128) -> Option<u64> {
        let half = 1i128 << (self.bits - 1);
        let range = match self.sign {
            Sign::Signless => -half..2 * half,
            Sign::Signed => -half..half,
            Sign::Unsigned => 0..2 * half,
        };
        range.contains(&value).then_some(value as u64)
    }

    /// For an integer type, its least and its greatest value.
    pub fn range(self) -> Option<[i64; 2]> {
        let half = 1i128 << (self.bits - 1);
        let [least, greatest] = match (self.class, self.sign) {
            (TypeClass::Bool, _) => [0, 1],
            (TypeClass::Integer, Sign::Unsigned) => [0, 2 * half - 1],
            (TypeClass::Integer, _) => [-half, half - 1],
            _ => return None,
        };
        Some([least.try_into().ok()?, greatest.try_into().ok()?])
    }

    /// The bits of `number`, rounded if this is a float type. `None` if it lies outside the type.
    pub fn word_of(self, number: Num) -> Option<u64> {
        let word = self.truncate(self.encode(Literal::of(number)?)?);
        let is_finite = |number: Num| !matches!(number, Num::Float(it) if !it.get().is_finite());
        let fits = match self.range() {
            Some([least, greatest]) => (least..=greatest).contains(&number.int()?),
            None => !self.is_opaque && is_finite(number) == is_finite(self.decode(word)),
        };
        fits.then_some(word)
    }

    /// The value of this type that is nearest to `number`.
    pub fn nearest(self, number: Num) -> Num {
        match (self.range(), number) {
            (Some([least, greatest]), Num::Int(value)) => Num::Int(value.clamp(least, greatest)),
            _ => Literal::of(number).and_then(|literal| self.convert(literal)).unwrap_or(number),
        }
    }

    /// What TOSA makes of an element when it casts it to `to`. `None` where two implementations may
    /// differ, as when a value is rounded to a small float.
    pub fn cast(self, word: u64, to: Self) -> Option<u64> {
        if (self.class, self.bits, self.sign) == (to.class, to.bits, to.sign) {
            return Some(word);
        }
        let value = match (self.decode(word), to.class) {
            _ if [self.sign, to.sign].contains(&Sign::Unsigned) || to.is_opaque => return None,
            (Num::Int(value), TypeClass::Bool | TypeClass::Integer) => {
                return Some(to.truncate(value as u64));
            }
            (Num::Int(value), _) if value.unsigned_abs() >> f64::MANTISSA_DIGITS == 0 => {
                value as f64
            }
            (Num::Float(value), _) if value.get().is_normal() || value.get() == 0.0 => value.get(),
            _ => return None,
        };
        if let Some([least, greatest]) = to.range() {
            let rounded = if to.class == TypeClass::Bool {
                (value != 0.0).into()
            } else {
                value.round_ties_even() as i64
            };
            return Some(to.truncate(rounded.clamp(least, greatest) as u64));
        }
        let word = to.word_of(Num::float(value))?;
        let is_single = to.bits == 32 && (value as f32).is_normal();
        (is_single || to.decode(word) == Num::float(value)).then_some(word)
    }

    /// The value of this type that `literal` stands for, if there is one.
    #[inline]
    pub fn convert(self, literal: Literal) -> Option<Num> {
        self.encode(literal).map(|word| self.decode(word))
    }

    fn float(self, exponent_bits: u8, has_infinity: bool) -> Float {
        Float {
            exponent_bits: exponent_bits.into(),
            mantissa_bits: (self.bits - 1 - exponent_bits).into(),
            has_infinity,
        }
    }
}

struct Float {
    exponent_bits: i32,
    mantissa_bits: i32,
    has_infinity: bool,
}

impl Float {
    fn bias(&self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn decode(&self, word: u64) -> f64 {
        let (top_exponent, top_mantissa) =
            ((1 << self.exponent_bits) - 1, (1 << self.mantissa_bits) - 1);
        let (exponent, mantissa) = (word >> self.mantissa_bits & top_exponent, word & top_mantissa);
        // Of the formats without infinity, only that of a whole byte spares a pattern for NaN.
        let is_byte = self.exponent_bits + self.mantissa_bits == 7;
        let magnitude = match (exponent == top_exponent, mantissa) {
            (true, 0) if self.has_infinity => f64::INFINITY,
            (true, _) if self.has_infinity || (is_byte && mantissa == top_mantissa) => f64::NAN,
            _ => {
                let significand =
                    if exponent == 0 { mantissa } else { mantissa + top_mantissa + 1 };
                significand as f64
                    * 2f64.powi(exponent.max(1) as i32 - self.bias() - self.mantissa_bits)
            }
        };
        if word >> (self.exponent_bits + self.mantissa_bits) & 1 == 1 {
            -magnitude
        } else {
            magnitude
        }
    }

    /// The nearest value of this format. Past the largest comes infinity, or else the last pattern.
    fn encode(&self, value: f64) -> u64 {
        let width = self.exponent_bits + self.mantissa_bits;
        let last = (1u64 << width) - 1;
        let exponent = ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(1 - self.bias());
        let steps = (value.abs() / 2f64.powi(exponent - self.mantissa_bits)).round_ties_even();
        // The leading bit of a normal number is among the steps, and carries into the exponent.
        let magnitude = (((exponent + self.bias() - 1) as u64) << self.mantissa_bits)
            .saturating_add(steps as u64);
        let infinity = last >> self.mantissa_bits << self.mantissa_bits;
        let magnitude = match (value.is_nan(), self.has_infinity) {
            (true, _) => last,
            (false, true) => magnitude.min(infinity),
            (false, false) => magnitude.min(last),
        };
        u64::from(value.is_sign_negative()) << width | magnitude
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(name: &str) -> Scalar {
        let element = Element::Known(tosa_tables::TABLES.parse_type(name).unwrap());
        Scalar::of(&tosa_tables::TABLES, &Type::new(element, None))
    }

    #[test]
    fn fp32_agrees_with_the_processor() {
        for bits in (0..=u32::MAX).step_by(65_521).filter(|bits| !f32::from_bits(*bits).is_nan()) {
            let value = f64::from(f32::from_bits(bits));
            assert_eq!(scalar("fp32").decode(bits.into()), Num::float(value));
            let near = value * 1.000_000_07;
            let nearest = u64::from((near as f32).to_bits());
            assert_eq!(scalar("fp32").encode(Literal::Float(near)), Some(nearest), "{near:e}");
        }
    }

    #[test]
    fn small_floats_have_their_largest_values() {
        for (name, bits, value) in [
            ("fp16", 0x7BFF, 65504.0),
            ("fp8e4m3", 0x7E, 448.0),
            ("fp8e5m2", 0x7B, 57344.0),
            ("fp4e2m1", 0xF, -6.0),
        ] {
            assert_eq!(scalar(name).decode(bits), Num::float(value), "{name}");
        }
        assert!(
            matches!(scalar("fp8e4m3").decode(0x7F), Num::Float(value) if value.get().is_nan())
        );
    }

    #[test]
    fn a_signless_integer_is_read_with_a_sign() {
        assert_eq!(scalar("i8").convert(Literal::Int(255)), Some(Num::Int(-1)));
        assert_eq!(scalar("i8").convert(Literal::Int(-128)), Some(Num::Int(-128)));
        assert_eq!(scalar("i48").convert(Literal::Bits(0xFFFF_FFFF_FFFF)), Some(Num::Int(-1)));
        assert_eq!(scalar("i8").convert(Literal::Int(256)), None);
        assert_eq!(scalar("i8").convert(Literal::Float(1.5)), None);
    }
}
