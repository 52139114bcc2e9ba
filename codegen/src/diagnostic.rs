//! Mistakes in a specification, as data, and their rendering.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// Past this many, the rest are only counted.
const MOST_SHOWN: usize = 200;
/// Rendering one costs a pass over its file, so a huge file gets fewer.
const MOST_BYTES_READ: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// Nothing is generated.
    Error,
    /// The build goes on; `check` fails.
    Warning,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    span: Option<Span>,
    /// The part of the string at `span` that is meant, as positions in its value.
    within: Option<Span>,
    message: String,
    related: Option<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Narrows the place, which is a string, to a part of its value.
    pub fn within(&mut self, part: Option<Span>) -> &mut Self {
        self.within = part;
        self
    }

    /// Shows a second place that is involved.
    pub fn related(&mut self, span: Span, label: impl Into<String>) -> &mut Self {
        self.related = Some((span, label.into()));
        self
    }

    /// Offers the nearest of `names`, or all of them if they are few.
    pub fn suggest<'a>(
        &mut self,
        wrong: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> &mut Self {
        let names: Vec<&str> = names.into_iter().collect();
        match nearest(wrong, &names) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=12).contains(&names.len()) => {
                self.help(format!("the choices are {}", names.join(", ")))
            }
            None => self,
        }
    }
}

pub fn nearest<'a>(wrong: &str, names: &[&'a str]) -> Option<&'a str> {
    let wrong = wrong.to_lowercase();
    let close = names.iter().filter(|name| name.len().abs_diff(wrong.len()) <= 8);
    let scored = close.map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), *name));
    // Of equals, one that starts alike: `f32` is `fp32`, not `i32`.
    let starts_otherwise = |name: &str| name.to_lowercase().chars().next() != wrong.chars().next();
    let (distance, name) =
        scored.min_by_key(|(distance, name)| (*distance, starts_otherwise(name)))?;
    (distance <= wrong.len().div_ceil(3)).then_some(name)
}

/// In order of position. A mistake in a shared file is kept once, however many operators meet it.
#[derive(Default)]
pub struct Diagnostics(BTreeMap<(Option<usize>, String), Diagnostic>);

impl Diagnostics {
    fn add(&mut self, severity: Severity, span: Option<Span>, message: String) -> &mut Diagnostic {
        let key = (span.as_ref().map(|span| span.start), message.clone());
        self.0.entry(key).or_insert(Diagnostic {
            severity,
            span,
            within: None,
            message,
            related: None,
            help: None,
        })
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, Some(span), message.into())
    }

    /// An error about something that is absent, and so has no line.
    pub fn absent(&mut self, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, None, message.into())
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Warning, Some(span), message.into())
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.0.values().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn render(&self, sources: &Sources, renderer: &Renderer) -> String {
        let largest = sources.files.iter().map(|file| file.text.len()).max().unwrap_or(0);
        let most = (MOST_BYTES_READ / (largest + 1)).clamp(1, MOST_SHOWN);
        let shown = self.0.values().take(most);
        let mut text: String =
            shown.map(|one| renderer.render(&[group(one, sources)]) + "\n\n").collect();
        if self.0.len() > most {
            text += &format!("... and {} more\n", self.0.len() - most);
        }
        text
    }
}

fn group<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let snippet = |span: &Span, kind: AnnotationKind, label: Option<&'a str>| {
        let file = sources.file_at(span.start)?;
        let local = span.start - file.start..span.end - file.start;
        let local = if file.text.get(local.clone()).is_some() { local } else { 0..0 };
        Some(
            Snippet::source(&file.text).path(&file.shown).annotation(kind.span(local).label(label)),
        )
    };
    let narrowed = diagnostic.span.as_ref().zip(diagnostic.within.as_ref());
    let span = narrowed.and_then(|(span, part)| sources.within_string(span, part));
    let related = diagnostic.related.as_ref();
    Group::with_title(level.primary_title(&diagnostic.message))
        .elements(
            span.as_ref()
                .or(diagnostic.span.as_ref())
                .and_then(|span| snippet(span, AnnotationKind::Primary, None)),
        )
        .elements(
            related.and_then(|(span, label)| snippet(span, AnnotationKind::Context, Some(label))),
        )
        .elements(
            diagnostic
                .help
                .as_ref()
                .map(|help| Level::HELP.message(help.replace(char::is_control, " "))),
        )
}
