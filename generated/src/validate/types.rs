//! Element types: binding the type variables, and finding their tuple in the operator's rows.

use core::fmt::Display;

use super::{Check, Demand, Element, Fault, Kind, State};
use crate::rules::ArgumentSlot;
use crate::tables::{
    ArgumentType, Arity, AttributeKind, Legacy, Operator, Pattern, Row, Tables, Tuple, TypeClass,
    TypeId,
};
use crate::text::{lazy, write_joined};

pub(super) struct Bindings {
    types: Tuple,
    /// The argument that bound each variable.
    binders: [&'static str; Tuple::CAPACITY],
    /// Whether some type was wrong in a way that makes a search of the rows pointless.
    broken: bool,
}

impl Bindings {
    pub fn new() -> Self {
        Self { types: Tuple::EMPTY, binders: [""; Tuple::CAPACITY], broken: false }
    }

    /// Binds `variable` unless it is bound, and returns its type.
    #[inline]
    pub fn bind(&mut self, variable: usize, id: TypeId, binder: &'static str) -> TypeId {
        self.types.get(variable).unwrap_or_else(|| {
            self.types = self.types.with(variable, id);
            self.binders[variable] = binder;
            id
        })
    }

    pub fn agreed(&self) -> Tuple {
        if self.broken { Tuple::EMPTY } else { self.types }
    }
}

impl State<'_> {
    /// Returns false if a tensor stands for a shape or the reverse.
    #[inline]
    pub(super) fn check_element(
        &mut self,
        place: ArgumentSlot,
        element: Element<'_>,
        wanted: ArgumentType,
    ) -> bool {
        let tables = self.reporter.tables;
        let Element::Known(id) = element else {
            let name = element.name(tables);
            self.wrong_type(
                element,
                wanted,
                &format_args!("{place} is of type {name}, which TOSA does not have"),
            );
            return wanted != ArgumentType::Shape;
        };
        let actual = tables[id].name;
        let is_shape = tables[id].class == TypeClass::Shape;
        if is_shape != (wanted == ArgumentType::Shape) {
            let (is, must_be) = if is_shape { ("shape", "tensor") } else { ("tensor", "shape") };
            self.wrong_type(
                element,
                wanted,
                &format_args!("{place} is a {is}, but must be a {must_be}"),
            );
            return false;
        }
        match wanted {
            ArgumentType::Fixed(fixed) if fixed != id => {
                self.wrong_type(
                    element,
                    wanted,
                    &format_args!("{place} is {actual}, but must be {}", tables[fixed].name),
                );
            }
            ArgumentType::Variable(variable) => {
                match self.bindings.bind(variable, id, place.name) {
                    bound if bound != id => {
                        let (binder, bound) = (self.bindings.binders[variable], tables[bound].name);
                        self.wrong_type(
                            element,
                            wanted,
                            &format_args!(
                                "{place} is {actual}, but must have the type of {binder}, {bound}"
                            ),
                        );
                    }
                    _ => {}
                }
            }
            ArgumentType::Any => self.check_on_target(place, id),
            _ => {}
        }
        true
    }

    /// A target has a type if it allows some operator of one type variable on it.
    fn check_on_target(&mut self, place: ArgumentSlot, id: TypeId) {
        let (tables, tuple) = (self.reporter.tables, Tuple::of(&[id]));
        let operators = tables.operators.iter().filter(|operator| operator.column_count == 1);
        let mut rows = operators.flat_map(|operator| operator.rows_of(tuple));
        let all = rows.clone();
        if all.clone().next().is_some() && !rows.any(|row| row.is_enabled(self.reporter.target)) {
            self.reporter.unmet(Demand {
                kind: None,
                check: Check::ArgumentType,
                subject: &format_args!("{place} of type {}", tables[id].name),
                alternatives: &mut all.flat_map(Row::alternatives),
                help: tables[id].help,
            });
        }
    }

    #[cold]
    fn wrong_type(&mut self, element: Element<'_>, wanted: ArgumentType, message: &dyn Display) {
        self.bindings.broken |= matches!(wanted, ArgumentType::Variable(_));
        let help = element.help(self.reporter.tables).filter(|_| wanted != ArgumentType::Shape);
        let help = help.as_ref().map(|help| help as &dyn Display);
        self.reporter.report(Fault { kind: Kind::Type, check: Check::ArgumentType, message, help });
    }

    /// Returns the sizes that the matching row carries.
    #[inline]
    pub(super) fn check_tuple(&mut self, allow_legacy_rows: bool) -> &'static [i64] {
        // Mostly the bound types are a whole tuple, which the target has.
        let mut rows = self.operator.rows_of(self.bindings.types).iter();
        match rows.find(|row| row.is_enabled(self.reporter.target)) {
            Some(row) if !self.reporter.failed && self.operator.size_columns.is_empty() => {
                row.sizes
            }
            _ => self.search_rows(allow_legacy_rows),
        }
    }

    #[inline(never)]
    fn search_rows(&mut self, allow_legacy_rows: bool) -> &'static [i64] {
        let (operator, tables, target) =
            (self.operator, self.reporter.tables, self.reporter.target);
        let missing_type = |(index, attribute): (usize, &crate::tables::Attribute)| {
            self.faulty.attribute(index) && matches!(attribute.kind, AttributeKind::Type(..))
        };
        if self.bindings.broken
            || (self.reporter.failed && operator.attributes.iter().enumerate().any(missing_type))
        {
            return &[];
        }
        let pattern = self.pattern();
        let rows = operator.rows_matching(pattern);
        if let Some(row) = rows.clone().find(|row| row.is_enabled(target)) {
            return row.sizes;
        }

        let subject = operator.describe(tables, pattern);
        let legacy = operator
            .legacy
            .iter()
            .find(|legacy| legacy.rows.iter().any(|row| pattern.matches(row.tuple)));
        let usable = legacy.filter(|_| allow_legacy_rows);
        let legacy_rows =
            usable.iter().flat_map(|legacy| legacy.rows).filter(|row| pattern.matches(row.tuple));
        let mut all = rows.chain(legacy_rows.clone());
        if let Some(legacy) =
            usable.filter(|_| legacy_rows.clone().any(|row| row.is_enabled(target)))
        {
            self.reporter.observer.legacy(&subject, legacy);
        } else if all.clone().next().is_some() {
            let alternatives = &mut all.clone().flat_map(Row::alternatives);
            self.reporter.unmet(Demand {
                kind: None,
                check: Check::Types,
                subject: &subject,
                alternatives,
                help: operator.help_for_tuple(tables, pattern, target),
            });
        } else {
            self.refuse_tuple(pattern, &subject, legacy);
        }
        all.next().map_or(&[], |row| row.sizes)
    }

    #[inline]
    fn pattern(&self) -> Pattern {
        let operator = self.operator;
        let mut tuple = self.bindings.types;
        if operator.variables.len() > operator.column_count {
            let columns = (0..operator.column_count)
                .filter_map(|column| Some((column, self.bindings.types.get(column)?)));
            tuple = columns.fold(Tuple::EMPTY, |tuple, (column, ty)| tuple.with(column, ty));
        }
        let mut pattern = Pattern::exact(tuple);
        // A column that nothing bound matches any row, except a scale: its absence has rows of its own.
        let is_scale = |column: usize| {
            operator.inputs.iter().any(|input| input.arity == Arity::WithScale(column))
        };
        for column in (0..operator.column_count)
            .filter(|&column| tuple.get(column).is_none() && !is_scale(column))
        {
            pattern = pattern.with_wild(column);
        }
        pattern
    }

    #[cold]
    fn refuse_tuple(&mut self, pattern: Pattern, subject: &dyn Display, legacy: Option<&Legacy>) {
        let (operator, tables, target) =
            (self.operator, self.reporter.tables, self.reporter.target);
        if let Some(Legacy { reason, instead, .. }) = legacy {
            return self.reporter.report(Fault {
                kind: Kind::Type,
                check: Check::LegacyRow,
                message: &format_args!(
                    "{subject} is a legacy row, not in the specification: {reason}"
                ),
                help: Some(&format_args!("use {instead} instead, or pass --allow-legacy-rows")),
            });
        }
        let help = lazy(|f| {
            if let Some(remedy) = operator.help_for_tuple(tables, pattern, target) {
                write!(f, "{remedy}; ")?;
            }
            let Some(row) = operator.nearest_row(tables, pattern, target) else {
                return f.write_str("these tables have no row for this operator");
            };
            let shown = (0..operator.column_count).filter(|&column| pattern.is_wild(column));
            let shown = shown.fold(Pattern::exact(row.tuple), Pattern::with_wild);
            write!(f, "the nearest legal types are {}, with ", operator.describe(tables, shown))?;
            let changes = pattern.differences(row.tuple).map(|column| {
                let binder = Some(self.bindings.binders[column]).filter(|name| !name.is_empty());
                let ty = row.tuple.get(column).map_or("absent", |ty| tables[ty].name);
                lazy(move |f| write!(f, "{} as {ty}", binder.unwrap_or(operator.variables[column])))
            });
            write_joined(f, changes, " and ")
        });
        let message = format_args!("no target allows {subject}");
        self.reporter.report(Fault {
            kind: Kind::Type,
            check: Check::Types,
            message: &message,
            help: Some(&help),
        });
    }
}

impl Operator {
    /// As in `conv2d on i16 x i8 -> i48 (acc_t i48)`.
    pub fn describe(&self, tables: &'static Tables, pattern: Pattern) -> impl Display {
        let name = move |column: usize| {
            Some(tables[pattern.tuple.get(column).filter(|_| !pattern.is_wild(column))?].name)
        };
        let binds = |arguments: &[crate::tables::Argument], column: usize| {
            arguments.iter().any(|argument| {
                (0..2).any(|item| argument.type_of_item(item) == ArgumentType::Variable(column))
            })
        };
        lazy(move |f| {
            let columns =
                (0..self.column_count).filter(|column| !self.derived_columns.contains(column));
            let inputs = columns.clone().filter(|&column| binds(self.inputs, column));
            let outputs = columns
                .clone()
                .filter(|&column| !binds(self.inputs, column) && binds(self.outputs, column));
            f.write_str(self.name)?;
            let mut lead = " on ";
            for mut side in [
                &mut inputs.filter_map(name) as &mut dyn Iterator<Item = &str>,
                &mut outputs.filter_map(name),
            ]
            .map(Iterator::peekable)
            {
                if side.peek().is_some() {
                    f.write_str(core::mem::replace(&mut lead, " -> "))?;
                    write_joined(f, side, " x ")?;
                }
            }
            let others = columns
                .filter(|&column| !binds(self.inputs, column) && !binds(self.outputs, column));
            // A derived column is shown only when it is what makes the tuple illegal.
            let is_legal = self.rows_matching(pattern).next().is_some();
            let without_derived =
                self.derived_columns.iter().copied().fold(pattern, Pattern::with_wild);
            let derived_at_fault =
                !is_legal && self.rows_matching(without_derived).next().is_some();
            for column in
                others.chain(self.derived_columns.iter().copied().filter(|_| derived_at_fault))
            {
                name(column)
                    .map_or(Ok(()), |ty| write!(f, " ({} {ty})", self.variables[column]))?;
            }
            Ok(())
        })
    }
}
