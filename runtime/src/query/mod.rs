//! `query`: what an operator takes, and on which targets.

#[cfg(feature = "serde")]
mod json;
mod text;

use std::fmt;

use tosa_tables::tables::{
    ArgumentType, AttributeKind, Lack, Operator, Pattern, Row, RuleInfo, Simplification, Tables,
    Tuple,
};

use crate::Checker;
use crate::printable::make_printable;
use crate::suggest::{self, did_you_mean};

/// An operator's arguments and some of its rows. It displays and serializes as `tosa-check query`
/// prints it.
#[derive(Clone)]
pub struct Query {
    tables: &'static Tables,
    operator: &'static Operator,
    rows: Vec<&'static Row>,
    /// What the target's device adds.
    device: Option<(&'static str, Vec<&'static RuleInfo>)>,
    /// What its compiler does to the operation first.
    simplifications: Vec<&'static Simplification>,
    why_empty: Option<String>,
}

/// A query names an operator, an argument or a type that there is not.
#[derive(Clone, Debug)]
pub struct QueryError(String, Option<String>);

impl Checker {
    /// What an operator takes, on the checker's target or else on any.
    ///
    /// Each of `types` is `NAME=TYPE`, and keeps the rows in which that argument or type variable
    /// has that type.
    ///
    /// ```
    /// let checker = tosa_compliance::Checker::new().target("1.0,pro_int")?;
    /// assert_eq!(checker.query("conv2d", &["input=i8"])?.why_empty(), None);
    /// assert_eq!(
    ///     checker.query("conv2d", &["input=i16"])?.why_empty(),
    ///     Some("no row of this target matches; it needs the int16 extension"),
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn query(&self, op: &str, types: &[&str]) -> Result<Query, QueryError> {
        let tables = self.tables;
        let operator = tables.parse_operator(op).map_err(|error| {
            QueryError(error.to_string(), suggest::operator(tables, error.word()))
        })?;
        let (pattern, is_possible) = pattern(tables, operator, types)?;
        let matching = operator.rows_matching(pattern).filter(|_| is_possible);
        let is_on_target = |row: &&Row| self.own_target().is_none_or(|target| row.is_on(&target));
        let rows: Vec<&Row> = matching.clone().filter(is_on_target).collect();
        let target =
            self.own_target().unwrap_or_else(|| tables.everything(tables.newest_version()));
        let device = tables.device_of(&target).map(|device| device.name);
        let why_empty = tables.admit(matching, &target).err().filter(|_| rows.is_empty());
        let why_empty = why_empty.map(|lack| match lack {
            Lack::Device(row) => {
                let help = operator.help_for_gap(&target, row.tuple).map(|it| format!("; {it}"));
                let (device, help) = (device.unwrap_or_default(), help.unwrap_or_default());
                let mut text =
                    format!("the rows that match are valid TOSA, but {device} lacks them{help}");
                make_printable(&mut text);
                text
            }
            Lack::Missing(missing) => {
                format!("no row of this target matches; it needs {}", missing.display(tables))
            }
            Lack::Row => match operator.nearest_row(tables, pattern, &target) {
                Some(row) => {
                    let nearest = operator.describe(tables, Pattern::exact(row.tuple));
                    format!("no row matches; the nearest is {nearest}")
                }
                None => "no row matches".to_owned(),
            },
        });
        let device = device.map(|name| (name, operator.device_rules(&target).collect()));
        let simplifications = operator.simplifications_on(&target).collect();
        Ok(Query { tables, operator, rows, device, simplifications, why_empty })
    }
}

impl Query {
    /// If no row matches: what the target lacks, or the nearest row.
    pub fn why_empty(&self) -> Option<&str> {
        self.why_empty.as_deref()
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("op", &self.operator.name).finish_non_exhaustive()
    }
}

impl QueryError {
    /// What may have been meant.
    pub fn help(&self) -> Option<&str> {
        self.1.as_deref()
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for QueryError {}

/// The rows that `NAME=TYPE` conditions select, and whether the conditions can hold at all.
fn pattern(
    tables: &Tables,
    operator: &Operator,
    conditions: &[&str],
) -> Result<(Pattern, bool), QueryError> {
    let arguments =
        operator.inputs.iter().chain(operator.outputs).map(|argument| (argument.name, argument.ty));
    let attributes = operator.attributes.iter().filter_map(|attribute| match attribute.kind {
        AttributeKind::Number(ty) | AttributeKind::Tensor(ty, _) => Some((attribute.name, ty)),
        AttributeKind::Type(_, variable) => {
            Some((attribute.name, ArgumentType::Variable(variable)))
        }
        _ => None,
    });
    let variables = operator
        .variables
        .iter()
        .enumerate()
        .map(|(index, name)| (*name, ArgumentType::Variable(index)));
    let names: Vec<(&str, ArgumentType)> = arguments.chain(attributes).chain(variables).collect();

    let (mut tuple, mut is_possible) = (Tuple::EMPTY, true);
    for condition in conditions {
        let (name, ty) = condition
            .split_once('=')
            .ok_or_else(|| QueryError(format!("expected NAME=TYPE, found `{condition}`"), None))?;
        let ty = tables.parse_type(ty.trim()).map_err(|error| {
            QueryError(
                error.to_string(),
                did_you_mean(error.word(), tables.types.iter().map(|ty| ty.name)),
            )
        })?;
        let (_, slot) = names
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| {
                let known = names.iter().map(|(name, _)| *name);
                let help = did_you_mean(name, known.clone())
                    .unwrap_or_else(|| format!("it has {}", Vec::from_iter(known).join(", ")));
                QueryError(
                    format!("{} has no typed argument or type variable `{name}`", operator.name),
                    Some(help),
                )
            })?;
        match *slot {
            ArgumentType::Variable(column) if column < operator.column_count => {
                is_possible &= tuple.get(column).is_none_or(|earlier| earlier == ty);
                tuple = tuple.with(column, ty);
            }
            ArgumentType::Fixed(fixed) => is_possible &= fixed == ty,
            _ => {
                return Err(QueryError(
                    format!("the rows of {} do not give the type of `{name}`", operator.name),
                    None,
                ));
            }
        }
    }
    let open = (0..operator.column_count).filter(|column| tuple.get(*column).is_none());
    Ok((open.fold(Pattern::exact(tuple), Pattern::with_wild), is_possible))
}

fn cells(tables: &Tables, operator: &Operator, row: &Row) -> Vec<String> {
    let types = (0..operator.column_count)
        .map(|column| row.tuple.get(column).map_or("-", |ty| tables[ty].name).to_owned());
    types.chain(row.sizes.iter().map(i64::to_string)).collect()
}

fn requirement(tables: &Tables, row: &Row) -> Vec<Vec<&'static str>> {
    row.any_of.iter().map(|all_of| tables.feature_names(*all_of).collect()).collect()
}
