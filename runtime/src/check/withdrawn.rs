//! Tells of the extensions that a model declares and that have left the specification.

use tosa_tables::validate::{Check, Severity};
use tosa_tables::{Kind, Problem};

use super::{Pass, Subject, Targets};
use crate::graph::Graph;

pub fn check(graph: &Graph<'_>, targets: &Targets, pass: &mut impl Pass) {
    for (declared, validator) in graph.targets().iter().zip(&targets.declared) {
        let withdrawn = graph.tables.select(validator.target.named, |info| info.is_withdrawn);
        for name in graph.tables.feature_names(withdrawn) {
            let message = format_args!("the extension {name} has left the specification");
            let help = format_args!("take {name} out of the model's tosa.target_env");
            let problem = Problem::new(Kind::Extension, Check::WithdrawnExtension, &message);
            let severity =
                if validator.allow_legacy_rows { Severity::Warning } else { Severity::Error };
            pass.begin(Subject::Boundary(declared.site));
            pass.problem(Problem { severity, help: Some(&help), ..problem });
        }
    }
}
