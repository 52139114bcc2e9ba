//! Checks `[[restrictions]]`, and gives each operator those that concern it.

use std::collections::{BTreeMap, BTreeSet};

use super::devices::family;
use super::load::{Files, Part};
use super::names::{Namespace, Style, find, vet};
use super::plan::device_plan;
use super::{SpecChecker, device_rows, simplifications};
use crate::diagnostic::Severity;
use crate::model::{
    DeviceId, Devices, Example, Expr, Expression, Gap, Local, Restriction, RuleInfo, RuleKind, Step,
};
use crate::syntax::{self, Code, Entries, OperatorFile, RuleSeverity, Text};

/// For one operator, in one file and in one table. They bound the work and the depth of a plan.
const MOST_EXPRESSIONS: usize = 256;

/// One table, with its names resolved.
struct Table<'a> {
    written: &'a syntax::Restriction,
    devices: Devices,
    /// Indices into the model's operators, in the order written.
    operators: Vec<usize>,
    /// For each of those, the rows that are lacked.
    gaps: Vec<Option<Gap>>,
}

pub type Limits = BTreeMap<String, i64>;

/// `sources` has one entry for each operator of the model.
pub fn check(checker: &mut SpecChecker, sources: &[(&Part, OperatorFile)], files: &Files) {
    // The rules of a device would only repeat what is wrong with an operator.
    if checker.diagnostics.count(Severity::Error) > 0 {
        return;
    }
    let mut ids: BTreeMap<(usize, DeviceId), Namespace> = BTreeMap::new();
    for file in &files.catalogs {
        let tables: Vec<Table<'_>> =
            file.restrictions.iter().map(|table| resolve(checker, table)).collect();
        for table in &tables {
            for (&index, gap) in table.operators.iter().zip(&table.gaps) {
                for (device, rule) in table
                    .devices
                    .iter()
                    .flat_map(|device| table.written.rules.iter().map(move |rule| (device, rule)))
                {
                    ids.entry((index, *device))
                        .or_default()
                        .claim(&mut checker.diagnostics, &rule.id);
                }
                let concerned = tables.iter().filter(|table| table.operators.contains(&index));
                restrict(checker, table, (index, gap), concerned, &sources[index]);
            }
        }
    }
    device_rows::apply_lists(checker, files);
    simplifications::check(checker, files);
}

fn resolve<'a>(checker: &mut SpecChecker, written: &'a syntax::Restriction) -> Table<'a> {
    for rule in &written.rules {
        vet(&mut checker.diagnostics, "a rule", &rule.id, Style::Id);
    }
    for name in written.equations.keys() {
        vet(&mut checker.diagnostics, "a symbol", name, Style::Symbol);
        checker.declare("symbol", name);
    }
    let first_demand = written.lacks.as_ref().map(|gap| gap.span());
    if let Some(span) = first_demand.or(written.rules.first().map(|rule| rule.id.span()))
        && written.devices.is_empty()
    {
        checker.diagnostics.error(span, "this restriction names no `devices`");
    }
    let mut called = |names: &[Text]| {
        Vec::from_iter(names.iter().flat_map(|name| operators_called(checker, name)))
    };
    let listed = written.operators.as_ref().map(|names| called(names.get_ref()));
    let mut left_out = BTreeSet::from_iter(called(&written.except));
    let mut operators = listed.unwrap_or_else(|| (0..checker.model.operators.len()).collect());
    // This also drops an operator that is listed twice.
    operators.retain(|index| left_out.insert(*index));
    let gaps = match &written.lacks {
        Some(gap) => device_rows::gaps(checker, gap.get_ref(), &operators),
        None => vec![None; operators.len()],
    };
    Table { written, devices: family(checker, &written.devices), operators, gaps }
}

/// `fellows` are the tables of its file that concern the operator too.
fn restrict<'a>(
    checker: &mut SpecChecker,
    table: &Table<'_>,
    (index, gap): (usize, &Option<Gap>),
    fellows: impl Iterator<Item = &'a Table<'a>>,
    source: &(&Part, OperatorFile),
) {
    let (rules, operator) = (&table.written.rules, &mut checker.model.operators[index]);
    let gap = gap.clone().filter(|gap| device_rows::take_away(operator, gap, &table.devices));
    if gap.is_none() && rules.is_empty() {
        return;
    }
    // The later of two equations counts, and is the one that is used.
    let mut equations = Entries::new();
    for (name, text) in fellows.flat_map(|table| &table.written.equations) {
        equations.shift_remove(name);
        equations.insert(name.clone(), text.clone());
    }
    if let Some(rule) = rules.first().filter(|_| equations.len() + rules.len() > MOST_EXPRESSIONS) {
        let message =
            format!("a restriction may have {MOST_EXPRESSIONS} rules and equations in all");
        checker.diagnostics.error(rule.id.span(), message);
        return;
    }
    let is_shown = table.operators.first() == Some(&index);
    for (limits, devices) in by_limits(checker, table, &equations) {
        let errors_before = checker.diagnostics.count(Severity::Error);
        let plan = device_plan(checker, index, &limits, &equations, rules);
        checker.expression_errors += checker.diagnostics.count(Severity::Error) - errors_before;
        // The examples were written for the limits of the first device.
        let mut examples = match devices
            .first()
            .filter(|_| is_shown && table.devices.first() == devices.first())
        {
            Some(device) => {
                super::examples::of_device_rules(checker, index, source, *device, rules)
            }
            None => Vec::new(),
        };
        // No operation by itself breaks a rule that is only about its neighbours.
        if plan.iter().flat_map(Step::expressions).any(Expr::asks_neighbours) {
            let is_excused = |example: &Example| {
                let rule = rules.iter().find(|it| Some(it.id.get_ref()) == example.rule.as_ref());
                example.case.is_none()
                    && rule.is_some_and(|it| it.passes.is_some() && it.breaks.is_none())
            };
            examples.retain(|example| !is_excused(example));
        }
        let rule_list = rules.iter().map(|rule| described(rule, &limits)).collect();
        let equations = used_by(&plan, &limits, &equations);
        let restriction = Restriction {
            devices,
            gap: gap.clone(),
            rule_list,
            equations,
            plan,
            examples,
            simplification: None,
        };
        checker.model.operators[index].restrictions.push(restriction);
    }
}

/// Devices share one plan if they agree on the limits that it may name.
fn by_limits(
    checker: &SpecChecker,
    table: &Table<'_>,
    equations: &Entries<Code>,
) -> BTreeMap<Limits, Devices> {
    let rules = table.written.rules.iter();
    let codes = rules.clone().map(|rule| &rule.require).chain(equations.values());
    let named: BTreeSet<&str> = (codes.flat_map(|code| code.get_ref().names()))
        .chain(rules.clone().flat_map(|rule| rule.message.get_ref().names()))
        .collect();
    let is_in_summary = |name: &str| {
        let shown = format!("{{{name}}}");
        rules.clone().flat_map(|rule| &rule.summary).any(|text| text.contains(&shown))
    };
    let mut groups: BTreeMap<Limits, Devices> = BTreeMap::new();
    for &id in &table.devices {
        let mut limits = checker.model[id].limits.clone();
        limits.retain(|name, _| named.contains(name.as_str()) || is_in_summary(name));
        groups.entry(limits).or_default().insert(id);
    }
    groups
}

/// The indices of the operator that has or had this name, or of those of a `@group`.
pub(super) fn operators_called(checker: &mut SpecChecker, name: &Text) -> Vec<usize> {
    let (operators, diagnostics) = (&checker.model.operators, &mut checker.diagnostics);
    if !name.get_ref().starts_with('@') {
        let renamed = operators.iter().position(|one| one.formerly.contains(name.get_ref()));
        let names = operators.iter().map(|operator| &operator.name);
        return Vec::from_iter(renamed.or_else(|| find(diagnostics, "operator", name, names)));
    }
    let groups = Vec::from_iter(operators.iter().map(|operator| format!("@{}", operator.group)));
    find(diagnostics, "group", name, groups.iter());
    (0..groups.len()).filter(|index| groups[*index] == *name.get_ref()).collect()
}

fn described(rule: &syntax::DeviceRule, limits: &Limits) -> RuleInfo {
    let with_values = |text: &String| {
        let values = limits.iter().map(|(name, value)| (format!("{{{name}}}"), value.to_string()));
        values.fold(text.clone(), |text, (name, value)| text.replace(&name, &value))
    };
    RuleInfo {
        id: rule.id.to_string(),
        kind: RuleKind::Device,
        is_warning: rule.severity == RuleSeverity::Warning,
        require: rule.require.get_ref().clone(),
        summary: rule.summary.as_ref().map(with_values),
        help: rule.help.clone(),
        ..RuleInfo::default()
    }
}

fn used_by(plan: &[Step], limits: &Limits, equations: &Entries<Code>) -> Vec<(String, Expression)> {
    let written = |step: &Step| {
        let Step::Let { local: Local { name, .. }, .. } = step else { return None };
        let limit = limits.get(name).map(|value| value.to_string().into());
        let value = limit.or_else(|| Some(equations.get(name.as_str())?.get_ref().clone()));
        Some((name.clone(), value?))
    };
    plan.iter().filter_map(written).collect()
}
