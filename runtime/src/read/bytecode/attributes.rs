//! Attributes. Each is decoded once, when a TOSA operation first needs it.

use std::sync::Arc;

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::builtin;
use super::constants::Constants;
use super::file::{Encoding, File, checked};
use super::operations::Operation;
use super::stream::Stream;
use super::types::{Primitive, Types};
use crate::graph::{Attribute, Builder, Built, Literal, little_endian};
use crate::limits;
use crate::read::mlir::Fragment;
use crate::read::mlir::dialects::TARGET_ENV;
use crate::report::diagnostic::Diagnostic;

pub struct Attributes<'a, 'f> {
    pub file: &'f File<'a>,
    pub types: Types<'a, 'f>,
    pub budget: Budget,
    constants: Constants<'a, 'f>,
    /// Most attributes are locations and are never decoded, so each has only a place in `decoded`,
    /// or 0.
    places: Vec<u32>,
    decoded: Vec<Attribute<'a>>,
    targets: HashMap<u64, Arc<str>>,
}

/// Bounds the work on entries that others share, which a small file could ask for without end.
pub struct Budget {
    spent: usize,
    limit: usize,
}

impl Budget {
    pub fn spend(&mut self, work: usize) -> Built<()> {
        self.spent = self.spent.saturating_add(work);
        if self.spent <= self.limit {
            return Ok(());
        }
        let what = "for a file of this size, the use of shared attributes";
        Err(Box::new(Diagnostic::unreadable(None, limits::exceeded(what, self.limit))))
    }
}

impl<'a, 'f> Attributes<'a, 'f> {
    pub fn new(file: &'f File<'a>) -> Self {
        let limit = file.bytes.len().saturating_mul(4).saturating_add(limits::SPARE_USES);
        Self {
            file,
            types: Types::new(file),
            budget: Budget { spent: 0, limit },
            constants: Constants::new(file),
            places: vec![0; file.attribute_count],
            decoded: vec![Attribute::Absent],
            targets: HashMap::new(),
        }
    }

    #[inline(always)]
    pub fn get(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<Attribute<'a>> {
        let slot = checked(index, self.places.len(), "attribute")?;
        if self.places[slot] == 0 {
            let attribute = self.decode(index, builder)?;
            self.places[slot] = self.decoded.len() as u32;
            self.decoded.push(attribute);
        }
        Ok(self.decoded[self.places[slot] as usize])
    }

    #[inline(never)]
    fn decode(&mut self, index: u64, builder: &mut Builder<'a>) -> Built<Attribute<'a>> {
        let file = self.file;
        let mut stream = match file.attribute(index)? {
            (Encoding::Builtin, stream) => stream,
            (Encoding::Text, mut stream) => return Fragment(stream.text()?).attribute(builder),
            (Encoding::Dialect(b"tosa"), _) => {
                return Err(file.unknown("an encoding of tosa's attributes"));
            }
            (Encoding::Dialect(_), _) => return Ok(Attribute::Other),
        };
        let mut text = |text: &'a [u8]| self.budget.spend(text.len()).map(|()| builder.text(text));
        match stream.small_number()? {
            builtin::STRING | builtin::TYPED_STRING => text(file.string(stream.number()?)?),
            builtin::SYMBOL => text(file.string_attribute(stream.number()?)?),
            builtin::INTEGER | builtin::FLOAT => self.number(stream, builder),
            builtin::DENSE_ARRAY => dense_array(file, stream, builder),
            builtin::ARRAY => array(file, stream, builder),
            builtin::TYPE => self.types.get(stream.number()?, builder).map(Attribute::Type),
            code @ (builtin::DENSE
            | builtin::DENSE_RESOURCE
            | builtin::DENSE_STRINGS
            | builtin::SPARSE) => (self.constants)
                .decode((code, stream), &mut self.types, &mut self.budget, builder)
                .map(Attribute::Tensor),
            code if code <= builtin::LAST => Ok(Attribute::Other),
            code => Err(file.unknown(&format!("a builtin attribute, number {code},"))),
        }
    }

    fn number(
        &mut self,
        mut stream: Stream<'a>,
        builder: &mut Builder<'a>,
    ) -> Built<Attribute<'a>> {
        let index = stream.number()?;
        let (primitive, word) = bits(self.file, index, stream)?;
        let ty = self.types.get(index, builder)?;
        let is_known = matches!(builder[ty].element, Element::Known(_));
        Ok(match primitive.literal(word) {
            Some(literal) => builder.number(literal, ty),
            None if is_known => builder.number(Literal::Bits(word), ty),
            None => Attribute::Number(Num::Unknown, ty),
        })
    }

    /// Calls `entry` with the name and the index of each attribute of a dictionary.
    pub fn dictionary(
        &mut self,
        index: u64,
        mut entry: impl FnMut(&mut Self, &'a [u8], u64) -> Built<()>,
    ) -> Built<()> {
        let mut stream = self.file.expect_builtin(index, builtin::DICTIONARY)?;
        for _ in 0..stream.count()? {
            let name = self.file.string_attribute(stream.number()?)?;
            self.budget.spend(1 + name.len() / 64)?;
            entry(self, name, stream.number()?)?;
        }
        Ok(())
    }

    /// The index of the attribute `wanted` in a dictionary.
    pub fn look_up(&mut self, dictionary: Option<u64>, wanted: &[u8]) -> Built<Option<u64>> {
        let mut found = None;
        if let Some(dictionary) = dictionary {
            self.dictionary(dictionary, |_, name, value| {
                found = found.or((name == wanted).then_some(value));
                Ok(())
            })?;
        }
        Ok(found)
    }

    /// The index of an attribute of another dialect's operation: in one of its dictionaries, or as
    /// the property at `position`, which has no flag.
    pub fn of_foreign(
        &mut self,
        operation: &Operation<'a>,
        name: &str,
        position: u64,
    ) -> Built<Option<u64>> {
        if let Some(properties) = operation.properties {
            let mut stream = self.file.properties(properties)?;
            return Ok(stream.skip_numbers(position).and_then(|()| stream.number()).ok());
        }
        let found = self.look_up(operation.named_properties, name.as_bytes())?;
        Ok(found.or(self.look_up(operation.dictionary, name.as_bytes())?))
    }

    /// The target that an operation states for its regions, as `--target` would take it.
    pub fn target_of(&mut self, operation: &Operation<'a>) -> Built<Option<Arc<str>>> {
        let Some(index) = self.look_up(operation.dictionary, TARGET_ENV)? else { return Ok(None) };
        let (Encoding::Text, mut stream) = self.file.attribute(index)? else {
            return Err(self.file.unknown("an encoding of `tosa.target_env`"));
        };
        if !self.targets.contains_key(&index) {
            self.targets.insert(index, Fragment(stream.text()?).target()?);
        }
        Ok(self.targets.get(&index).cloned())
    }

    /// Notes every symbol that the file refers to, since what refers to it is stepped over.
    pub fn note_calls(&mut self, builder: &mut Builder<'a>) -> Built<()> {
        for index in self.file.attributes_starting_with([builtin::SYMBOL, builtin::NESTED_SYMBOL]) {
            if let Some((builtin::SYMBOL | builtin::NESTED_SYMBOL, mut stream)) =
                self.file.builtin(index)?
            {
                let name = self.file.string_attribute(stream.number()?)?;
                self.budget.spend(name.len())?;
                builder.note_call(name);
            }
        }
        Ok(())
    }
}

/// A number of the type `ty`. One that does not fit a word is left unread.
pub fn bits(file: &File<'_>, ty: u64, mut stream: Stream<'_>) -> Built<(Primitive, u64)> {
    let primitive = Primitive::of(file, ty)?.ok_or_else(|| file.unknown("a number of a type"))?;
    let word = match primitive.bits {
        ..=8 => stream.byte()?.into(),
        9..=64 => stream.signed()? as u64,
        _ => 0,
    };
    Ok((primitive, word))
}

/// `array<i64: 1, 2>`
fn dense_array<'a>(
    file: &File<'a>,
    mut stream: Stream<'a>,
    builder: &mut Builder<'a>,
) -> Built<Attribute<'a>> {
    let (element, count) = (Primitive::of(file, stream.number()?)?, stream.number()?);
    let data = stream.blob()?;
    let Some(element @ Primitive { bits: 8 | 16 | 32 | 64, .. }) = element else {
        return Ok(Attribute::Other);
    };
    if count.checked_mul(element.bits / 8) != Some(data.rest().len() as u64) {
        return Err(data.damaged("an array is not as long as it says"));
    }
    let words = data.rest().chunks_exact(element.bits as usize / 8).map(little_endian);
    builder.list(words.map(|word| element.item(word)))
}

/// `[1, 2]`. A list of anything but numbers is of no use.
fn array<'a>(
    file: &File<'a>,
    mut stream: Stream<'a>,
    builder: &mut Builder<'a>,
) -> Built<Attribute<'a>> {
    let mut items = Vec::new();
    for item in stream.list()?.take(limits::LIST_LENGTH + 1) {
        let Some((builtin::INTEGER | builtin::FLOAT, mut item)) = file.builtin(item)? else {
            return Ok(Attribute::Other);
        };
        match bits(file, item.number()?, item)? {
            (Primitive { bits: 1, .. }, _) => return Ok(Attribute::Other),
            (primitive, word) => items.push(primitive.item(word)),
        }
    }
    builder.list(items)
}
