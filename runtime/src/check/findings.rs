//! Turns what the validator reports into findings.

use tosa_tables::Problem;
use tosa_tables::rules::Num;
use tosa_tables::tables::Constness;
use tosa_tables::validate::{Check, Observer};

use super::{Divisible, Pass, Subject};
use crate::graph::{Graph, Node};
use crate::report::diagnostic::{Diagnostic, Diagnostics, Severity, Site};

const INFER: &str = "give the real sizes of the inputs with --input, as in --input batch=1; \
    `tosa-check infer` also writes them into MLIR text";
const INFERRED: &str = "the shapes that --input gave do not decide this one";

pub struct Findings<'g> {
    graph: &'g Graph<'g>,
    list_skipped: bool,
    /// Whether the user has given the shape of an input.
    pub has_inputs: bool,
    subject: Subject,
    /// The checks that the present operation has skipped. Each counts once.
    skipped: Vec<Check>,
    folded: Vec<Num>,
    pub diagnostics: Diagnostics,
    pub skipped_count: usize,
}

impl<'g> Findings<'g> {
    pub fn new(graph: &'g Graph<'g>, list_skipped: bool) -> Self {
        Self {
            graph,
            list_skipped,
            has_inputs: false,
            subject: Subject::Boundary(Site::default()),
            skipped: Vec::new(),
            folded: Vec::new(),
            diagnostics: Diagnostics::default(),
            skipped_count: 0,
        }
    }

    fn node(&self) -> Option<&'g Node> {
        let Subject::Operation(id) = self.subject else { return None };
        Some(&self.graph[id])
    }

    fn diagnostic(&self, problem: Problem<'_>) -> Diagnostic {
        let Problem { severity, kind, check, cause, .. } = problem;
        let (op, site) = match self.subject {
            Subject::Operation(id) => (self.graph[id].operator.name, self.graph[id].site),
            Subject::Boundary(site) => ("", site),
        };
        // A message about a tuple names its operator itself.
        let message = match check {
            Check::Types | Check::LegacyRow => problem.to_string(),
            _ if op.is_empty() => problem.to_string(),
            _ => format!("{op}: {problem}"),
        };
        Diagnostic {
            severity,
            kind,
            check,
            op: op.to_owned(),
            site: Some(site),
            user: self.user_of_constant(),
            message,
            help: self.help(check).or_else(|| problem.help.map(ToString::to_string)),
            cause: cause.map(Box::from),
        }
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
        self.node()?;
        match check {
            Check::Unranked | Check::DynamicShape => {
                Some(if self.has_inputs { INFERRED } else { INFER }.to_owned())
            }
            _ => None,
        }
    }
}

impl Pass for Findings<'_> {
    #[inline]
    fn begin(&mut self, subject: Subject) {
        self.subject = subject;
        self.skipped.clear();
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
    fn problem(&mut self, problem: Problem<'_>) {
        if problem.severity == Severity::Skipped {
            if self.skipped.contains(&problem.check) {
                return;
            }
            self.skipped.push(problem.check);
            self.skipped_count += 1;
            if !self.list_skipped {
                return;
            }
        }
        self.diagnostics.push(self.diagnostic(problem));
    }

    fn element(&mut self, _result: usize, value: Num) {
        self.folded.push(value);
    }
}
