//! `tosa-check fix`. The scripts `rewrites.py` and `fix_device.py` in `tests/peers/` compare the
//! numbers that its results compute.

use std::collections::BTreeSet;
use std::fs;

use tosa_compliance::{Checker, Fixed, ModelFormat, Report, Verdict};

use crate::support::{check, codegen, one_operation, root};

const HINT: &str = "`tosa-check fix` rewrites this";

fn checker(target: &str) -> Checker {
    Checker::new().target(target).unwrap()
}

fn text(fixed: Result<Fixed, Report>) -> String {
    String::from_utf8(fixed.unwrap().bytes).unwrap()
}

fn fixture(name: &str) -> String {
    fs::read_to_string(root().join(format!("tests/fixtures/fix/{name}.mlir"))).unwrap()
}

fn hints(report: &Report) -> Vec<bool> {
    report
        .findings()
        .iter()
        .map(|finding| finding.help().is_some_and(|it| it.contains(HINT)))
        .collect()
}

/// The id, the target and the model of each rewrite's example.
fn examples() -> BTreeSet<[String; 3]> {
    let spec: serde_json::Value =
        serde_json::from_str(&codegen(&["export", "json"]).stdout).unwrap();
    let operators = spec["operators"].as_array().unwrap().iter();
    let example = |rewrite: &serde_json::Value| {
        [&rewrite["id"], &rewrite["example"]["target"], &rewrite["example"]["model"]].map(|it| {
            it.as_str().unwrap_or_else(|| panic!("{} has no example", rewrite["id"])).to_owned()
        })
    };
    operators.flat_map(|operator| operator["downgrades"].as_array().unwrap()).map(example).collect()
}

#[test]
fn each_rewrite_cures_its_example_and_then_leaves_it_alone() {
    let loaded = Checker::new().spec(root().join("spec")).unwrap();
    let mut faults = Vec::new();
    for [id, target, model] in examples() {
        let checker = checker(&target);
        let before = checker.validate(&model);
        let fixed = match checker.fix(&model, ModelFormat::Mlir) {
            Ok(fixed) if fixed.changes.iter().any(|it| it.rewrites().any(|used| used == id)) => {
                fixed
            }
            other => {
                faults.push(format!(
                    "{id}: {:?}\n{model}",
                    other.map(|it| it.changes).map_err(|it| it.to_string())
                ));
                continue;
            }
        };
        assert!(!hints(&before).contains(&false), "{id}: {before:?}");
        let again = checker.fix(&fixed.bytes, ModelFormat::Mlir).unwrap();
        assert!(again.changes.is_empty() && again.bytes == fixed.bytes, "{id}");
        let evaluated = loaded.clone().target(&target).unwrap().fix(&model, ModelFormat::Mlir);
        assert!(evaluated.unwrap().bytes == fixed.bytes, "{id} differs where the TOML is loaded");
        let binary = checker.fix(&model, ModelFormat::Tosa).unwrap().bytes;
        assert!(checker.fix(&binary, ModelFormat::Tosa).unwrap().bytes == binary, "{id}");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn only_what_fix_cures_is_said_to_be() {
    let model = "func.func @main(%x: tensor<2x3xi8>, %b: tensor<4xi1>) {
      %y = tosa.reverse %x axis(1) : (tensor<2x3xi8>) -> tensor<2x3xi8>
      %z = tosa.logical_not %b : (tensor<4xi1>) -> tensor<4xi1>
      return
    }";
    let checker = checker("ethos-u55");
    assert_eq!(hints(&checker.validate(model)), [true, false]);
    let left = checker.fix(model, ModelFormat::Mlir).unwrap_err();
    assert_eq!(Vec::from_iter(left.findings().iter().map(|it| it.line())), [Some(3)]);
}

#[test]
fn a_sum_of_truth_values_is_rewritten_only_where_or_and_xor_agree() {
    let sum = |second| {
        checker("1.0,all")
            .fix(one_operation("add", &["2xi1", second], "", "2xi1"), ModelFormat::Mlir)
    };
    assert!(text(sum("2xi1 = false")).contains("tosa.logical_or"));
    for second in ["2xi1 = [false, true]", "2xi1"] {
        let refusal = sum(second).unwrap_err();
        let help = refusal.findings()[0].help().unwrap();
        assert!(help.contains("logical_or") && help.contains("logical_xor"), "{help}");
    }
}

#[test]
fn a_fault_beside_one_that_is_cured_is_not_hidden() {
    for (operands, result) in [(["2x3xi32", "4xi32"], "2x3xi32"), (["2x3xi8", "2x3xi8"], "3x2xi8")]
    {
        let refusal =
            checker("1.0,all").fix(one_operation("add", &operands, "", result), ModelFormat::Mlir);
        assert_eq!(refusal.unwrap_err().verdict(), Verdict::Fail);
    }
}

#[test]
fn the_last_operation_is_not_taken_out() {
    let model = r#"func.func @main() {
      %empty = "tosa.const"() <{values = dense<> : tensor<0xi8>}> : () -> tensor<0xi8>
      return
    }"#;
    let checker = checker("1.0,all");
    assert!(!hints(&checker.validate(model)).contains(&true));
    assert_eq!(checker.fix(model, ModelFormat::Mlir).unwrap_err().verdict(), Verdict::Fail);
}

#[test]
fn an_unknown_operation_is_not_dropped_from_a_model_that_is_written_whole() {
    let model = r#"func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
      "tosa.unheard_of"(%y) : (tensor<4xf32>) -> ()
      return %y : tensor<4xf32>
    }"#;
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.tosa");
    let run = check(&["infer", "-", "-o", output.to_str().unwrap()], model);
    assert!(
        run.status == 1 && run.stderr.contains("unheard_of") && !output.exists(),
        "{}",
        run.stderr
    );
}

#[test]
fn a_model_with_very_many_findings_is_not_rewritten_to_give_a_hint() {
    let line = |n| format!("%{n} = tosa.abs %x : (tensor<4xi8>) -> tensor<4xi8>\n");
    let body = String::from_iter((0..10_001).map(line));
    let model = format!("func.func @main(%x: tensor<4xi8>) {{\n{body}return\n}}");
    assert_eq!(hints(&checker("1.0,all").validate(model)), [false; 10_001]);
}

#[test]
fn a_model_with_only_unknown_operations_is_refused() {
    let model = r#"func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
      "tosa.unheard_of"(%x) : (tensor<4xi8>) -> ()
      return %x : tensor<4xi8>
    }"#;
    let refusal = checker("ethos-u55").fix(model, ModelFormat::Mlir).unwrap_err();
    assert_eq!(refusal.verdict(), Verdict::Fail);
}

#[test]
fn unsigned_values_are_not_widened_as_signed_ones() {
    let model = one_operation("maximum", &["4xui8", "4xui8"], "", "4xui8");
    assert_eq!(
        checker("1.0,all").fix(model, ModelFormat::Mlir).unwrap_err().verdict(),
        Verdict::Fail
    );
}

/// Each fixture says in its first line how it is fixed. The snapshot has all that the command writes.
#[test]
fn fixtures_are_written_and_reported_as_their_snapshots_say() {
    let mut names = Vec::from_iter(
        fs::read_dir(root().join("tests/fixtures/fix")).unwrap().map(|it| it.unwrap().path()),
    );
    names.sort();
    for name in names.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()) {
        let model = fixture(name);
        let options = model.lines().next().unwrap().strip_prefix("// fix ").unwrap();
        let arguments = Vec::from_iter(["fix", "-"].into_iter().chain(options.split(' ')));
        let run = check(&arguments, &model);
        insta::assert_snapshot!(
            format!("fix-{name}"),
            format!("{}{}status {}", run.stdout, run.stderr, run.status)
        );
        assert_eq!(
            check(&arguments, model.replace('\n', "\r\n")).stdout,
            run.stdout.replace('\n', "\r\n"),
            "{name}"
        );
        if run.status == 0 {
            assert_eq!(check(&arguments, &run.stdout).stdout, run.stdout, "{name}");
        }
    }
}

#[test]
fn folded_constants_have_the_right_elements() {
    let table = "1x3x2xi64 = [[[1, 2], [3, 4], [5, 6]]]";
    let shape = |sizes: &str| {
        let length = sizes.split(',').count();
        format!(
            "%s = tosa.const_shape values(dense<[{sizes}]> : tensor<{length}xindex>) : () -> !tosa.shape<{length}>"
        )
    };
    let other = |ty: &str, value: &str| {
        format!("%o = tosa.const values(dense<{value}> : tensor<{ty}>) : () -> tensor<{ty}>")
    };
    for (before, operation, types, dims, expected) in [
        (String::new(), "transpose %c perms([2, 0, 1])", "", "2x1x3", "[[[1, 3, 5]], [[2, 4, 6]]]"),
        (String::new(), "reverse %c axis(1)", "", "1x3x2", "[[[5, 6], [3, 4], [1, 2]]]"),
        (shape("2, 3"), "reshape %c, %s", ", !tosa.shape<2>", "2x3", "[[1, 2, 3], [4, 5, 6]]"),
        (
            shape("1, 1, 2"),
            "tile %c, %s",
            ", !tosa.shape<3>",
            "1x3x4",
            "[[[1, 2, 1, 2], [3, 4, 3, 4], [5, 6, 5, 6]]]",
        ),
        (
            shape("0, 0, 0, 0, 1, 0") + "\n" + &other("1xi64", "-9"),
            "pad %c, %s, %o",
            ", !tosa.shape<6>, tensor<1xi64>",
            "1x3x3",
            "[[[-9, 1, 2], [-9, 3, 4], [-9, 5, 6]]]",
        ),
        (
            other("1x3x1xi64", "7"),
            "concat %c, %o axis(2)",
            ", tensor<1x3x1xi64>",
            "1x3x3",
            "[[[1, 2, 7], [3, 4, 7], [5, 6, 7]]]",
        ),
        (
            other("1x2xi32", "[[2, 0]]"),
            "gather %c, %o",
            ", tensor<1x2xi32>",
            "1x2x2",
            "[[[5, 6], [1, 2]]]",
        ),
    ] {
        let (ty, value) = table.split_once(" = ").unwrap();
        let model = format!(
            "func.func @main() -> tensor<{dims}xi8> {{
              %c = tosa.const values(dense<{value}> : tensor<{ty}>) : () -> tensor<{ty}>
              {before}
              %m = tosa.{operation} : (tensor<{ty}>{types}) -> tensor<{dims}xi64>
              %r = tosa.cast %m : (tensor<{dims}xi64>) -> tensor<{dims}xi8>
              return %r : tensor<{dims}xi8>
            }}"
        );
        let fixed = text(checker("1.0,all").fix(model, ModelFormat::Mlir));
        assert!(fixed.contains(&format!("dense<{expected}> : tensor<{dims}xi8>")), "{fixed}");
    }
}

#[test]
fn a_rewrite_that_multiplies_the_work_is_refused_only_on_a_large_network() {
    let model = |size: usize| {
        let [input, output] = [size * 7 + 9, size + 1].map(|side| format!("1x{side}x{side}x24"));
        one_operation(
            "depthwise_conv2d",
            &[&format!("{input}xi8"), "9x9x24x1xi8 = 1", "24xi32 = 0", "1xi8 = 0", "1xi8 = 0"],
            "pad([0, 0, 0, 0]) stride([7, 7]) dilation([1, 1]) acc_type(i32)",
            &format!("{output}xi32"),
        )
    };
    let checker = checker("ethos-u55");
    let (before, after) =
        checker.fix(model(2), ModelFormat::Mlir).unwrap().changes[0].multiplications();
    assert_eq!((before, after), (3 * 3 * 24 * 81, 15 * 15 * 24 * 81));
    let refusal = checker.fix(model(40), ModelFormat::Mlir).unwrap_err();
    assert!(refusal.to_string().contains("likely worse than the CPU"), "{refusal}");
    assert_eq!(hints(&checker.validate(model(40))), [false]);
}

#[test]
fn rewrites_that_lead_back_to_each_other_end() {
    let folder = tempfile::tempdir().unwrap();
    let rewrite = |id: &str| {
        format!(
            "[[rewrites]]\nid = \"{id}\"\noperators = [\"logical_not\"]\n[rewrites.steps]\n\
             a = {{ like = \"self\" }}\nb = {{ like = \"self\", inputs = [\"a\"] }}\n\
             output = {{ like = \"self\", inputs = [\"b\"] }}\n"
        )
    };
    fs::write(
        folder.path().join("spec.toml"),
        format!("format = 1\n{}{}", rewrite("one"), rewrite("two")),
    )
    .unwrap();
    let checker = Checker::new().overlay(folder.path()).unwrap().target("ethos-u55").unwrap();
    let refusal =
        checker.fix(one_operation("logical_not", &["4xi1"], "", "4xi1"), ModelFormat::Mlir);
    assert_eq!(refusal.unwrap_err().verdict(), Verdict::Fail);
}

#[test]
fn the_output_is_a_tosa_file_if_its_name_ends_so() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("model.TOSA");
    let run =
        check(&["fix", "-", "-t", "u55", "-o", out.to_str().unwrap()], fixture("output-is-input"));
    assert_eq!((run.status, &fs::read(&out).unwrap()[4..8]), (0, &b"TOSA"[..]), "{}", run.stderr);
    let run = check(
        &["fix", "-", "--narrow", "-t", "1.0,all", "-o", out.to_str().unwrap()],
        fixture("narrow"),
    );
    assert_eq!(run.status, 2, "{}", run.stderr);
    assert_eq!(checker("u55").validate(fs::read(&out).unwrap()).verdict(), Verdict::Pass);
}

#[test]
fn a_vendor_brings_rewrites_in_its_overlay() {
    let lark = Checker::new().overlay(root().join("tests/fixtures/lark")).unwrap();
    let reduced =
        |name| lark.fix(one_operation(name, &["2x3xi1"], "axis(1)", "2x1xi1"), ModelFormat::Mlir);
    assert!(text(reduced("reduce_any")).contains("tosa.reduce_max"));
    assert_eq!(reduced("reduce_all").unwrap_err().verdict(), Verdict::Fail);
}
