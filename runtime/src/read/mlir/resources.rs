//! The blobs that `dense_resource` constants name. They may stand anywhere in the file.

use std::borrow::Cow;

use hashbrown::HashMap;
use tosa_tables::raw::validate::Element;

use super::Reader;
use super::cursor::Parsed;
use crate::graph::{Data, PendingConstant, Sign, TypeRef, Value};

#[derive(Default)]
pub struct Resources<'a> {
    /// The digits of each blob, or what is wrong with them.
    blobs: HashMap<Cow<'a, [u8]>, Result<&'a [u8], &'static str>>,
    users: Vec<(Cow<'a, [u8]>, PendingConstant)>,
    /// Constants that read one blob alike share what is learnt of it.
    by_view: HashMap<View<'a>, Value>,
}

/// A blob's name, with the element type, sign, count, row length and scales that it is read with.
type View<'a> = (Cow<'a, [u8]>, u8, Sign, Option<usize>, usize, usize);

impl<'a> Reader<'a, '_> {
    pub(super) fn resource(&mut self, name: Cow<'a, [u8]>, id: TypeRef) -> Value {
        let ty = &self.builder[id];
        let Element::Known(element) = ty.element else {
            return self.builder.constant(id, Data::Elsewhere);
        };
        let view = (name.clone(), element.0, ty.sign, ty.count(), ty.row_length(), ty.scales);
        let shared = self.resources.by_view.entry(view).or_insert_with(|| {
            let pending = self.builder.pending_constant(id);
            self.resources.users.push((name, pending));
            pending.value
        });
        Value { ty: id, ..*shared }
    }

    /// `{-# dialect_resources: { builtin: { name: "0x..." } } #-}`
    pub(super) fn file_metadata(&mut self) -> Parsed<()> {
        let (mut path, mut key) = (Vec::new(), Cow::default());
        while !self.cursor.eat_marks(b"#-}") {
            let ahead = self.cursor;
            match self.cursor.peek() {
                _ if self.cursor.at_end() => return Err(self.cursor.expected("`#-}`")),
                b'{' if path.len() == 2 => self.cursor.skip_brackets()?,
                b'{' if self.cursor.eat(b'{') => path.push(std::mem::take(&mut key)),
                b'}' if self.cursor.eat(b'}') => _ = path.pop(),
                b'"' => match self.cursor.hex_string()? {
                    _ if self.cursor.peek() == b':' => key = { ahead }.text_string()?,
                    blob if path == [&b"dialect_resources"[..], b"builtin"] => {
                        self.resources.blobs.insert(std::mem::take(&mut key), blob);
                    }
                    _ => {}
                },
                _ if self.cursor.peek_word().is_empty() => _ = self.cursor.take(1),
                _ => key = self.cursor.word().into(),
            }
        }
        Ok(())
    }

    /// A constant whose blob was left out of the file stays unknown.
    pub(super) fn fill_resources(&mut self) {
        for (name, pending) in std::mem::take(&mut self.resources.users) {
            let data = match self.resources.blobs.get(&name) {
                // The first four bytes give the alignment.
                Some(Ok(digits)) => Data::Hex(digits.get(8..).unwrap_or_default()),
                Some(Err(problem)) => Data::Misfit((*problem).to_owned()),
                None => continue,
            };
            self.builder.fill_constant(pending, data);
        }
    }
}
