//! `tosa-check downgrade`. `tests/peers/downgrade.py` compares the numbers that its results compute.

use std::fs;

use tosa_compliance::{Checker, Verdict};

use crate::support::{Run, check, root};

const SPELLINGS: [&str; 3] = ["dictionary", "clauses", "generic"];

fn fixture(name: &str) -> String {
    fs::read_to_string(root().join(format!("tests/fixtures/downgrade/{name}.mlir"))).unwrap()
}

fn downgrade(model: &str, target: &str) -> Run {
    check(&["downgrade", "-", "--target", target], model)
}

/// A function that applies `op` to its arguments.
fn applying(op: &str, operands: &[&str], result: &str) -> String {
    let names = Vec::from_iter((0..operands.len()).map(|index| format!("%arg{index}")));
    let parameters = names.iter().zip(operands).map(|(name, ty)| format!("{name}: {ty}"));
    format!(
        "func.func @main({}) {{\n  %0 = tosa.{op} {} : ({}) -> {result}\n  return\n}}\n",
        Vec::from_iter(parameters).join(", "),
        names.join(", "),
        operands.join(", "),
    )
}

fn matmul_t(a: &str, b: &str, batches: usize) -> String {
    let [a, b, a_zp, b_zp] =
        [format!("3x2x4x{a}"), format!("{batches}x5x4x{b}"), format!("1x{a}"), format!("1x{b}")]
            .map(|ty| format!("tensor<{ty}>"));
    applying("matmul_t", &[&a, &b, &a_zp, &b_zp], "tensor<3x2x5xf32>")
}

fn gather(element: &str) -> String {
    let [values, result] = ["1x5x3", "1x2x3"].map(|shape| format!("tensor<{shape}x{element}>"));
    applying("gather", &[&values, "tensor<1x2xi32>"], &result)
}

/// The operators of the downgraded model, which must pass.
fn operators(model: &str, target: &str) -> String {
    let checker = Checker::new().target(target).unwrap();
    let older = String::from_utf8(checker.downgrade(model).unwrap()).unwrap();
    assert_eq!(checker.validate(&older).verdict(), Verdict::Pass, "{older}");
    let statements = older.lines().filter_map(|line| line.split_once("tosa."));
    Vec::from_iter(statements.filter_map(|(_, rest)| rest.split([' ', '"']).next())).join(" ")
}

/// The message of the first finding that keeps the model from being downgraded.
fn refusal(model: &str, target: &str) -> String {
    let report = Checker::new().target(target).unwrap().downgrade(model).unwrap_err();
    assert_eq!(report.verdict(), Verdict::Fail);
    report.findings()[0].message().to_owned()
}

#[test]
fn each_spelling_and_line_ending_is_kept() {
    for (name, ending) in SPELLINGS.into_iter().flat_map(|name| [(name, "\n"), (name, "\r\n")]) {
        let [before, after] =
            [name, &format!("{name}-1.0")].map(|name| fixture(name).replace('\n', ending));
        let run = check(&["downgrade", "-"], before);
        assert_eq!(run.status, 0, "{name}: {}", run.stderr);
        assert_eq!(run.stdout, after, "{name}");
    }
}

#[test]
fn a_downgraded_model_passes_and_is_then_left_alone() {
    for name in SPELLINGS {
        let older = fixture(&format!("{name}-1.0"));
        assert_eq!(check(&["validate", "-", "--target", "1.0,all"], &older).status, 0, "{name}");
        assert_eq!(check(&["downgrade", "-"], &older).stdout, older, "{name}");
    }
}

#[test]
fn the_declared_target_becomes_the_given_one() {
    let older = downgrade(&fixture("dictionary"), "1.0,pro_int,pro_fp,int16,8k").stdout;
    assert_eq!(Checker::new().validate(older).target(), Some("1.0,pro_int,pro_fp,int16,8k"));
}

#[test]
fn the_target_chooses_among_the_rewrites() {
    assert_eq!(operators(&gather("i1"), "1.0,pro_int"), "cast gather cast");
    assert_eq!(
        operators(&gather("i1"), "1.0,pro_fp"),
        "const const select gather const equal logical_not"
    );
    assert_eq!(operators(&gather("i8"), "1.0,pro_int"), "gather");
    assert_eq!(operators(&gather("i8"), "1.0,pro_fp"), "cast gather cast");
}

#[test]
fn a_step_is_taken_only_where_it_is_needed() {
    for (model, expected) in [
        (matmul_t("f32", "f32", 3), "transpose matmul"),
        (matmul_t("f32", "f32", 1), "transpose const_shape tile matmul"),
        (matmul_t("f16", "f32", 3), "cast transpose const const matmul"),
    ] {
        assert_eq!(operators(&model, "1.0,all"), expected);
    }
}

#[test]
fn a_rewrite_that_would_lose_values_is_not_made() {
    assert!(refusal(&gather("i32"), "1.0,pro_fp").ends_with("no exact rewrite applies"));
}

#[test]
fn a_refusal_names_the_step_that_fails() {
    let message = refusal(&matmul_t("bf16", "bf16", 3), "1.0,pro_fp,dynamic");
    assert!(message.contains("in the rewrite `widen`, cast on bf16 -> fp32 needs"), "{message}");
}

#[test]
fn a_window_that_is_not_constant_is_refused() {
    let (image, pair) = ("tensor<1x4x4x2xf32>", "!tosa.shape<2>");
    let model = applying("max_pool2d_adaptive", &[image, pair, pair, "!tosa.shape<4>"], image);
    // Only a host can take a shape.
    let model = model.replace("return", "host.use\n  return");
    assert!(refusal(&model, "1.0,all").ends_with("`kernel` is unknown until the model runs"));
}

#[test]
fn a_fault_is_not_rewritten_away() {
    let run = downgrade(&matmul_t("f32", "f32", 2), "1.0,all");
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("those of B [2]"), "{}", run.stderr);
}

#[test]
fn a_constant_that_another_dialect_reads_stays() {
    let model = fixture("clauses")
        .replace("    %mean =", "    \"acme.log\"(%pad) : (!tosa.shape<4>) -> ()\n    %mean =");
    assert!(downgrade(&model, "1.0,all").stdout.contains("%pad = tosa.const_shape"));
}

#[test]
fn the_output_file_is_written_only_if_the_model_passes() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.mlir");
    fs::write(&out, "earlier").unwrap();
    let arguments = ["downgrade", "-", "-o", out.to_str().unwrap()];

    let stuck = gather("i1") + &gather("i64").replace("@main", "@other");
    let run = check(&arguments, stuck);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains(":6:8") && !run.stderr.contains(":2:8"), "{}", run.stderr);
    assert_eq!(fs::read_to_string(&out).unwrap(), "earlier");

    assert_eq!(check(&arguments, fixture("generic")).status, 0);
    assert_eq!(fs::read_to_string(&out).unwrap(), fixture("generic-1.0"));
}

#[test]
fn a_later_target_is_a_wrong_call() {
    let run = downgrade(&gather("i1"), "1.1,pro_int");
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("downgraded to TOSA 1.0"), "{}", run.stderr);
    let report = Checker::new().target("1.1,pro_int").unwrap().downgrade(gather("i1")).unwrap_err();
    assert_eq!(report.verdict(), Verdict::Unreadable);
}
