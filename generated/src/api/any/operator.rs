//! An operator of some tables, and its rows.

use core::{fmt, ptr};

use super::{Argument, Attribute, Missing, Rule, Target, Type, handle};
use crate::tables::{self, Lack};
use crate::{Op, Operation, ParseError, TABLES, Tables, Tensor};

/// An operator: what [`Op`] is to the specification's tables.
#[derive(Clone, Copy)]
pub struct Operator {
    #[doc(hidden)]
    pub tables: &'static Tables,
    #[doc(hidden)]
    pub entry: &'static tables::Operator,
}
handle!(Operator, |operator| operator.entry.name);

impl Operator {
    /// The operator called `name`, in any letter case and with or without `tosa.`.
    pub fn parse(tables: &'static Tables, name: &str) -> Result<Self, ParseError> {
        let entry = tables.operator(name).map_or_else(|| tables.parse_operator(name), Ok)?;
        Ok(Self { tables, entry })
    }

    /// The name that `Display` writes.
    pub fn name(self) -> &'static str {
        self.entry.name
    }

    /// What the operator does, in one sentence.
    pub fn summary(self) -> &'static str {
        self.entry.summary
    }

    /// The name of the version that added it.
    pub fn since(self) -> &'static str {
        self.tables[self.entry.since].name
    }

    /// The inputs, in order.
    pub fn inputs(self) -> impl ExactSizeIterator<Item = Argument> {
        self.entry.inputs.iter().map(move |entry| Argument { operator: self, entry })
    }

    /// The attributes.
    pub fn attributes(self) -> impl ExactSizeIterator<Item = Attribute> {
        self.entry.attributes.iter().map(move |entry| Attribute { operator: self, entry })
    }

    /// The outputs, in order.
    pub fn outputs(self) -> impl ExactSizeIterator<Item = Argument> {
        self.entry.outputs.iter().map(move |entry| Argument { operator: self, entry })
    }

    /// Its own rules and limits, beside the checks of types and shapes that every operator gets.
    pub fn rules(self) -> impl ExactSizeIterator<Item = Rule> {
        self.entry.rule_list.iter().map(move |entry| Rule { tables: self.tables, entry })
    }

    /// The type variables, in the order that a tuple gives them.
    pub fn type_variables(self) -> &'static [&'static str] {
        self.entry.columns()
    }

    /// Everything that the operator supports. A tuple has one row for each way to enable it.
    pub fn rows(self) -> impl ExactSizeIterator<Item = Row> {
        self.entry.rows.iter().map(move |entry| Row { tables: self.tables, entry })
    }

    /// Whether `target` allows this tuple, as [`Op::check`] tells it.
    pub fn check(self, types: &[Type], target: impl Into<Target>) -> Result<(), Refusal> {
        self.check_types(types.iter().copied(), target.into())
    }

    pub(crate) fn check_types(
        self,
        types: impl ExactSizeIterator<Item = Type> + Clone,
        Target { tables, ids: target }: Target,
    ) -> Result<(), Refusal> {
        let entry = self.entry_in(tables).ok_or(Refusal::OtherTables)?;
        let ids = types.clone().filter_map(|ty| ty.id_in(tables));
        let rows = if ids.clone().count() == types.len() { entry.rows_of_types(ids) } else { &[] };
        tables.admit(rows.iter(), &target).map_err(|lack| match lack {
            Lack::Device(_) => Refusal::Device,
            Lack::Missing(ids) => Refusal::Missing(Missing { tables, ids }),
            Lack::Row if has_tuples_of(entry, types.len()) => Refusal::NoSuchTuple,
            Lack::Row => Refusal::WrongLength { given: types.len(), expected: entry.column_count },
        })
    }

    /// Starts a question about one operation, as [`Op::on`] does.
    #[inline]
    pub fn on<'a>(self, inputs: &'a [Tensor<'a>]) -> Operation<'a> {
        Operation::new(self, inputs)
    }

    /// An [`Op`] stands for its namesake in a vendor's tables. The reverse would drop the vendor's
    /// restrictions without a word, so it is refused.
    #[inline]
    pub(crate) fn entry_in(self, tables: &Tables) -> Option<&'static tables::Operator> {
        if ptr::eq(self.tables, tables) {
            return Some(self.entry);
        }
        tables.operator(self.name()).filter(|_| ptr::eq(self.tables, &TABLES))
    }
}

/// A tuple may lack its derived columns, and those that its row does without.
fn has_tuples_of(entry: &tables::Operator, length: usize) -> bool {
    [entry.column_count, entry.column_count - entry.derived_columns.len()].contains(&length)
        || entry.rows.iter().any(|row| row.tuple.types().count() == length)
}

impl From<Op> for Operator {
    #[inline]
    fn from(op: Op) -> Self {
        Self { tables: &TABLES, entry: TABLES.operators[op.index()] }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One line of an operator's table: a tuple of types, and what enables it.
#[derive(Clone, Copy)]
pub struct Row {
    tables: &'static Tables,
    entry: &'static tables::Row,
}
handle!(Row, |row| ptr::from_ref(row.entry));

impl Row {
    /// The types, in the order of [`Operator::type_variables`].
    pub fn types(self) -> impl Iterator<Item = Type> {
        self.entry.tuple.types().map(move |id| Type { tables: self.tables, id })
    }

    /// The name of the version that added the row.
    pub fn since(self) -> &'static str {
        self.tables[self.entry.since].name
    }

    /// Lists of profiles and extensions. All of any one list enable the row.
    pub fn requirements(self) -> impl Iterator<Item = impl Iterator<Item = &'static str>> {
        self.entry.any_of.iter().map(move |features| self.tables.feature_names(*features))
    }

    /// Whether `target` enables the row. A target of other tables enables none.
    pub fn is_on(self, target: impl Into<Target>) -> bool {
        let target = target.into();
        ptr::eq(self.tables, target.tables) && self.entry.is_on(&target.ids)
    }
}

/// The types, as in `i8, i8, i32`.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::text::write_joined(f, self.types(), ", ")
    }
}

/// Why a target does not allow a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// No target allows it.
    NoSuchTuple,
    /// A larger target allows it.
    Missing(Missing),
    /// No tuple of the operator has this many types.
    WrongLength {
        /// The length of the tuple.
        given: usize,
        /// How many type variables the operator has.
        expected: usize,
    },
    /// The target is of tables that do not have this operator.
    OtherTables,
    /// It is valid TOSA, which the target's device lacks.
    Device,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoSuchTuple => f.write_str("no target allows these types"),
            Self::Missing(missing) => write!(f, "these types need {missing}"),
            Self::WrongLength { given, expected } => {
                let (given, expected) = (
                    crate::text::counted(given, "type"),
                    crate::text::counted(expected, "type variable"),
                );
                write!(f, "the tuple has {given}, but the operator has {expected}")
            }
            Self::Device => f.write_str("these types are valid TOSA, which the device lacks"),
            Self::OtherTables => {
                f.write_str("the target is of tables that do not have this operator")
            }
        }
    }
}

impl core::error::Error for Refusal {}
