//! The examples in the operator files: every rule fires, and stays quiet.

use std::sync::LazyLock;

use tosa_compliance::{Checker, Report, Verdict};
use tosa_tables::Op;

use crate::support::codegen;

pub struct Example {
    pub operator: String,
    verb: String,
    rule: String,
    pub target: String,
    pub mlir: String,
}

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    let example = |chunk: &str| {
        let (header, mlir) = chunk.split_once('\n').unwrap();
        let [_, operator, verb, rule, target] =
            Vec::from_iter(header.split(' ').map(str::to_owned)).try_into().unwrap();
        Example { operator, verb, rule, target, mlir: mlir.to_owned() }
    };
    codegen(&["export", "examples"]).stdout.split("\n// -----\n").map(example).collect()
});

/// Those that are `valid`, that a rule `passes` or `breaks`, or that an operator `lacks`.
pub fn examples(verb: &str) -> impl Iterator<Item = &'static Example> {
    EXAMPLES.iter().filter(move |example| example.verb == verb)
}

impl Example {
    pub fn report(&self) -> Report {
        Checker::new().target(&self.target).unwrap().list_skipped(true).validate(&self.mlir)
    }
}

fn assert_none(problem: &str, examples: impl Iterator<Item = &'static Example>) {
    let listed: Vec<String> = examples
        .map(|example| format!("{} {}: {}", example.operator, example.rule, example.report()))
        .collect();
    assert!(listed.is_empty(), "{problem}:\n{}", listed.join("\n"));
}

#[test]
fn every_operator_and_every_rule_has_its_examples() {
    assert_none("these lack an `[example]`, or `passes` and `breaks`", examples("lacks"));
    // A withdrawn operator has neither rows nor an example.
    let in_force = Op::ALL.iter().filter(|op| op.rows().len() > 0);
    assert_eq!(examples("valid").count(), in_force.count());
}

#[test]
fn examples_that_should_pass_do() {
    let passing = examples("valid").chain(examples("passes"));
    let fails = |example: &&Example| {
        let report = example.report();
        let is_warned = report.warnings().iter().any(|warning| warning.rule() == example.rule);
        report.verdict() != Verdict::Pass || is_warned
    };
    assert_none("these fail", passing.filter(fails));
}

#[test]
fn examples_that_should_break_a_rule_break_that_rule() {
    let breaks = |example: &Example| {
        let report = example.report();
        report.findings().iter().chain(report.warnings()).any(|it| it.rule() == example.rule)
    };
    assert_none(
        "these do not break their rule",
        examples("breaks").filter(|example| !breaks(example)),
    );
}

/// The span of each tensor type among the results of the example's last TOSA operation.
fn result_types(mlir: &str) -> Vec<std::ops::Range<usize>> {
    let start = mlir.rfind(") -> (").unwrap();
    let found = mlir[start..].match_indices("tensor<").map(|(at, _)| start + at + "tensor<".len());
    found
        .map(|from| {
            from..from
                + mlir[from..]
                    .split_inclusive('x')
                    .take_while(|size| size.starts_with(|c: char| c.is_ascii_digit()))
                    .map(str::len)
                    .sum::<usize>()
        })
        .collect()
}

/// All but `custom`, whose results are whatever it says.
fn with_decided_results() -> impl Iterator<Item = &'static Example> {
    examples("valid").filter(|example| example.operator != Op::Custom.name())
}

#[test]
fn each_dimension_of_each_result_is_checked() {
    for example in with_decided_results() {
        for dims in result_types(&example.mlir) {
            for (offset, _) in example.mlir[dims.clone()].match_indices('x') {
                let mut wrong = example.mlir.clone();
                wrong.insert(dims.start + offset, '0');
                assert_eq!(Checker::new().validate(&wrong).verdict(), Verdict::Fail, "{wrong}");
            }
        }
    }
}

#[test]
fn each_result_is_inferred_from_nothing() {
    for example in with_decided_results() {
        let mut erased = example.mlir.clone();
        result_types(&example.mlir)
            .into_iter()
            .rev()
            .for_each(|dims| erased.replace_range(dims, "*x"));
        let inferred = Checker::new()
            .infer(&erased, &[])
            .unwrap_or_else(|report| panic!("{report}\n{erased}"));
        assert_eq!(String::from_utf8(inferred).unwrap(), example.mlir);
    }
}
