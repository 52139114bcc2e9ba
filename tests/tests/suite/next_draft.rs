//! What a draft may bring: rules that end, optional inputs, renames and withdrawn operators.

use tosa_compliance::{Checker, Kind, Report, Verdict};

use crate::excerpts::NEXT_DRAFT;
use crate::support::one_operation;

fn checker(target: &str) -> Checker {
    NEXT_DRAFT.checker.clone().target(target).unwrap()
}

fn found(report: &Report) -> Vec<(Kind, String)> {
    report.findings().iter().map(|finding| (finding.kind(), finding.rule())).collect()
}

#[track_caller]
fn assert_passes(target: &str, model: &str) {
    let report = checker(target).validate(model);
    assert_eq!((report.verdict(), report.skipped_count()), (Verdict::Pass, 0), "{report}");
}

#[track_caller]
fn assert_finds(target: &str, model: &str, kind: Kind, rule: &str) -> Report {
    let report = checker(target).validate(model);
    assert_eq!(found(&report), [(kind, rule.to_owned())], "{report}");
    report
}

fn outer_sum(a: &str, b: &str) -> String {
    one_operation("outer_sum", &[a, b], "", a)
}

#[test]
fn what_only_an_ended_rule_refuses_needs_the_next_version() {
    assert_passes("1.0,pro_fp", &outer_sum("2x3xf32", "2x4xf32"));
    for (model, rule, message) in [
        (outer_sum("2x3x4xf32", "2x4xf32"), "rank-2", "A has rank 3, not 2; this needs TOSA 1.1"),
        (outer_sum("2x3xf32", "1x4xf32"), "same-batches", "and A 2; this needs TOSA 1.1"),
    ] {
        let report = assert_finds("1.0,pro_fp", &model, Kind::Version, rule);
        assert!(report.findings()[0].message().ends_with(message), "{report}");
        assert_eq!(report.findings()[0].help(), (rule == "rank-2").then_some("`reshape` A"));
        assert_eq!(report.passes_with(), Some("1.1,pro_fp"));
        assert_eq!(checker("all").requires(&model).unwrap(), ["1.1,pro_fp,8k"]);
        assert_passes("1.1,pro_fp", &model);
    }
}

#[test]
fn an_ended_rule_promises_no_version_that_fails_too() {
    let report = checker("1.0,pro_fp").validate(outer_sum("2x3xf32", "3x4xf32"));
    let shape = |rule: &str| (Kind::Shape, rule.to_owned());
    assert_eq!(found(&report), [shape("batches"), shape("same-batches")]);
    assert_eq!(report.passes_with(), None);
}

fn pick(more: &[&str], result: &str) -> String {
    one_operation("pick_v2", &[&["4x3xf32", "2xi32"], more].concat(), "", result)
}

#[test]
fn an_input_that_is_left_out_has_its_default() {
    assert_passes("1.0,pro_fp", &pick(&[], "2x3xf32"));
    assert_finds("all", &pick(&[], "4x3xf32"), Kind::Shape, "shape-of-output");
    let inferred = checker("all").infer(pick(&[], "?x?xf32"), &[]).unwrap();
    assert_eq!(String::from_utf8(inferred).unwrap(), pick(&[], "2x3xf32"));
}

#[test]
fn an_optional_input_that_is_given_is_checked_as_any_other() {
    assert_passes("1.1,pro_fp,pro_int", &pick(&["1xi32 = 3"], "6x3xf32"));
    assert_passes("all", &pick(&["1xi32 = 5", "3xf32"], "10x3xf32"));
    for (more, result, kind, rule) in [
        (&["1xi32 = 3"][..], "2x3xf32", Kind::Shape, "shape-of-output"),
        (&["1xi32 = 5"], "10x3xf32", Kind::Attribute, "row-count"),
        (&["1xi32"], "2x3xf32", Kind::Constant, "constant"),
        (&["1xi8 = 1"], "2x3xf32", Kind::Type, "argument-type"),
        (&["1xi32 = 1", "4xf32"], "2x3xf32", Kind::Shape, "shape-of-fill"),
    ] {
        assert_finds("all", &pick(more, result), kind, rule);
    }
    let extra = pick(&["1xi32 = 1", "3xf32", "3xf32"], "2x3xf32");
    let report = assert_finds("all", &extra, Kind::Structure, "count");
    assert!(report.findings()[0].message().contains("has 5 operands, but must have 2 to 4"));
}

/// An implementation of 1.0 has no place for the operand, whatever its value.
#[test]
fn an_input_needs_the_version_that_added_it() {
    let model = pick(&["1xi32 = 1"], "2x3xf32");
    let report = assert_finds("1.0,pro_fp,pro_int", &model, Kind::Version, "optional-input");
    assert_eq!(report.passes_with(), Some("1.1,pro_int,pro_fp"));
}

#[test]
fn a_downgrade_drops_no_input_that_it_does_not_know_of() {
    let checker = checker("1.0,all");
    let older = checker.downgrade(pick(&["1xi32 = 1"], "2x3xf32")).unwrap();
    assert_passes("1.0,pro_fp", &String::from_utf8(older).unwrap());
    let report = checker.downgrade(pick(&["1xi32 = 1", "3xf32"], "2x3xf32")).unwrap_err();
    assert!(format!("{report:?}").contains("the input fill would be lost"), "{report:?}");
}

#[test]
fn an_old_name_is_read_in_models() {
    let model = pick(&[], "2x3xf32").replace("pick_v2", "pick");
    assert_passes("1.0,pro_fp", &model);
    assert_passes("1.0,pro_fp", &model.replace("tosa.pick %v0, %v1", "\"tosa.pick\"(%v0, %v1)"));
    assert_finds("all", &model.replace("2x3x", "3x3x"), Kind::Shape, "shape-of-output");
}

#[test]
fn an_old_name_is_read_in_targets_and_questions() {
    let model = one_operation("pick_v2", &["4x3xf8E3M4", "2xi32"], "", "2x3xf8E3M4");
    let report = checker("1.0,pro_fp,EXT-MINIFLOAT").validate(&model);
    assert_eq!(
        (report.verdict(), report.target()),
        (Verdict::Pass, Some("1.0,pro_fp,tiny_floats"))
    );
    assert_eq!(
        NEXT_DRAFT.checker.tables().allows("pick", &["fp8e3m4_t"], "pro_fp,minifloat"),
        Ok(true)
    );
    assert_eq!(NEXT_DRAFT.checker.tables().allows("tosa.pick", &["fp8e3m4"], "pro_fp"), Ok(false));
}

#[test]
fn an_extension_that_is_only_on_record_has_been_withdrawn() {
    let environment =
        r#"specification_version = "1.1", level = "8k", profiles = [pro_fp], extensions = [runs]"#;
    let function = pick(&[], "2x3xf32");
    let model = format!(
        "module attributes {{tosa.target_env = #tosa.target_env<{environment}>}} {{\n{function}}}"
    );
    let report = NEXT_DRAFT.checker.validate(&model);
    assert_eq!(found(&report), [(Kind::Extension, "withdrawn-extension".to_owned())], "{report}");
    assert!(report.findings()[0].message().contains("runs has left the specification"));

    let report = NEXT_DRAFT.checker.clone().allow_legacy_rows(true).validate(&model);
    assert_eq!((report.verdict(), report.warnings().len()), (Verdict::Pass, 1), "{report}");
    assert_passes("1.1,pro_fp,runs", &model);
}

#[test]
fn a_withdrawn_operator_is_read_with_attributes_whose_enum_is_gone() {
    for attributes in [
        "order<LAST> count(2)",
        "{order = LAST}",
        "{order = #tosa.order<LAST>}",
        "{order = #tosa.order<LAST> : i32}",
    ] {
        let model = one_operation("pick_last", &["4xf32"], attributes, "4xf32");
        assert_finds("all", &model, Kind::Structure, "withdrawn-operator");
    }
}

#[test]
fn a_withdrawn_operator_says_what_to_use() {
    let model = one_operation("pick_runs", &["4xf32"], "", "4xf32");
    let report = assert_finds("all", &model, Kind::Structure, "withdrawn-operator");
    let finding = &report.findings()[0];
    assert!(finding.message().ends_with("has left the specification: pick_v2 gained a row count"));
    assert_eq!(finding.help(), Some("use `pick_v2` instead, or pass --allow-legacy-rows"));
    assert!(checker("all").requires(&model).is_err());

    let lenient = checker("all").allow_legacy_rows(true);
    let report = lenient.validate(&model);
    assert_eq!((report.verdict(), report.warnings().len()), (Verdict::Pass, 1), "{report}");
    let wrong = lenient.validate(one_operation("pick_runs", &["4xf32"], "", "5xf32"));
    assert_eq!(found(&wrong), [(Kind::Shape, "shape-of-output".to_owned())]);
}
