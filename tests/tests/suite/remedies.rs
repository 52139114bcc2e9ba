//! The help that the specification's TOML gives with a finding.

use tosa_compliance::Checker;

use crate::support::one_operation;

#[track_caller]
fn assert_help(target: &str, model: &str, wanted: &str) {
    let report = Checker::new().target(target).unwrap().validate(model);
    let help = report.findings().first().and_then(|finding| finding.help());
    assert!(help.is_some_and(|help| help.contains(wanted)), "no `{wanted}` in {report}");
}

fn add(input1: &str, input2: &str) -> String {
    one_operation("add", &[input1, input2], "", input1)
}

#[test]
fn a_rule_a_shape_a_tuple_and_a_foreign_type_each_have_a_remedy() {
    assert_help("all", &add("2x3xf32", "3xf32"), "`reshape`");
    assert_help("all", &add("2xf64", "2xf64"), "narrow f64 to f32");
    let clamp =
        one_operation("clamp", &["2xi32"], "{min_val = 0 : i32, max_val = 6 : i32}", "2xi32");
    assert_help("all", &clamp, "`maximum` with the lower bound, then `minimum`");
    let operands = ["1x4x4x8xf32", "6x1x1x4xf32", "6xf32", "1xf32 = 0.0", "1xf32 = 0.0"];
    let attributes = "{acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}";
    let grouped = one_operation("conv2d", &operands, attributes, "1x4x4x6xf32");
    assert_help("all", &grouped, "TOSA has no grouped convolution");
}

#[test]
fn a_type_has_its_remedy_only_where_it_is_at_fault() {
    assert_help("all", &one_operation("floor", &["2xi64"], "", "2xi64"), "narrow i64 to i32");
    assert_help("1.0,all", &add("2xi64", "2xi64"), "narrow i64 to i32");
    let gather = one_operation("gather", &["1x4x3xi48", "1x2xi64"], "", "1x2x3xi48");
    let report = Checker::new().validate(gather);
    assert!(report.findings()[0].help().unwrap().starts_with("the nearest"), "{report}");
}

#[test]
fn the_nearest_tuple_keeps_the_values() {
    let cast = |from: &str, to: &str| one_operation("cast", &[from], "", to);
    assert_help("1.0,all", &cast("2xi64", "2xf32"), "cast on i32 -> fp32");
    assert_help("all", &cast("2xi64", "2xf16"), "cast on i32 -> fp16");
    assert_help("1.0,all", &cast("2xi64", "2xi16"), "cast on i32 -> i16");
    assert_help("all", &cast("2xi64", "2xi16"), "cast on i64 -> i32");
    assert_help("1.0,all", &add("2xi16", "2xi16"), "add on i32");
    assert_help("1.0,pro_int", &add("2xf8E5M2", "2xf8E5M2"), "add on fp16");
}
