//! Compiles a message: text in which `{expression}` shows a value.

use super::{Compiled, Compiler};
use crate::model::{Message, Part};
use crate::syntax::Text;

impl Compiler<'_> {
    pub fn message(&mut self, text: &Text) -> Option<Message> {
        let parts = self.parts(text.get_ref());
        self.report(parts, text.span())
    }

    fn parts(&self, mut rest: &str) -> Compiled<Message> {
        let mut parts = Vec::new();
        while let Some(brace) = rest.find(['{', '}']) {
            let (before, after) = rest.split_at(brace);
            if after.starts_with("{{") || after.starts_with("}}") {
                parts.push(Part::Text(rest[..=brace].to_owned()));
                rest = &after[2..];
                continue;
            }
            let inside = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (expression, after) = inside.ok_or(
                "a brace in this message has no partner; write `{{` or `}}` for a plain one",
            )?;
            let shown = self
                .compile(expression)?
                .shown()
                .ok_or("a graph cannot be shown; show its `inputs` or `outputs`")?;
            parts.extend([Part::Text(before.to_owned()), Part::Value(shown)]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(parts)
    }
}
