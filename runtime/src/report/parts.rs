//! A report on a file that holds several models.

use super::{Contents, Foreign, List, Memory, Placement, Report, causes, foreign};
use crate::printable::printable;
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;

impl Report {
    /// One report on several models, each with a name. Its verdict is the worst of theirs, its
    /// findings and counts are those of all, and it has a target if they have the same.
    ///
    /// A part's own parts take its place, named `outer/inner`. With no part, it is unreadable.
    ///
    /// ```
    /// use tosa_compliance::{Checker, Report, Verdict};
    ///
    /// let model = "func.func @main(%x: tensor<4xf32>) {
    ///   %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
    ///   return
    /// }";
    /// let report = Report::from_parts([
    ///     ("gpu", Checker::new().target("1.0,pro_fp")?.validate(model)),
    ///     ("npu", Checker::new().target("1.0,pro_int")?.validate(model)),
    /// ]);
    /// assert_eq!((report.verdict(), report.operators()), (Verdict::Fail, 2));
    /// assert_eq!(report.parts()[0].verdict(), Verdict::Pass);
    /// assert_eq!(report.to_string(), "npu: 2:8: exp on fp32 needs the pro_fp profile");
    /// # Ok::<(), tosa_compliance::ParseError>(())
    /// ```
    pub fn from_parts(named: impl IntoIterator<Item = (impl AsRef<str>, Self)>) -> Self {
        let mut parts = Vec::new();
        for (name, report) in named {
            let name = printable(name.as_ref());
            for mut part in if report.parts().is_empty() { vec![report] } else { report.0.parts } {
                let inner = part.part().map(|inner| format!("{name}/{inner}"));
                part.0.part = Some(inner.unwrap_or_else(|| name.clone()));
                parts.push(part);
            }
        }
        if parts.is_empty() {
            let diagnostic = Diagnostic::unreadable(None, "there is no model in this file");
            return Self::unreadable(diagnostic, &mut Nowhere);
        }
        let all = || parts.iter().map(|part| &*part.0);
        let joined = |list: fn(&Contents) -> &List| List {
            kept: all().flat_map(|part| &list(part).kept).cloned().collect(),
            unlisted: all().map(|part| list(part).unlisted).sum(),
            causes: Vec::new(),
        };
        let common = |text: fn(&Contents) -> &Option<String>| {
            text(&parts[0].0).clone().filter(|_| all().all(|part| text(part) == text(&parts[0].0)))
        };
        let whole = Contents {
            is_unreadable: all().any(|part| part.is_unreadable),
            target: common(|part| &part.target),
            operators: all().map(|part| part.operators).sum(),
            foreign: foreign::tally(all().flat_map(|part| &part.foreign).cloned().collect()),
            findings: joined(|part| &part.findings),
            warnings: joined(|part| &part.warnings),
            skipped_count: all().map(|part| part.skipped_count).sum(),
            skipped: joined(|part| &part.skipped),
            passes_with: common(|part| &part.passes_with),
            compiled_for: (parts[0].compiled_for())
                .filter(|first| all().all(|part| part.compiled_for == Some(first))),
            ..Contents::default()
        };
        Self(Box::new(Contents { parts, ..whole }))
    }

    /// The report on each model of a container. A file that is one model has none.
    pub fn parts(&self) -> &[Self] {
        &self.0.parts
    }

    /// The name of this part of a container.
    pub fn part(&self) -> Option<&str> {
        self.0.part.as_deref()
    }

    /// The configuration that Vela compiled this delegate for, or every delegate of this file.
    pub fn compiled_for(&self) -> Option<&'static str> {
        self.0.compiled_for
    }

    /// What this delegate needs, if Vela has compiled it.
    pub fn memory(&self) -> Option<Memory> {
        self.0.memory
    }

    /// Where the work of each method of a `.pte` runs. A method goes with its first part, or if it
    /// has none, with the first of the file.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        self.models().iter().flat_map(|model| &model.0.placements)
    }

    /// Adds what runs beside this part and is not judged, and findings that have no place in it.
    pub(crate) fn add_beside(&mut self, foreign: Vec<Foreign>, findings: Vec<Diagnostic>) {
        if self.0.is_unreadable || foreign.is_empty() && findings.is_empty() {
            return;
        }
        let contents = Contents { tables: self.0.tables, foreign, ..Contents::default() };
        let (more, own) = (Self::new(contents, findings, &mut Nowhere).0, &mut *self.0);
        own.foreign = foreign::tally([own.foreign.split_off(0), more.foreign].concat());
        if !more.findings.kept.is_empty() {
            own.passes_with = None;
            own.findings.kept.extend(more.findings.kept);
            own.findings.unlisted += more.findings.unlisted;
            own.findings.causes = causes::group(&own.findings.kept);
        }
    }

    /// How many entries a copy would have.
    pub(crate) fn entry_count(&self) -> usize {
        let Contents { findings, warnings, skipped, foreign, .. } = &*self.0;
        findings.kept.len() + warnings.kept.len() + skipped.kept.len() + foreign.len()
    }

    /// Keeps the first entry of each list, and counts the others.
    pub(crate) fn abridge(&mut self) {
        let Contents { findings, warnings, skipped, foreign, .. } = &mut *self.0;
        for list in [findings, warnings, skipped] {
            list.unlisted += list.kept.len().saturating_sub(1);
            list.kept.truncate(1);
            list.causes = causes::group(&list.kept);
        }
        if foreign.len() > 1 {
            let count = foreign.drain(1..).map(|other| other.count).sum();
            foreign.push(Foreign { name: "(others)".to_owned(), count, site: None });
        }
    }

    /// The parts, or else the report itself.
    pub(crate) fn models(&self) -> &[Self] {
        if self.parts().is_empty() { std::slice::from_ref(self) } else { self.parts() }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_abridged_report_keeps_its_verdict_and_its_counts() {
        let model = "func.func @main(%x: tensor<4xf32>) {
          %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
          %z = tosa.log %x : (tensor<4xf32>) -> tensor<4xf32>
          \"a.b\"() : () -> ()
          \"a.c\"() : () -> ()
          \"a.d\"() : () -> ()
          return
        }";
        let mut report = crate::Checker::new().target("1.0,pro_int").unwrap().validate(model);
        report.abridge();
        assert_eq!((report.findings().len(), report.unlisted_count()), (1, 1));
        assert_eq!(Vec::from_iter(report.foreign()), [("a.b", 1), ("(others)", 2)]);
    }
}
