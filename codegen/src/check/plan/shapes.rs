//! Shapes: a new name binds a dimension, and anything else is compared with it.

use std::collections::BTreeSet;

use super::Planner;
use crate::check::arguments::patterns;
use crate::language::{Sort, Typed, identifiers};
use crate::model::{Expr, Function, Message, OfList, OfNumber, OfTensor, OfTensors, Part, Step};
use crate::syntax::{self, Item, Text};

/// One dimension of an argument, or its whole shape, and what was written for it.
pub struct Place {
    argument: String,
    operand: Expr,
    axis: Option<usize>,
    text: Text,
}

impl Place {
    fn symbol(&self) -> Option<&str> {
        let text = self.text.get_ref();
        identifiers(text).next().filter(|name| name == text)
    }

    fn actual(&self) -> (Expr, Sort) {
        match self.axis {
            Some(axis) => {
                (self.operand.clone().call(OfTensor::Dim, [Expr::Int(axis as i64)]), Sort::Number)
            }
            None => (self.operand.clone().call(OfTensor::Shape, []), Sort::List),
        }
    }
}

impl Planner<'_> {
    pub(super) fn places<'a>(
        &self,
        arguments: impl Iterator<Item = (&'a Text, &'a syntax::Argument)>,
    ) -> Vec<Place> {
        let mut places = Vec::new();
        for (name, written) in arguments {
            for (position, pattern) in patterns(written).iter().enumerate() {
                let mut operand = self.local(name.get_ref());
                if !written.shapes.is_empty() {
                    operand = operand.call(OfTensors::At, [Expr::Int(position as i64)]);
                }
                for (axis, item) in Item::one_or_many(pattern).iter().enumerate() {
                    let axis = matches!(pattern.get_ref(), Item::List(_)).then_some(axis);
                    let text = Item::text(item).filter(|text| text.get_ref() != "_");
                    places.extend(text.map(|text| Place {
                        argument: name.to_string(),
                        operand: operand.clone(),
                        axis,
                        text,
                    }));
                }
            }
        }
        places
    }

    /// Settles the places that hold a plain symbol or a number. Returns those that need computing.
    pub(super) fn bind_shapes(&mut self, places: Vec<Place>) -> Vec<Place> {
        let (plain, computed): (Vec<Place>, Vec<Place>) =
            places.into_iter().partition(|place| match place.symbol() {
                Some(symbol) => !self.file.equations.contains_key(symbol),
                None => place.text.get_ref().parse::<i64>().is_ok(),
            });
        plain.iter().for_each(|place| self.unify(place));
        computed
    }

    /// The symbols that the outputs bind, and the equations that mention those.
    pub(super) fn late_symbols(&self, outputs: &[Place]) -> BTreeSet<String> {
        let symbols =
            outputs.iter().filter_map(Place::symbol).filter(|symbol| !self.scope.contains(symbol));
        let mut late: BTreeSet<String> = symbols.map(str::to_owned).collect();
        while let Some((name, _)) = self.file.equations.iter().find(|(name, text)| {
            !late.contains(name.get_ref())
                && identifiers(text.get_ref()).any(|mentioned| late.contains(mentioned))
        }) {
            late.insert(name.to_string());
        }
        late
    }

    pub(super) fn unify(&mut self, place: &Place) {
        let (actual, sort) = place.actual();
        let is_new = |symbol: &&str| {
            !self.scope.contains(symbol) && !self.file.equations.contains_key(*symbol)
        };
        if let Some(symbol) = place.symbol().filter(is_new) {
            self.binders.insert(symbol.to_owned(), place.argument.clone());
            self.expect_use(&place.text);
            return self.bind(&place.text, sort.of(actual));
        }
        let Some(expected) = self.expression(&place.text, Some(sort)).map(|typed| typed.expr)
        else {
            return;
        };
        let (operand, origin) = (place.operand.clone(), self.origin(place));
        self.steps.push(match place.axis {
            Some(axis) => Step::Dimension { operand, axis, expected, origin },
            None => Step::Shape { operand, expected, origin },
        });
        self.complete_symbol(place);
    }

    /// What an argument knows of a symbol that is bound already serves every later check.
    pub(super) fn complete_symbol(&mut self, place: &Place) {
        let (actual, sort) = place.actual();
        let bound = place.symbol().and_then(|symbol| self.scope.get(symbol));
        if let Some(bound) = bound.filter(|bound| bound.sort == sort) {
            let or: Function =
                if sort == Sort::List { OfList::Or.into() } else { OfNumber::Or.into() };
            self.assign(&place.text, sort.of(bound.expr.call(or, [actual])));
        }
    }

    /// The end of the message about a wrong dimension: where the right one comes from.
    fn origin(&self, place: &Place) -> Message {
        let symbol = place.symbol();
        if let Some((symbol, binder)) =
            symbol.zip(symbol.and_then(|symbol| self.binders.get(symbol)))
        {
            return vec![Part::Text(format!(": {symbol}, as in {binder}"))];
        }
        let equation = symbol.and_then(|symbol| self.file.equations.get(symbol));
        let formula = equation.unwrap_or(&place.text);
        let names = identifiers(formula.get_ref()).filter(|name| self.scope.contains(name));
        // A formula over a whole list is a program, which would not help a model's author.
        let is_plain = !formula.get_ref().contains('|');
        let mut seen = BTreeSet::new();
        let mut parts = Vec::new();
        for name in names.filter(|name| seen.insert(*name)) {
            if let Some(shown) = self.scope.get(name).and_then(Typed::shown) {
                let lead = match (parts.is_empty(), is_plain) {
                    (true, true) => ", with",
                    (true, false) => ", given",
                    (false, _) => ",",
                };
                parts.extend([Part::Text(format!("{lead} {name} = ")), shown]);
            }
        }
        let formula = formula.get_ref().split_whitespace().collect::<Vec<&str>>().join(" ");
        match symbol {
            _ if !is_plain => {}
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
