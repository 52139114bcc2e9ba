//! `func.func`, and the operations that end a region. Their signatures matter to `infer`.

use super::blocks::Head;
use super::cursor::Parsed;
use super::mentions::Function;
use super::scopes::{Owner, User};
use super::{Reader, Span};
use crate::graph::{Run, TypeRef, Value};

impl<'a> Reader<'a, '_> {
    pub(super) fn function(&mut self, head: &Head<'a>) -> Parsed<()> {
        let index = self.mentions.as_mut().map(|mentions| {
            mentions.functions.push(Function::default());
            mentions.functions.len() - 1
        });
        let mut function = Function::default();
        if head.is_generic {
            self.generic_function(&mut function)?
        } else {
            self.custom_function(&mut function)?
        }
        if let (Some(index), Some(mentions)) = (index, &mut self.mentions) {
            let slot = &mut mentions.functions[index];
            *slot = Function { returns: std::mem::take(&mut slot.returns), ..function };
        }
        Ok(())
    }

    /// `private @name(%a: A) -> (R {attributes}) attributes {...} { body }`
    fn custom_function(&mut self, function: &mut Function<'a>) -> Parsed<()> {
        self.cursor.word();
        if self.cursor.peek() != b'@' {
            return Err(self.cursor.expected("the name of the function"));
        }
        function.name = self.cursor.symbol()?;
        let parameters = self.parameters()?;
        if self.cursor.eat_marks(b"->") {
            function.result_types = self.signature_side()?;
        }
        if self.cursor.eat_word(b"attributes") && self.cursor.peek() == b'{' {
            self.foreign_dictionary()?;
        }
        if self.cursor.peek() == b'{' && !self.cursor.rest().starts_with(b"{-#") {
            function.parameters = self.region(Owner::Function, &parameters)?.inputs;
        }
        Ok(())
    }

    /// `() <{function_type = (A) -> R, sym_name = "name"}> ({ body }) : () -> ()`
    fn generic_function(&mut self, function: &mut Function<'a>) -> Parsed<()> {
        let mut parameter_types = Vec::new();
        let mut entry = |reader: &mut Self, name: &[u8], _: bool| {
            match name {
                b"sym_name" if reader.cursor.peek() == b'"' => {
                    function.name = reader.cursor.string()?
                }
                b"function_type" if reader.cursor.peek() == b'(' => {
                    parameter_types = reader.signature_side()?;
                    reader.cursor.eat_marks(b"->");
                    function.result_types = reader.signature_side()?;
                }
                b"function_type" => function.has_aliased_type = true,
                _ => {}
            }
            reader.skip_value()
        };
        self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
        if self.cursor.eat(b'<') {
            self.dictionary(&mut entry).and_then(|()| self.cursor.expect(b'>'))?;
        }
        self.cursor.expect(b'(')?;
        let parameters = self.region(Owner::Function, &[])?.inputs;
        self.cursor.expect(b')')?;
        if self.cursor.peek() == b'{' {
            self.dictionary(&mut entry)?;
        }
        function.parameters = parameters;
        if let Some(mentions) = &mut self.mentions {
            mentions
                .types
                .extend(self.graph.linked(parameters).iter().copied().zip(parameter_types));
        }
        self.cursor.expect(b':').and_then(|()| self.skip_type())
    }

    /// Where each type of `(A {attributes}, B)` or of a lone `A` is written.
    fn signature_side(&mut self) -> Parsed<Vec<Span>> {
        if !self.cursor.eat(b'(') {
            return Ok(vec![self.ty()?.span]);
        }
        let mut spans = Vec::new();
        while !self.cursor.eat(b')') {
            spans.push(self.ty()?.span);
            self.end_of_parameter()?;
        }
        Ok(spans)
    }

    /// The operands of a `tosa.yield` or a `return`, in either form. Only the former has a `user`.
    pub(super) fn terminator(&mut self, head: &Head<'a>, user: Option<User>) -> Parsed<Run> {
        let (start, stack) = (self.graph.links.len(), self.stated_types.len());
        let is_parenthesized = head.is_generic && self.cursor.eat(b'(');
        if self.cursor.peek() == b'{' {
            self.cursor.skip_brackets()?;
        }
        match user {
            Some(user) => self.operand_list(user)?,
            None => self.returned_values()?,
        }
        if is_parenthesized {
            self.cursor.expect(b')')?;
        }
        if self.cursor.peek() == b'{' {
            self.cursor.skip_brackets()?;
        }
        let values = Run::since(start, &self.graph.links);
        if head.is_generic {
            self.cursor.expect(b':').and_then(|()| self.type_tuple())?;
            self.cursor.eat_marks(b"->");
            self.skip_type()?;
        } else if values.len() > 0 {
            self.cursor.expect(b':').and_then(|()| self.type_list())?;
        }
        self.state_types(values, stack..self.stated_types.len(), head.name_start, user)?;
        if let (None, Some(function)) =
            (user, self.mentions.as_mut().and_then(|mentions| mentions.functions.last_mut()))
        {
            function.returns.push((
                values,
                self.stated_types[stack..].iter().map(|stated| stated.span.clone()).collect(),
            ));
        }
        self.stated_types.truncate(stack);
        Ok(values)
    }

    /// The function around the TOSA operations is not judged, so a name that is unknown is let be.
    fn returned_values(&mut self) -> Parsed<()> {
        while self.cursor.peek() == b'%' {
            let (value, span) = self.host_operand()?;
            let value =
                value.unwrap_or_else(|_| self.graph.add_value(Value::of(TypeRef::UNSTATED)));
            if let Some(mentions) = &mut self.mentions {
                mentions.operand_names.insert(self.graph.links.len(), span);
            }
            self.graph.links.push(value);
            if !self.cursor.eat(b',') {
                break;
            }
        }
        Ok(())
    }
}
