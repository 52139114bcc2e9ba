//! Writes one example as MLIR in the generic form.

use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Model, Operator, Presence, Shape,
    TypeClass, TypeId,
};
use crate::source::Span;
use crate::syntax::{Example, Item, Spanned};

/// Bounds `nesting` and each `N * item`.
const MOST_REPEATS: usize = 300;
/// Bounds their product.
const MOST_VALUES: usize = 2048;

type Written<T = String> = Result<T, (Option<Span>, String)>;

pub fn function(model: &Model, operator: &Operator, example: &Example, prelude: &str) -> Written {
    let (parameters, body) = write(model, operator, example)?;
    Ok(format!("{prelude}func.func @main({}) {{\n{body}  return\n}}\n", parameters.join(", ")))
}

/// An operation that has no operands, to stand outside any function.
pub fn operation(model: &Model, operator: &Operator, example: &Example) -> Written {
    Ok(write(model, operator, example)?.1.trim_start().to_owned())
}

fn write(model: &Model, operator: &Operator, example: &Example) -> Written<(Vec<String>, String)> {
    let types = match example.get("types") {
        Some(tuple) => Item::one_or_many(tuple)
            .iter()
            .map(|name| type_named(model, name))
            .collect::<Written<_>>()?,
        None => operator
            .rows
            .first()
            .map(|row| row.types.iter().flatten().copied().collect())
            .unwrap_or_default(),
    };
    let mut writer = Writer { model, operator, example, types, parameters: Vec::new(), count: 0 };
    let nesting = example.get("nesting").map(|depth| repeats(depth, &text(depth)?)).transpose()?;
    let body = writer.operation(nesting.unwrap_or(0), true)?;
    Ok((writer.parameters, body))
}

/// A tensor or a shape.
struct Value {
    ty: String,
    /// The `dense<...>` attribute, if it is constant.
    dense: Option<String>,
}

struct Writer<'a> {
    model: &'a Model,
    operator: &'a Operator,
    example: &'a Example,
    types: Vec<TypeId>,
    parameters: Vec<String>,
    count: usize,
}

impl Writer<'_> {
    /// The operation, with `nesting` more copies of it inside its first graph.
    fn operation(&mut self, nesting: usize, is_outermost: bool) -> Written {
        if self.count > MOST_VALUES {
            return Err((None, format!("nesting may define {MOST_VALUES} values in all")));
        }
        let mut lines = String::new();
        let (mut operands, mut operand_types, mut result_types) =
            (Vec::new(), Vec::new(), Vec::new());
        for input in &self.operator.inputs {
            for value in self.values(input)? {
                operands.push(self.define(&value, is_outermost, &mut lines));
                operand_types.push(value.ty);
            }
        }
        for output in &self.operator.outputs {
            result_types.extend(self.values(output)?.into_iter().map(|value| value.ty));
        }
        let (mut attributes, mut regions) = (Vec::new(), Vec::new());
        for attribute in &self.operator.attributes {
            match (attribute.kind, self.example.get(attribute.name.as_str())) {
                (AttributeKind::Graph { .. }, Some(item)) => {
                    regions.push(self.region(item, if regions.is_empty() { nesting } else { 0 })?)
                }
                (AttributeKind::Type(_, variable), None) => attributes.push(format!(
                    "{} = {}",
                    attribute.name,
                    self.spelling(self.variable(variable)?)
                )),
                (_, Some(item)) => attributes.push(format!(
                    "{} = {}",
                    attribute.name,
                    self.attribute(attribute, item)?
                )),
                (_, None) if attribute.presence == Presence::Required => {
                    return Err((None, format!("`{}` has no value", attribute.name)));
                }
                (_, None) => {}
            }
        }
        let results = match result_types.len() {
            0 => String::new(),
            count => format!("{}:{count} = ", self.fresh_name()),
        };
        let regions =
            if regions.is_empty() { String::new() } else { format!(" ({})", regions.join(", ")) };
        // MLIR refuses even empty properties on an operation that has none.
        let properties = if attributes.is_empty() {
            String::new()
        } else {
            format!(" <{{{}}}>", attributes.join(", "))
        };
        let (name, operands) = (&self.operator.name, operands.join(", "));
        let signature = format!("({}) -> ({})", operand_types.join(", "), result_types.join(", "));
        Ok(format!(
            "{lines}  {results}\"tosa.{name}\"({operands}){properties}{regions} : {signature}\n"
        ))
    }

    fn fresh_name(&mut self) -> String {
        self.count += 1;
        format!("%v{}", self.count)
    }

    /// Inside a graph, which cannot see the function's parameters, everything is a constant.
    fn define(&mut self, value: &Value, may_be_parameter: bool, lines: &mut String) -> String {
        let (name, ty) = (self.fresh_name(), &value.ty);
        // The examples are MLIR, whose constants are these two operations.
        let operator = if ty.starts_with('!') { "const_shape" } else { "const" };
        match &value.dense {
            None if may_be_parameter => self.parameters.push(format!("{name}: {ty}")),
            dense => {
                let dense = dense.clone().unwrap_or_else(|| format!("dense<0> : {ty}"));
                *lines += &format!(
                    "  {name} = \"tosa.{operator}\"() <{{values = {dense}}}> : () -> {ty}\n"
                );
            }
        }
        name
    }

    /// From `"2xi32, 3xi32 -> bool"`.
    fn region(&mut self, item: &Spanned<Item>, nesting: usize) -> Written {
        let signature = text(item)?;
        let (takes, yields) = signature
            .split_once("->")
            .ok_or_else(|| problem(item, "a graph is written `inputs -> outputs`"))?;
        let [takes, yields] = [takes, yields].map(|side| {
            let texts = side.split(',').map(str::trim).filter(|text| !text.is_empty());
            let texts = texts
                .map(|text| repeated(item, text))
                .collect::<Written<Vec<Vec<&str>>>>()?
                .concat();
            texts
                .into_iter()
                .map(|text| self.tensor(item, text, ArgumentType::Any))
                .collect::<Written<Vec<Value>>>()
        });
        let parameters: Vec<String> =
            takes?.iter().map(|value| format!("{}: {}", self.fresh_name(), value.ty)).collect();
        let mut lines =
            if nesting > 0 { self.operation(nesting - 1, false)? } else { String::new() };
        let (names, types): (Vec<String>, Vec<String>) = yields?
            .into_iter()
            .map(|value| (self.define(&value, false, &mut lines), value.ty))
            .unzip();
        Ok(format!(
            "{{\n  ^bb0({}):\n{lines}  \"tosa.yield\"({}) : ({}) -> ()\n  }}",
            parameters.join(", "),
            names.join(", "),
            types.join(", ")
        ))
    }

    fn values(&self, argument: &Argument) -> Written<Vec<Value>> {
        let Some(item) = self.example.get(argument.name.as_str()) else {
            let is_scalar = argument.shapes == [Shape::Dimensions(vec!["1".into()])];
            let zero = Spanned::new(0..0, Item::Int(0));
            return if argument.presence != Presence::Required {
                Ok(Vec::new())
            } else if is_scalar {
                Ok(vec![self.value(&zero, argument.ty)?])
            } else {
                Err((None, format!("`{}` has no value", argument.name)))
            };
        };
        match (argument.arity, item.get_ref()) {
            (Arity::One, _) => Ok(vec![self.value(item, argument.ty)?]),
            (_, Item::Text(text)) => {
                let one = |text: &str| {
                    self.value(&Spanned::new(item.span(), Item::Text(text.to_owned())), argument.ty)
                };
                repeated(item, text)?.into_iter().map(one).collect()
            }
            _ => Item::one_or_many(item)
                .iter()
                .enumerate()
                .map(|(position, item)| match argument.arity {
                    Arity::WithScale(variable) if position > 0 => {
                        self.value(item, ArgumentType::Variable(variable))
                    }
                    _ => self.value(item, argument.ty),
                })
                .collect(),
        }
    }

    fn value(&self, item: &Spanned<Item>, ty: ArgumentType) -> Written<Value> {
        if ty == ArgumentType::Shape {
            let elements = elements(item)?;
            let literal = if elements.is_empty() {
                String::new()
            } else {
                format!("[{}]", elements.join(", "))
            };
            let dense = format!("dense<{literal}> : tensor<{}xindex>", elements.len());
            return Ok(Value {
                ty: format!("!tosa.shape<{}>", elements.len()),
                dense: Some(dense),
            });
        }
        match item.get_ref() {
            Item::Text(text) => self.tensor(item, text, ty),
            _ => self.tensor(item, &format!("1 = {}", text(item)?), ty),
        }
    }

    /// From `2x3`, `2x3xi32`, `scalar` or `i32`, then perhaps `= values`.
    fn tensor(&self, item: &Spanned<Item>, text: &str, ty: ArgumentType) -> Written<Value> {
        let (mut rest, data) = text
            .split_once('=')
            .map_or((text.trim(), None), |(shape, data)| (shape.trim(), Some(data.trim())));
        let mut dimensions = String::new();
        while rest.starts_with(|c: char| c.is_ascii_digit() || c == '?') {
            let (size, after) = rest.split_once('x').unwrap_or((rest, ""));
            dimensions += &format!("{size}x");
            rest = after;
        }
        let element = match (rest, ty) {
            ("" | "scalar", ArgumentType::Variable(variable)) => self.variable(variable)?,
            ("" | "scalar", ArgumentType::Fixed(id)) => id,
            _ => type_named(self.model, &Spanned::new(item.span(), Item::Text(rest.to_owned())))?,
        };
        let ty = format!("tensor<{dimensions}{}>", self.spelling(element));
        Ok(Value {
            dense: data.map(|data| format!("dense<{}> : {ty}", self.literal(data, element))),
            ty,
        })
    }

    fn attribute(&self, attribute: &Attribute, item: &Spanned<Item>) -> Written {
        Ok(match attribute.kind {
            AttributeKind::Text => format!("{:?}", text(item)?),
            AttributeKind::Enum(id) => format!("#tosa.{}<{}>", self.model[id].name, text(item)?),
            AttributeKind::Number(ArgumentType::Fixed(id)) => {
                format!("{} : {}", text(item)?, self.spelling(id))
            }
            AttributeKind::Number(ArgumentType::Variable(variable)) => {
                let id = self.variable(variable)?;
                format!("{} : {}", self.literal(&text(item)?, id), self.spelling(id))
            }
            AttributeKind::Tensor(ArgumentType::Fixed(_), _) => {
                format!("array<i64: {}>", elements(item)?.join(", "))
            }
            AttributeKind::Tensor(ty, _) => self
                .value(item, ty)?
                .dense
                .ok_or_else(|| problem(item, "give its values, as in `2x3 = 0`"))?,
            _ => text(item)?,
        })
    }

    /// MLIR wants a point in a float.
    fn literal(&self, text: &str, ty: TypeId) -> String {
        let is_float = self.model[ty].class == TypeClass::Float;
        if is_float && text.parse::<i64>().is_ok() { format!("{text}.0") } else { text.to_owned() }
    }

    fn variable(&self, index: usize) -> Written<TypeId> {
        let variable = &self.operator.variables[index];
        let derived = || match variable.role {
            crate::model::Role::ElementOf(column) => {
                self.types.get(column).map(|id| self.model.element_of(*id))
            }
            _ => None,
        };
        self.types
            .get(index)
            .copied()
            .or_else(derived)
            .ok_or_else(|| (None, format!("`types` gives no `{}`", variable.name)))
    }

    fn spelling(&self, id: TypeId) -> &str {
        self.model[id].mlir.first().unwrap_or(&self.model[id].name)
    }
}

fn problem(item: &Spanned<Item>, message: &str) -> (Option<Span>, String) {
    (Some(item.span()), message.to_owned())
}

fn text(item: &Spanned<Item>) -> Written {
    match item.get_ref() {
        Item::Bool(value) => Ok(value.to_string()),
        Item::Int(value) => Ok(value.to_string()),
        Item::Float(value) => Ok(format!("{value:?}")),
        Item::Text(text) => Ok(text.clone()),
        Item::List(_) => Err(problem(item, "expected a single value")),
    }
}

/// From `[1, 2]` or `"16 * 1"`.
fn elements(item: &Spanned<Item>) -> Written<Vec<String>> {
    match item.get_ref() {
        Item::Text(text) => Ok(repeated(item, text)?.into_iter().map(str::to_owned).collect()),
        _ => Item::one_or_many(item).iter().map(text).collect(),
    }
}

/// `N * item` as N items.
fn repeated<'a>(item: &Spanned<Item>, text: &'a str) -> Written<Vec<&'a str>> {
    text.split_once('*')
        .map_or(Ok(vec![text]), |(count, one)| Ok(vec![one.trim(); repeats(item, count)?]))
}

fn repeats(item: &Spanned<Item>, count: &str) -> Written<usize> {
    let count = count.trim().parse().ok().filter(|count| *count <= MOST_REPEATS);
    count.ok_or_else(|| problem(item, &format!("expected a count of at most {MOST_REPEATS}")))
}

fn type_named(model: &Model, name: &Spanned<Item>) -> Written<TypeId> {
    let text = text(name)?;
    model.type_named(&text).ok_or_else(|| problem(name, &format!("unknown type `{text}`")))
}
