//! Shapes: a new name binds a dimension, and anything else is compared with it.

use std::collections::BTreeSet;

use super::Planner;
use crate::check::arguments::patterns;
use crate::check::expr::{Sort, identifiers};
use crate::model::{Expr, Message, Part, Step};
use crate::syntax::{self, Item, Text};

/// One dimension of an argument, or its whole shape, and what was written for it.
pub struct Slot {
    argument: String,
    operand: Expr,
    axis: Option<usize>,
    text: Text,
}

impl Slot {
    fn symbol(&self) -> Option<&str> {
        let text = self.text.get_ref();
        identifiers(text).next().filter(|name| name == text)
    }

    fn actual(&self) -> (Expr, Sort) {
        match self.axis {
            Some(axis) => {
                (self.operand.clone().call("dim", [Expr::Int(axis as i64)]), Sort::Number)
            }
            None => (self.operand.clone().call("shape", []), Sort::List),
        }
    }
}

pub fn slots<'a>(arguments: impl Iterator<Item = (&'a Text, &'a syntax::Argument)>) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (name, written) in arguments {
        for (position, pattern) in patterns(written).iter().enumerate() {
            let mut operand = Expr::Local(name.to_string());
            if !written.shapes.is_empty() {
                operand = operand.call("at", [Expr::Int(position as i64)]);
            }
            for (axis, item) in Item::one_or_many(pattern).iter().enumerate() {
                let axis = matches!(pattern.get_ref(), Item::List(_)).then_some(axis);
                let text = Item::text(item).filter(|text| text.get_ref() != "_");
                slots.extend(text.map(|text| Slot {
                    argument: name.to_string(),
                    operand: operand.clone(),
                    axis,
                    text,
                }));
            }
        }
    }
    slots
}

impl Planner<'_> {
    /// Settles the slots that hold a plain symbol or a number. Returns those that need computing.
    pub(super) fn bind_shapes(&mut self, slots: Vec<Slot>) -> Vec<Slot> {
        let (plain, computed): (Vec<Slot>, Vec<Slot>) =
            slots.into_iter().partition(|slot| match slot.symbol() {
                Some(symbol) => !self.file.equations.contains_key(symbol),
                None => slot.text.get_ref().parse::<i64>().is_ok(),
            });
        plain.iter().for_each(|slot| self.unify(slot));
        computed
    }

    /// The symbols that the outputs bind, and the equations that mention those.
    pub(super) fn late_symbols(&self, outputs: &[Slot]) -> BTreeSet<String> {
        let symbols = outputs
            .iter()
            .filter_map(Slot::symbol)
            .filter(|symbol| !self.scope.contains_key(*symbol));
        let mut late: BTreeSet<String> = symbols.map(str::to_owned).collect();
        while let Some((name, _)) = self.file.equations.iter().find(|(name, text)| {
            !late.contains(name.get_ref())
                && identifiers(text.get_ref()).any(|mentioned| late.contains(mentioned))
        }) {
            late.insert(name.to_string());
        }
        late
    }

    pub(super) fn unify(&mut self, slot: &Slot) {
        let (actual, sort) = slot.actual();
        let is_new = |symbol: &&str| {
            !self.scope.contains_key(*symbol) && !self.file.equations.contains_key(*symbol)
        };
        if let Some(symbol) = slot.symbol().filter(is_new) {
            self.binders.insert(symbol.to_owned(), slot.argument.clone());
            self.expect_use(&slot.text);
            return self.bind(&slot.text, sort.of(actual));
        }
        let Some(expected) = self.expression(&slot.text, Some(sort)).map(|typed| typed.expr) else {
            return;
        };
        let (operand, origin) = (slot.operand.clone(), self.origin(slot));
        self.steps.push(match slot.axis {
            Some(axis) => Step::Dimension { operand, axis, expected, origin },
            None => Step::Shape { operand, expected, origin },
        });
        self.complete_symbol(slot);
    }

    /// What an argument knows of a symbol that is bound already serves every later check.
    pub(super) fn complete_symbol(&mut self, slot: &Slot) {
        let (actual, sort) = slot.actual();
        if let Some(symbol) = slot.symbol().filter(|symbol| self.scope.get(*symbol) == Some(&sort))
        {
            self.assign(&slot.text, sort.of(Expr::Local(symbol.to_owned()).call("or", [actual])));
        }
    }

    /// The end of the message about a wrong dimension: where the right one comes from.
    fn origin(&self, slot: &Slot) -> Message {
        let symbol = slot.symbol();
        if let Some((symbol, binder)) =
            symbol.zip(symbol.and_then(|symbol| self.binders.get(symbol)))
        {
            return vec![Part::Text(format!(": {symbol}, as in {binder}"))];
        }
        let equation = symbol.and_then(|symbol| self.file.equations.get(symbol));
        let formula = equation.unwrap_or(&slot.text);
        let names = identifiers(formula.get_ref()).filter(|name| self.scope.contains_key(*name));
        // A formula over a whole list is a program, which would not help a model's author.
        let is_plain = !formula.get_ref().contains('|');
        let mut seen = BTreeSet::new();
        let mut parts = Vec::new();
        for name in names.filter(|name| seen.insert(*name)) {
            if let Some(shown) = self.scope[name].of(Expr::Local(name.to_owned())).shown() {
                let lead = match (parts.is_empty(), is_plain) {
                    (true, true) => ", with",
                    (true, false) => ", given",
                    (false, _) => ",",
                };
                parts.extend([Part::Text(format!("{lead} {name} = ")), Part::Value(shown)]);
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
