//! `query`: what an operator takes, and on which targets.

use std::fmt::{self, Write};

use tosa_tables::raw::{
    Argument, ArgumentType, Arity, AttributeKind, Constness, Operator, Pattern, Row, RuleInfo,
    Tables, Tuple,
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
        let why_empty = rows.is_empty().then(|| {
            if let Some((device, row)) = device.zip(matching.clone().next()) {
                let help =
                    operator.help_for_gap(&target, row.tuple).map(|help| format!("; {help}"));
                let mut text = format!(
                    "the rows that match are valid TOSA, but {device} lacks them{}",
                    help.unwrap_or_default()
                );
                make_printable(&mut text);
                return text;
            }
            match (
                tables.least_missing(matching.flat_map(Row::alternatives), &target),
                operator.nearest_row(tables, pattern, &target),
            ) {
                (Some(missing), _) => {
                    format!("no row of this target matches; it needs {}", missing.display(tables))
                }
                (None, Some(row)) => format!(
                    "no row matches; the nearest is {}",
                    operator.describe(tables, Pattern::exact(row.tuple))
                ),
                (None, None) => "no row matches".to_owned(),
            }
        });
        let device = device.map(|name| (name, operator.device_rules(&target).collect()));
        Ok(Query { tables, operator, rows, device, why_empty })
    }
}

impl Query {
    /// If no row matches: what the target lacks, or the nearest row.
    pub fn why_empty(&self) -> Option<&str> {
        self.why_empty.as_deref()
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = as_text(self.tables, self.operator, &self.rows);
        if let Some((device, rules)) =
            self.device.as_ref().filter(|(_, rules)| !rules.is_empty() && !self.rows.is_empty())
        {
            let lines = rules.iter().map(|rule| {
                let mut demand = rule.summary.unwrap_or(rule.require).to_owned();
                make_printable(&mut demand);
                vec![rule.id.to_owned(), demand]
            });
            text += &format!("\nOn {device}, also:\n");
            write_table(&mut text, lines.collect());
        }
        f.write_str(&text)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("op", &self.operator.name).finish_non_exhaustive()
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Query {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde_json::json;
        let mut json = as_json(self.tables, self.operator, &self.rows);
        if let Some((name, rules)) = &self.device {
            let rules = rules.iter().map(|rule| json!({ "id": rule.id, "summary": rule.summary, "require": rule.require, "help": rule.help }));
            json["device"] = json!({ "name": name, "rules": Vec::from_iter(rules) });
        }
        json.serialize(serializer)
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

#[cfg(feature = "serde")]
fn as_json(tables: &Tables, operator: &Operator, rows: &[&Row]) -> serde_json::Value {
    use serde_json::json;
    let rows = rows.iter().map(|row| {
        let names = operator.columns().iter().chain(operator.size_columns).map(|name| name.to_string());
        let types: serde_json::Map<String, serde_json::Value> = names.zip(cells(tables, operator, row).into_iter().map(Into::into)).collect();
        json!({ "types": types, "since": tables[row.since].name, "any_of": requirement(tables, row) })
    });
    let (summary, since) = (operator.summary, tables[operator.since].name);
    json!({ "op": operator.name, "summary": summary, "since": since, "rows": Vec::from_iter(rows) })
}

fn as_text(tables: &Tables, operator: &Operator, rows: &[&Row]) -> String {
    let mut summary = operator.summary.to_owned();
    make_printable(&mut summary);
    let mut text =
        format!("{} (since {}): {summary}\n\n", operator.name, tables[operator.since].name);
    let inputs = operator.inputs.iter().map(|input| argument(tables, operator, "input", input));
    let attributes = operator.attributes.iter().map(|attribute| {
        let ty = match attribute.kind {
            AttributeKind::Bool => "bool".to_owned(),
            AttributeKind::Text => "string".to_owned(),
            AttributeKind::Graph(_) => "graph".to_owned(),
            AttributeKind::Enum(info) => {
                Vec::from_iter(info.values.iter().map(|value| value.name)).join(" | ")
            }
            AttributeKind::Type(_, variable) => operator.variables[variable].to_owned(),
            AttributeKind::Number(ty) => type_name(tables, operator, ty).to_owned(),
            AttributeKind::Tensor(ty, _) => format!("{} values", type_name(tables, operator, ty)),
        };
        vec!["attribute".to_owned(), attribute.name.to_owned(), ty]
    });
    let outputs =
        operator.outputs.iter().map(|output| argument(tables, operator, "output", output));
    write_table(&mut text, inputs.chain(attributes).chain(outputs).collect());

    if !rows.is_empty() {
        let header = operator
            .columns()
            .iter()
            .chain(operator.size_columns)
            .chain(&["since", "needs"])
            .map(|name| name.to_string())
            .collect();
        let lines = rows.iter().map(|row| {
            let needs =
                Vec::from_iter(requirement(tables, row).iter().map(|all_of| all_of.join(" + ")))
                    .join(" or ");
            [cells(tables, operator, row), vec![tables[row.since].name.to_owned(), needs]].concat()
        });
        text.push('\n');
        write_table(&mut text, [header].into_iter().chain(lines).collect());
    }
    text
}

fn argument(tables: &Tables, operator: &Operator, side: &str, argument: &Argument) -> Vec<String> {
    let arity = match argument.arity {
        Arity::One => String::new(),
        Arity::List => " list".to_owned(),
        Arity::WithScale(scale) => format!(", then perhaps {}", operator.variables[scale]),
    };
    let constness = match argument.constness {
        Constness::Free => String::new(),
        Constness::RequiredUnless(features) => format!(
            ", constant unless {}",
            Vec::from_iter(tables.feature_names(features)).join(" + ")
        ),
        Constness::Required | Constness::Attribute(_) | Constness::Folded => {
            ", constant".to_owned()
        }
    };
    vec![
        side.to_owned(),
        argument.name.to_owned(),
        format!("{}{arity}{constness}", type_name(tables, operator, argument.ty)),
    ]
}

fn type_name(tables: &Tables, operator: &Operator, ty: ArgumentType) -> &'static str {
    match ty {
        ArgumentType::Variable(index) => operator.variables[index],
        ArgumentType::Fixed(id) => tables[id].name,
        ArgumentType::Shape => "shape",
        ArgumentType::Any => "any",
    }
}

fn write_table(text: &mut String, lines: Vec<Vec<String>>) {
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    for line in &lines {
        let padded: String =
            line.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        let _ = writeln!(text, "{}", padded.trim_end());
    }
}
