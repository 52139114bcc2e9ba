//! A report for a person: one entry for each cause, however many operations share it.

use std::fmt::Display;
use std::hash::Hash;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use hashbrown::{HashMap, HashSet};
use tosa_tables::text::counted;

use super::Named;
use crate::report::{Cause, List};
use crate::{Finding, Memory, Report, Verdict};

/// How many layers, messages or names a list spells out.
const FIRST_FEW: usize = 4;

pub fn report(
    out: &mut dyn Write,
    named: Named<'_>,
    report: &Report,
    advice: Option<&str>,
    is_colored: bool,
) -> io::Result<()> {
    let renderer = if is_colored { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(usize::from(u16::MAX));
    let path = Named { chunk_line: None, ..named }.to_string();
    // A finding of a device names the other device itself.
    let is_named =
        report.findings().iter().any(|finding| finding.kind() == tosa_tables::Kind::Device);
    let passes_with = report
        .passes_with()
        .filter(|_| !is_named)
        .map(|to| format!("the model passes with --target {to}"));
    let lists = [
        (Level::WARNING, "warning", &report.0.warnings, None),
        (Level::ERROR, "error", &report.0.findings, passes_with),
    ];
    for (level, word, list, mut last_help) in lists {
        let in_full = list.causes.len().min(List::MOST_IN_FULL);
        for (index, cause) in list.causes.iter().enumerate() {
            let entry = Entry { list, cause, path: &path };
            if index < in_full {
                let group =
                    entry.in_full(level.clone(), last_help.take_if(|_| index + 1 == in_full));
                writeln!(out, "{}\n", renderer.render(&[group]))?;
                continue;
            }
            let (first, more) = (entry.first(), entry.more().map(|more| format!(" ({more})")));
            let (place, kind, more) = (place(&path, first), first.kind(), more.unwrap_or_default());
            writeln!(out, "{place}: {word}[{kind}]: {}{more}", first.message())?;
        }
    }
    for skipped in report.skipped() {
        writeln!(out, "{}: skipped: {}", place(&path, skipped), skipped.message())?;
    }
    if let Some(advice) = advice {
        writeln!(out, "note: {advice}")?;
    }
    writeln!(out, "{named}: {}", summary(report))
}

struct Entry<'a> {
    list: &'a List,
    cause: &'a Cause,
    path: &'a str,
}

impl<'a> Entry<'a> {
    fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        self.cause.findings.iter().map(|index| &self.list.kept[*index as usize])
    }

    fn first(&self) -> &'a Finding {
        &self.list.kept[self.cause.findings[0] as usize]
    }

    fn in_full(&self, level: Level<'a>, last_help: Option<String>) -> Group<'a> {
        let finding = self.first();
        let origin = Origin::path(place(self.path, finding));
        let mut layer = layer(finding).map(|layer| format!("in layer {layer}"));
        let group =
            Group::with_title(level.primary_title(finding.message()).id(finding.kind().name()));
        let group = match self.cause.excerpt.as_ref().zip(finding.line()) {
            Some((excerpt, line)) => {
                let mark = AnnotationKind::Primary.span(excerpt.mark.clone()).label(layer.take());
                let snippet = Snippet::source(&excerpt.text).line_start(line).annotation(mark);
                // A snippet works out its own column, which is wrong if the start of the line is cut.
                if excerpt.text.starts_with("...") {
                    group.element(origin).element(snippet)
                } else {
                    group.element(snippet.path(self.path))
                }
            }
            None => group.element(origin),
        };
        let source = finding.source().map(|source| format!("from {source}"));
        let whence = layer.into_iter().chain(source).reduce(|all, more| format!("{all}, {more}"));
        // One operation may need the same thing for several reasons.
        let same_operation =
            self.findings().take_while(|other| other.is_at_same_operation(finding));
        let (reasons, _) = first_few(same_operation.map(Finding::message), Some(finding.message()));
        let notes = whence
            .into_iter()
            .chain(reasons.into_iter().map(str::to_owned))
            .chain(self.more())
            .chain(self.other_origins());
        let helps = finding.help().map(str::to_owned).into_iter().chain(last_help);
        group
            .elements(notes.map(|note| Level::NOTE.message(note)))
            .elements(helps.map(|help| Level::HELP.message(help)))
    }

    /// As in `the same for 5 more operations: 3 conv2d, 2 const`.
    fn more(&self) -> Option<String> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (previous, finding) in self.findings().zip(self.findings().skip(1)) {
            if !finding.is_at_same_operation(previous) {
                *counts.entry(finding.op().unwrap_or("other")).or_default() += 1;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(op, count)| (std::cmp::Reverse(*count), *op));
        let total: usize = counts.iter().map(|(_, count)| count).sum();
        match counts[..] {
            [] => None,
            [(op, _)] => {
                Some(format!("the same for {}", counted(total, &format!("more {op} operation"))))
            }
            _ => Some(format!(
                "the same for {total} more operations: {}",
                Vec::from_iter(counts.iter().map(|(op, count)| format!("{count} {op}"))).join(", ")
            )),
        }
    }

    /// The other layers that share the cause, and the other lines of source.
    fn other_origins(&self) -> impl Iterator<Item = String> {
        let (layers, more) = first_few(self.findings().filter_map(layer), layer(self.first()));
        let plural = if layers.len() > 1 { "s" } else { "" };
        let also_in = (!layers.is_empty())
            .then(|| format!("also in layer{plural} {}", listed(&layers, more)));
        // Beside a layer's name, a line of the framework says nothing more.
        let sources = self.findings().filter_map(Finding::source);
        let sources = sources.filter(|source| layers.is_empty() || source.is_users_own());
        let (sources, more) = first_few(sources, self.first().source());
        let also_from =
            (!sources.is_empty()).then(|| format!("also from {}", listed(&sources, more)));
        also_in.into_iter().chain(also_from)
    }
}

/// Converters join the names of fused layers with `;`, the outermost first.
fn layer(finding: &Finding) -> Option<&str> {
    finding.layer()?.split(';').next()
}

/// The first few different items other than `shown`, and how many more there are.
fn first_few<T: Copy + Eq + Hash>(
    items: impl Iterator<Item = T>,
    shown: Option<T>,
) -> (Vec<T>, usize) {
    let mut seen: HashSet<T> = shown.into_iter().collect();
    let mut different = items.filter(|item| seen.insert(*item));
    (different.by_ref().take(FIRST_FEW).collect(), different.count())
}

fn listed(items: &[impl Display], more: usize) -> String {
    let list = Vec::from_iter(items.iter().map(ToString::to_string)).join(", ");
    if more == 0 { list } else { format!("{list} and {more} more") }
}

fn place(path: &str, finding: &Finding) -> String {
    match (finding.line().zip(finding.column()), finding.operator_place()) {
        (Some((line, column)), _) => format!("{path}:{line}:{column}"),
        (None, Some(operator)) => format!("{path}: {operator}"),
        (None, None) => path.to_owned(),
    }
}

fn compiled(configuration: &str, memory: Memory) -> String {
    let constants = match memory.constants {
        Some(bytes) => format!("{bytes} of constants"),
        None => "its constants in a .ptd file".to_owned(),
    };
    let scratch = memory.scratch;
    format!("a program for {configuration}, with {scratch} bytes of scratch memory and {constants}")
}

fn summary(report: &Report) -> String {
    let operations = match report.compiled_for().zip(report.memory()) {
        Some((configuration, memory)) => compiled(configuration, memory),
        None => counted(report.operators(), "operation").to_string(),
    };
    let (verb, mut details) = match report.verdict() {
        Verdict::Unreadable => return "unreadable".to_owned(),
        Verdict::Pass => ("passes", operations),
        Verdict::Fail => {
            ("fails", format!("{} in {operations}", counted(report.0.findings.count(), "finding")))
        }
    };
    if report.unlisted_count() > 0 {
        details += &format!("; {} counted and not listed", report.unlisted_count());
    }
    if report.verdict() == Verdict::Pass && report.skipped_count() > 0 {
        let checks = counted(report.skipped_count(), "check");
        let hint = if report.skipped().is_empty() { ", see --list-skipped" } else { "" };
        details += &format!("; {checks} skipped for unknown values{hint}");
    }
    let unjudged: usize = report.foreign().map(|(_, count)| count).sum();
    if unjudged > 0 {
        let (names, more) = first_few(report.foreign().map(|(name, _)| name), None);
        let operations = counted(unjudged, "other operation");
        details += &format!("; {operations} not judged: {}", listed(&names, more));
    }
    let target = report.target().map(|target| format!(" {target}")).unwrap_or_default();
    format!("{verb}{target} ({details})")
}
