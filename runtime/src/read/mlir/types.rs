//! Types.

use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;

use super::cursor::{Cursor, Parsed, error_at};
use super::{Reader, Span, lossy};
use crate::graph::{Type, TypeRef};
use crate::limits;

/// A type, and where it is written.
#[derive(Clone)]
pub struct Stated {
    pub ty: TypeRef,
    pub span: Span,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn ty(&mut self) -> Parsed<Stated> {
        let start = self.cursor.position;
        // Nearly every type ends at its first `>` and has been seen before.
        let rest = self.cursor.rest();
        if let Some(close) = memchr::memchr(b'>', &rest[..rest.len().min(96)])
            .filter(|_| rest.starts_with(b"tensor<"))
            && let Some(&ty) = self.types.get(&rest[..=close])
        {
            self.cursor.move_to(start + close + 1);
            return Ok(Stated { ty, span: start..start + close + 1 });
        }
        self.skip_type()?;
        let span = start..self.cursor.last_end;
        let text = &self.cursor.text[span.clone()];
        let ty = match self.types.get(text) {
            Some(&ty) => ty,
            None => self.define_type(span.clone())?,
        };
        self.types.insert(text, ty);
        Ok(Stated { ty, span })
    }

    pub(super) fn skip_type(&mut self) -> Parsed<()> {
        while self.cursor.peek() == b'(' {
            self.cursor.skip_brackets()?;
            if !self.cursor.eat_marks(b"->") {
                return Ok(());
            }
        }
        let name = if self.cursor.peek() == b'!' { self.cursor.name() } else { self.cursor.word() };
        if name.is_empty() {
            Err(self.cursor.expected("a type"))
        } else {
            self.cursor.skip_parameters()
        }
    }

    /// Pushes the types of `a, b` on the stack of stated types.
    pub(super) fn type_list(&mut self) -> Parsed<()> {
        loop {
            let stated = self.ty()?;
            self.stated_types.push(stated);
            if !self.cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    /// The same for `(a, b)`, `()` or a single type.
    pub(super) fn type_tuple(&mut self) -> Parsed<()> {
        if !self.cursor.eat(b'(') {
            let stated = self.ty()?;
            self.stated_types.push(stated);
        } else if !self.cursor.eat(b')') {
            self.type_list()?;
            self.cursor.expect(b')')?;
        }
        Ok(())
    }

    fn define_type(&mut self, span: Span) -> Parsed<TypeRef> {
        let text = &self.cursor.text[span.clone()];
        if let Some(&definition) = self.aliases.get(text) {
            return self.following_alias(definition, |reader| Ok(reader.ty()?.ty));
        }
        let mut inside = Cursor::at(&self.cursor.text[..span.end], span.start);
        let mut element_text = span.clone();
        let is_tensor = inside.eat_word(b"tensor") || self.eat_spirv_tensor(&mut inside)?;
        let ty = if is_tensor && inside.eat(b'<') {
            let dims = dimensions(&mut inside)?;
            element_text = inside.position..span.end - 1;
            Type { dims, ..self.element(inside)? }
        } else if (inside.eat_word(b"!tosa.shape") || inside.eat_word(b"!tosa<shape"))
            && inside.eat(b'<')
        {
            let length = inside.small_number()?;
            if length as usize > limits::LIST_LENGTH {
                return Err(error_at(
                    span.start,
                    limits::exceeded("the length of this shape", limits::LIST_LENGTH),
                ));
            }
            inside.expect(b'>')?;
            self.graph.shape_type(Num::Int(length.into()))
        } else {
            self.element(Cursor::at(inside.text, span.start))?
        };
        let ty = self.graph.add_type(ty);
        if let Some(mentions) = &mut self.mentions {
            mentions.element_texts.insert(ty, &self.cursor.text[element_text]);
        }
        Ok(ty)
    }

    /// The element type at `at`, as an unranked type. A quantized type stands for its storage.
    fn element(&mut self, mut at: Cursor<'a>) -> Parsed<Type<'a>> {
        let start = at.position;
        let name = if at.peek() == b'!' { at.name() } else { at.word() };
        if name.is_empty() && at.peek() != b'(' {
            return Err(at.expected("an element type"));
        }
        if self.aliases.contains_key(name) {
            let ty = match self.types.get(name) {
                Some(&ty) => ty,
                None => self.define_type(start..at.last_end)?,
            };
            self.types.insert(name, ty);
            return Ok(Type { dims: None, ..self.graph[ty] });
        }
        if name.starts_with(b"!") && !name.contains(&b'.') && at.peek() != b'<' {
            return Err(error_at(
                start,
                format!("the alias `{}` is not defined before this", lossy(name)),
            ));
        }
        let mut spelling = name.to_vec();
        let mut parameters = at;
        at.skip_parameters()?;
        let is_quantized = name.starts_with(b"!quant.")
            || (name == b"!quant" && parameters.eat(b'<') && !parameters.word().is_empty());
        if is_quantized && parameters.eat(b'<') {
            let storage = parameters.word();
            spelling = match storage {
                [b'u', digits @ ..] if !digits.starts_with(b"i") => [b"ui", digits].concat(),
                _ => storage.to_vec(),
            };
        } else if parameters.peek() == b'<' {
            // What follows a comma, such as the scales of a block-scaled type, makes no other type.
            let written = at.text[parameters.position..at.last_end - 1]
                .iter()
                .take_while(|byte| **byte != b',');
            spelling.extend(written.filter(|byte| !byte.is_ascii_whitespace()).chain(b">"));
        }
        let known = self
            .graph
            .tables
            .find_type(|ty| ty.mlir.iter().any(|mlir| mlir.as_bytes() == spelling));
        let foreign = || {
            str::from_utf8(&at.text[start..at.last_end.max(start)])
                .ok()
                .filter(|text| (1..80).contains(&text.len()))
        };
        let element = known.map_or_else(
            || Element::Foreign(foreign().or(str::from_utf8(name).ok()).unwrap_or("?")),
            Element::Known,
        );
        Ok(Type { element, dims: None, is_unsigned: spelling.starts_with(b"ui") })
    }

    /// Reads at the definition of an alias, then comes back.
    pub(super) fn following_alias<T>(
        &mut self,
        definition: usize,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        const LONGEST_CHAIN: usize = 32;
        if self.alias_depth == LONGEST_CHAIN {
            return Err(error_at(
                definition,
                limits::exceeded("this chain of aliases", LONGEST_CHAIN),
            ));
        }
        let resume = self.cursor;
        self.cursor = Cursor::at(resume.text, definition);
        self.alias_depth += 1;
        let value = read(self);
        self.alias_depth -= 1;
        self.cursor = resume;
        value
    }
}

/// Reads `2x?x` or `*x`, and leaves the cursor at the element type.
pub fn dimensions(cursor: &mut Cursor<'_>) -> Parsed<Option<Box<[Num]>>> {
    if cursor.eat(b'*') {
        return cursor.expect(b'x').map(|()| None);
    }
    let mut dims = Vec::new();
    while matches!(cursor.peek(), b'0'..=b'9' | b'?' | b'-') {
        let start = cursor.position;
        if dims.len() == limits::RANK {
            return Err(error_at(start, limits::exceeded("the rank of this tensor", limits::RANK)));
        }
        dims.push(if cursor.eat(b'?') {
            Num::Unknown
        } else {
            let length =
                1 + cursor.rest()[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            Num::Int(lossy(cursor.take(length)).parse().map_err(|_| {
                error_at(start, "a dimension must be `?` or a number of at most 63 bits")
            })?)
        });
        cursor.expect(b'x')?;
    }
    Ok(Some(dims.into()))
}
