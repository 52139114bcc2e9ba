//! The blobs that `dense_resource` constants name. They may stand anywhere in the file.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::Reader;
use super::cursor::Parsed;
use super::meaning::{BlobView, blob_view};
use crate::graph::{Data, PendingConstant, TypeRef, Value};

#[derive(Default)]
pub struct Resources<'a> {
    /// The digits of each blob, or what is wrong with them.
    blobs: HashMap<Cow<'a, [u8]>, Result<&'a [u8], &'static str>>,
    users: Vec<(Cow<'a, [u8]>, PendingConstant)>,
    by_view: HashMap<(Cow<'a, [u8]>, BlobView), Value>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn resource(&mut self, name: Cow<'a, [u8]>, id: TypeRef) -> Value {
        let Some(view) = blob_view(&self.builder[id]) else {
            return self.builder.constant(id, Data::Elsewhere);
        };
        let shared = self.resources.by_view.entry((name.clone(), view)).or_insert_with(|| {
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
