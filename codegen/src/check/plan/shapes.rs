//! Shapes: a new name binds a dimension, and anything else is compared with it.

use std::collections::{BTreeMap, BTreeSet};

use super::{PlanBuilder, argument, claim};
use crate::check::names::Namespace;
use crate::check::signature::patterns;
use crate::language::{Scope, Sort, Syntax, Typed};
use crate::model::{
    Expr, Function, Message, OfList, OfNumber, OfTensor, OfTensors, Part, Shape, Step,
};
use crate::syntax::{self, Code, Item, OperatorFile, Spanned, Text};

/// One dimension of an argument, or its whole shape, and what was written for it.
pub struct Place {
    argument: String,
    operand: Expr,
    axis: Option<usize>,
    written: Code,
}

/// The places of the inputs and the attributes, and those of the outputs.
pub fn places(plan: &PlanBuilder<'_>, index: usize, file: &OperatorFile) -> [Vec<Place>; 2] {
    let operator = &plan.checker.model.operators[index];
    let inputs = file.inputs.iter().zip(operator.inputs.iter().map(|one| &one.shapes[..]));
    let attributes =
        file.attributes.iter().zip(operator.attributes.iter().map(|one| one.shape.as_slice()));
    let outputs = file.outputs.iter().zip(operator.outputs.iter().map(|one| &one.shapes[..]));
    let of = |((name, written), shapes)| places_of(plan, name, written, shapes);
    [inputs.chain(attributes).flat_map(of).collect(), outputs.flat_map(of).collect()]
}

fn places_of(
    plan: &PlanBuilder<'_>,
    name: &Text,
    written: &syntax::Argument,
    shapes: &[Shape],
) -> Vec<Place> {
    let mut places = Vec::new();
    for (position, (pattern, shape)) in patterns(written).iter().zip(shapes).enumerate() {
        let mut operand = argument(plan, name);
        if !written.shapes.is_empty() {
            operand = operand.call(OfTensors::At, [Expr::Int(position as i64)]);
        }
        let items = Item::one_or_many(pattern).iter().zip(shape.expressions()).enumerate();
        let demands = items.filter(|(_, (_, expression))| expression.as_name() != Some("_"));
        places.extend(demands.map(|(axis, (item, expression))| Place {
            argument: name.to_string(),
            operand: operand.clone(),
            axis: matches!(shape, Shape::Dimensions(_)).then_some(axis),
            written: Spanned::new(item.span(), expression.clone()),
        }));
    }
    places
}

impl Place {
    /// The name that was written, if nothing else was.
    fn symbol(&self) -> Option<Text> {
        Some(Spanned::new(self.written.span(), self.written.get_ref().as_name()?.to_owned()))
    }

    fn actual(&self) -> Typed {
        let operand = self.operand.clone();
        match self.axis {
            Some(axis) => Sort::Number.of(operand.call(OfTensor::Dim, [Expr::Int(axis as i64)])),
            None => Sort::List.of(operand.call(OfTensor::Shape, [])),
        }
    }

    /// If its symbol is bound and turns out unknown, later steps take the size that stands here.
    pub fn complete_symbol(&self, plan: &mut PlanBuilder<'_>) {
        let (Some(symbol), Typed { expr: actual, sort }) = (self.symbol(), self.actual()) else {
            return;
        };
        if let Some(bound) = plan.scope().get(symbol.get_ref()).filter(|one| one.sort == sort) {
            let or: Function =
                if sort == Sort::List { OfList::Or.into() } else { OfNumber::Or.into() };
            plan.assign(&symbol, sort.of(bound.expr.call(or, [actual])));
        }
    }
}

/// The symbols that one operator's shapes bind.
pub struct Shapes<'a> {
    file: &'a OperatorFile,
    taken: Namespace,
    /// By symbol, the argument whose shape bound it.
    binders: BTreeMap<String, String>,
}

impl<'a> Shapes<'a> {
    pub fn new(file: &'a OperatorFile, taken: Namespace) -> Self {
        Self { file, taken, binders: BTreeMap::new() }
    }

    /// Settles the places that hold a plain symbol or a number. Returns those that need computing.
    pub fn bind(&mut self, plan: &mut PlanBuilder<'_>, places: Vec<Place>) -> Vec<Place> {
        let is_plain = |place: &Place| match place.written.get_ref().tree().map(|one| &one.syntax) {
            Some(Syntax::Name(symbol)) => !self.file.equations.contains_key(&**symbol),
            syntax => matches!(syntax, Some(Syntax::Int(_))),
        };
        let (plain, computed): (Vec<Place>, Vec<Place>) = places.into_iter().partition(is_plain);
        plain.iter().for_each(|place| self.unify(plan, place));
        computed
    }

    /// The symbols that the outputs bind, and the equations that mention those.
    pub fn late_symbols(&self, plan: &PlanBuilder<'_>, outputs: &[Place]) -> BTreeSet<String> {
        let symbols = outputs.iter().filter_map(Place::symbol).map(Text::into_inner);
        let mut late = BTreeSet::from_iter(symbols.filter(|one| !plan.scope().contains(one)));
        while let Some((name, _)) = self.file.equations.iter().find(|(name, value)| {
            !late.contains(name.get_ref()) && value.get_ref().names().any(|one| late.contains(one))
        }) {
            late.insert(name.to_string());
        }
        late
    }

    /// Binds the place's symbol if that is new, and otherwise adds a step that compares.
    pub fn unify(&mut self, plan: &mut PlanBuilder<'_>, place: &Place) {
        let actual = place.actual();
        let is_new = |symbol: &Text| {
            !plan.scope().contains(symbol.get_ref()) && !self.file.equations.contains_key(symbol)
        };
        if let Some(symbol) = place.symbol().filter(is_new) {
            self.binders.insert(symbol.to_string(), place.argument.clone());
            plan.expect_use(&symbol);
            claim(plan, &mut self.taken, &symbol);
            return plan.assign(&symbol, actual);
        }
        let Some(Typed { expr: expected, .. }) = plan.expression(&place.written, Some(actual.sort))
        else {
            return;
        };
        let (operand, origin) = (place.operand.clone(), self.origin(plan.scope(), place));
        plan.push(match place.axis {
            Some(axis) => Step::Dimension { operand, axis, expected, origin },
            None => Step::Shape { operand, expected, origin },
        });
        place.complete_symbol(plan);
    }

    /// The end of the message about a wrong dimension: where the right one comes from.
    fn origin(&self, scope: &Scope, place: &Place) -> Message {
        let symbol = place.written.get_ref().as_name();
        if let Some((symbol, binder)) = symbol.and_then(|one| self.binders.get_key_value(one)) {
            return vec![Part::Text(format!(": {symbol}, as in {binder}"))];
        }
        let equation = symbol.and_then(|symbol| self.file.equations.get(symbol));
        let formula = equation.unwrap_or(&place.written).get_ref();
        // A formula with a closure is a program, which would not help a model's author.
        let has_closure = (formula.tree())
            .is_some_and(|tree| tree.any(&|node| matches!(node.syntax, Syntax::Closure(..))));
        let (mut seen, mut parts) = (BTreeSet::new(), Vec::new());
        for name in formula.names().filter(|name| seen.insert(*name)) {
            if let Some(shown) = scope.get(name).and_then(Typed::shown) {
                let lead = match (parts.is_empty(), has_closure) {
                    (true, false) => ", with",
                    (true, true) => ", given",
                    (false, _) => ",",
                };
                parts.extend([Part::Text(format!("{lead} {name} = ")), shown]);
            }
        }
        match symbol {
            _ if has_closure => {}
            Some(symbol) if equation.is_some() => {
                parts.insert(0, Part::Text(format!(": {symbol} = {formula}")))
            }
            Some(symbol) => return vec![Part::Text(format!(": {symbol}"))],
            None if !parts.is_empty() => parts.insert(0, Part::Text(format!(": {formula}"))),
            None => {}
        }
        parts
    }
}
