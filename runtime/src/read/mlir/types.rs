//! Types.
//!
//! A model has few types and repeats them on every line, so each is parsed once and after that found
//! by its text. An operand's type is nearly always written as its definition's was, so one
//! comparison with that text mostly spares even the look-up.

use std::rc::Rc;

use hashbrown::HashMap;
use tosa_tables::rules::Num;
use tosa_tables::validate::Element;

use super::aliases::{self, Aliases};
use super::cursor::{Cursor, Parsed, digits, error_at, whole_number};
use super::literals::typed_literal;
use super::{ElementText, Span, dialects};
use crate::byte_map::ByteMap;
use crate::graph::{Builder, Scalar, TextId, Type, TypeRef};
use crate::limits;
use crate::read::is_same;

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

#[derive(Default)]
pub struct Types<'a> {
    pub aliases: Aliases<'a>,
    /// The types that the open operations have stated so far, those of the innermost last.
    pub stack: Vec<Stated>,
    /// How the element of each type is spelt. It is gathered only if the text is to be edited.
    pub elements: Option<HashMap<TypeRef, ElementText<'a>>>,
    by_text: ByteMap<'a, TypeRef>,
    /// For each type, a text of it that ends in `>`, so that no other type starts with it; or none.
    texts: Vec<&'a [u8]>,
    /// The type that was read last, which the next one often is too.
    pub last: Option<TypeRef>,
    /// The first element types that are one word, each with a tensor type that has it.
    plain_elements: Vec<(&'a [u8], TypeRef)>,
    /// By where each is defined: the types in an alias, and how many of them come before an arrow.
    signatures: HashMap<usize, (Rc<[TypeRef]>, usize)>,
}

const MOST_PLAIN_ELEMENTS: usize = 16;

/// Pushes some types on the stack, and returns how many of them come before an arrow.
type ReadSeveral<'a> = fn(&mut Types<'a>, &mut Cursor<'a>, &mut Builder<'a>) -> Parsed<usize>;

impl<'a> Types<'a> {
    #[inline(always)]
    pub fn read(&mut self, cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<Stated> {
        let start = cursor.position;
        self.look_up(cursor, builder).map(|ty| Stated { ty, span: start..cursor.last_end })
    }

    fn look_up(&mut self, cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<TypeRef> {
        let start = cursor.position;
        if let Some(text) = likely_extent(cursor.rest())
            && let Some(ty) = match self.by_text.get(text) {
                None => self.define_plain(text, builder)?,
                known => known.copied(),
            }
        {
            cursor.move_to(start + text.len());
            return Ok(ty);
        }
        cursor.skip_type()?;
        self.find_or_define(cursor.text, start..cursor.last_end, builder)
    }

    /// Reads a type that is likely to be `likely`, or without that, the one before.
    #[inline(always)]
    pub fn read_like(
        &mut self,
        likely: Option<TypeRef>,
        cursor: &mut Cursor<'a>,
        builder: &mut Builder<'a>,
    ) -> Parsed<Stated> {
        let start = cursor.position;
        let stated = if let Some(ty) = likely.or(self.last)
            && let Some(end) = self.end_of(ty, cursor.text, start)
        {
            cursor.move_to(end);
            Stated { ty, span: start..end }
        } else {
            self.read(cursor, builder)?
        };
        self.last = Some(stated.ty);
        Ok(stated)
    }

    /// If `ty` is written at `start` as it was before, the position after it.
    #[inline(always)]
    pub fn end_of(&self, ty: TypeRef, file: &[u8], start: usize) -> Option<usize> {
        let text = self.texts.get(ty.index()).filter(|text| !text.is_empty())?;
        let end = start + text.len();
        is_same(file.get(start..end)?, text).then_some(end)
    }

    /// Pushes the types of `a, b` on the stack.
    pub fn push_list(&mut self, cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<()> {
        loop {
            let stated = self.read(cursor, builder)?;
            self.stack.push(stated);
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    /// The same for `(a, b)`, `()` or a single type.
    #[inline(always)]
    pub fn push_tuple(&mut self, cursor: &mut Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<()> {
        if !cursor.eat(b'(') {
            let stated = self.read_like(None, cursor, builder)?;
            self.stack.push(stated);
        } else if !cursor.eat(b')') {
            self.push_list(cursor, builder)?;
            cursor.expect(b')')?;
        }
        Ok(())
    }

    /// The same for `(a, b) -> r` or an alias of that. Returns how many come before the arrow.
    pub fn push_signature(
        &mut self,
        cursor: &mut Cursor<'a>,
        builder: &mut Builder<'a>,
    ) -> Parsed<usize> {
        self.push_aliased(cursor, builder, |types, cursor, builder| {
            let first = types.stack.len();
            if cursor.peek() != b'(' {
                return Err(cursor.expected("`(` and the types of the operands, written out"));
            }
            types.push_tuple(cursor, builder)?;
            let operands = types.stack.len() - first;
            if !cursor.eat_marks(b"->") {
                return Err(cursor.expected("`->`"));
            }
            types.push_tuple(cursor, builder).map(|()| operands)
        })
    }

    /// If a `!spirv.struct<(A, B)>` is at `cursor`, which bundles several results, its members.
    pub fn struct_members(
        &mut self,
        mut cursor: Cursor<'a>,
        builder: &mut Builder<'a>,
    ) -> Parsed<Vec<TypeRef>> {
        let first = self.stack.len();
        self.push_aliased(&mut cursor, builder, |types, cursor, builder| {
            let format = builder.tables.spirv.as_ref();
            if format.is_some_and(|format| cursor.eat_word(format.struct_type.as_bytes())) {
                cursor.expect(b'<')?;
                types.push_tuple(cursor, builder)?;
            }
            Ok(0)
        })?;
        Ok(self.stack.drain(first..).map(|member| member.ty).collect())
    }

    /// Calls `read`, at the definition of an alias if one comes next.
    fn push_aliased(
        &mut self,
        cursor: &mut Cursor<'a>,
        builder: &mut Builder<'a>,
        read: ReadSeveral<'a>,
    ) -> Parsed<usize> {
        let (mut ahead, first) = (*cursor, self.stack.len());
        // Types that several operations share cannot be rewritten for one of them.
        let may_be_alias = ahead.peek() == b'!' && self.elements.is_none();
        let alias = may_be_alias.then(|| self.aliases.find(ahead.name()));
        let Some(definition) = alias.flatten() else { return read(self, cursor, builder) };
        *cursor = ahead;
        if !self.signatures.contains_key(&definition) {
            let mut there = self.aliases.enter(cursor.text, definition)?;
            let split = self.push_aliased(&mut there, builder, read)?;
            self.aliases.leave();
            let types = self.stack.drain(first..).map(|stated| stated.ty).collect();
            self.signatures.insert(definition, (types, split));
        }
        let (types, split) = &self.signatures[&definition];
        self.stack.extend(types.iter().copied().map(Stated::nowhere));
        Ok(*split)
    }

    fn find_or_define(
        &mut self,
        file: &'a [u8],
        span: Span,
        builder: &mut Builder<'a>,
    ) -> Parsed<TypeRef> {
        let text = &file[span.clone()];
        if let Some(&ty) = self.by_text.get(text) {
            return Ok(ty);
        }
        let ty = match self.aliases.find(text) {
            Some(definition) => self.define_alias(file, definition, builder)?,
            None => self.define(file, span, builder)?,
        };
        self.learn(text, ty);
        Ok(ty)
    }

    /// Defines a type as simple as `tensor<2x?xf32>`, whose element has been met before.
    fn define_plain(
        &mut self,
        text: &'a [u8],
        builder: &mut Builder<'a>,
    ) -> Parsed<Option<TypeRef>> {
        let Some(inside) = text.strip_prefix(b"tensor<").filter(|_| self.elements.is_none()) else {
            return Ok(None);
        };
        let (mut dims, mut position) = ([Num::Unknown; 8], 0);
        for rank in 0..dims.len() {
            let (size, end) = match digits(inside, position) {
                Some((size, end)) => (Num::Int(size), end),
                None if inside[position] == b'?' => (Num::Unknown, position + 1),
                None => {
                    let name = &inside[position..inside.len() - 1];
                    let Some((_, like)) = self.plain_elements.iter().find(|it| is_same(it.0, name))
                    else {
                        break;
                    };
                    let ty = builder
                        .new_type(Type { dims: Some(dims[..rank].into()), ..builder[*like] })?;
                    self.learn(text, ty);
                    return Ok(Some(ty));
                }
            };
            if inside[end] != b'x' {
                break;
            }
            (dims[rank], position) = (size, end + 1);
        }
        Ok(None)
    }

    fn learn(&mut self, text: &'a [u8], ty: TypeRef) {
        self.by_text.insert(text, ty);
        if text.starts_with(b"tensor<") || text.starts_with(b"!") && text.ends_with(b">") {
            self.texts.resize(self.texts.len().max(ty.index() + 1), &[]);
            self.texts[ty.index()] = text;
        }
    }

    fn define_alias(
        &mut self,
        file: &'a [u8],
        definition: usize,
        builder: &mut Builder<'a>,
    ) -> Parsed<TypeRef> {
        let mut there = self.aliases.enter(file, definition)?;
        let Stated { ty, span } = self.read(&mut there, builder)?;
        self.aliases.leave();
        if let Some(element) = self.elements.as_mut().and_then(|all| all.get_mut(&ty)) {
            element.alias_end.get_or_insert(span.end);
        }
        Ok(ty)
    }

    fn define(&mut self, file: &'a [u8], span: Span, builder: &mut Builder<'a>) -> Parsed<TypeRef> {
        let whole = Cursor::at(&file[..span.end], span.start);
        let (mut inside, mut element) = (whole, None);
        let is_tensor =
            inside.eat_word(b"tensor") || self.eat_spirv_tensor(&mut inside, builder)?;
        let ty = if is_tensor && inside.eat(b'<') {
            let dims = dimensions(&mut inside)?;
            element = Some(inside);
            Type { dims, ..self.element(inside, builder)? }
        } else if inside.peek() == b'!' && *inside.dialect_name().0 == *b"!tosa.shape" {
            inside.expect(b'<')?;
            let length = inside.small_number()?;
            inside.expect(b'>')?;
            Type::shape(builder.tables, Num::Int(length.into()))
        } else {
            self.element(whole, builder)?
        };
        let ty = builder.new_type(ty)?;
        if let Some(mut at) = element
            && let name @ [_, ..] = at.word()
            && at.rest() == b">"
            && self.plain_elements.len() < MOST_PLAIN_ELEMENTS
            && self.plain_elements.iter().all(|(known, _)| *known != name)
        {
            self.plain_elements.push((name, ty));
        }
        self.record_element(ty, element.unwrap_or(whole), element.is_some()).map(|()| ty)
    }

    /// Steps over the name of the SPIR-V dialect's tensor type, if that is what comes next.
    fn eat_spirv_tensor(&self, cursor: &mut Cursor<'a>, builder: &Builder<'a>) -> Parsed<bool> {
        let (start, format) = (cursor.position, builder.tables.spirv.as_ref());
        let is_there = format.is_some_and(|format| cursor.eat_word(format.tensor_type.as_bytes()));
        if is_there && self.elements.is_some() { spirv_is_read_only(start) } else { Ok(is_there) }
    }

    /// `at` is at the element, and its text ends where the whole type does.
    fn record_element(&mut self, ty: TypeRef, mut at: Cursor<'a>, is_tensor: bool) -> Parsed<()> {
        let Some(elements) = &mut self.elements else { return Ok(()) };
        let (start, mut inside) = (at.position, at);
        let aliased = self.by_text.get(at.type_name());
        at.skip_parameters()?;
        let is_per_axis = match aliased.and_then(|ty| elements.get(ty)) {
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
        elements.insert(ty, ElementText { name, rest, is_per_axis, alias_end: None });
        Ok(())
    }

    /// The element type at `at`, as an unranked type. A quantized type stands for its storage.
    pub fn element(&mut self, mut at: Cursor<'a>, builder: &mut Builder<'a>) -> Parsed<Type<'a>> {
        let (start, mut inside) = (at.position, at);
        let name = at.type_name();
        if name.is_empty() && at.peek() != b'(' {
            return Err(at.expected("an element type"));
        }
        if let Some(ty) = self.aliased(at.text, start..start + name.len(), builder)? {
            return Ok(Type { dims: None, ..builder[ty] });
        }
        if name.starts_with(b"!") && !name.contains(&b'.') && at.peek() != b'<' {
            return aliases::undefined(start, name);
        }
        at.skip_parameters()?;
        let (mut spelling, mut scales) = (name.into(), None);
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
                scales = self.dialect_parameters(inside, spelling.to_mut(), builder)?;
            }
        }
        let shown = || {
            let text = str::from_utf8(&at.text[start..at.last_end.max(start)]).ok();
            let text = text.filter(|text| (1..80).contains(&text.len()));
            text.or(str::from_utf8(name).ok()).unwrap_or("?")
        };
        Ok(Type { scales, ..dialects::element(builder.tables, &spelling, shown) })
    }

    /// What the name at `span` stands for, if it is an alias.
    fn aliased(
        &mut self,
        file: &'a [u8],
        span: Span,
        builder: &mut Builder<'a>,
    ) -> Parsed<Option<TypeRef>> {
        let is_alias = self.aliases.find(&file[span.clone()]).is_some();
        is_alias.then(|| self.find_or_define(file, span, builder)).transpose()
    }

    /// Adds `<a:b:c>` to `spelling` without its spaces and aliases. What follows a comma makes no
    /// other type; returns the scales that it lists.
    fn dialect_parameters(
        &mut self,
        mut at: Cursor<'a>,
        spelling: &mut Vec<u8>,
        builder: &mut Builder<'a>,
    ) -> Parsed<Option<TextId>> {
        const LONGEST: usize = 256;
        while !matches!(at.peek(), b',' | b'>' | 0) && spelling.len() < LONGEST {
            let start = at.position;
            if at.type_name().is_empty() {
                at.take(1);
            }
            match self.aliased(at.text, start..at.last_end, builder)?.map(|ty| builder[ty].element)
            {
                Some(Element::Known(id)) => {
                    spelling.extend(builder.tables[id].mlir.first().unwrap_or(&"").bytes());
                }
                _ => spelling.extend(&at.text[start..at.last_end]),
            }
        }
        spelling.push(b'>');
        let is_spelt = |mlir: &&str| mlir.as_bytes() == spelling;
        let is_known = builder.tables.find_type(|ty| ty.mlir.iter().any(is_spelt)).is_some();
        if is_known && at.eat(b',') && at.eat(b'{') {
            scales(at, builder).map(Some)
        } else {
            Ok(None)
        }
    }
}

/// The text up to the first run of `>`, which is all of a tensor type unless it has an encoding or
/// an arrow inside. A wrong guess is the text of no type, and so is never found in the table.
#[inline]
fn likely_extent(text: &[u8]) -> Option<&[u8]> {
    if !(text.starts_with(b"tensor<") || text.starts_with(b"!tosa.shape<")) {
        return None;
    }
    let first = memchr::memchr(b'>', text)?;
    text.get(..first + text[first..].iter().take_while(|byte| **byte == b'>').count())
}

/// Reads `2x?x` or `*x`, and leaves the cursor at the element type.
fn dimensions(cursor: &mut Cursor<'_>) -> Parsed<Option<Box<[Num]>>> {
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

/// `1.0, 2.0}` in a block-scaled type.
fn scales(mut at: Cursor<'_>, builder: &mut Builder<'_>) -> Parsed<TextId> {
    let (mut bytes, mut negative) = (Vec::new(), None);
    while !at.eat(b'}') {
        let scale = typed_literal(&mut at)?;
        negative = negative.or(scale.is_negative().then_some(scale));
        bytes.push(Scalar::encode_scale(scale));
        at.eat(b',');
    }
    if let Some(scale) = negative {
        let message = format!("a scale is {}, but scales have no sign", scale.untyped());
        builder.report_structure("constant-data", message);
    }
    Ok(builder.intern(bytes.into()))
}

/// The SPIR-V dialect gives values other types than TOSA does, so its text cannot be edited.
#[cold]
pub fn spirv_is_read_only<T>(position: usize) -> Parsed<T> {
    let error = error_at(position, "the SPIR-V dialect can be checked, but not rewritten as text");
    Err(Box::new(
        error.help(
            "write a .tosa file, or rewrite the model in the TOSA dialect and convert it again",
        ),
    ))
}
