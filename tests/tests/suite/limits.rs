//! Input past a limit is refused with the cause, and input just below it is checked.

use tosa_compliance::{Checker, Verdict};

use crate::support::check;

fn refusal(model: &str) -> String {
    let report = Checker::new().validate(model);
    assert_eq!(report.verdict(), Verdict::Unreadable, "{report}");
    report.findings()[0].message().to_owned()
}

fn constant(ty: &str) -> String {
    format!("%c = tosa.const values(dense<0> : {ty}) : () -> {ty}\n")
}

#[test]
fn nesting() {
    let nested =
        |depth: usize| "module {\n".repeat(depth) + &constant("tensor<i8>") + &"}\n".repeat(depth);
    assert_eq!(Checker::new().validate(nested(319)).verdict(), Verdict::Pass);
    assert_eq!(refusal(&nested(100_000)), "the nesting of regions is past the limit of 320");
    assert_eq!(
        refusal(&format!("other.op <{}", "[".repeat(100_000))),
        "the nesting of brackets is past the limit of 320"
    );
}

#[test]
fn the_deepest_graphs_fit_the_stack_of_a_test() {
    let open = "%r = tosa.cond_if %c (%c = %c) : tensor<i1> (tensor<i1>) -> tensor<*xi1> {\n^bb0(%c: tensor<i1>):\n";
    let close = "tosa.yield %c : tensor<i1>\n} else {\n^bb0(%c: tensor<i1>):\ntosa.yield %c : tensor<i1>\n}\n";
    let model = constant("tensor<i1>") + &open.repeat(318) + &close.repeat(318);
    let refined = Checker::new().infer(&model, &[]).unwrap();
    let report = Checker::new().validate(refined);
    assert!(report.findings().iter().all(|finding| finding.rule() == "nesting-limit"), "{report}");
    assert_eq!(report.findings().len(), 318 - 256);
}

#[test]
fn rank_and_lengths() {
    let ranked = |rank: usize| constant(&format!("tensor<{}i8>", "1x".repeat(rank)));
    assert_eq!(Checker::new().validate(ranked(128)).findings()[0].rule(), "rank");
    assert_eq!(refusal(&ranked(129)), "the rank of this tensor is past the limit of 128");
    assert_eq!(
        refusal(&constant("!tosa.shape<257>")),
        "the length of this shape is past the limit of 256"
    );
    assert_eq!(
        refusal(&format!("tosa.transpose %x perms([{}0])", "0, ".repeat(256))),
        "the length of this list is past the limit of 256"
    );
    assert_eq!(
        refusal(&format!("tosa.concat {}%x", "%x, ".repeat(4096))),
        "the number of operands is past the limit of 4096"
    );
    assert_eq!(refusal("%x:4097 = other.op"), "the number of results is past the limit of 4096");
    assert_eq!(
        refusal(&constant("tensor<99999999999999999999xi8>")),
        "a dimension must be `?` or a number of at most 63 bits"
    );
}

#[test]
fn an_alias_of_itself() {
    assert_eq!(
        refusal(&("!t = !t\n".to_owned() + &constant("!t"))),
        "this chain of aliases is past the limit of 32"
    );
}

#[test]
fn a_huge_splat_is_judged_without_being_walked() {
    let ty = "tensor<1000000000x1000000000xi32>";
    let report = Checker::new()
        .validate(constant(ty) + &format!("%y = tosa.intdiv %c, %c : ({ty}, {ty}) -> {ty}"));
    assert_eq!(
        Vec::from_iter(report.findings().iter().map(|finding| finding.rule())),
        ["divisor-not-zero"]
    );
}

#[test]
fn a_repeated_layer_is_judged_by_its_own_constants() {
    let layer = |(index, divisor): (usize, &i32)| {
        let ty = "tensor<2xi32>";
        format!(
            "%d{index} = tosa.const values(dense<{divisor}> : {ty}) : () -> {ty}\n%y{index} = tosa.intdiv %d0, %d{index} : ({ty}, {ty}) -> {ty}\n"
        )
    };
    let report =
        Checker::new().validate(String::from_iter([1, 2, 0, 3, 0].iter().enumerate().map(layer)));
    assert_eq!(
        Vec::from_iter(report.findings().iter().map(|finding| finding.line())),
        [Some(6), Some(10)]
    );
}

#[test]
fn the_chunks_of_a_file_share_its_allowance() {
    let signature = format!("!t = tensor<i8>\n!f = () -> ({}!t)\n", "!t,".repeat(4095));
    let many_results = signature + &"\"tosa.abs\"() : !f\n".repeat(10);
    assert_eq!(Checker::new().validate(&many_results).verdict(), Verdict::Fail);
    let long = constant("tensor<i8>") + &" ".repeat(1 << 20);
    let run = check(
        &["validate", "--split-input-file", "-"],
        format!("{long}\n// -----\n{many_results}"),
    );
    assert!(run.stderr.contains("the number of operands and results is past"), "{}", run.stderr);
}

#[test]
fn the_findings_of_a_graph_that_threads_share_are_in_order() {
    let operation = |line: usize| {
        let length = if line.is_multiple_of(500) { 3 } else { 2 };
        format!("tosa.abs %c : (tensor<2xi32>) -> tensor<{length}xi32>\n")
    };
    let report = Checker::new()
        .validate(constant("tensor<2xi32>") + &String::from_iter((2..4200).map(operation)));
    let lines = Vec::from_iter(report.findings().iter().filter_map(|finding| finding.line()));
    assert_eq!(lines, Vec::from_iter((500..4200).step_by(500)));
}

/// An overlay whose one rule on `add` is `require`.
fn with_rule(require: &str) -> Checker {
    let overlay = tempfile::tempdir().unwrap();
    let rule = format!("[[rules]]\nid = \"r\"\nrequire = \"{require}\"\nmessage = \"no\"");
    std::fs::create_dir(overlay.path().join("ops")).unwrap();
    std::fs::write(overlay.path().join("spec.toml"), "format = 1").unwrap();
    std::fs::write(overlay.path().join("ops/add.toml"), rule).unwrap();
    Checker::new().overlay(overlay.path()).unwrap()
}

#[test]
fn the_work_of_a_rule() {
    let model = crate::support::one_operation("add", &["2xi32", "2xi32"], "", "2xi32");
    let nested =
        |count: usize| with_rule(&format!("all(0..{count}, |i| any(0..{count}, |j| j == 0))"));
    assert_eq!(nested(2048).validate(&model).verdict(), Verdict::Pass);
    assert_eq!(
        nested(1_000_000).validate(&model).findings()[0].message(),
        "add: the rules take more than 4194304 steps on this operation: no"
    );
}

#[test]
fn a_list_attribute_that_is_written_as_a_tensor() {
    let perms = "{perms = dense<0> : tensor<1025xi32>}";
    let report = Checker::new().validate(crate::support::one_operation(
        "transpose",
        &["1xi32"],
        perms,
        "1xi32",
    ));
    assert_eq!(report.findings()[0].message(), "transpose: perms is past the limit of 1024 values");
}
