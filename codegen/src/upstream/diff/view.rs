//! One side of an operator, with its expressions in terms that the other side has too.
//!
//! A symbol that only this side has is replaced by what it stands for, and an argument that the
//! models in question cannot give by its default. What that leaves constant is folded.

use std::collections::{BTreeMap, BTreeSet};

use super::Side;
use super::implication::Terms;
use crate::language::{BinaryOp, Node, Syntax};
use crate::model::{
    ArgumentType, Arity, AttributeKind, Model, Operator, Presence, Shape, TypeClass, TypeId,
};
use crate::upstream::common::{self, Version};

/// Equations that each use the one before twice would otherwise grow without bound.
const MOST_NODES: usize = 512;

pub struct View<'a> {
    pub model: &'a Model,
    pub operator: &'a Operator,
    pub common: &'a common::Operator,
    /// The symbols that the other side lacks.
    definitions: BTreeMap<&'a str, Node>,
    /// The arguments that are left out.
    omitted: BTreeMap<&'a str, &'a Presence>,
    /// The names whose values may be floats.
    floats: BTreeSet<&'a str>,
}

impl<'a> View<'a> {
    /// The old and the new side, for models that the old side could take in a version up to
    /// `newest`. `None` unless both are TOML and have the operator.
    pub fn pair(
        old: &'a Side,
        new: &'a Side,
        name: &str,
        newest: Option<Version>,
    ) -> Option<[Self; 2]> {
        let mut views = [Self::of(old, name)?, Self::of(new, name)?];
        let known =
            views.each_ref().map(|view| BTreeSet::from_iter(view.definitions.keys().copied()));
        let old_arguments = views[0].common;
        for (view, others) in views.iter_mut().zip(known.iter().rev()) {
            view.definitions.retain(|name, _| !others.contains(name));
            let Operator { inputs, attributes, .. } = view.operator;
            let inputs = inputs.iter().map(|one| (&*one.name, &one.presence, one.since));
            let attributes = attributes.iter().map(|one| (&*one.name, &one.presence, one.since));
            for (name, presence, since) in inputs.chain(attributes) {
                let is_later = newest.is_some_and(|newest| view.model.number(since) > newest);
                if is_later || old_arguments.argument(name).is_none() {
                    view.omitted.insert(name, presence);
                }
            }
        }
        Some(views)
    }

    fn of(side: &'a Side, name: &str) -> Option<Self> {
        let (model, common) = (side.model.as_ref()?, side.spec.operators.get(name)?);
        let operator = model.operators.iter().find(|operator| operator.name == name)?;
        let (definitions, omitted, floats) = Default::default();
        let mut view = Self { model, operator, common, definitions, omitted, floats };
        view.definitions = view.symbols();
        view.find_floats();
        Some(view)
    }

    /// The shapes of each argument, in the order in which they bind symbols.
    pub fn shapes(&self) -> impl Iterator<Item = (&'a str, &'a [Shape])> + use<'a> {
        let Operator { inputs, attributes, outputs, .. } = self.operator;
        let attributes = attributes.iter().map(|one| (&*one.name, one.shape.as_slice()));
        let [inputs, outputs] =
            [inputs, outputs].map(|side| side.iter().map(|one| (&*one.name, &one.shapes[..])));
        inputs.chain(attributes).chain(outputs)
    }

    /// `dim(argument, axis)`, or `shape(argument)`.
    pub fn place(argument: &str, axis: Option<usize>) -> Node {
        let argument = Syntax::Name(argument.to_owned()).into();
        match axis {
            Some(axis) => Syntax::Call("dim".into(), vec![argument, int(axis as i64)]).into(),
            None => Syntax::Call("shape".into(), vec![argument]).into(),
        }
    }

    /// Whether `name` is a symbol that the other side lacks.
    pub fn inlines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// Its canonical form in common terms. `None` if that is too large.
    pub fn read(&self, expression: &Node) -> Option<Node> {
        let mut node = expression.canonical();
        self.expand(&mut node, &mut { MOST_NODES })?;
        Some(node.canonical())
    }

    /// What each equation, each name in `holds` and each symbol of a shape stands for.
    fn symbols(&self) -> BTreeMap<&'a str, Node> {
        let equations = self.operator.equations.iter();
        let mut symbols = BTreeMap::from_iter(
            equations.filter_map(|(name, value)| Some((&**name, value.tree()?.canonical()))),
        );
        for argument in &self.common.arguments {
            for (index, name) in argument.holds.iter().enumerate() {
                let list = Box::new(Syntax::Name(argument.name.clone()).into());
                symbols.insert(name, Syntax::Index(list, Box::new(int(index as i64))).into());
            }
        }
        let is_declared = |name: &str| {
            let mut others = self.operator.sizes.iter().chain(&self.model.limits);
            name == "_" || self.common.argument(name).is_some() || others.any(|one| one == name)
        };
        for (argument, shapes) in self.shapes() {
            let is_list = self.common.argument(argument).is_some_and(|one| one.list);
            for (position, shape) in shapes.iter().enumerate() {
                let owner = if is_list { &format!("{argument}[{position}]") } else { argument };
                for (axis, size) in shape.expressions().iter().enumerate() {
                    if let Some(name) = size.as_name().filter(|name| !is_declared(name)) {
                        let axis = matches!(shape, Shape::Dimensions(_)).then_some(axis);
                        symbols.entry(name).or_insert_with(|| Self::place(owner, axis));
                    }
                }
            }
        }
        symbols
    }

    fn find_floats(&mut self) {
        let (model, operator) = (self.model, self.operator);
        let is_float =
            |id: TypeId| matches!(model[id].class, TypeClass::Float | TypeClass::BlockScaled);
        let rows = operator.rows.iter().chain(operator.legacy.iter().flat_map(|one| &one.rows));
        let may_be_float = |ty: ArgumentType| match ty {
            ArgumentType::Variable(column) => rows
                .clone()
                .any(|row| row.types.get(column).is_none_or(|ty| ty.is_some_and(is_float))),
            ArgumentType::Fixed(id) => is_float(id),
            ArgumentType::Shape => false,
            ArgumentType::Any => true,
        };
        let operands = operator.inputs.iter().chain(&operator.outputs);
        let operands = operands.filter(|one| may_be_float(one.ty) || one.arity != Arity::One);
        let attributes = operator.attributes.iter().filter(|one| match one.kind {
            AttributeKind::Number(ty) | AttributeKind::Tensor(ty, _) => may_be_float(ty),
            kind => matches!(kind, AttributeKind::Graph { .. }),
        });
        self.floats.extend(["operands", "results"]);
        self.floats.extend(operands.map(|one| &*one.name).chain(attributes.map(|one| &*one.name)));
        while let Some((&name, _)) = (self.definitions.iter())
            .find(|(name, value)| !self.floats.contains(**name) && self.reads_floats(value))
        {
            self.floats.insert(name);
        }
    }

    fn reads_floats(&self, node: &Node) -> bool {
        match &node.syntax {
            Syntax::Name(name) => self.floats.contains(&**name),
            Syntax::Field(..) => true,
            Syntax::Call(name, _) if ["rank", "dim", "size", "shape", "len"].contains(&&**name) => {
                false
            }
            _ => node.children().into_iter().any(|child| self.reads_floats(child)),
        }
    }

    fn expand(&self, node: &mut Node, room: &mut usize) -> Option<()> {
        *room = room.checked_sub(1)?;
        if let Some(value) = node.as_name().and_then(|name| self.definitions.get(name)) {
            *node = value.clone();
            return self.expand(node, room);
        } else if let Some(value) = self.default_of(node) {
            *node = value.into();
        }
        node.children_mut().into_iter().try_for_each(|child| self.expand(child, room))?;
        if let Some(simpler) = folded(node) {
            *node = simpler;
        }
        Some(())
    }

    /// The value of a node that asks only about an argument that is left out.
    fn default_of(&self, node: &Node) -> Option<Syntax> {
        let presence = |node: &Node| self.omitted.get(node.as_name()?).copied();
        match &node.syntax {
            Syntax::Call(name, arguments) if name == "is_present" => {
                (*presence(arguments.first()?)? == Presence::Optional)
                    .then_some(Syntax::Truth(false))
            }
            Syntax::Binary(op @ (BinaryOp::Equal | BinaryOp::Unequal), left, right) => {
                let (Presence::DefaultName(default), value) = (presence(left)?, right.as_name()?)
                else {
                    return None;
                };
                let mut values = self.model.enums.iter().flat_map(|one| &one.values);
                let holds = (default == value) == (*op == BinaryOp::Equal);
                values.any(|one| one.name == value).then_some(Syntax::Truth(holds))
            }
            _ => match presence(node)? {
                Presence::DefaultInt(value) => Some(Syntax::Int(*value)),
                Presence::DefaultBool(value) => Some(Syntax::Truth(*value)),
                _ => None,
            },
        }
    }

    fn is_size(&self, term: &Node) -> bool {
        let is_tensor = |name: &str| {
            let mut operands = self.operator.inputs.iter().chain(&self.operator.outputs);
            operands.any(|one| one.name == name && one.ty != ArgumentType::Shape)
        };
        match &term.syntax {
            Syntax::Name(name) => self.shapes().filter(|(owner, _)| is_tensor(owner)).any(|(_, shapes)| {
                matches!(shapes, [Shape::Dimensions(sizes)] if sizes.iter().any(|one| one.as_name() == Some(name)))
            }),
            Syntax::Call(name, arguments) if name == "size" => {
                arguments.first().and_then(Node::as_name).is_some_and(is_tensor)
            }
            // An axis that the tensor may lack would make it undefined.
            Syntax::Call(name, arguments) if name == "dim" => {
                self.shapes().filter(|(owner, _)| is_tensor(owner)).any(|(owner, shapes)| {
                    let [Shape::Dimensions(sizes)] = shapes else { return false };
                    arguments.len() == 2 && (0..sizes.len()).any(|axis| *term == Self::place(owner, Some(axis)))
                })
            }
            _ => false,
        }
    }
}

/// What both sides agree on.
impl Terms for [&View<'_>; 2] {
    fn has_only_integers(&self, expression: &Node) -> bool {
        self.iter().all(|view| !view.reads_floats(expression))
    }

    fn is_size(&self, term: &Node) -> bool {
        self.iter().all(|view| view.is_size(term))
    }
}

fn int(value: i64) -> Node {
    Syntax::Int(value).into()
}

/// A simpler node with the same value, if its operands allow one.
fn folded(node: &Node) -> Option<Node> {
    use BinaryOp::*;
    use Syntax::{Int, Truth};
    let simpler = match &node.syntax {
        Syntax::Not(inner) => {
            let Truth(value) = inner.syntax else { return None };
            Truth(!value)
        }
        Syntax::If(parts) => {
            let Truth(condition) = parts[0].syntax else { return None };
            parts[if condition { 1 } else { 2 }].syntax.clone()
        }
        Syntax::Call(name, arguments) if name == "exact_div" || name == "ceil_div" => {
            let [dividend, Node { syntax: Int(1), .. }] = &arguments[..] else { return None };
            dividend.syntax.clone()
        }
        Syntax::Binary(op, left, right) => match (op, &left.syntax, &right.syntax) {
            (Add, Int(a), Int(b)) => Int(a.checked_add(*b)?),
            (Sub, Int(a), Int(b)) => Int(a.checked_sub(*b)?),
            (Mul, Int(a), Int(b)) => Int(a.checked_mul(*b)?),
            (Equal, Int(a), Int(b)) => Truth(a == b),
            (Unequal, Int(a), Int(b)) => Truth(a != b),
            (Below, Int(a), Int(b)) => Truth(a < b),
            (AtMost, Int(a), Int(b)) => Truth(a <= b),
            (Add | Sub, same, Int(0)) | (Add, Int(0), same) => same.clone(),
            (Mul | Div, same, Int(1)) | (Mul, Int(1), same) => same.clone(),
            (And, Truth(false), _) | (And, _, Truth(false)) => Truth(false),
            (Or, Truth(true), _) | (Or, _, Truth(true)) => Truth(true),
            (And | Or, Truth(_), same) | (And | Or, same, Truth(_)) => same.clone(),
            _ => return None,
        },
        _ => return None,
    };
    Some(simpler.into())
}
