//! One element of a constant, from its bits or from its text.

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;
use tosa_tables::raw::{Tables, TypeClass};

use super::Type;

/// How to read one element.
#[derive(Clone, Copy)]
pub struct Scalar {
    class: TypeClass,
    pub bits: u8,
    is_unsigned: bool,
}

impl Scalar {
    pub const OPAQUE: Self = Self { class: TypeClass::Opaque, bits: 8, is_unsigned: false };

    pub fn of(tables: &Tables, ty: &Type<'_>) -> Self {
        match ty.element {
            Element::Known(id) => {
                Self { class: tables[id].class, bits: tables[id].bits, is_unsigned: ty.is_unsigned }
            }
            Element::Foreign(_) => Self::OPAQUE,
        }
    }

    pub fn is_opaque(self) -> bool {
        matches!(self.class, TypeClass::Opaque | TypeClass::BlockScaled)
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8).into()
    }

    /// From the low bits of `word`.
    pub fn decode(self, word: u64) -> Num {
        let unused = 64 - self.bits;
        match self.class {
            TypeClass::Bool => Num::Int((word != 0).into()),
            TypeClass::Integer if self.is_unsigned => {
                i64::try_from(word << unused >> unused).map_or(Num::Unknown, Num::Int)
            }
            TypeClass::Integer | TypeClass::Shape => Num::Int((word << unused) as i64 >> unused),
            TypeClass::Float { exponent_bits, has_infinity } => {
                Num::Float(self.float(exponent_bits, has_infinity).decode(word))
            }
            TypeClass::Opaque | TypeClass::BlockScaled => Num::Unknown,
        }
    }

    /// From a literal of MLIR; `None` if it is no value of this type.
    pub fn parse(self, literal: &[u8]) -> Option<Num> {
        match self.class {
            TypeClass::Opaque | TypeClass::BlockScaled => Some(Num::Unknown),
            TypeClass::Bool if literal == b"true" || literal == b"false" => {
                Some(Num::Int((literal == b"true").into()))
            }
            TypeClass::Float { exponent_bits, has_infinity } if !literal.starts_with(b"0x") => {
                let value: f64 = str::from_utf8(literal).ok()?.parse().ok()?;
                Some(Num::Float(self.float(exponent_bits, has_infinity).round(value)))
            }
            // A signless integer may be written with a sign or without, and a float as its bits.
            _ => {
                let value = integer(literal)?;
                (-(1 << (self.bits - 1))..1 << self.bits)
                    .contains(&value)
                    .then(|| self.decode(value as u64))
            }
        }
    }

    /// From a literal of no stated type, or of a type that TOSA lacks.
    pub fn parse_untyped(literal: &[u8]) -> Option<Num> {
        match integer(literal) {
            Some(value) => Some(i64::try_from(value).map_or(Num::Float(value as f64), Num::Int)),
            None => str::from_utf8(literal).ok()?.parse().ok().map(Num::Float),
        }
    }

    fn float(self, exponent_bits: u8, has_infinity: bool) -> Float {
        Float {
            exponent_bits: exponent_bits.into(),
            mantissa_bits: (self.bits - 1 - exponent_bits).into(),
            has_infinity,
        }
    }
}

fn integer(literal: &[u8]) -> Option<i128> {
    let (sign, digits) = literal.strip_prefix(b"-").map_or((1, literal), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix(b"0x").map_or((10, digits), |digits| (16, digits));
    let step = |value: u64, digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into())
    };
    digits
        .iter()
        .try_fold(0, step)
        .filter(|_| !digits.is_empty())
        .map(|value| sign * i128::from(value))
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

    /// The nearest value of this format.
    fn round(&self, value: f64) -> f64 {
        let exponent = ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).max(1 - self.bias());
        let step = 2f64.powi(exponent - self.mantissa_bits);
        let rounded =
            if value.is_finite() { (value / step).round_ties_even() * step } else { value };
        let overflows = self.has_infinity && rounded.abs() >= 2f64.powi(self.bias() + 1);
        if overflows { f64::INFINITY.copysign(value) } else { rounded }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scalar(name: &str) -> Scalar {
        let element = Element::Known(tosa_tables::TABLES.parse_type(name).unwrap());
        Scalar::of(&tosa_tables::TABLES, &Type { element, dims: None, is_unsigned: false })
    }

    #[test]
    fn fp32_agrees_with_the_processor() {
        for bits in (0..=u32::MAX).step_by(65_521).filter(|bits| !f32::from_bits(*bits).is_nan()) {
            let value = f64::from(f32::from_bits(bits));
            assert_eq!(scalar("fp32").decode(bits.into()), Num::Float(value));
            let text = format!("{:e}", value * 1.000_000_07);
            assert_eq!(
                scalar("fp32").parse(text.as_bytes()),
                Some(Num::Float(text.parse::<f32>().unwrap().into())),
                "{text}"
            );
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
            assert_eq!(scalar(name).decode(bits), Num::Float(value), "{name}");
        }
        assert!(matches!(scalar("fp8e4m3").decode(0x7F), Num::Float(value) if value.is_nan()));
    }

    #[test]
    fn a_signless_integer_is_read_with_a_sign() {
        assert_eq!(scalar("i8").parse(b"255"), Some(Num::Int(-1)));
        assert_eq!(scalar("i8").parse(b"-128"), Some(Num::Int(-128)));
        assert_eq!(scalar("i48").parse(b"0xFFFFFFFFFFFF"), Some(Num::Int(-1)));
        assert_eq!(scalar("i8").parse(b"256"), None);
        assert_eq!(scalar("i8").parse(b"1.5"), None);
    }
}
