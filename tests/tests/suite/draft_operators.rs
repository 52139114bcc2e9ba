//! What the 1.1 draft changes in an operator's shapes and types, against the rule written out here.

use tosa_compliance::{Checker, Kind, Report, Verdict};

use crate::support::{one_operation, with_needs};

fn checker(target: &str) -> Checker {
    Checker::new().target(target).unwrap()
}

fn kinds(report: &Report) -> Vec<Kind> {
    report.findings().iter().map(|finding| finding.kind()).collect()
}

fn product(op: &str, a: &[usize], b: &[usize], result: &str) -> String {
    let matrix = if op == "matmul" { "5x6xf32" } else { "6x5xf32" };
    let [a, b] = [prefix(a) + "4x5xf32", prefix(b) + matrix];
    one_operation(op, &[&a, &b, "1xf32", "1xf32"], "", result)
}

fn prefix(batches: &[usize]) -> String {
    batches.iter().map(|size| format!("{size}x")).collect()
}

fn broadcast(a: &[usize], b: &[usize]) -> Option<Vec<usize>> {
    let from_right =
        |batches: &[usize], place| batches.iter().rev().nth(place).copied().unwrap_or(1);
    let size = |place| match (from_right(a, place), from_right(b, place)) {
        (1, size) | (size, 1) => Some(size),
        (ours, theirs) => (ours == theirs).then_some(ours),
    };
    (0..a.len().max(b.len())).rev().map(size).collect()
}

#[test]
fn batches_are_aligned_at_the_right_and_broadcast_from_1_1() {
    let batches: [&[usize]; 9] =
        [&[], &[1], &[2], &[3], &[1, 1], &[2, 1], &[1, 3], &[2, 3], &[3, 1, 1]];
    let released = checker("1.0,pro_fp,dynamic");
    for op in ["matmul", "matmul_t"] {
        let target = with_needs("1.1,pro_fp,dynamic", op);
        let draft = checker(&target);
        for (a, b) in batches.iter().flat_map(|a| batches.map(|b| (*a, b))) {
            let Some(result) = broadcast(a, b) else {
                let longer = if a.len() < b.len() { b } else { a };
                let model = product(op, a, b, &(prefix(longer) + "4x6xf32"));
                assert_eq!(kinds(&draft.validate(&model)), [Kind::Shape], "{model}");
                assert!(released.downgrade(&model).is_err(), "{model}");
                continue;
            };
            let model = product(op, a, b, &(prefix(&result) + "4x6xf32"));
            assert_eq!(kinds(&draft.validate(&model)), [], "{model}");
            assert_eq!(draft.infer(product(op, a, b, "*xf32"), &[]).unwrap(), model.as_bytes());
            for wrong in [format!("1x{}4x6xf32", prefix(&result)), prefix(&result) + "6x4xf32"] {
                assert_eq!(kinds(&draft.validate(product(op, a, b, &wrong))), [Kind::Shape]);
            }

            let report = released.validate(&model);
            if op == "matmul" && a == b && a.len() == 1 {
                assert_eq!(kinds(&report), [], "{model}");
            } else {
                assert_eq!(kinds(&report), [Kind::Version], "{model}");
                assert_eq!(report.passes_with(), Some(&*target));
            }
            let older = released.downgrade(&model).unwrap_or_else(|report| panic!("{report}"));
            assert_eq!(released.validate(older).verdict(), Verdict::Pass, "{model}");
        }
    }
}

#[test]
fn a_vector_is_no_matrix() {
    let model = one_operation("matmul", &["5xf32", "5x6xf32", "1xf32", "1xf32"], "", "1x6xf32");
    assert_eq!(kinds(&checker("1.1,all").validate(model)), [Kind::Shape]);
}

#[test]
fn argmin_becomes_argmax_where_that_is_exact() {
    let released = checker("1.0,all");
    let argmin = |from: &str, to: &str| one_operation("argmin", &[from], "{axis = 0 : i32}", to);
    for (input, expected) in [
        ("4xi8", "bitwise_not argmax"),
        ("4xi16", "bitwise_not argmax"),
        ("4xbf16", "const negate argmax"),
        ("4xf8E5M2", "cast const negate argmax"),
    ] {
        assert_eq!(kinds(&released.validate(argmin(input, "i32"))), [Kind::Version]);
        let older = String::from_utf8(released.downgrade(argmin(input, "i32")).unwrap()).unwrap();
        let operators =
            older.split("tosa.").skip(1).filter_map(|rest| rest.split([' ', '"']).next());
        assert_eq!(Vec::from_iter(operators).join(" "), expected, "{older}");
    }
    assert!(released.downgrade(argmin("4xi32", "i64")).is_err());
}

#[test]
fn a_target_may_name_argmin() {
    let model = one_operation("argmin", &["4xi8"], "{axis = 0 : i32}", "i32");
    for target in ["1.1,pro_int,argmin", "EXT-ARGMIN,1.1,pro_int", "TOSA-1.1+INT+argmin"] {
        assert_eq!(checker(target).validate(&model).verdict(), Verdict::Pass, "{target}");
    }
    let environment = r#"specification_version = "1.1.draft", level = "8k", profiles = [pro_int], extensions = [argmin]"#;
    let module = format!(
        "module attributes {{tosa.target_env = #tosa.target_env<{environment}>}} {{\n{model}}}"
    );
    let report = Checker::new().validate(module);
    assert_eq!((report.verdict(), report.warnings().len()), (Verdict::Pass, 0), "{report}");
}

#[test]
fn block_scaled_rows_move_in_whole_blocks() {
    let draft = checker("1.1,pro_fp,mx_common,mx_fp4e2m1");
    for (channels, is_whole) in [(64, true), (48, false)] {
        let element = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>";
        let [all, some] = [5, 2].map(|rows| format!("1x{rows}x{channels}x{element}"));
        for model in [
            one_operation("gather", &[&all, "1x2xi32"], "", &some),
            one_operation("scatter", &[&all, "1x2xi32", &some], "", &all),
        ] {
            let report = draft.validate(model);
            assert_eq!(report.findings().is_empty(), is_whole, "{report}");
            assert!(report.findings().iter().all(|finding| finding.rule() == "whole-blocks"));
        }
    }
}
