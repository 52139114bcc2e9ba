//! A query's answer as tables of text.

use std::fmt::{self, Write};

use tosa_tables::tables::{
    Argument, ArgumentType, Arity, AttributeKind, Constness, Operator, Row, Tables,
};

use super::{Query, cells, requirement};
use crate::printable::make_printable;

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = as_text(self.tables, self.operator, &self.rows);
        if let Some((device, rules)) =
            self.device.as_ref().filter(|(_, rules)| !rules.is_empty() && !self.rows.is_empty())
        {
            let lines = rules.iter().map(|rule| {
                let mut demand = rule.summary.unwrap_or(rule.require).to_owned();
                make_printable(&mut demand);
                let mark = if rule.is_warning { " (warning)" } else { "" };
                vec![format!("{}{mark}", rule.id), demand]
            });
            text += &format!("\nOn {device}, also:\n");
            write_table(&mut text, lines.collect());
        }
        if !self.simplifications.is_empty() && !self.rows.is_empty() {
            let lines = self.simplifications.iter();
            text += "\nIts compiler simplifies it first:\n";
            write_table(
                &mut text,
                lines
                    .map(|it| vec![it.id.to_owned(), crate::printable::printable(it.summary)])
                    .collect(),
            );
        }
        f.write_str(&text)
    }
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
