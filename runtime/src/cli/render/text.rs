//! A report for a person: one finding for each cause, however many operations share it.

use std::fmt::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use hashbrown::HashMap;
use tosa_tables::raw::validate::Check;
use tosa_tables::raw::{Missing, counted};

use super::Named;
use crate::{Finding, Kind, Report, Verdict};

/// Past this many causes, each gets one line and no excerpt.
const MOST_IN_FULL: usize = 50;

#[derive(PartialEq, Eq, Hash)]
enum Cause<'a> {
    /// The target lacks one thing, which any number of operators may need.
    Lacks(Kind, Missing),
    Unranked,
    Message(&'a str),
}

pub fn report(named: Named<'_>, report: &Report, is_colored: bool) -> String {
    let renderer = if is_colored { Renderer::styled() } else { Renderer::plain() };
    let (path, mut text) = (named.printable_path(), String::new());
    let lists = [
        (Level::WARNING, "warning", report.warnings()),
        (Level::ERROR, "error", report.findings()),
    ];
    for (level, word, findings) in lists {
        let causes = by_cause(findings);
        for (index, sharers) in causes.iter().enumerate() {
            if index >= MOST_IN_FULL {
                let _ = writeln!(
                    text,
                    "{}: {word}[{}]: {}{}",
                    place(&path, sharers[0]),
                    sharers[0].kind(),
                    sharers[0].message(),
                    more(sharers).map(|more| format!(" ({more})")).unwrap_or_default()
                );
                continue;
            }
            let is_last_error = word == "error" && index + 1 == causes.len().min(MOST_IN_FULL);
            text += &in_full(
                &renderer,
                level.clone(),
                &path,
                sharers,
                report.passes_with().filter(|_| is_last_error),
            );
        }
    }
    for skipped in report.skipped() {
        let _ = writeln!(text, "{}: skipped: {}", place(&path, skipped), skipped.message());
    }
    text + &summary(named, report)
}

/// In the order in which each cause first shows.
fn by_cause(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut positions: HashMap<Cause<'_>, usize> = HashMap::new();
    let mut causes: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let cause = match (finding.draft.missing, finding.draft.check) {
            (Some(missing), _) => Cause::Lacks(finding.kind(), missing),
            (None, Check::Unranked) => Cause::Unranked,
            (None, _) => Cause::Message(finding.message()),
        };
        let position = *positions.entry(cause).or_insert(causes.len());
        causes.resize_with(causes.len().max(position + 1), Vec::new);
        causes[position].push(finding);
    }
    causes
}

fn place(path: &str, finding: &Finding) -> String {
    match (finding.location.line, &finding.location.operator) {
        (Some((line, column)), _) => format!("{path}:{line}:{column}"),
        (None, Some(operator)) => format!("{path}: {operator}"),
        (None, None) => path.to_owned(),
    }
}

/// As in `the same for 5 more operations: 3 conv2d, 2 const`.
fn more(sharers: &[&Finding]) -> Option<String> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let other_operations =
        sharers.windows(2).filter(|pair| pair[0].draft.site != pair[1].draft.site);
    other_operations
        .for_each(|pair| *counts.entry(pair[1].op().unwrap_or("other")).or_default() += 1);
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

fn in_full(
    renderer: &Renderer,
    level: Level<'_>,
    path: &str,
    sharers: &[&Finding],
    passes_with: Option<&str>,
) -> String {
    let (finding, place) = (sharers[0], place(path, sharers[0]));
    // Converters join the names of fused layers with `;`, the outermost first.
    let layer = finding
        .layer()
        .map(|layer| format!("in layer {}", layer.split(';').next().unwrap_or(layer)));
    let mut group =
        Group::with_title(level.primary_title(finding.message()).id(finding.kind().name()));
    let mut notes = Vec::new();
    match (&finding.location.excerpt, finding.line()) {
        (Some(excerpt), Some(line)) => {
            let mark = AnnotationKind::Primary.span(excerpt.mark.clone()).label(layer);
            let snippet = Snippet::source(&excerpt.text).line_start(line).annotation(mark);
            // A snippet works out its own column, which is wrong if the start of the line is cut.
            group = if excerpt.text.starts_with("...") {
                group.element(Origin::path(&place)).element(snippet)
            } else {
                group.element(snippet.path(path))
            };
        }
        _ => {
            group = group.element(Origin::path(&place));
            notes.extend(layer);
        }
    }
    // One operation may need the same thing for several reasons.
    let same_operation =
        sharers[1..].iter().take_while(|other| other.draft.site == finding.draft.site);
    notes.extend(
        same_operation
            .map(|other| other.message().to_owned())
            .filter(|message| message != finding.message())
            .chain(more(sharers)),
    );
    let helps = finding
        .help()
        .map(str::to_owned)
        .into_iter()
        .chain(passes_with.map(|target| format!("the model passes with --target {target}")));
    let group = group
        .elements(notes.into_iter().map(|note| Level::NOTE.message(note)))
        .elements(helps.map(|help| Level::HELP.message(help)));
    renderer.clone().term_width(usize::from(u16::MAX)).render(&[group]) + "\n\n"
}

fn summary(named: Named<'_>, report: &Report) -> String {
    let operations = counted(report.operators(), "operation");
    let target = report.target().map(|target| format!(" {target}")).unwrap_or_default();
    match (report.verdict(), report.skipped_count()) {
        (Verdict::Unreadable, _) => format!("{named}: unreadable\n"),
        (Verdict::Fail, _) => format!(
            "{named}: fails{target} ({} in {operations})\n",
            counted(report.findings().len(), "finding")
        ),
        (Verdict::Pass, 0) => format!("{named}: passes{target} ({operations})\n"),
        (Verdict::Pass, skipped) => {
            let hint = if report.skipped().is_empty() { ", see --list-skipped" } else { "" };
            format!(
                "{named}: passes{target} ({operations}; {} skipped for unknown values{hint})\n",
                counted(skipped, "check")
            )
        }
    }
}
