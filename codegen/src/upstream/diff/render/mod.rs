//! A list of changes as text, Markdown or JSON.

mod json;
mod markdown;
mod outline;
mod rows;
mod text;

use super::Change;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// For a pull request
    Markdown,
    /// For a program, with every row
    Json,
}

pub struct Report<'a> {
    /// The two sides, as the user named them.
    pub old: &'a str,
    pub new: &'a str,
    pub changes: &'a [Change],
}

impl Report<'_> {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Markdown => markdown::render(self),
            Format::Json => json::render(self),
        }
    }

    fn breaking(&self) -> usize {
        self.changes.iter().filter(|change| change.impact.breaking).count()
    }

    fn released(&self) -> usize {
        self.changes.iter().filter(|change| change.impact.released).count()
    }

    fn totals(&self) -> String {
        let (count, breaking, released) = (self.changes.len(), self.breaking(), self.released());
        let noun = if count == 1 { "change" } else { "changes" };
        format!("{count} {noun}: {breaking} breaking, {released} to a released version")
    }
}

/// `text` with escapes for the characters that would steer a terminal or reorder a line.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}
