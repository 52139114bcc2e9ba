//! Element types: binding the type variables, and finding their tuple in the operator's rows.

use core::fmt::Display;

use super::needs::Need;
use super::{Cause, Check, Element, Faulty, Kind, Problem, Severity};
use crate::rules::{ArgumentSlot, Reporter};
use crate::tables::{
    ArgumentType, AttributeKind, Legacy, Operator, Pattern, Row, Tables, Tuple, TypeClass, TypeId,
};
use crate::text::{lazy, write_joined};

/// The type of each type variable so far.
pub(super) struct Bindings {
    types: [TypeId; Tuple::CAPACITY],
    /// The argument that bound each variable.
    binders: [Option<&'static str>; Tuple::CAPACITY],
    /// Whether some type was wrong in a way that makes a search of the rows pointless.
    broken: bool,
}

impl Bindings {
    #[inline]
    pub fn new() -> Self {
        let types = [TypeId::UNKNOWN; Tuple::CAPACITY];
        Self { types, binders: [None; Tuple::CAPACITY], broken: false }
    }

    /// Binds `variable` unless it is bound, and returns its type.
    #[inline]
    pub fn bind(&mut self, variable: usize, id: TypeId, binder: &'static str) -> TypeId {
        if self.types[variable] == TypeId::UNKNOWN {
            (self.types[variable], self.binders[variable]) = (id, Some(binder));
        }
        self.types[variable]
    }

    #[inline]
    fn tuple(&self) -> Tuple {
        Tuple::of_columns(self.types)
    }

    #[inline]
    pub fn agreed(&self) -> Tuple {
        if self.broken { Tuple::EMPTY } else { self.tuple() }
    }

    /// Returns false if a tensor stands for a shape or the reverse.
    pub fn check_element(
        &mut self,
        place: ArgumentSlot,
        element: Element<'_>,
        wanted: ArgumentType,
        reporter: &mut Reporter<'_>,
    ) -> bool {
        let tables = reporter.tables;
        let mut refuse = |this: &mut Self, message: &dyn Display| {
            this.refuse_element(element, wanted, message, reporter);
        };
        let id = match element {
            Element::Known(id) => id,
            Element::Foreign(name) => {
                refuse(self, &format_args!("{place} is of type {name}, which TOSA does not have"));
                return wanted != ArgumentType::Shape;
            }
        };
        let actual = tables[id].name;
        let is_shape = tables[id].class == TypeClass::Shape;
        if is_shape != (wanted == ArgumentType::Shape) {
            let (is, must_be) = if is_shape { ("shape", "tensor") } else { ("tensor", "shape") };
            refuse(self, &format_args!("{place} is a {is}, but must be a {must_be}"));
            return false;
        }
        match wanted {
            ArgumentType::Fixed(fixed) if fixed != id => {
                let fixed = tables[fixed].name;
                refuse(self, &format_args!("{place} is {actual}, but must be {fixed}"));
            }
            ArgumentType::Variable(variable) => {
                let bound = self.bind(variable, id, place.name);
                if bound != id {
                    let (binder, bound) =
                        (self.binders[variable].unwrap_or_default(), tables[bound].name);
                    let message = format_args!(
                        "{place} is {actual}, but must have the type of {binder}, {bound}"
                    );
                    refuse(self, &message);
                }
            }
            ArgumentType::Any => check_on_target(place, id, reporter),
            _ => {}
        }
        true
    }

    #[cold]
    fn refuse_element(
        &mut self,
        element: Element<'_>,
        wanted: ArgumentType,
        message: &dyn Display,
        reporter: &mut Reporter<'_>,
    ) {
        self.broken |= matches!(wanted, ArgumentType::Variable(_));
        let help = element.help(reporter.tables).filter(|_| wanted != ArgumentType::Shape);
        let cause = match element {
            Element::Foreign(name) => Cause::ForeignType(name),
            Element::Known(_) => Cause::Own,
        };
        let problem = Problem::new(Kind::Type, Check::ArgumentType, message);
        reporter.fail(Problem { cause, ..problem.with_help(help.as_ref()) });
    }

    /// Finds the row of the bound types. Returns the sizes that it carries.
    #[inline]
    pub fn check_tuple(
        &self,
        faulty: Faulty,
        allow_legacy_rows: bool,
        reporter: &mut Reporter<'_>,
    ) -> &'static [i64] {
        // Mostly the bound types are a whole tuple, which the target has.
        let mut rows = reporter.operator.rows_of(self.tuple()).iter();
        match rows.find(|row| row.is_enabled(reporter.target)) {
            Some(row) if !reporter.failed && reporter.operator.size_columns.is_empty() => row.sizes,
            _ => self.search_rows(faulty, allow_legacy_rows, reporter),
        }
    }

    #[inline(never)]
    fn search_rows(
        &self,
        faulty: Faulty,
        allow_legacy_rows: bool,
        reporter: &mut Reporter<'_>,
    ) -> &'static [i64] {
        let (operator, tables, target) = (reporter.operator, reporter.tables, reporter.target);
        let lacks_type = |(index, attribute): (usize, &crate::tables::Attribute)| {
            faulty.attribute(index) && matches!(attribute.kind, AttributeKind::Type(..))
        };
        if self.broken
            || (reporter.failed && operator.attributes.iter().enumerate().any(lacks_type))
        {
            return &[];
        }
        let pattern = operator.pattern(|column| self.tuple().get(column));
        let rows = operator.rows_matching(pattern);
        if let Some(row) = rows.clone().find(|row| row.is_enabled(target)) {
            return row.sizes;
        }

        let subject = operator.describe(tables, pattern);
        let matches = |row: &&Row| pattern.matches(row.tuple);
        let legacy =
            operator.legacy.iter().find(|legacy| legacy.rows.iter().any(|it| matches(&it)));
        let usable = legacy.filter(|_| allow_legacy_rows);
        let legacy_rows = usable.iter().flat_map(|legacy| legacy.rows).filter(matches);
        let mut all = rows.chain(legacy_rows.clone());
        let is_tolerated = legacy_rows.clone().any(|row| row.is_enabled(target));
        if all.clone().next().is_some() && !is_tolerated {
            let help = operator.help_for_tuple(tables, pattern, target);
            Need { help, ..Need::new(Check::Types, &subject) }
                .report(all.clone().flat_map(Row::alternatives), reporter);
        } else if let Some(legacy) = legacy {
            report_legacy(&subject, legacy, is_tolerated, reporter);
        } else {
            self.refuse_tuple(pattern, &subject, reporter);
        }
        all.next().map_or(&[], |row| row.sizes)
    }

    #[cold]
    fn refuse_tuple(&self, pattern: Pattern, subject: &dyn Display, reporter: &mut Reporter<'_>) {
        let (operator, tables, target) = (reporter.operator, reporter.tables, reporter.target);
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
                let binder = self.binders[column];
                let ty = row.tuple.get(column).map_or("absent", |ty| tables[ty].name);
                lazy(move |f| write!(f, "{} as {ty}", binder.unwrap_or(operator.variables[column])))
            });
            write_joined(f, changes, " and ")
        });
        let message = format_args!("no target allows {subject}");
        reporter.fail(Problem::new(Kind::Type, Check::Types, &message).with_help(Some(&help)));
    }
}

/// A target has a type if it allows some operator of one type variable on it.
fn check_on_target(place: ArgumentSlot, id: TypeId, reporter: &mut Reporter<'_>) {
    let (tables, tuple) = (reporter.tables, Tuple::of(&[id]));
    let operators = tables.operators.iter().filter(|operator| operator.column_count == 1);
    let rows = operators.flat_map(|operator| operator.rows_of(tuple));
    if rows.clone().next().is_some() && !rows.clone().any(|row| row.is_enabled(reporter.target)) {
        let subject = format_args!("{place} of type {}", tables[id].name);
        Need { help: tables[id].help, ..Need::new(Check::ArgumentType, &subject) }
            .report(rows.flat_map(Row::alternatives), reporter);
    }
}

/// A legacy row is a warning if it is tolerated, and otherwise an error.
fn report_legacy(
    subject: &dyn Display,
    Legacy { reason, instead, .. }: &Legacy,
    is_tolerated: bool,
    reporter: &mut Reporter<'_>,
) {
    let otherwise = if is_tolerated { "" } else { ", or pass --allow-legacy-rows" };
    let message = format_args!("{subject} is a legacy row, not in the specification: {reason}");
    let help = format_args!("use {instead} instead{otherwise}");
    let problem = Problem::new(Kind::Type, Check::LegacyRow, &message).with_help(Some(&help));
    if is_tolerated {
        reporter.tell(Problem { severity: Severity::Warning, ..problem });
    } else {
        reporter.fail(problem);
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
