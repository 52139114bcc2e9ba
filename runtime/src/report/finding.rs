//! One thing that is wrong with a model, and where.

use std::fmt;

use tosa_tables::Kind;

use crate::draft::Draft;
use crate::location::Location;

/// One fault of a model, one warning, or one check that was skipped.
///
/// ```
/// let model = "func.func @main(%x: tensor<2x3xi8>) {
///   %y = tosa.reverse %x axis(2) : (tensor<2x3xi8>) -> tensor<2x3xi8> loc(\"flip\")
///   return
/// }";
/// let report = tosa_compliance::Checker::new().validate(model);
/// let finding = &report.findings()[0];
/// assert_eq!(finding.op(), Some("reverse"));
/// assert_eq!(finding.rule(), "axis-range");
/// assert_eq!(finding.layer(), Some("flip"));
/// assert_eq!(finding.to_string(), "2:8: reverse: axis is 2, but input1 has rank 2");
/// ```
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) draft: Draft,
    pub(crate) location: Location,
}

/// Text from a file must not steer a terminal or fill it.
pub(crate) fn make_printable(text: &mut String) {
    const LONGEST: usize = 1000;
    if let Some((cut, _)) = text.char_indices().nth(LONGEST).filter(|_| text.len() > LONGEST) {
        text.replace_range(cut.., "...");
    }
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_hidden) {
        *text = text
            .chars()
            .map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() })
            .collect();
    }
}

impl Finding {
    pub(super) fn new(mut draft: Draft, mut location: Location) -> Self {
        let names =
            location.operator.iter_mut().flat_map(|place| [&mut place.block, &mut place.tensor]);
        names
            .chain(&mut location.layer)
            .chain(&mut draft.help)
            .chain([&mut draft.message, &mut draft.op])
            .for_each(make_printable);
        Self { draft, location }
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> Kind {
        self.draft.kind
    }

    /// The id of the check, such as `types`, `shape-of-output` or a rule's id in the specification.
    pub fn rule(&self) -> String {
        self.draft.check.to_string()
    }

    /// The operator, without `tosa.`.
    pub fn op(&self) -> Option<&str> {
        Some(&*self.draft.op).filter(|op| !op.is_empty())
    }

    /// What is wrong. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.draft.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.draft.help.as_deref()
    }

    /// In MLIR text, the line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.location.line.map(|(line, _)| line)
    }

    /// In MLIR text, the column, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.location.line.map(|(_, column)| column)
    }

    /// The framework's name for the layer, if the operation has a location that gives one.
    pub fn layer(&self) -> Option<&str> {
        self.location.layer.as_deref()
    }

    /// In a `.tosa` file, the name of the block.
    pub fn block(&self) -> Option<&str> {
        self.location.operator.as_ref().map(|place| &*place.block)
    }

    /// In a `.tosa` file, the operator's index in its block, from 0.
    pub fn operator_index(&self) -> Option<usize> {
        self.location.operator.as_ref()?.index
    }

    /// In a `.tosa` file, the tensor that the operator produces.
    pub fn tensor(&self) -> Option<&str> {
        self.location.operator.as_ref().map(|place| &*place.tensor).filter(|name| !name.is_empty())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.location.line, &self.location.operator) {
            (Some((line, column)), _) => write!(f, "{line}:{column}: ")?,
            (None, Some(place)) => write!(f, "{place}: ")?,
            (None, None) => {}
        }
        f.write_str(self.message())
    }
}
