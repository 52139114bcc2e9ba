//! A replacement for LLVM's `TosaComplianceData.h.inc`.
//!
//! `table` turns an operator's rows into LLVM's tuples, `demand` fits each tuple's requirement into
//! LLVM's two maps, and this module prints them. Only checked names reach the output, never free text.

mod demand;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use demand::{Demand, Entries, Mode};
use table::Table;

use crate::model::{LlvmFormat, Model};
use crate::output::MARK;

/// The names of the release `wanted`, or else of the newest.
pub fn release(model: &Model, wanted: Option<u32>) -> Result<&LlvmFormat, String> {
    let found = model.llvm.iter().rfind(|llvm| wanted.is_none() || llvm.release == wanted);
    found.ok_or_else(|| {
        let known = model.llvm.iter().filter_map(|llvm| llvm.release.map(|one| one.to_string()));
        let known = known.reduce(|all, one| format!("{all}, {one}")).unwrap_or("none".into());
        format!("--llvm: the specification has no names for that release; it has {known}")
    })
}

pub fn render(model: &Model, llvm: &LlvmFormat) -> String {
    let tables = Vec::from_iter(model.operators.iter().map(|one| Table::new(model, llvm, one)));
    let maps = [
        Map { name: "profileComplianceMap", scope: "Profile", entries: |one| &one.profiles },
        Map { name: "extensionComplianceMap", scope: "Extension", entries: |one| &one.extensions },
    ];
    format!("{}\n{}", head(llvm, &tables), maps.map(|map| map.render(llvm, &tables)).join("\n"))
}

/// A comment that lists each departure from the specification.
fn head(llvm: &LlvmFormat, tables: &[Table<'_>]) -> String {
    let release = llvm.release.map_or("LLVM".into(), |release| format!("LLVM {release}"));
    let each = |describe: fn(&Table<'_>) -> Vec<String>| tables.iter().flat_map(describe).collect();
    let unnamed: BTreeSet<&String> = tables.iter().flat_map(|table| &table.unnamed).collect();
    let sections: [(&str, Vec<String>); 6] = [
        ("Left out: what LLVM has no name for", unnamed.into_iter().cloned().collect()),
        ("Left out: the rows that need one of those", each(|table| counted(table, table.left_out))),
        ("Left out: legacy rows, which the specification lacks", each(legacy)),
        (
            "Left out: operators with no element type to look up",
            each(|table| named(table, table.is_skipped)),
        ),
        ("Stricter than the specification: the maps cannot hold every way", each(stricter)),
        (
            "Looser than the specification: an entry with no types has no version",
            each(|table| named(table, table.loses_version)),
        ),
    ];
    let mut text = format!(
        "// {MARK} export llvm. Do not edit.\n\
         // It has the layout of TosaComplianceData.h.inc in {release}.\n"
    );
    for (title, items) in sections.iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("//\n// {title}\n");
        text.extend(items.iter().map(|item| format!("//   {item}\n")));
    }
    text
}

fn named(table: &Table<'_>, is_listed: bool) -> Vec<String> {
    Vec::from_iter(is_listed.then(|| table.operator.name.clone()))
}

fn counted(table: &Table<'_>, count: usize) -> Vec<String> {
    Vec::from_iter((count > 0).then(|| format!("{}: {count}", table.operator.name)))
}

fn legacy(table: &Table<'_>) -> Vec<String> {
    counted(table, table.operator.legacy.iter().map(|legacy| legacy.rows.len()).sum())
}

fn stricter(table: &Table<'_>) -> Vec<String> {
    let stricter = table.tuples.iter().filter(|(_, demand)| demand.is_stricter);
    stricter.map(|(tuple, _)| format!("{}: {{{tuple}}}", table.operator.name)).collect()
}

/// One of LLVM's two maps from an operator's name to its tuples, grouped by mode.
struct Map {
    name: &'static str,
    /// The C++ enum of its modes.
    scope: &'static str,
    entries: for<'d, 'a> fn(&'d Demand<'a>) -> &'d Entries<'a>,
}

impl Map {
    fn render(&self, llvm: &LlvmFormat, tables: &[Table<'_>]) -> String {
        let operators: String = tables.iter().filter_map(|one| self.operator(llvm, one)).collect();
        format!("{} = {{\n{operators}}};\n", self.name)
    }

    fn operator(&self, llvm: &LlvmFormat, table: &Table<'_>) -> Option<String> {
        let mut by_mode: BTreeMap<&Mode<'_>, String> = BTreeMap::new();
        for (tuple, demand) in &table.tuples {
            for (mode, since) in (self.entries)(demand) {
                let lines = by_mode.entry(mode).or_default();
                if !tuple.is_empty() {
                    let version = &llvm.versions[since];
                    *lines +=
                        &format!("        {{{{{tuple}}}, SpecificationVersion::{version}}},\n");
                }
            }
        }
        let groups: String = by_mode.iter().map(|(mode, lines)| self.group(mode, lines)).collect();
        let name = &table.operator.name;
        (!groups.is_empty()).then(|| format!("    {{\"tosa.{name}\", {{\n{groups}    }}}},\n"))
    }

    fn group(&self, mode: &Mode<'_>, lines: &str) -> String {
        let names = Vec::from_iter(mode.names.iter().map(|name| format!("{}::{name}", self.scope)));
        let condition = if mode.needs_all { "allOf" } else { "anyOf" };
        let tuples = if lines.is_empty() { String::new() } else { format!("\n{lines}      ") };
        format!("      {{{{{}}}, {{{tuples}}}, {condition}}},\n", names.join(", "))
    }
}
