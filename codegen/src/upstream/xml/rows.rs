//! Expands `<typesupport>` into rows. It shares no code with the expansion of the TOML's tuples.

use std::collections::{BTreeMap, BTreeSet};

use super::bounds::MOST_ROWS;
use super::catalog::{feature, is_feature, version_added};
use super::{Element, Read, Types};
use crate::upstream::common::{ABSENT, CommonSpec, Names, Requirement, Row, Tuple};

/// Stands for the extensions that a row's types imply.
const DEDUCED: &str = "DEDUCE-EXT";

/// The type table of one operator.
pub struct Table<'a> {
    pub variables: &'a [String],
    pub spec: &'a CommonSpec,
    pub types: &'a Types,
}

/// What a variable takes.
enum Binding<'a> {
    EachOf(Vec<&'a str>),
    SameAs(&'a str),
    ElementOf(&'a str),
}

type Bindings<'a> = BTreeMap<&'a str, Binding<'a>>;

/// One `<op_profile>`.
struct OpProfile {
    names: Names,
    is_deduced: bool,
}

impl<'a> Table<'a> {
    pub fn rows(&self, operator: Element<'a>, room: &mut usize) -> Read<BTreeSet<Row>> {
        let mut rows = BTreeSet::new();
        for support in operator.some_children("typesupport")? {
            let since = version_added(support)?;
            let alternatives = support
                .some_children("op_profile")?
                .into_iter()
                .map(|alternative| self.op_profile(alternative));
            let alternatives = alternatives.collect::<Read<Vec<OpProfile>>>()?;
            let bindings = self.bindings(support)?;
            *room =
                room.checked_sub(size(&bindings).saturating_mul(alternatives.len())).ok_or_else(
                    || support.fault(format!("the file expands to more than {MOST_ROWS} rows")),
                )?;
            for tuple in self.tuples(support, &bindings)? {
                let alternatives =
                    alternatives.iter().map(|alternative| self.needs(support, alternative, &tuple));
                let requirement = Requirement(alternatives.collect::<Read<_>>()?);
                rows.insert(Row { tuple, since, requirement });
            }
        }
        Ok(rows)
    }

    fn op_profile(&self, element: Element<'_>) -> Read<OpProfile> {
        let others = ["and_name", "and_name2"].into_iter().filter_map(|key| element.optional(key));
        let (deduced, named): (Vec<&str>, Vec<&str>) =
            others.chain([element.attribute("name")?]).partition(|name| *name == DEDUCED);
        let names = named.into_iter().map(|name| feature(element, name, self.spec, self.types));
        Ok(OpProfile { names: names.collect::<Read<_>>()?, is_deduced: !deduced.is_empty() })
    }

    fn needs(&self, support: Element<'_>, alternative: &OpProfile, tuple: &Tuple) -> Read<Names> {
        let mut needs = alternative.names.clone();
        if alternative.is_deduced {
            needs.extend(self.types.implied_by(tuple.values()));
        }
        if needs.is_empty() {
            needs.extend(self.types.fallback.clone());
        }
        match needs.iter().find(|name| !is_feature(name, self.spec)) {
            Some(name) => Err(support.fault(format!(
                "{DEDUCED} gives `{name}`, which is not declared; if it has a new name, rename it \
                 in the TOML and give it `formerly`"
            ))),
            None => Ok(needs),
        }
    }

    /// One for each variable.
    fn bindings(&self, support: Element<'a>) -> Read<Bindings<'a>> {
        let is_variable = |name: &str| self.variables.iter().any(|variable| variable == name);
        let mut bindings = Bindings::new();
        for (name, text) in support.other_attributes() {
            if !is_variable(name) {
                return Err(support.unknown("attribute", name));
            }
            bindings.insert(name, Binding::EachOf(vec![self.cell(support, name, text)?]));
        }
        let sets = self.sets(support)?;
        for element in support.children("type_bind") {
            let name = element.attribute("type")?;
            if !is_variable(name) {
                return Err(element.unknown("type variable", name));
            }
            element.first(name, bindings.insert(name, binding(element, &sets)?))?;
        }
        match self.variables.iter().find(|name| !bindings.contains_key(name.as_str())) {
            Some(name) => Err(support.fault(format!("<typesupport> gives no type for `{name}`"))),
            None => Ok(bindings),
        }
    }

    /// A variable whose name lacks the `_t` is a size.
    fn cell(&self, support: Element<'_>, variable: &str, text: &'a str) -> Read<&'a str> {
        if !variable.ends_with("_t") {
            let is_size = text.parse::<u32>().is_ok_and(|size| size.to_string() == text);
            return is_size.then_some(text).ok_or_else(|| support.unknown("size", text));
        }
        let absent = (text == ABSENT).then_some(text);
        absent.or(self.types.named(text)).ok_or_else(|| support.unknown_type(text))
    }

    fn sets(&self, support: Element<'a>) -> Read<BTreeMap<&'a str, Vec<&'a str>>> {
        let mut sets = BTreeMap::new();
        for element in support.children("type_set") {
            let mut members = BTreeSet::new();
            for text in element.attribute("values")?.split_whitespace() {
                match self.types.family(text) {
                    family if family.is_empty() => {
                        return Err(element.unknown_type(text));
                    }
                    family => members.extend(family),
                }
            }
            if members.is_empty() {
                return Err(element.fault("<type_set> has no values"));
            }
            let name = element.attribute("name")?;
            element.first(name, sets.insert(name, Vec::from_iter(members)))?;
        }
        Ok(sets)
    }

    fn tuples(&self, support: Element<'_>, bindings: &Bindings<'a>) -> Read<Vec<Tuple>> {
        let mut choices = vec![BTreeMap::new()];
        for (name, binding) in bindings {
            let Binding::EachOf(types) = binding else { continue };
            let widen = |choice: &BTreeMap<&'a str, &'a str>, ty: &'a str| {
                choice.clone().into_iter().chain([(*name, ty)]).collect()
            };
            choices =
                choices.iter().flat_map(|one| types.iter().map(|ty| widen(one, ty))).collect();
        }
        let complete = |choice: &BTreeMap<&str, &'a str>| {
            let cell = |name: &String| match self.resolve(name, bindings, choice, bindings.len()) {
                Some(ty) => Ok((name.clone(), ty.to_owned())),
                None => {
                    Err(support.fault(format!("`{name}` is derived from itself or from nothing")))
                }
            };
            self.variables.iter().map(cell).collect()
        };
        choices.iter().map(complete).collect()
    }

    /// Follows derived variables to a chosen one, in fewer than `steps` steps.
    fn resolve(
        &self,
        name: &str,
        bindings: &Bindings<'_>,
        choice: &BTreeMap<&str, &'a str>,
        steps: usize,
    ) -> Option<&'a str> {
        let follow = |source| self.resolve(source, bindings, choice, steps.checked_sub(1)?);
        match bindings.get(name)? {
            Binding::EachOf(_) => choice.get(name).copied(),
            Binding::SameAs(source) => follow(source),
            Binding::ElementOf(source) => follow(source).map(|ty| self.types.element_of(ty)),
        }
    }
}

fn binding<'a>(element: Element<'a>, sets: &BTreeMap<&str, Vec<&'a str>>) -> Read<Binding<'a>> {
    let set = element.attribute("set")?;
    let members = sets.get(set).ok_or_else(|| element.unknown("type set", set))?;
    match (element.optional("same_as"), element.optional("access_elem_type")) {
        (None, None) => Ok(Binding::EachOf(members.clone())),
        (Some(source), None) => Ok(Binding::SameAs(source)),
        (None, Some(source)) => Ok(Binding::ElementOf(source)),
        _ => Err(element.fault("<type_bind> has both `same_as` and `access_elem_type`")),
    }
}

/// How many tuples they give.
fn size(bindings: &Bindings<'_>) -> usize {
    let choices = bindings.values().map(|binding| match binding {
        Binding::EachOf(types) => types.len(),
        Binding::SameAs(_) | Binding::ElementOf(_) => 1,
    });
    choices.fold(1, usize::saturating_mul)
}
