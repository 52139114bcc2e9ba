//! An operator that the directory already has, seen as its files write it.

use std::collections::BTreeMap;

use super::current::Current;
use crate::diagnostic::Diagnostics;
use crate::model::{self, Model};
use crate::source::File;
use crate::syntax::{self, Entries, OperatorFile, Support};
use crate::upstream::common::{self, Category, Names, Row};

pub struct Existing<'a> {
    pub model: &'a Model,
    pub checked: &'a model::Operator,
    pub spec: &'a common::Operator,
    pub own: Part<'a>,
    /// In the order of `include`.
    pub shared: Vec<Part<'a>>,
    /// What its files say that all its rows need.
    pub needs: Names,
    /// By the position of the tuple that gives them, and without `needs`.
    rows: BTreeMap<usize, Vec<Row>>,
}

pub struct Part<'a> {
    pub path: &'a str,
    pub file: OperatorFile,
}

impl<'a> Existing<'a> {
    pub fn find(current: &'a Current, name: &str) -> Option<Self> {
        let part = |directory: &str, name: &str| {
            let is_it = |file: &&File| file.path.starts_with(directory) && stem(&file.path) == name;
            let source = current.sources.files.iter().find(is_it)?;
            let file: OperatorFile = syntax::parse(source, &mut Diagnostics::default())?;
            Some(Part { path: &source.path, file })
        };
        let own = part("ops/", name)?;
        let model = &current.model;
        let checked = model.operators.iter().find(|operator| operator.name == name)?;
        let needs = model.feature_names(&checked.needs);
        let mut rows: BTreeMap<usize, Vec<Row>> = BTreeMap::new();
        for (position, row) in &checked.origins {
            rows.entry(*position).or_default().push(Row::of(model, checked, row).without(&needs));
        }
        Some(Self {
            model,
            checked,
            needs,
            rows,
            spec: current.spec.operators.get(name)?,
            shared: own
                .file
                .include
                .iter()
                .filter_map(|one| part("shared/", one.get_ref()))
                .collect(),
            own,
        })
    }

    /// The rows that each tuple of a block gives. A block without tuples counts as having one.
    pub fn rows_of(&self, block: &syntax::Spanned<Support>) -> Vec<Vec<Row>> {
        let positions = match &block.get_ref().tuples {
            Some(tuples) => tuples.get_ref().iter().map(|tuple| tuple.span().start).collect(),
            None => vec![block.span().start],
        };
        let rows_at = |position| self.rows.get(&position).cloned().unwrap_or_default();
        positions.into_iter().map(rows_at).collect()
    }

    /// Each equation, rule and rewrite, named for a message, with the names that it mentions.
    pub fn conditions(&self) -> Vec<(String, Names)> {
        let model::Operator { equations, rules, rewriting, .. } = self.checked;
        let equations = equations.iter().map(|(name, value)| {
            (format!("equation `{name}`"), owned(value.names().chain([&**name])))
        });
        let rules = rules.iter().map(|rule| {
            (format!("rule `{}`", rule.id), owned(rule.require.names().chain(rule.message.names())))
        });
        let rewrites = rewriting.rewrites.iter().map(|rewrite| {
            (
                format!("rewrite `{}`", rewrite.id),
                owned(rewrite.expressions().flat_map(|it| it.names())),
            )
        });
        equations.chain(rules).chain(rewrites).collect()
    }
}

impl Part<'_> {
    pub fn arguments(&self, category: Category) -> &Entries<syntax::Argument> {
        match category {
            Category::Input => &self.file.inputs,
            Category::Attribute => &self.file.attributes,
            Category::Output => &self.file.outputs,
        }
    }
}

fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> Names {
    names.into_iter().map(str::to_owned).collect()
}

/// The name of the operator or the shared file at `path`.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.strip_suffix(".toml").unwrap_or(name)
}
