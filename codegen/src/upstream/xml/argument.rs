//! Reads one `<argument>`.

use super::catalog::feature;
use super::expression::{Translated, translate, word};
use super::{Element, Read, Types};
use crate::model::{Rank, TypeClass};
use crate::upstream::common::{ABSENT, Argument, Category, CommonSpec, Constant, Dimension, Shape};

/// What an argument is read against.
pub struct Signature<'a> {
    /// All the arguments of the operator.
    pub elements: &'a [Element<'a>],
    pub variables: &'a [String],
    pub spec: &'a CommonSpec,
    pub types: &'a Types,
}

/// What the `type` attribute tells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Scalar,
    Tensor,
    List,
}

impl<'a> Signature<'a> {
    /// Adds to `free` any type variable that it uses and the operator does not declare.
    pub fn argument(&self, element: Element<'_>, free: &mut Vec<String>) -> Read<Argument> {
        let name = element.name()?;
        let category = element.attribute("category")?;
        let category = Category::ALL
            .into_iter()
            .find(|known| known.name() == category)
            .ok_or_else(|| element.unknown("category", category))?;
        let (ty, form) = self.ty(element, free)?;
        let scale = element.optional("tensor-element-scale-type").filter(|ty| *ty != ABSENT);
        let rank = rank(element, &ty, form)?;
        let shape = self.shape(element, &name, form, rank)?;
        let argument = Argument {
            name,
            category,
            ty,
            list: form == Form::List,
            scale: scale.map(|scale| self.element_type(element, scale, free)).transpose()?,
            rank,
            holds: holds(element, &shape)?,
            shape,
            constant: Some(self.constant(element)?),
            optional: Some(element.optional("optional").is_some() && element.parsed("optional")?),
            since: None,
            corrected: Vec::new(),
        };
        match unknown_combination(&argument) {
            Some(what) => Err(element.fault(format!("the TOML has no form for {what}"))),
            None => Ok(argument),
        }
    }

    /// The first single input whose shape has this name.
    pub fn input_with(&self, shape: &str) -> Option<&'a str> {
        let first = self.first_with(shape)?;
        first.optional("name").filter(|_| first.optional("category") == Some("input"))
    }

    fn first_with(&self, shape: &str) -> Option<Element<'a>> {
        let tensors = self.elements.iter().filter(|one| one.optional("type") == Some("tensor_t"));
        tensors.copied().find(|one| one.optional("shape") == Some(shape))
    }

    fn ty(&self, element: Element<'_>, free: &mut Vec<String>) -> Read<(String, Form)> {
        let (outer, inner) =
            (element.attribute("type")?, element.attribute("tensor-element-type")?);
        let mut contents = || match inner {
            ABSENT => Ok("any".to_owned()),
            _ => self.element_type(element, inner, free),
        };
        let (ty, form) = match outer {
            "tensor_t" => return Ok((contents()?, Form::Tensor)),
            "tensor_list_t" => return Ok((contents()?, Form::List)),
            "shape_t" => ("shape", Form::Tensor),
            "shape_list_t" => ("shape", Form::List),
            "String" => ("string", Form::Scalar),
            "tosa_graph_t" => ("graph", Form::Scalar),
            _ => (self.scalar(outer).ok_or_else(|| element.unknown("type", outer))?, Form::Scalar),
        };
        if inner != ABSENT && contents()? != ty {
            return Err(element.fault(format!("a `{outer}` cannot have elements of `{inner}`")));
        }
        Ok((ty.to_owned(), form))
    }

    fn scalar<'t>(&'t self, text: &'t str) -> Option<&'t str> {
        let variable = self.variables.iter().any(|name| name == text).then_some(text);
        let stem = text.strip_suffix("_t").unwrap_or(text);
        let declared = self.spec.enums.contains_key(stem).then_some(stem);
        variable.or(declared).or(self.types.named(text))
    }

    fn element_type(
        &self,
        element: Element<'_>,
        text: &str,
        free: &mut Vec<String>,
    ) -> Read<String> {
        if let Some(name) = self.types.named(text) {
            let is_shape = self.types.all[name].class == TypeClass::Shape;
            return Ok(if is_shape { "shape" } else { name }.to_owned());
        }
        let name = element.identifier(text)?;
        if !self.variables.contains(&name) && !free.contains(&name) {
            // An element type has its width in its name, and must not pass for a variable.
            if !name.ends_with("_t") || name.contains(|c: char| c.is_ascii_digit()) {
                return Err(element.unknown_type(text));
            }
            free.push(name.clone());
        }
        Ok(name)
    }

    fn shape(
        &self,
        element: Element<'_>,
        name: &str,
        form: Form,
        rank: Option<Rank>,
    ) -> Read<Shape> {
        let text = element.attribute("shape")?;
        let unknown = || element.unknown("form of shape", text);
        if let Some(inside) = between(text, '[', ']') {
            let translated = inside.split(',').map(|one| translate(one, |of| self.input_with(of)));
            let translated: Vec<Translated> =
                translated.collect::<Option<_>>().ok_or_else(unknown)?;
            // A list of dimensions fixes the rank, so it cannot stand beside a wider range.
            let fits = form == Form::Tensor && rank == Some(Rank::Exactly(translated.len()));
            let dimensions = translated.into_iter().map(|one| match one {
                Translated::Known(text) if fits => Some(Dimension { text, synonym: None }),
                _ => None,
            });
            return Ok(dimensions.collect::<Option<_>>().map_or(Shape::Opaque, Shape::Dimensions));
        }
        let mut names = between(text, '(', ')').unwrap_or(text).split(',');
        if text != ABSENT && !names.all(|name| word(name).is_some()) {
            return Err(unknown());
        }
        let first = self.first_with(text).and_then(|first| first.optional("name"));
        Ok(match first {
            Some(first) if first != name && text != ABSENT && form == Form::Tensor => {
                Shape::Like(first.to_owned())
            }
            _ => Shape::Opaque,
        })
    }

    fn constant(&self, element: Element<'_>) -> Read<Constant> {
        let named = |profile: Element<'_>| {
            if profile.optional("and_name").or(profile.optional("and_name2")).is_some() {
                return Err(profile.fault("a demand for a constant cannot depend on two names"));
            }
            feature(profile, profile.attribute("name")?, self.spec, self.types)
        };
        let demand = element.optional_child("ctc")?;
        for profile in demand.iter().flat_map(|demand| demand.children("op_profile")) {
            named(profile)?;
        }
        match (demand, element.optional_child("ctc_remove")?) {
            (None, None) => Ok(Constant::No),
            (Some(_), None) => Ok(Constant::Yes),
            (Some(_), Some(lift)) => Ok(Constant::Unless(named(lift.child("op_profile")?)?)),
            (None, Some(lift)) => Err(lift.fault("<ctc_remove> has no <ctc> to lift")),
        }
    }
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.trim().strip_prefix(open)?.strip_suffix(close)
}

fn rank(argument: Element<'_>, ty: &str, form: Form) -> Read<Option<Rank>> {
    let Some(element) = argument.optional_child("rank")? else {
        return Ok((form != Form::Scalar).then_some(match ty {
            "shape" => Rank::Exactly(1),
            "any" => Rank::Any,
            _ => Rank::UpToLevel { min: 0, below_max: 0 },
        }));
    };
    let (min, max) = (element.parsed::<u8>("min")?.into(), element.attribute("max")?);
    let rank = rank_range(min, max).ok_or_else(|| element.unknown("max", max))?;
    match (form, rank) {
        (Form::Scalar, Rank::Exactly(0)) => Ok(None),
        (Form::Scalar, _) => Err(element.fault("only a tensor can have this rank")),
        _ if ty == "shape" && rank != Rank::Exactly(1) => Err(element.fault("a shape has rank 1")),
        _ => Ok(Some(rank)),
    }
}

fn rank_range(min: usize, max: &str) -> Option<Rank> {
    let Some(rest) = max.strip_prefix("MAX_RANK") else {
        let max = usize::from(max.parse::<u8>().ok()?);
        return (min <= max).then_some(if min == max {
            Rank::Exactly(min)
        } else {
            Rank::Between(min, max)
        });
    };
    let below_max: u8 = match rest.trim() {
        "" => 0,
        rest => rest.strip_prefix('-')?.trim().parse().ok()?,
    };
    Some(Rank::UpToLevel { min, below_max: below_max.into() })
}

/// Limits speak of a vector's elements by name, and only its description lists those in order.
fn holds(argument: Element<'_>, shape: &Shape) -> Read<Vec<String>> {
    let [length] = shape.dimensions() else { return Ok(Vec::new()) };
    let description =
        argument.optional_child("description")?.map(Element::text).unwrap_or_default();
    let lists = description.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    let mut lists = lists.filter_map(|(inside, _)| {
        let names = inside.split(',').map(|name| argument.identifier(name.trim()).ok());
        names.collect::<Option<Vec<String>>>()
    });
    Ok(lists.find(|names| names.len().to_string() == length.text.as_str()).unwrap_or_default())
}

fn unknown_combination(argument: &Argument) -> Option<&'static str> {
    let is_constant = argument.constant != Some(Constant::No);
    let is_lifted = matches!(argument.constant, Some(Constant::Unless(_)));
    match argument.category {
        _ if argument.scale.is_some() && !argument.list => Some("scales outside a list"),
        Category::Attribute if argument.list => Some("an attribute that is a list"),
        Category::Attribute if is_constant => Some("<ctc> on an attribute"),
        Category::Attribute => None,
        Category::Output if is_lifted => Some("<ctc_remove> on an output"),
        _ if argument.rank.is_none() => Some("an input or output that is no tensor or shape"),
        Category::Output if argument.optional == Some(true) => Some("an optional output"),
        _ if argument.optional == Some(true) && argument.list => Some("an optional list"),
        _ => None,
    }
}
