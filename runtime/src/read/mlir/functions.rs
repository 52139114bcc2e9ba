//! `func.func`, and the operations that end a region. Their signatures matter to `infer`.

use super::blocks::Head;
use super::cursor::Parsed;
use super::mentions::Function;
use super::{Reader, Span};
use crate::graph::{Run, ScopeKind};

impl<'a> Reader<'a, '_> {
    pub(super) fn function(&mut self, head: &Head<'a>) -> Parsed<()> {
        let index = self.mentions.as_mut().map(|mentions| {
            mentions.functions.push(Function::default());
            mentions.functions.len() - 1
        });
        let mut function = Function::default();
        self.builder.open_scope(ScopeKind::Function, head.site())?;
        if head.is_generic {
            self.generic_function(&mut function)?
        } else {
            self.custom_function(&mut function)?
        }
        self.builder.close_scope();
        if let (Some(index), Some(mentions)) = (index, &mut self.mentions) {
            let slot = &mut mentions.functions[index];
            *slot = Function { returns: std::mem::take(&mut slot.returns), ..function };
        }
        Ok(())
    }

    /// `private @name(%a: A) -> (R {attributes}) attributes {...} { body }`
    fn custom_function(&mut self, function: &mut Function) -> Parsed<()> {
        self.cursor.word();
        if self.cursor.peek() != b'@' {
            return Err(self.cursor.expected("the name of the function"));
        }
        function.name = Some(self.builder.name_function(self.cursor.symbol()?));
        let parameters = self.parameters()?;
        if self.cursor.eat_marks(b"->") {
            function.result_types = self.signature_side()?;
        }
        if self.cursor.eat_word(b"attributes") && self.cursor.peek() == b'{' {
            self.dictionary(Self::host_attribute)?;
        }
        if self.cursor.peek() == b'{' && !self.cursor.rest().starts_with(b"{-#") {
            self.region(&parameters)?;
        }
        Ok(())
    }

    /// `() <{function_type = (A) -> R, sym_name = "name"}> ({ body }) : () -> ()`
    fn generic_function(&mut self, function: &mut Function) -> Parsed<()> {
        let (mut parameter_types, mut has_aliased_type) = (Vec::new(), false);
        let mut entry = |reader: &mut Self, name: &[u8], has_value: bool| {
            match name {
                b"sym_name" if reader.cursor.peek() == b'"' => {
                    function.name = Some(reader.builder.name_function(reader.cursor.text_string()?))
                }
                b"function_type" if reader.cursor.peek() == b'(' => {
                    parameter_types = reader.signature_side()?;
                    reader.cursor.eat_marks(b"->");
                    function.result_types = reader.signature_side()?;
                }
                b"function_type" => has_aliased_type = true,
                _ => {}
            }
            reader.host_attribute(name, has_value)
        };
        self.cursor.expect(b'(').and_then(|()| self.cursor.expect(b')'))?;
        if self.cursor.eat(b'<') {
            self.dictionary(&mut entry).and_then(|()| self.cursor.expect(b'>'))?;
        }
        self.cursor.expect(b'(')?;
        self.region(&[])?;
        let parameters = self.builder.scope().inputs;
        self.cursor.expect(b')')?;
        if self.cursor.peek() == b'{' {
            self.dictionary(&mut entry)?;
        }
        if let Some(mentions) = &mut self.mentions {
            // Like a caller, an alias states the signature where it cannot be changed.
            if let Some(name) = function.name.filter(|_| has_aliased_type) {
                self.builder.note_call(self.builder[name].clone());
            }
            mentions
                .types
                .extend(self.builder.linked(parameters).iter().copied().zip(parameter_types));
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

    pub(super) fn yielded_values(&mut self, head: &Head<'a>) -> Parsed<()> {
        self.builder.speak_of("yield", head.site());
        self.terminator(head, true).map(drop)
    }

    /// The types of a `return` are the host function's, and are not judged.
    pub(super) fn returned_values(&mut self, head: &Head<'a>) -> Parsed<()> {
        self.builder.speak_of("", head.site());
        let returned = self.terminator(head, false)?;
        if let Some(function) = self.mentions.as_mut().and_then(|all| all.functions.last_mut()) {
            function.returns.push(returned);
        }
        Ok(())
    }

    /// Reads the scope's outputs, in either form. Returns them, and where their types are stated.
    fn terminator(&mut self, head: &Head<'a>, is_judged: bool) -> Parsed<(Run, Vec<Span>)> {
        let stack = self.stated_types.len();
        let is_parenthesized = head.is_generic && self.cursor.eat(b'(');
        self.cursor.skip_dictionary()?;
        self.builder.begin_outputs();
        while self.cursor.peek() == b'%' {
            let (value, used) = self.used_value()?;
            self.builder.output(value, &used);
            if let Some(mentions) = &mut self.mentions {
                mentions
                    .operand_names
                    .insert(self.builder.scope().outputs.range().end - 1, used.span);
            }
            if !self.cursor.eat(b',') {
                break;
            }
        }
        if is_parenthesized {
            self.cursor.expect(b')')?;
        }
        self.cursor.skip_dictionary()?;
        let values = self.builder.scope().outputs;
        if head.is_generic {
            self.cursor.expect(b':')?;
            self.aliased_types(Self::function_type)?;
        } else if values.len() > 0 {
            self.cursor.expect(b':').and_then(|()| self.type_list())?;
        } else {
            // LLVM prints the colon even when no type follows.
            self.cursor.eat(b':');
        }
        self.state_types(values, stack..self.stated_types.len(), head.name_start, is_judged)?;
        Ok((values, self.stated_types.drain(stack..).map(|stated| stated.span).collect()))
    }
}
