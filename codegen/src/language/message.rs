//! Compiles a message: text in which `{expression}` shows a value.

use super::{Compiled, Compiler, Mistake};
use crate::model::{Message, Part};
use crate::syntax::Text;

impl Compiler<'_> {
    pub fn message(&mut self, text: &Text) -> Option<Message> {
        let parts = self.parts(text.get_ref());
        self.report(parts, text)
    }

    fn parts(&self, text: &str) -> Compiled<Message> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some(brace) = rest.find(['{', '}']) {
            let (before, after) = rest.split_at(brace);
            if after.starts_with("{{") || after.starts_with("}}") {
                parts.push(Part::Text(rest[..=brace].to_owned()));
                rest = &after[2..];
                continue;
            }
            let start = text.len() - after.len() + 1;
            let inside = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (expression, after) = inside.ok_or_else(|| {
                let message =
                    "a brace in this message has no partner; write `{{` or `}}` for a plain one";
                Mistake::at(start - 1..start, message)
            })?;
            let shown = self.shown(expression).map_err(|mistake| {
                let span = mistake.span.unwrap_or(0..expression.len());
                Mistake { span: Some(start + span.start..start + span.end), ..mistake }
            })?;
            parts.extend([Part::Text(before.to_owned()), shown]);
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(parts)
    }

    fn shown(&self, expression: &str) -> Compiled<Part> {
        let shown = self.compile(expression)?.shown();
        Ok(shown.ok_or("a graph cannot be shown; show its `inputs` or `outputs`")?)
    }
}
