//! The text report. It is empty if nothing differs.

use super::outline::outline;
use super::{Report, printable};
use crate::upstream::diff::change::Kind;

pub fn render(report: &Report<'_>) -> String {
    if report.changes.is_empty() {
        return String::new();
    }
    let mut text = String::new();
    for section in outline(report.changes, printable) {
        text += &format!("{}\n", section.operator.unwrap_or("(catalog)"));
        for entry in section.entries {
            let sign = match entry.kind {
                Kind::Removed => '-',
                Kind::Changed => '~',
                Kind::Added => '+',
            };
            let marks = entry.marks().map(|marks| format!("[{marks}] ")).unwrap_or_default();
            text += &format!("  {sign} {marks}{}\n", entry.line);
            text.extend(entry.details.iter().map(|detail| format!("      {detail}\n")));
        }
        text += "\n";
    }
    text + &report.totals() + "\n"
}
