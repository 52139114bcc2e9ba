//! The Markdown report, for a pull request.

use super::outline::outline;
use super::{Report, printable};

pub fn render(report: &Report<'_>) -> String {
    let mut text = format!("## From {} to {}\n\n", code(report.old), code(report.new));
    if report.changes.is_empty() {
        return text + "No change.\n";
    }
    if report.released() > 0 {
        text += "> [!WARNING]\n> This changes a released version.\n\n";
    }
    text += &format!("{}.\n", report.totals());
    for section in outline(report.changes, code) {
        text += &format!("\n### {}\n\n", section.operator.map_or("Catalog".to_owned(), code));
        for entry in section.entries {
            let marks = entry.marks().map(|marks| format!("**{marks}:** ")).unwrap_or_default();
            text += &format!("- {marks}{} {}\n", entry.kind.name(), entry.line);
            text.extend(entry.details.iter().map(|detail| format!("  - {detail}\n")));
        }
    }
    text
}

/// A code span, fenced by more backticks than `text` has in a row, so that nothing in it is markup.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}
