//! Dense, sparse and resource constants. Their data is borrowed, and not looked at.

use tosa_tables::rules::Num;

use super::stream::Stream;
use super::{Reader, builtin};
use crate::graph::{Built, Data, Literal, Scalar, TypeRef, Value, little_endian};
use crate::read::mlir::meaning;

impl<'a> Reader<'a, '_> {
    /// A constant of the kind `code`.
    #[inline]
    pub(super) fn constant(&mut self, code: u64, mut stream: Stream<'a>) -> Built<Value> {
        let stated = self.ty(stream.number()?)?;
        let ty = meaning::constant_type(self.builder, stated, self.site)?;
        let scalar = Scalar::of(self.builder.tables, &self.builder[ty]);
        let data = match code {
            builtin::DENSE => dense(stream.blob()?.rest(), scalar, self.builder[ty].count()),
            builtin::DENSE_RESOURCE => return self.resource(stream.number()?, ty),
            builtin::SPARSE => self.sparse(stream, ty, scalar)?,
            _ => Data::Elsewhere,
        };
        Ok(self.builder.constant(ty, data))
    }

    /// A constant whose blob was left out of the file stays unknown.
    fn resource(&mut self, index: u64, ty: TypeRef) -> Built<Value> {
        let (blob, view) = (self.file.resource(index)?, meaning::blob_view(&self.builder[ty]));
        let Some((blob, view)) = blob.zip(view) else {
            return Ok(self.builder.constant(ty, Data::Elsewhere));
        };
        let constant = || self.builder.constant(ty, Data::Bytes(blob.into()));
        Ok(Value { ty, ..*self.resources.entry((index, view)).or_insert_with(constant) })
    }

    /// The coordinates and the values are dense constants of their own.
    fn sparse(&mut self, mut stream: Stream<'a>, ty: TypeRef, scalar: Scalar) -> Built<Data<'a>> {
        let mut places = self.file.expect_builtin(stream.number()?, builtin::DENSE)?;
        let Some((builtin::DENSE, mut values)) = self.file.builtin(stream.number()?)? else {
            return Ok(Data::Elsewhere);
        };
        let (places_type, values_type) = (self.ty(places.number()?)?, self.ty(values.number()?)?);
        let (places, mut values) = (places.blob()?.rest(), values.blob()?.rest());
        self.spend(places.len())?;
        let width = Scalar::of(self.builder.tables, &self.builder[places_type]).bytes();
        let coordinates = places.chunks_exact(width).map(|bytes| little_endian(bytes) as i64);
        let (mut coordinates, mut count) =
            (Vec::from_iter(coordinates), self.builder[values_type].count());
        // One number stands for every coordinate, so all the values have one place.
        if let [coordinate] = coordinates[..] {
            let rank = self.builder[ty].dims.as_ref().map_or(1, |dims| dims.len().max(1));
            coordinates.resize(rank, coordinate);
            (values, count) = (&values[..values.len().min(scalar.bytes())], Some(1));
        }
        Ok(Data::Sparse { coordinates, values: Box::new(dense(values, scalar, count)) })
    }
}

/// `count` elements, or one that stands for all. Booleans come eight to a byte.
#[inline]
fn dense(bytes: &[u8], scalar: Scalar, count: Option<usize>) -> Data<'_> {
    match bytes {
        [0xFF] if scalar.bits == 1 => Data::Splat(Literal::Bool(true)),
        [byte] if scalar.bits == 1 && !matches!(count, Some(2..=8)) => {
            Data::Splat(Literal::Bool(byte & 1 == 1))
        }
        _ if scalar.bits > 1 && bytes.len() == scalar.bytes() => {
            let word = little_endian(bytes);
            Data::Splat(match scalar.decode(word) {
                Num::Int(value) => Literal::Int(value.into()),
                _ => Literal::Bits(word),
            })
        }
        _ => Data::Bytes(bytes.into()),
    }
}
