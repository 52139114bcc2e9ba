//! Types.

use std::rc::Rc;

use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::cursor::{Cursor, Parsed, error_at};
use super::literals::whole_number;
use super::{ElementText, Reader, Span, lossy, meaning};
use crate::graph::{Type, TypeRef, ValueId};
use crate::limits;

/// A type, and where it is written.
#[derive(Clone)]
pub struct Stated {
    pub ty: TypeRef,
    pub span: Span,
}

impl Stated {
    /// A type that the text implies.
    pub fn nowhere(ty: TypeRef) -> Self {
        Self { ty, span: 0..0 }
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn ty(&mut self) -> Parsed<Stated> {
        let start = self.cursor.position;
        match plain_tensor(self.cursor.rest()) {
            Some(length) => self.cursor.move_to(start + length),
            None => self.skip_type()?,
        }
        let span = start..self.cursor.last_end;
        let text = &self.cursor.text[span.clone()];
        if let Some(&ty) = self.types.get(text) {
            return Ok(Stated { ty, span });
        }
        let ty = self.define_type(span.clone())?;
        self.types.insert(text, ty);
        self.repeats.learn_type(ty, text);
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
            let stated = self.type_like(None)?;
            self.stated_types.push(stated);
        } else if !self.cursor.eat(b')') {
            self.type_list()?;
            self.cursor.expect(b')')?;
        }
        Ok(())
    }

    /// The same for `(a, b) -> r`. Returns how many come before the arrow.
    pub(super) fn function_type(&mut self) -> Parsed<usize> {
        let stack = self.stated_types.len();
        if self.cursor.peek() != b'(' {
            return Err(self.cursor.expected("`(` and the types of the operands, written out"));
        }
        self.type_tuple()?;
        let operands = self.stated_types.len() - stack;
        if !self.cursor.eat_marks(b"->") {
            return Err(self.cursor.expected("`->`"));
        }
        self.type_tuple().map(|()| operands)
    }

    /// Lets `read` push its types, from an alias if one comes next.
    #[inline]
    pub(super) fn aliased_types(&mut self, read: fn(&mut Self) -> Parsed<usize>) -> Parsed<usize> {
        let (mut ahead, stack) = (self.cursor, self.stated_types.len());
        // Types that several operations share cannot be rewritten for one of them.
        let may_be_alias = ahead.peek() == b'!' && self.mentions.is_none();
        let alias = may_be_alias.then(|| self.aliases.definitions.get(ahead.name()));
        let Some(&definition) = alias.flatten() else { return read(self) };
        self.cursor = ahead;
        if !self.aliases.signatures.contains_key(&definition) {
            let split = self.following_alias(definition, |reader| reader.aliased_types(read))?;
            let types: Rc<[TypeRef]> = self.stated_types.drain(stack..).map(|one| one.ty).collect();
            self.aliases.signatures.insert(definition, (types, split));
        }
        let (types, split) = &self.aliases.signatures[&definition];
        self.stated_types.extend(types.iter().copied().map(Stated::nowhere));
        Ok(*split)
    }

    #[inline]
    pub(super) fn mention_type(&mut self, value: ValueId, stated: &Stated) {
        if let Some(mentions) = self.mentions.as_mut().filter(|_| !stated.span.is_empty()) {
            mentions.types.push((value, stated.span.clone()));
        }
    }

    fn define_type(&mut self, span: Span) -> Parsed<TypeRef> {
        let text = &self.cursor.text[span.clone()];
        if let Some(&definition) = self.aliases.definitions.get(text) {
            let Stated { ty, span } = self.following_alias(definition, Self::ty)?;
            if let Some(element) = self.mentions.as_mut().and_then(|all| all.elements.get_mut(&ty))
            {
                element.alias_end.get_or_insert(span.end);
            }
            return Ok(ty);
        }
        let whole = Cursor::at(&self.cursor.text[..span.end], span.start);
        let (mut inside, mut element) = (whole, None);
        let is_tensor = inside.eat_word(b"tensor") || self.eat_spirv_tensor(&mut inside)?;
        let ty = if is_tensor && inside.eat(b'<') {
            let dims = dimensions(&mut inside)?;
            element = Some(inside);
            Type { dims, ..self.element(inside)? }
        } else if inside.peek() == b'!' && *inside.dialect_name().0 == *b"!tosa.shape" {
            inside.expect(b'<')?;
            let length = inside.small_number()?;
            inside.expect(b'>')?;
            Type::shape(self.builder.tables, Num::Int(length.into()))
        } else {
            self.element(whole)?
        };
        let ty = self.builder.new_type(ty)?;
        if self.mentions.is_some() {
            self.mention_element(ty, element.unwrap_or(whole), element.is_some())?;
        }
        Ok(ty)
    }

    /// `at` has the rest of the type before it, which for a tensor ends in `>`.
    fn mention_element(&mut self, ty: TypeRef, mut at: Cursor<'a>, is_tensor: bool) -> Parsed<()> {
        let (start, mut inside) = (at.position, at);
        let name = if at.peek() == b'!' { at.name() } else { at.word() };
        at.skip_parameters()?;
        let aliased = self.types.get(name);
        let Some(mentions) = &mut self.mentions else { return Ok(()) };
        let is_per_axis = match aliased.and_then(|ty| mentions.elements.get(ty)) {
            Some(aliased) => aliased.is_per_axis,
            // As in `!quant.uniform<i8:f32:1, {0.5, 0.25}>`, the only place for braces.
            None => {
                inside.peek() == b'!'
                    && inside.dialect_name().0.starts_with(b"!quant.")
                    && at.text[start..at.last_end].contains(&b'{')
            }
        };
        let end = at.last_end.max(start);
        let rest = at.text.get(end..at.text.len() - usize::from(is_tensor)).unwrap_or_default();
        let name = at.text[start..end].into();
        mentions.elements.insert(ty, ElementText { name, rest, is_per_axis, alias_end: None });
        Ok(())
    }

    /// The element type at `at`, as an unranked type. A quantized type stands for its storage.
    pub(super) fn element(&mut self, mut at: Cursor<'a>) -> Parsed<Type<'a>> {
        let (start, mut inside) = (at.position, at);
        let name = if at.peek() == b'!' { at.name() } else { at.word() };
        if name.is_empty() && at.peek() != b'(' {
            return Err(at.expected("an element type"));
        }
        if let Some(ty) = self.aliased_type(name, start)? {
            return Ok(Type { dims: None, ..self.builder[ty] });
        }
        if name.starts_with(b"!") && !name.contains(&b'.') && at.peek() != b'<' {
            return Err(error_at(
                start,
                format!("the alias `{}` is not defined before this", lossy(name)),
            ));
        }
        at.skip_parameters()?;
        let (mut spelling, mut scales) = (name.into(), 0);
        if inside.peek() == b'!' {
            spelling = inside.dialect_name().0;
            if spelling.starts_with(b"!quant.") && inside.eat(b'<') {
                spelling = match inside.word() {
                    [b'u', digits @ ..] if !digits.starts_with(b"i") => {
                        [b"ui", digits].concat().into()
                    }
                    storage => storage.into(),
                };
            } else if inside.peek() == b'<' {
                scales = self.dialect_parameters(inside, spelling.to_mut())?;
            }
        }
        let shown = || {
            let text = str::from_utf8(&at.text[start..at.last_end.max(start)]).ok();
            let text = text.filter(|text| (1..80).contains(&text.len()));
            text.or(str::from_utf8(name).ok()).unwrap_or("?")
        };
        Ok(Type { scales, ..meaning::element(self.builder.tables, &spelling, shown) })
    }

    /// What `name`, which is written at `start`, stands for if it is an alias.
    fn aliased_type(&mut self, name: &'a [u8], start: usize) -> Parsed<Option<TypeRef>> {
        if !self.aliases.definitions.contains_key(name) {
            return Ok(None);
        }
        let ty = match self.types.get(name) {
            Some(&ty) => ty,
            None => self.define_type(start..start + name.len())?,
        };
        self.types.insert(name, ty);
        Ok(Some(ty))
    }

    /// Adds `<a:b:c>` to `spelling` without its spaces and aliases. What follows a comma makes no
    /// other type; returns how many scales it lists.
    fn dialect_parameters(&mut self, mut at: Cursor<'a>, spelling: &mut Vec<u8>) -> Parsed<usize> {
        const LONGEST: usize = 256;
        while !matches!(at.peek(), b',' | b'>' | 0) && spelling.len() < LONGEST {
            let start = at.position;
            let token = match at.peek() {
                b'!' => at.name(),
                _ if at.peek_word().is_empty() => at.take(1),
                _ => at.word(),
            };
            match self.aliased_type(token, start)?.map(|ty| self.builder[ty].element) {
                Some(Element::Known(id)) => {
                    spelling.extend(self.builder.tables[id].mlir.first().unwrap_or(&"").bytes());
                }
                _ => spelling.extend(token),
            }
        }
        spelling.push(b'>');
        let is_spelt = |mlir: &&str| mlir.as_bytes() == spelling;
        let is_known = self.builder.tables.find_type(|ty| ty.mlir.iter().any(is_spelt));
        if is_known.is_some() && at.eat(b',') && at.eat(b'{') { self.scales(at) } else { Ok(0) }
    }

    /// Reads at the definition of an alias, then comes back.
    pub(super) fn following_alias<T>(
        &mut self,
        definition: usize,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        const LONGEST_CHAIN: usize = 32;
        if self.aliases.depth == LONGEST_CHAIN {
            return Err(error_at(
                definition,
                limits::exceeded("this chain of aliases", LONGEST_CHAIN),
            ));
        }
        let resume = self.cursor;
        self.cursor = Cursor::at(resume.text, definition);
        self.aliases.depth += 1;
        let value = read(self);
        self.aliases.depth -= 1;
        self.cursor = resume;
        value
    }
}

/// The length of the type that `text` starts with, if that is as simple as `tensor<2x?xf32>`.
#[inline]
fn plain_tensor(text: &[u8]) -> Option<usize> {
    let body = text.strip_prefix(b"tensor<")?;
    let end =
        body.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b'?'..=b'Z' | b'a'..=b'z'))?;
    (body[end] == b'>').then_some(text.len() - body.len() + end + 1)
}

/// Reads `2x?x` or `*x`, and leaves the cursor at the element type.
pub fn dimensions(cursor: &mut Cursor<'_>) -> Parsed<Option<Box<[Num]>>> {
    if cursor.eat(b'*') {
        return cursor.expect(b'x').map(|()| None);
    }
    let mut dims = Vec::with_capacity(4);
    while matches!(cursor.peek(), b'0'..=b'9' | b'?' | b'-') {
        let start = cursor.position;
        dims.push(if cursor.eat(b'?') {
            Num::Unknown
        } else {
            let sign = if cursor.peek() == b'-' { -1 } else { 1 };
            let first = usize::from(sign < 0);
            let count =
                cursor.rest()[first..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let size = whole_number(&cursor.take(first + count)[first..], 10);
            Num::Int(
                sign * size.and_then(|size| i64::try_from(size).ok()).ok_or_else(|| {
                    error_at(start, "a dimension must be `?` or a number of at most 63 bits")
                })?,
            )
        });
        cursor.expect(b'x')?;
        // Enough for the builder to refuse.
        dims.truncate(limits::RANK + 1);
    }
    Ok(Some(dims.into()))
}
