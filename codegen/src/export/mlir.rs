//! Writes a case as MLIR in the generic form.

use crate::model::{
    ArgumentType, Attribute, AttributeKind, Case, Effect, Model, Number, Operator, Setting, Tensor,
    Type, TypeClass, TypeId,
};

/// What surrounds the operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// In a function that takes its inputs and returns nothing.
    Bare,
    /// The function also returns its tensors, as a graph that is to run must.
    Graph,
    /// With an `expected-error`. The function takes and gives nothing, since LLVM stops at a
    /// signature that is beyond the level and would not reach the operation.
    Refused,
}

pub fn function(model: &Model, operator: &Operator, case: &Case, framing: Framing) -> String {
    let mut writer = Writer { model, framing: Framing::Bare, parameters: Vec::new(), count: 0 };
    let mut prelude = declaration(model, operator, case)
        .map(|(declarer, case)| writer.operation(declarer, &case, 0))
        .unwrap_or_default();
    writer.framing = framing;
    let mut body = writer.operation(operator, case, case.nesting);
    if operator.effect == Some(Effect::DeclaresVariable) && writer.parameters.is_empty() {
        std::mem::swap(&mut prelude, &mut body);
    }
    let results = case.outputs.iter().flatten().enumerate();
    let (names, types): (Vec<String>, Vec<String>) = results
        .filter(|(_, one)| {
            framing == Framing::Graph && model[one.element].class != TypeClass::Shape
        })
        .map(|(index, one)| (format!("%v{}#{index}", writer.count), writer.ty(one)))
        .unzip();
    let (names, types) = (names.join(", "), types.join(", "));
    let (gives, returned) = match names.is_empty() {
        true => Default::default(),
        false => (format!(" -> ({types})"), format!(" {names} : {types}")),
    };
    let prelude: String = prelude.lines().map(|line| format!("{}\n", line.trim_start())).collect();
    let parameters = writer.parameters.join(", ");
    format!("{prelude}func.func @main({parameters}){gives} {{\n{body}  return{returned}\n}}\n")
}

/// The declaration of the variable that `case` reads or writes.
pub fn declaration<'a>(
    model: &'a Model,
    operator: &Operator,
    case: &Case,
) -> Option<(&'a Operator, Case)> {
    operator.effect.filter(|effect| *effect != Effect::DeclaresVariable)?;
    let declarer =
        model.operators.iter().find(|one| one.effect == Some(Effect::DeclaresVariable))?;
    let mut declared = declarer.examples.first()?.case.clone()?;
    let (_, _, used) = case.arguments().next()?;
    let [name, Setting::Tensor(shape), _, initial, ..] = &mut declared.attributes[..] else {
        return None;
    };
    let sizes = Vec::from_iter(used.dims.iter().map(|size| size.unwrap_or(1)));
    *name = case.attributes.first()?.clone();
    shape.dims = vec![Some(sizes.len() as i64)];
    shape.values = Some(sizes.iter().copied().map(Number::Int).collect());
    if let Setting::Tensor(initial) = initial {
        initial.resize(sizes.into_iter().map(Some).collect());
    }
    if let AttributeKind::Type(_, variable) = declarer.attributes[2].kind {
        declared.set_type(model, declarer, variable, used.element);
    }
    Some((declarer, declared))
}

/// The operator with which MLIR writes a constant of this type.
pub fn constant_operator(ty: &Type) -> &'static str {
    if ty.class == TypeClass::Shape { "const_shape" } else { "const" }
}

struct Writer<'a> {
    model: &'a Model,
    framing: Framing,
    parameters: Vec<String>,
    count: usize,
}

impl Writer<'_> {
    /// The operation, with `nesting` more copies in its first graph. Its results are named last, so
    /// `count` is their number afterwards.
    fn operation(&mut self, operator: &Operator, case: &Case, nesting: usize) -> String {
        let mut lines = String::new();
        let inputs = case.inputs.iter().flatten();
        let operands = Vec::from_iter(
            inputs.clone().map(|one| self.define(one, nesting == case.nesting, &mut lines)),
        );
        let (mut attributes, mut regions) = (Vec::new(), Vec::new());
        for (attribute, setting) in operator.attributes.iter().zip(&case.attributes) {
            if let Setting::Graph { takes, yields } = setting {
                let parameters = takes.iter().map(|one| self.parameter(one)).collect::<Vec<_>>();
                let mut lines = match regions.is_empty() && nesting > 0 {
                    true => self.operation(operator, case, nesting - 1),
                    false => String::new(),
                };
                let names =
                    Vec::from_iter(yields.iter().map(|one| self.define(one, false, &mut lines)));
                let (parameters, names) = (parameters.join(", "), names.join(", "));
                let end = format!("\"tosa.yield\"({names}) : ({}) -> ()", self.types(yields));
                regions.push(format!("{{\n  ^bb0({parameters}):\n{lines}  {end}\n  }}"));
            } else if let Some(value) = self.attribute(operator, attribute, setting, case) {
                let name = attribute.alias.as_ref().unwrap_or(&attribute.name);
                attributes.push(format!("{name} = {value}"));
            }
        }
        let results = match case.outputs.iter().flatten().count() {
            0 => String::new(),
            count => format!("{}:{count} = ", self.fresh_name()),
        };
        // MLIR refuses even empty properties on an operation that has none.
        let [properties, regions] =
            [(" <{", attributes, "}>"), (" (", regions, ")")].map(|(open, items, close)| {
                if items.is_empty() {
                    String::new()
                } else {
                    [open, &items.join(", "), close].concat()
                }
            });
        let (name, operands) = (&operator.name, operands.join(", "));
        let is_refused = self.framing == Framing::Refused && nesting == 0;
        let remark = if is_refused { "  // expected-error@+1 {{}}\n" } else { "" };
        let (takes, gives) = (self.types(inputs), self.types(case.outputs.iter().flatten()));
        let call = format!("\"tosa.{name}\"({operands}){properties}{regions}");
        format!("{lines}{remark}  {results}{call} : ({takes}) -> ({gives})\n")
    }

    fn fresh_name(&mut self) -> String {
        self.count += 1;
        format!("%v{}", self.count)
    }

    fn parameter(&mut self, tensor: &Tensor) -> String {
        format!("{}: {}", self.fresh_name(), self.ty(tensor))
    }

    /// Inside a graph, which cannot see the function's parameters, everything is a constant.
    fn define(&mut self, tensor: &Tensor, may_be_parameter: bool, lines: &mut String) -> String {
        let (name, ty) = (self.fresh_name(), self.ty(tensor));
        if tensor.values.is_none() && self.framing == Framing::Refused {
            *lines +=
                &format!("  {name} = \"builtin.unrealized_conversion_cast\"() : () -> {ty}\n");
        } else if tensor.values.is_none() && may_be_parameter {
            self.parameters.push(format!("{name}: {ty}"));
        } else {
            let (operator, dense) =
                (constant_operator(&self.model[tensor.element]), self.dense(tensor));
            *lines +=
                &format!("  {name} = \"tosa.{operator}\"() <{{values = {dense}}}> : () -> {ty}\n");
        }
        name
    }

    fn attribute(
        &self,
        operator: &Operator,
        attribute: &Attribute,
        setting: &Setting,
        case: &Case,
    ) -> Option<String> {
        Some(match (attribute.kind, setting) {
            (AttributeKind::Type(_, variable), _) => self.spelling(case.types[variable]?),
            (_, Setting::Absent | Setting::Graph { .. }) => return None,
            (_, Setting::Flag(flag)) => flag.to_string(),
            (AttributeKind::Enum(id), Setting::Word(word)) => {
                let name = &self.model[id].name;
                format!("#tosa.{}<{word}>", self.model.mlir.enums.get(name).unwrap_or(name))
            }
            (_, Setting::Word(word)) => quoted(word),
            // `true` and `false` take no type.
            (AttributeKind::Number(_), Setting::Tensor(number))
                if self.model[number.element].class == TypeClass::Bool =>
            {
                self.literals(number).concat()
            }
            (AttributeKind::Number(_), Setting::Tensor(number)) => {
                format!("{} : {}", self.literals(number).concat(), self.spelling(number.element))
            }
            (AttributeKind::Tensor(ArgumentType::Fixed(_), _), Setting::Tensor(vector)) => {
                let key = (operator.name.clone(), attribute.name.clone());
                let bits = if self.model.mlir.i32_arrays.contains(&key) { 32 } else { 64 };
                match self.literals(vector).join(", ") {
                    items if items.is_empty() => format!("array<i{bits}>"),
                    items => format!("array<i{bits}: {items}>"),
                }
            }
            (_, Setting::Tensor(tensor)) => self.dense(tensor),
        })
    }

    fn dense(&self, tensor: &Tensor) -> String {
        let (element, literals) = (&self.model[tensor.element], self.literals(tensor));
        let first = literals.first().map_or("0", String::as_str);
        let data = match element.class {
            TypeClass::Shape => {
                let data = if literals.is_empty() {
                    String::new()
                } else {
                    nested(&literals, &tensor.dims)
                };
                return format!("dense<{data}> : tensor<{}xindex>", literals.len());
            }
            TypeClass::BlockScaled => return self.block_scaled(tensor, first),
            // MLIR has no literal for these, only their bytes.
            TypeClass::Opaque => {
                let digits = 2 * usize::from(element.bits.div_ceil(8));
                format!("\"0x{:0<digits$}\"", format!("{:02X}", first.parse::<u8>().unwrap_or(0)))
            }
            _ if literals.len() == 1 => first.to_owned(),
            _ => nested(&literals, &tensor.dims),
        };
        format!("dense<{data}> : {}", self.ty(tensor))
    }

    /// One value for all, with a scale of 1 for each block. The scales stand in the type.
    fn block_scaled(&self, tensor: &Tensor, value: &str) -> String {
        let (element, ty) = (&self.model[tensor.element], self.ty(tensor));
        let stem = ty.trim_end_matches('>');
        let stored = stem.rsplit(':').next().unwrap_or(stem);
        let is_float =
            |ty: &Type| ty.class == TypeClass::Float && ty.mlir.iter().any(|one| one == stored);
        let value = match self.model.types.iter().any(is_float) {
            true if value.contains('.') => format!("{value} : {stored}"),
            true => format!("{value}.0 : {stored}"),
            false => format!("{value} : i{}", element.bits),
        };
        let blocks = (tensor.count().unwrap_or(0) / i64::from(element.block)).clamp(1, 1 << 16);
        format!("dense<{stem}, {{{}}}>> : {value}>", vec!["1.0"; blocks as usize].join(", "))
    }

    /// The values of a list in full, and those of a tensor as the case has them.
    fn literals(&self, tensor: &Tensor) -> Vec<String> {
        let values = tensor.values.as_deref().unwrap_or(&[Number::Int(0)]);
        values.iter().map(|value| literal(*value, &self.model[tensor.element])).collect()
    }

    fn types<'t>(&self, tensors: impl IntoIterator<Item = &'t Tensor>) -> String {
        Vec::from_iter(tensors.into_iter().map(|one| self.ty(one))).join(", ")
    }

    fn ty(&self, tensor: &Tensor) -> String {
        if self.model[tensor.element].class == TypeClass::Shape {
            return format!("!tosa.shape<{}>", tensor.count().unwrap_or(0));
        }
        let size = |size: &Option<i64>| size.map_or("?x".into(), |size| format!("{size}x"));
        let dims: String = tensor.dims.iter().map(size).collect();
        format!("tensor<{dims}{}>", self.spelling(tensor.element))
    }

    fn spelling(&self, id: TypeId) -> String {
        without_directives(self.model[id].mlir.first().unwrap_or(&self.model[id].name))
    }
}

/// As in `[[1, 2], [3, 4]]`.
fn nested(literals: &[String], dims: &[Option<i64>]) -> String {
    let Some((size, inner)) = dims.split_first() else { return literals.concat() };
    let rows = literals.chunks((literals.len() / size.unwrap_or(1).max(1) as usize).max(1));
    format!("[{}]", Vec::from_iter(rows.map(|row| nested(row, inner))).join(", "))
}

/// MLIR wants a point in a float, and the bits of one that is not finite.
fn literal(number: Number, ty: &Type) -> String {
    match (number, ty.class) {
        (Number::Int(value), TypeClass::Float) => format!("{value}.0"),
        (Number::Int(value), TypeClass::Bool) => (value != 0).to_string(),
        (Number::Int(value), _) => value.to_string(),
        (Number::Float(value), _) if value.is_finite() && value.fract() == 0.0 => {
            format!("{value:.1}")
        }
        (Number::Float(value), _) if value.is_finite() => value.to_string(),
        (Number::Float(value), _) => {
            let sign = 1u64 << (ty.bits - 1);
            let fraction = if value.is_nan() { 0 } else { (sign - 1) >> ty.exponent_bits.min(63) };
            format!("0x{:X}", (sign - 1 - fraction) | if value < 0.0 { sign } else { 0 })
        }
    }
}

/// A string literal.
fn quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii() && c != '"' && c != '\\';
    format!("\"{}\"", without_directives(&escaped(text, is_plain)))
}

/// Text from the TOML that no tool will take for a command. lit, the splitter and the verifier of
/// diagnostics find their keywords anywhere in a line, even in a string, so the last character of
/// each is escaped, as are control characters.
pub fn without_directives(text: &str) -> String {
    const KEYWORDS: [&str; 8] =
        ["//", "expected-", "RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "RETRIES:", "DEFINE:"];
    KEYWORDS.iter().fold(escaped(text, |c| !c.is_control()), |text, keyword| {
        let (stem, last) = keyword.split_at(keyword.len() - 1);
        text.replace(keyword, &format!("{stem}{}", escaped(last, |_| false)))
    })
}

/// MLIR escapes a byte as two hexadecimal digits.
fn escaped(text: &str, is_plain: impl Fn(char) -> bool) -> String {
    let character = |c: char| match is_plain(c) {
        true => c.to_string(),
        false => c.to_string().bytes().map(|byte| format!("\\{byte:02X}")).collect(),
    };
    text.chars().map(character).collect()
}
