//! Reads the short forms of an example, such as `"2x3 = 0"`, into a case.

use crate::model::{
    Argument, ArgumentType, Arity, Attribute, AttributeKind, Case, Holder, Model, Number, Operator,
    Presence, Role, Setting, Shape, Tensor, Type, TypeClass, TypeId,
};
use crate::source::Span;
use crate::syntax::{Example, Item, Spanned};

/// Bounds `nesting` and each `N * item`.
pub const MOST_REPEATS: usize = 300;
/// Bounds their product.
const MOST_VALUES: usize = 2048;

type Read<T> = Result<T, (Option<Span>, String)>;

pub fn case(model: &Model, operator: &Operator, example: &Example) -> Read<Case> {
    let mut types = match example.get("types") {
        Some(tuple) => Item::one_or_many(tuple)
            .iter()
            .map(|name| type_named(model, name, &text(name)?).map(Some))
            .collect::<Read<_>>()?,
        None => operator.rows.first().map(|row| row.types.clone()).unwrap_or_default(),
    };
    types.resize(operator.variables.len(), None);
    for (index, variable) in operator.variables.iter().enumerate() {
        if let Role::ElementOf(column) = variable.role {
            types[index] = types[index].or(types[column].map(|id| model.element_of(id)));
        }
    }
    let reader = Reader { model, operator, example, types };
    let side = |arguments: &[Argument], holder: fn(usize) -> Holder| {
        let each = arguments.iter().enumerate();
        each.map(|(index, argument)| reader.argument(argument, holder(index))).collect::<Read<_>>()
    };
    let nesting = example.get("nesting").map(|depth| repeats(depth, &text(depth)?)).transpose()?;
    let mut case = Case {
        inputs: side(&operator.inputs, Holder::Input)?,
        outputs: side(&operator.outputs, Holder::Output)?,
        attributes: operator
            .attributes
            .iter()
            .map(|one| reader.setting(one))
            .collect::<Read<_>>()?,
        nesting: nesting.unwrap_or(0),
        types: reader.types,
    };
    if case.nesting * case.arguments().count() > MOST_VALUES {
        return Err((None, format!("nesting may define {MOST_VALUES} values in all")));
    }
    // A tensor that is written with a type of its own binds its variable.
    let written = Vec::from_iter(case.arguments().map(|(at, item, one)| (at, item, one.element)));
    for (holder, item, element) in written.into_iter().rev() {
        if let ArgumentType::Variable(variable) = operator.type_at(holder, item) {
            case.types[variable] = Some(element);
        }
    }
    Ok(case)
}

struct Reader<'a> {
    model: &'a Model,
    operator: &'a Operator,
    example: &'a Example,
    types: Vec<Option<TypeId>>,
}

impl Reader<'_> {
    fn argument(&self, argument: &Argument, holder: Holder) -> Read<Vec<Tensor>> {
        let ty = |item: usize| self.operator.type_at(holder, item);
        let Some(item) = self.example.get(argument.name.as_str()) else {
            return if argument.presence != Presence::Required {
                Ok(Vec::new())
            } else if argument.shapes.first().is_some_and(Shape::is_unit) {
                Ok(vec![self.value(&Spanned::new(0..0, Item::Int(0)), ty(0))?])
            } else {
                Err((None, format!("`{}` has no value", argument.name)))
            };
        };
        match (argument.arity, item.get_ref()) {
            (Arity::One, _) => Ok(vec![self.value(item, ty(0))?]),
            (_, Item::Text(text)) => {
                let one = |text: &str| Spanned::new(item.span(), Item::Text(text.to_owned()));
                repeated(item, text)?
                    .into_iter()
                    .map(|text| self.value(&one(text), ty(0)))
                    .collect()
            }
            _ => {
                let items = Item::one_or_many(item).iter().enumerate();
                items.map(|(position, item)| self.value(item, ty(position))).collect()
            }
        }
    }

    fn setting(&self, attribute: &Attribute) -> Read<Setting> {
        let given = self.example.get(attribute.name.as_str());
        let item = match (attribute.kind, given) {
            (AttributeKind::Type(_, variable), _) => {
                return self.element(ArgumentType::Variable(variable)).map(|_| Setting::Absent);
            }
            (_, Some(item)) => item,
            _ if attribute.presence != Presence::Required => return Ok(Setting::Absent),
            _ => return Err((None, format!("`{}` has no value", attribute.name))),
        };
        Ok(match attribute.kind {
            AttributeKind::Bool => Setting::Flag(
                text(item)?.parse().map_err(|_| problem(item, "expected `true` or `false`"))?,
            ),
            AttributeKind::Text | AttributeKind::Enum(_) | AttributeKind::Type(..) => {
                Setting::Word(text(item)?)
            }
            AttributeKind::Number(ty) => {
                Setting::Tensor(self.tensor(item, &format!("scalar = {}", text(item)?), ty)?)
            }
            AttributeKind::Tensor(ty @ ArgumentType::Fixed(_), _) => {
                Setting::Tensor(self.vector(item, ty)?)
            }
            AttributeKind::Tensor(ty, _) => Some(self.value(item, ty)?)
                .filter(|tensor| tensor.values.is_some())
                .map(Setting::Tensor)
                .ok_or_else(|| problem(item, "give its values, as in `2x3 = 0`"))?,
            AttributeKind::Graph { .. } => self.graph(item)?,
        })
    }

    /// From `"2xi32, 3xi32 -> bool"`.
    fn graph(&self, item: &Spanned<Item>) -> Read<Setting> {
        let signature = text(item)?;
        let (takes, yields) = signature
            .split_once("->")
            .ok_or_else(|| problem(item, "a graph is written `inputs -> outputs`"))?;
        let side = |side: &str| {
            let texts = side.split(',').map(str::trim).filter(|text| !text.is_empty());
            let texts = texts.map(|text| repeated(item, text)).collect::<Read<Vec<_>>>()?.concat();
            texts.iter().map(|text| self.tensor(item, text, ArgumentType::Any)).collect::<Read<_>>()
        };
        Ok(Setting::Graph { takes: side(takes)?, yields: side(yields)? })
    }

    fn value(&self, item: &Spanned<Item>, ty: ArgumentType) -> Read<Tensor> {
        match item.get_ref() {
            _ if ty == ArgumentType::Shape => self.vector(item, ty),
            Item::Text(text) => self.tensor(item, text, ty),
            _ => self.tensor(item, &format!("1 = {}", text(item)?), ty),
        }
    }

    /// From `[1, 2]` or `"16 * 1"`.
    fn vector(&self, item: &Spanned<Item>, ty: ArgumentType) -> Read<Tensor> {
        let texts = match item.get_ref() {
            Item::Text(text) => repeated(item, text)?.into_iter().map(str::to_owned).collect(),
            _ => Item::one_or_many(item).iter().map(text).collect::<Read<Vec<String>>>()?,
        };
        let element = self.element(ty)?;
        let values = texts.iter().map(|text| number(item, text, &self.model[element]));
        let values = Some(values.collect::<Read<_>>()?);
        Ok(Tensor { element, dims: vec![Some(texts.len() as i64)], values })
    }

    /// From `2x3`, `2x3xi32`, `scalar` or `i32`, then perhaps `= values`.
    fn tensor(&self, item: &Spanned<Item>, text: &str, ty: ArgumentType) -> Read<Tensor> {
        let (mut rest, data) =
            text.split_once('=').map_or((text.trim(), None), |(ty, data)| (ty.trim(), Some(data)));
        let mut dims = Vec::new();
        while rest.starts_with(|c: char| c.is_ascii_digit() || c == '?') {
            let (size, after) = rest.split_once('x').unwrap_or((rest, ""));
            let size = (size != "?").then(|| size.parse()).transpose();
            dims.push(size.map_err(|_| problem(item, "a dimension is a number or `?`"))?);
            rest = after;
        }
        let element = match (rest, ty) {
            ("" | "scalar", ArgumentType::Variable(_) | ArgumentType::Fixed(_)) => {
                self.element(ty)?
            }
            _ => type_named(self.model, item, rest)?,
        };
        let values = data.map(|data| {
            let texts = data.split(['[', ']', ',']).map(str::trim).filter(|text| !text.is_empty());
            texts.map(|text| number(item, text, &self.model[element])).collect::<Read<Vec<_>>>()
        });
        let tensor = Tensor { element, dims, values: values.transpose()? };
        match tensor.values.as_ref().map(Vec::len) {
            Some(count) if count != 1 && tensor.count() != Some(count as i64) => {
                Err(problem(item, "give one value, or one for each element"))
            }
            _ => Ok(tensor),
        }
    }

    fn element(&self, ty: ArgumentType) -> Read<TypeId> {
        match ty {
            ArgumentType::Fixed(id) => Ok(id),
            ArgumentType::Variable(index) => self.types[index].ok_or_else(|| {
                (None, format!("`types` gives no `{}`", self.operator.variables[index].name))
            }),
            ArgumentType::Shape | ArgumentType::Any => {
                let shape = self.model.types.iter().position(|ty| ty.class == TypeClass::Shape);
                shape.map(TypeId).ok_or((None, "no type is of class `shape`".into()))
            }
        }
    }
}

fn problem(item: &Spanned<Item>, message: &str) -> (Option<Span>, String) {
    (Some(item.span()), message.to_owned())
}

fn text(item: &Spanned<Item>) -> Read<String> {
    match item.get_ref() {
        Item::Bool(value) => Ok(value.to_string()),
        Item::Int(value) => Ok(value.to_string()),
        Item::Float(value) => Ok(format!("{value:?}")),
        Item::Text(text) => Ok(text.clone()),
        Item::List(_) => Err(problem(item, "expected a single value")),
    }
}

/// As in MLIR, a float in hexadecimal is its bits.
fn number(item: &Spanned<Item>, text: &str, ty: &Type) -> Read<Number> {
    let hexadecimal = text.strip_prefix("0x").and_then(|bits| u64::from_str_radix(bits, 16).ok());
    match (hexadecimal, text.parse::<bool>()) {
        (Some(bits), _) if ty.class == TypeClass::Float => Ok(Number::Float(float(bits, ty))),
        (Some(bits), _) => Ok(Number::Int(bits as i64)),
        (_, Ok(flag)) => Ok(Number::Int(flag.into())),
        _ => (text.parse().map(Number::Int))
            .or_else(|_| text.parse().map(Number::Float))
            .map_err(|_| problem(item, &format!("`{text}` is no number"))),
    }
}

fn float(bits: u64, ty: &Type) -> f64 {
    let exponent_bits = ty.exponent_bits.clamp(1, 30);
    let fraction_bits = ty.bits.saturating_sub(exponent_bits + 1);
    let (top, scale) = ((1 << exponent_bits) - 1, 1u64 << fraction_bits);
    let (exponent, fraction) = ((bits >> fraction_bits) as i32 & top, bits & (scale - 1));
    let magnitude = match fraction {
        0 if exponent == top && ty.infinity => f64::INFINITY,
        _ if exponent == top && ty.infinity => f64::NAN,
        _ => {
            let significand = fraction as f64 / scale as f64 + f64::from(exponent.min(1));
            significand * 2f64.powi(exponent.max(1) - top / 2)
        }
    };
    if bits >> (ty.bits - 1) & 1 == 1 { -magnitude } else { magnitude }
}

/// `N * item` as N items.
fn repeated<'a>(item: &Spanned<Item>, text: &'a str) -> Read<Vec<&'a str>> {
    text.split_once('*')
        .map_or(Ok(vec![text]), |(count, one)| Ok(vec![one.trim(); repeats(item, count)?]))
}

fn repeats(item: &Spanned<Item>, count: &str) -> Read<usize> {
    let count = count.trim().parse().ok().filter(|count| *count <= MOST_REPEATS);
    count.ok_or_else(|| problem(item, &format!("expected a count of at most {MOST_REPEATS}")))
}

fn type_named(model: &Model, item: &Spanned<Item>, name: &str) -> Read<TypeId> {
    model.type_named(name).ok_or_else(|| problem(item, &format!("unknown type `{name}`")))
}
