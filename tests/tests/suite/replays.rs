//! Changes that were made upstream, replayed in TOML alone: the diff, and the verdict on each side.

use insta::assert_snapshot;
use tosa_compliance::{Kind, Report, Verdict};

use crate::excerpts::{
    AVG_POOL2D_ADAPTIVE, FP32_ACCUMULATOR, MATMUL_T, Replay, SQUEEZE_PAIRS, Spec,
};
use crate::support::codegen;

fn diff(replay: &Replay) -> String {
    let [before, after] = [&replay.before, &replay.after].map(Spec::directory);
    let run = codegen(&["diff", before.path().to_str().unwrap(), after.path().to_str().unwrap()]);
    assert_eq!(run.status, 1, "{}", run.stderr);
    run.stdout
}

fn validate(spec: &Spec, target: &str, model: &str) -> Report {
    spec.checker.clone().target(target).unwrap().validate(model)
}

fn rules(report: &Report) -> Vec<String> {
    report.findings().iter().map(|finding| finding.rule()).collect()
}

/// Each of `operators` breaks `rule` before the change. After it, the model passes with `features`
/// from 1.1, and 1.0 stays as it was released.
#[track_caller]
fn assert_enables(replay: &Replay, features: &str, operators: &[&str], rule: &str) {
    let (released, draft) = (format!("1.0,{features}"), format!("1.1,{features}"));

    let before = validate(&replay.before, "1.1,all", &replay.model);
    assert_eq!(before.verdict(), Verdict::Fail, "{before}");
    assert_eq!(Vec::from_iter(before.findings().iter().flat_map(|found| found.op())), operators);
    assert_eq!(rules(&before), vec![rule; operators.len()]);

    let after = validate(&replay.after, &draft, &replay.model);
    assert_eq!(after.verdict(), Verdict::Pass, "{after}");

    let too_old = validate(&replay.after, &released, &replay.model);
    let kinds = Vec::from_iter(too_old.findings().iter().map(|finding| finding.kind()));
    assert_eq!(kinds, vec![Kind::Version; operators.len()], "{too_old}");
    assert_eq!(too_old.passes_with(), after.target());
}

#[test]
fn add_avg_pool2d_adaptive() {
    assert_snapshot!(diff(&AVG_POOL2D_ADAPTIVE));
    assert_enables(&AVG_POOL2D_ADAPTIVE, "pro_int", &["avg_pool2d_adaptive"], "unknown-operator");
}

#[test]
fn let_fp8_convolutions_accumulate_in_fp32() {
    assert_snapshot!(diff(&FP32_ACCUMULATOR));
    let convolutions = ["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"];
    assert_enables(&FP32_ACCUMULATOR, "pro_fp,fp8e4m3", &convolutions, "types");
}

#[test]
fn add_matmul_t() {
    assert_snapshot!(diff(&MATMUL_T));
    assert_enables(&MATMUL_T, "pro_int", &["matmul_t"], "unknown-operator");
}

#[test]
fn a_new_operator_is_read_in_each_spelling() {
    assert_snapshot!(diff(&SQUEEZE_PAIRS));
    assert_enables(&SQUEEZE_PAIRS, "pro_fp", &["squeeze_pairs"; 3], "unknown-operator");
}

#[test]
fn a_new_operator_is_held_to_its_rows_rules_and_shapes() {
    let broken_by = |right: &str, wrong: &str| {
        rules(&validate(&SQUEEZE_PAIRS.after, "all", &SQUEEZE_PAIRS.model.replace(right, wrong)))
    };
    assert_eq!(broken_by("f32", "i8"), ["types"; 3]);
    assert_eq!(broken_by("offset = 1", "offset = 2"), ["offset-in-pair"; 2]);
    assert_eq!(broken_by("offset(1)", "offset(2)"), ["offset-in-pair"]);
    assert_eq!(broken_by("<3x4x", "<4x4x"), ["shape-of-output"]);
}

#[test]
fn a_new_operator_has_its_result_inferred() {
    let Replay { after, model, .. } = &*SQUEEZE_PAIRS;
    let erased = model.replace("<12x4x", "<*x").replace("<6x4x", "<?x?x").replace("<3x4x", "<*x");
    assert_ne!(erased, *model);
    let inferred = after.checker.infer(erased, &[]).unwrap();
    assert_eq!(String::from_utf8(inferred).unwrap(), *model);
}
