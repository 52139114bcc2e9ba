//! Dense, sparse and resource constants. Their data is borrowed, and not looked at.

use hashbrown::HashMap;
use tosa_tables::rules::Num;

use super::attributes::Budget;
use super::builtin;
use super::file::File;
use super::stream::Stream;
use super::types::Types;
use crate::graph::{Builder, Built, Data, Literal, Scalar, TypeRef, Value, little_endian};
use crate::read::mlir::dialects::{self, BlobView};
use crate::report::diagnostic::Site;

pub struct Constants<'a, 'f> {
    file: &'f File<'a>,
    /// The constant that each resource is, for each way of reading it.
    resources: HashMap<(u64, BlobView), Value>,
}

impl<'a, 'f> Constants<'a, 'f> {
    pub fn new(file: &'f File<'a>) -> Self {
        Self { file, resources: HashMap::new() }
    }

    /// A constant of the kind `code`.
    #[inline]
    pub fn decode(
        &mut self,
        (code, mut stream): (u64, Stream<'a>),
        types: &mut Types<'a, 'f>,
        budget: &mut Budget,
        builder: &mut Builder<'a>,
    ) -> Built<Value> {
        let stated = types.get(stream.number()?, builder)?;
        let ty = dialects::constant_type(builder, stated, Site::default())?;
        let scalar = Scalar::of(builder.tables, &builder[ty]);
        let data = match code {
            builtin::DENSE => dense(stream.blob()?.rest(), scalar, || builder[ty].count()),
            builtin::DENSE_RESOURCE => return self.resource(stream.number()?, ty, builder),
            builtin::SPARSE => self.sparse(stream, ty, types, budget, builder)?,
            _ => Data::Elsewhere,
        };
        Ok(builder.constant(ty, data))
    }

    /// A constant whose blob was left out of the file stays unknown.
    fn resource(&mut self, index: u64, ty: TypeRef, builder: &mut Builder<'a>) -> Built<Value> {
        let (blob, view) = (self.file.resource(index)?, dialects::blob_view(&builder[ty]));
        let Some((blob, view)) = blob.zip(view) else {
            return Ok(builder.constant(ty, Data::Elsewhere));
        };
        let constant = || builder.constant(ty, Data::Bytes(blob.into()));
        Ok(Value { ty, ..*self.resources.entry((index, view)).or_insert_with(constant) })
    }

    /// The coordinates and the values are dense constants of their own.
    #[cold]
    fn sparse(
        &self,
        mut stream: Stream<'a>,
        ty: TypeRef,
        types: &mut Types<'a, 'f>,
        budget: &mut Budget,
        builder: &mut Builder<'a>,
    ) -> Built<Data<'a>> {
        let mut places = self.file.expect_builtin(stream.number()?, builtin::DENSE)?;
        let Some((builtin::DENSE, mut values)) = self.file.builtin(stream.number()?)? else {
            return Ok(Data::Elsewhere);
        };
        let places_type = types.get(places.number()?, builder)?;
        let values_type = types.get(values.number()?, builder)?;
        let (places, mut values) = (places.blob()?.rest(), values.blob()?.rest());
        budget.spend(places.len())?;
        let [place, scalar] = [places_type, ty].map(|ty| Scalar::of(builder.tables, &builder[ty]));
        let coordinates = places.chunks_exact(place.bytes()).map(|it| little_endian(it) as i64);
        let (mut coordinates, mut count) =
            (Vec::from_iter(coordinates), builder[values_type].count());
        // One number stands for every coordinate, so all the values have one place.
        if let [coordinate] = coordinates[..] {
            let rank = builder[ty].dims.as_ref().map_or(1, |dims| dims.len().max(1));
            coordinates.resize(rank, coordinate);
            (values, count) = (&values[..values.len().min(scalar.bytes())], Some(1));
        }
        Ok(Data::Sparse { coordinates, values: Box::new(dense(values, scalar, || count)) })
    }
}

/// `count` elements, or one that stands for all. Booleans come eight to a byte.
#[inline]
fn dense(bytes: &[u8], scalar: Scalar, count: impl Fn() -> Option<usize>) -> Data<'_> {
    match bytes {
        [0xFF] if scalar.bits == 1 => Data::Splat(Literal::Bool(true)),
        [byte] if scalar.bits == 1 && !matches!(count(), Some(2..=8)) => {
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
