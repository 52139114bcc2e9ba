//! The blobs that `dense_resource` constants name. They may stand anywhere in the file.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::cursor::{Cursor, Parsed};
use super::dialects::{BlobView, blob_view};
use super::literals::hex_string;
use crate::graph::{Builder, Data, PendingConstant, TypeRef, Value};

#[derive(Default)]
pub struct Resources<'a> {
    /// The digits of each blob, or what is wrong with them.
    blobs: HashMap<Cow<'a, [u8]>, Result<&'a [u8], &'static str>>,
    users: Vec<(Cow<'a, [u8]>, PendingConstant)>,
    by_view: HashMap<(Cow<'a, [u8]>, BlobView), Value>,
}

impl<'a> Resources<'a> {
    /// A constant whose data is the blob `name`. It gets that in [`fill`](Self::fill).
    pub fn constant(
        &mut self,
        name: Cow<'a, [u8]>,
        ty: TypeRef,
        builder: &mut Builder<'a>,
    ) -> Value {
        let Some(view) = blob_view(&builder[ty]) else {
            return builder.constant(ty, Data::Elsewhere);
        };
        let shared = self.by_view.entry((name.clone(), view)).or_insert_with(|| {
            let pending = builder.pending_constant(ty);
            self.users.push((name, pending));
            pending.value
        });
        Value { ty, ..*shared }
    }

    /// Reads the rest of `{-# dialect_resources: { builtin: { name: "0x..." } } #-}`.
    pub fn read_metadata(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let (mut path, mut key) = (Vec::new(), Cow::default());
        while !cursor.eat_marks(b"#-}") {
            let before = *cursor;
            match cursor.peek() {
                _ if cursor.at_end() => return Err(cursor.expected("`#-}`")),
                b'{' if path.len() == 2 => cursor.skip_brackets()?,
                b'{' if cursor.eat(b'{') => path.push(std::mem::take(&mut key)),
                b'}' if cursor.eat(b'}') => _ = path.pop(),
                b'"' => match hex_string(cursor)? {
                    _ if cursor.peek() == b':' => key = { before }.text_string()?,
                    blob if path == [&b"dialect_resources"[..], b"builtin"] => {
                        self.blobs.insert(std::mem::take(&mut key), blob);
                    }
                    _ => {}
                },
                _ if cursor.peek_word().is_empty() => _ = cursor.take(1),
                _ => key = cursor.word().into(),
            }
        }
        Ok(())
    }

    /// Gives each constant its blob. One whose blob was left out of the file stays unknown.
    pub fn fill(&mut self, builder: &mut Builder<'a>) {
        for (name, pending) in self.users.drain(..) {
            let data = match self.blobs.get(&name) {
                // The first four bytes give the alignment.
                Some(Ok(digits)) => Data::Hex(digits.get(8..).unwrap_or_default()),
                Some(Err(problem)) => Data::Invalid((*problem).to_owned()),
                None => continue,
            };
            builder.fill_constant(pending, data);
        }
    }
}
