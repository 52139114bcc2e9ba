//! Turns what the validator reports into findings.

use std::fmt::Display;

use tosa_tables::Kind;
use tosa_tables::rules::Num;
use tosa_tables::tables::{Alternative, Constness, Legacy, Missing, Target};
use tosa_tables::validate::{Check, Demand, Fault, Observer};

use super::{Divisible, Pass, Subject};
use crate::graph::{Graph, Node};
use crate::report::diagnostic::{Diagnostic, Diagnostics, Severity, Site};

const INFER: &str = "give the real sizes of the inputs with --input, as in --input batch=1; \
    `tosa-check infer` also writes them into MLIR text";
const INFERRED: &str = "the shapes that --input gave do not decide this one";

pub struct Findings<'g> {
    graph: &'g Graph<'g>,
    target: Target,
    list_skipped: bool,
    /// Whether the user has given the shape of an input.
    pub has_inputs: bool,
    subject: Subject,
    /// What the present operation has been told already.
    seen: Vec<(Check, Severity)>,
    folded: Vec<Num>,
    pub diagnostics: Diagnostics,
    pub skipped_count: usize,
}

impl<'g> Findings<'g> {
    pub fn new(graph: &'g Graph<'g>, list_skipped: bool) -> Self {
        Self {
            graph,
            target: graph.tables.everything(graph.tables.newest_version()),
            list_skipped,
            has_inputs: false,
            subject: Subject::Boundary(Site::default()),
            seen: Vec::new(),
            folded: Vec::new(),
            diagnostics: Diagnostics::default(),
            skipped_count: 0,
        }
    }

    fn is_repeat(&mut self, check: Check, severity: Severity) -> bool {
        let is_repeat = self.seen.contains(&(check, severity));
        if !is_repeat {
            self.seen.push((check, severity));
        }
        is_repeat
    }

    fn node(&self) -> Option<&'g Node> {
        let Subject::Operation(id) = self.subject else { return None };
        Some(&self.graph[id])
    }

    fn diagnostic(&self, kind: Kind, check: Check, message: String) -> Diagnostic {
        let (op, site) = match self.subject {
            Subject::Operation(id) => (self.graph[id].operator.name, self.graph[id].site),
            Subject::Boundary(site) => ("", site),
        };
        // A message about a tuple names its operator itself.
        let names_operator = matches!(check, Check::Types | Check::LegacyRow);
        let diagnostic =
            Diagnostic::new(kind, "", if names_operator { "" } else { op }, site, message);
        Diagnostic { check, op: op.to_owned(), user: self.user_of_constant(), ..diagnostic }
    }

    /// A constant belongs to the layer that first uses it.
    fn user_of_constant(&self) -> Option<Site> {
        let node = self.node().filter(|node| node.operands.len() == 0)?;
        let (output, result) = (node.operator.outputs.first()?, self.graph.linked(node.results));
        let user = (output.constness != Constness::Free)
            .then(|| self.graph.users(*result.first()?).first());
        Some(self.graph[*user??].site)
    }

    fn help(&self, check: Check) -> Option<String> {
        let node = self.node()?;
        let mut old_counts = self.graph.tables.mlir.retired_operand_counts.iter();
        match check {
            Check::Unranked | Check::DynamicShape => {
                Some(if self.has_inputs { INFERRED } else { INFER }.to_owned())
            }
            Check::Count
                if old_counts.any(|old| *old == (node.operator.name, node.operands.len())) =>
            {
                Some(
                    "it had that many before TOSA 1.0; if the model is that old, export it again"
                        .to_owned(),
                )
            }
            _ => None,
        }
    }

    /// Explains an extension that the target names in vain.
    fn idle_extension(&self, alternatives: &[Alternative], missing: Missing) -> Option<String> {
        let (tables, target) = (self.graph.tables, self.target);
        let idle = target.named.without(target.effective);
        let alternative = alternatives.iter().find(|alternative| {
            target.named.union(missing.features).contains(alternative.features)
                && alternative.features.overlaps(idle)
        })?;
        let (_, info) =
            tables.members(alternative.features).find(|(bit, _)| idle.contains(*bit))?;
        Some(if info.since > target.version {
            format!(
                "the target names {}, which counts only from TOSA {}",
                info.name, tables[info.since].name
            )
        } else {
            format!(
                "the target names {}, which counts only beside {}",
                info.name,
                Vec::from_iter(tables.feature_names(info.owners)).join(" or ")
            )
        })
    }
}

impl Pass for Findings<'_> {
    #[inline]
    fn begin(&mut self, subject: Subject, target: &Target) {
        (self.subject, self.target) = (subject, *target);
        self.seen.clear();
    }

    fn folded(&mut self) -> &mut Vec<Num> {
        &mut self.folded
    }

    fn takes_warnings(&self) -> bool {
        true
    }

    fn warn(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

impl Divisible for Findings<'_> {
    fn fork(&self) -> Self {
        Self { has_inputs: self.has_inputs, ..Self::new(self.graph, self.list_skipped) }
    }

    fn join(&mut self, later: Self) {
        self.diagnostics.append(later.diagnostics);
        self.skipped_count += later.skipped_count;
    }
}

impl Observer for Findings<'_> {
    fn fault(&mut self, fault: Fault<'_>) {
        // An operand that is too large or too empty mostly makes the result so too.
        let is_inherited = matches!(
            (fault.check, fault.kind),
            (Check::Unranked | Check::Extent | Check::TensorSize, _) | (Check::Rank, Kind::Level)
        );
        if is_inherited && self.is_repeat(fault.check, Severity::Error) {
            return;
        }
        let help = fault.help.map(ToString::to_string).or_else(|| self.help(fault.check));
        self.diagnostics.push(
            self.diagnostic(fault.kind, fault.check, fault.message.to_string()).help_if(help),
        );
    }

    fn unmet(&mut self, demand: Demand<'_>) {
        if demand.check == Check::DynamicShape && self.is_repeat(demand.check, Severity::Error) {
            return;
        }
        let (tables, target, subject) = (self.graph.tables, self.target, demand.subject);
        let alternatives: Vec<Alternative> = demand.alternatives.collect();
        let Some(missing) = tables.least_missing(alternatives.iter().copied(), &target) else {
            // What an overlay took away keeps its name, though no target can have it.
            let message = match alternatives.first() {
                Some(&Alternative { features, .. }) => {
                    let lacking = Missing { version: None, features }.display(tables);
                    format!("{subject} needs {lacking}, which these tables lack")
                }
                None => format!("{subject} needs something that no target of these tables has"),
            };
            return self.diagnostics.push(self.diagnostic(
                demand.kind.unwrap_or(Kind::Extension),
                demand.check,
                message,
            ));
        };
        let kind = demand.kind.unwrap_or_else(|| missing.kind(tables));
        let diagnostic = self.diagnostic(
            kind,
            demand.check,
            format!("{subject} needs {}", missing.display(tables)),
        );
        let help = self.help(demand.check).or_else(|| self.idle_extension(&alternatives, missing));
        let help = help.or(demand.help.map(str::to_owned));
        self.diagnostics.push(Diagnostic { missing: Some(missing), ..diagnostic.help_if(help) });
    }

    fn skipped(&mut self, check: Check) {
        if self.is_repeat(check, Severity::Skipped) {
            return;
        }
        self.skipped_count += 1;
        if self.list_skipped {
            let diagnostic = self.diagnostic(
                Kind::Shape,
                check,
                format!("`{check}` needs a value that is unknown until the model runs"),
            );
            self.diagnostics.push(Diagnostic { severity: Severity::Skipped, ..diagnostic });
        }
    }

    fn legacy(&mut self, subject: &dyn Display, legacy: &Legacy) {
        let message =
            format!("{subject} is a legacy row, not in the specification: {}", legacy.reason);
        self.diagnostics.push(
            self.diagnostic(Kind::Type, Check::LegacyRow, message)
                .help(format!("use {} instead", legacy.instead))
                .warning(),
        );
    }

    fn element(&mut self, _result: usize, value: Num) {
        self.folded.push(value);
    }
}
