//! Devices: the shipped ones, whose verdicts here are Vela's, and one of an overlay.

use std::sync::LazyLock;

use tosa_compliance::{Checker, Report, Verdict};
use tosa_tables::{ElementType, Kind, Level, Op, Refusal, Target, Tensor};

use crate::examples::examples;
use crate::support::{check, codegen, one_operation, root};

const LARK: &str = "tests/fixtures/lark";

static ON_LARK: LazyLock<Checker> =
    LazyLock::new(|| Checker::new().overlay(root().join(LARK)).unwrap());

static ON_FINCH: LazyLock<Checker> =
    LazyLock::new(|| Checker::new().overlay(root().join("tests/fixtures/finch")).unwrap());

fn rules(report: &Report) -> Vec<String> {
    report.findings().iter().map(|finding| finding.rule()).collect()
}

fn broken_on(device: &str, model: &str) -> Vec<String> {
    rules(&Checker::new().target(device).unwrap().validate(model))
}

fn constant(name: &str, value: &str, ty: &str) -> String {
    format!(
        "%{name} = \"tosa.const\"() <{{values = dense<{value}> : tensor<{ty}>}}> : () -> tensor<{ty}>\n"
    )
}

/// Rescales `%y` to `%z`, of i8.
fn rescale(shape: &str, ty: &str, shift: u8) -> String {
    let constants = [
        constant("m", "16384", "1xi16"),
        constant("s", &shift.to_string(), "1xi8"),
        constant("from", "0", &format!("1x{ty}")),
        constant("to", "0", "1xi8"),
    ];
    format!(
        "{}%z = tosa.rescale %y, %m, %s, %from, %to {{scale32 = false, rounding_mode = SINGLE_ROUND, \
         per_channel = false, input_unsigned = false, output_unsigned = false}} \
         : (tensor<{shape}x{ty}>, tensor<1xi16>, tensor<1xi8>, tensor<1x{ty}>, tensor<1xi8>) -> tensor<{shape}xi8>\n",
        constants.concat()
    )
}

/// Convolves `%x`, of 1x9x9x1, to `%y`, with a 5x5 kernel.
fn conv2d(ty: &str, wide: &str, stride: u8) -> String {
    let constants = [
        constant("w", "1", "1x5x5x1xi8"),
        constant("b", "0", &format!("1x{wide}")),
        constant("xz", "0", &format!("1x{ty}")),
        constant("wz", "0", "1xi8"),
    ];
    let side = 4 / stride + 1;
    format!(
        "{}%y = tosa.conv2d %x, %w, %b, %xz, %wz {{pad = array<i64: 0, 0, 0, 0>, acc_type = {wide}, \
         stride = array<i64: {stride}, {stride}>, dilation = array<i64: 1, 1>}} \
         : (tensor<1x9x9x1x{ty}>, tensor<1x5x5x1xi8>, tensor<1x{wide}>, tensor<1x{ty}>, tensor<1xi8>) \
         -> tensor<1x{side}x{side}x1x{wide}>\n",
        constants.concat()
    )
}

fn function(parameter: &str, body: &[&str], result: &str, ty: &str) -> String {
    format!(
        "func.func @main({parameter}) -> ({ty}) {{\n{}return {result} : {ty}\n}}",
        body.concat()
    )
}

#[test]
fn a_device_is_one_word_that_fixes_the_rest() {
    let u55: Target = "ethos-u55".parse().unwrap();
    for text in
        ["ETHOS_U55", "TOSA-1.0+INT+int16+int4+u55", "TOSA-1.1+FP+cf+u55", "8k, ethos-u55, u55"]
    {
        assert_eq!(text.parse(), Ok(u55), "{text}");
    }
    assert_eq!(u55.to_string(), "ethos-u55");
    for (text, shown) in [("u65", "ethos-u65"), ("u85, ETHOS_U85_2048", "ethos-u85-2048")] {
        assert_eq!(text.parse::<Target>().unwrap().to_string(), shown);
    }
    assert!("ethos-u55-32,ethos-u55-64".parse::<Target>().is_err());
    assert_eq!(u55.with_level(Level::L8k).device(), None);
    assert!(Target::devices().flat_map(Target::device).eq(["ethos-u55", "ethos-u65", "ethos-u85"]));
    for word in ["pro_fp", "controlflow", "1.1", "none", "all", "ethos-u85"] {
        assert_eq!(format!("ethos-u55,{word}").parse::<Target>().unwrap_err().word(), word);
    }
}

#[test]
fn the_tables_know_the_rows_that_a_device_lacks() {
    let [u55, u65, u85] = ["ethos-u55", "ethos-u65", "ethos-u85"].map(|name| name.parse().unwrap());
    let types = [ElementType::I32];
    assert_eq!(
        [u55, u65, u85].map(|target| Op::Intdiv.allows(&types, target)),
        [false, false, true]
    );
    assert_eq!(Op::Intdiv.check(&types, u55), Err(Refusal::Device));
    assert_eq!(Op::Intdiv.check(&[ElementType::I8], u55), Err(Refusal::NoSuchTuple));
}

#[test]
fn one_operation_is_held_to_the_rules_of_a_device() {
    let is_legal = |length, device: &str| {
        let target: Target = device.parse().unwrap();
        let (shape, axis) = ([2, length], [("axis", 1.into())]);
        Op::Argmax
            .on(&[Tensor::new(ElementType::I8, &shape)])
            .with_attributes(&axis)
            .check(target)
            .is_legal()
    };
    assert!(
        is_legal(127, "ethos-u55") && !is_legal(128, "ethos-u55") && is_legal(128, "ethos-u85")
    );
}

#[test]
fn the_examples_of_devices_are_valid_tosa() {
    let of_devices =
        Vec::from_iter(examples("breaks").filter(|one| one.target.starts_with("ethos")));
    assert!(of_devices.len() > 20);
    for example in of_devices {
        let report = example.report();
        assert!(report.findings().iter().all(|finding| finding.kind() == Kind::Device), "{report}");
        assert_eq!(
            Checker::new().validate(&example.mlir).verdict(),
            Verdict::Pass,
            "{}",
            example.mlir
        );
    }
}

#[test]
fn a_finding_that_asks_for_slices_names_the_axis_and_the_count() {
    let sum = |shape: &str, summed: &str| {
        one_operation("reduce_sum", &[&format!("{shape}xi32")], "axis(0)", &format!("{summed}xi32"))
    };
    let report =
        Checker::new().target("ethos-u55").unwrap().validate(sum("2x600x256", "1x600x256"));
    assert!(report.findings()[0].message().ends_with("so axis 1 needs 3 slices"), "{report}");
    assert_eq!(broken_on("ethos-u55", &sum("2x300x256", "1x300x256")), ["inner-axis"]);
    assert!(broken_on("ethos-u55", &sum("2x200x256", "1x200x256")).is_empty());
}

#[test]
fn an_i48_result_may_go_only_to_a_rescale() {
    let (x, y, z) = ("%x: tensor<1x9x9x1xi16>", "tensor<1x5x5x1xi48>", "tensor<1x5x5x1xi8>");
    let body = [&*conv2d("i16", "i48", 1), &rescale("1x5x5x1", "i48", 20)];
    assert_eq!(broken_on("ethos-u55", &function(x, &body, "%z", z)), [""; 0]);
    let both = function(x, &body, "%y, %z", &format!("{y}, {z}"));
    assert_eq!(broken_on("ethos-u55", &both), ["i48-rescaled"]);
    assert_eq!(broken_on("ethos-u85", &both), [""; 0]);
}

#[test]
fn a_bias_must_fit_the_accumulator_of_the_u55() {
    let body = conv2d("i16", "i48", 1) + &rescale("1x5x5x1", "i48", 20);
    for (bias, fits) in
        [(-1_i64 << 39, true), ((1 << 39) - 1, true), (1 << 39, false), (!(1 << 39), false)]
    {
        let body =
            body.replace(&constant("b", "0", "1xi48"), &constant("b", &bias.to_string(), "1xi48"));
        let model = function("%x: tensor<1x9x9x1xi16>", &[&body], "%z", "tensor<1x5x5x1xi8>");
        assert_eq!(broken_on("ethos-u65", &model), if fits { &[][..] } else { &["bias-bits"] });
        assert_eq!(broken_on("ethos-u85", &model), [""; 0]);
    }
}

#[test]
fn a_warning_of_a_device_fails_only_a_strict_check() {
    let model =
        function("%x: tensor<1x9x9x1xi8>", &[&conv2d("i8", "i32", 4)], "%y", "tensor<1x2x2x1xi32>");
    let checker = Checker::new().target("ethos-u55").unwrap();
    let report = checker.validate(&model);
    assert_eq!((report.verdict(), &*report.warnings()[0].rule()), (Verdict::Pass, "listed-stride"));
    assert_eq!(rules(&checker.strict(true).validate(&model)), ["strict-warning"]);
}

#[test]
fn an_output_may_not_be_an_input_in_any_graph() {
    let (x, ty) = ("%x: tensor<4xi32>", "tensor<4xi32>");
    let copy = "%y = tosa.identity %x : (tensor<4xi32>) -> tensor<4xi32>\n";
    assert_eq!(broken_on("ethos-u85", &function(x, &[copy], "%y", ty)), [""; 0]);
    let both = function(x, &[copy], "%y, %x", &format!("{ty}, {ty}"));
    assert_eq!(broken_on("ethos-u65", &both), ["output-is-input"]);
    assert_eq!(ON_LARK.validate(&both).verdict(), Verdict::Pass);

    let branch = "{\n^bb0(%a: tensor<4xi32>):\ntosa.yield %a : tensor<4xi32>\n}";
    let choice = format!(
        "%y = \"tosa.cond_if\"(%c, %x) ({branch}, {branch}) : (tensor<i1>, {ty}) -> {ty}\n"
    );
    let nested = function(&format!("%c: tensor<i1>, {x}"), &[&choice], "%y", ty);
    assert_eq!(broken_on("ethos-u85", &nested), ["output-is-input"; 2]);
}

#[test]
fn a_device_may_list_what_it_has() {
    let rows = |device: &str, op: &str| {
        let query = ON_FINCH.clone().target(device).unwrap().query(op, &[]).unwrap();
        let json = serde_json::to_value(query).unwrap();
        let first =
            |row: &serde_json::Value| row["types"]["in_t"].as_str().unwrap_or("").to_owned();
        Vec::from_iter(json["rows"].as_array().unwrap().iter().map(first))
    };
    assert_eq!(rows("finch", "mul"), ["i8", "i16", "bf16"]);
    assert_eq!(rows("big-finch", "mul").len(), 6);
    assert!(!rows("finch", "rescale").contains(&"i48".to_owned()));
    let counts =
        ["tanh", "reduce_product", "reduce_sum", "const_shape"].map(|op| rows("finch", op).len());
    assert_eq!((counts, rows("big-finch", "tanh").len()), ([0, 0, 4, 1], 1));

    let finch = ON_FINCH.clone().target("finch").unwrap();
    let report = finch.validate(one_operation("add", &["4xf32", "4xf32"], "", "4xf32"));
    assert_eq!(report.findings()[0].message(), "add on fp32 is valid TOSA, but finch lacks it");
    let run = codegen(&["export", "rows", "--overlay", "tests/fixtures/finch", "-t", "finch"]);
    assert_eq!(
        (run.stdout.lines().filter(|row| row.starts_with("mul\t")).count(), &*run.stderr),
        (3, "")
    );
}

#[test]
fn a_rule_may_hold_for_all_operators_but_some() {
    let finch = ON_FINCH.clone().target("finch").unwrap();
    let warnings = |op, attributes| {
        finch.validate(one_operation(op, &["2000xi32"], attributes, "2000xi32")).warnings().len()
    };
    assert_eq!([warnings("abs", ""), warnings("reverse", "{axis = 0 : i32}")], [1, 0]);
}

#[test]
fn an_overlay_keeps_a_device_that_has_the_name_of_a_configuration() {
    let overlay = tempfile::tempdir().unwrap();
    let text = "format = 1\ndevices.ethos-u55-256 = { like = \"ethos-u55\", aliases = [\"u85\"] }";
    std::fs::write(overlay.path().join("spec.toml"), text).unwrap();
    let checker = Checker::new().overlay(overlay.path()).unwrap().target("u85").unwrap();
    assert_eq!(checker.validate("").target(), Some("ethos-u55-256"));
}

#[test]
fn a_finding_names_another_device_and_requires_names_none() {
    let model = one_operation("intdiv", &["4xi32", "4xi32"], "", "4xi32");
    let [report] =
        &check(&["validate", "-t", "ethos-u65", "--format", "json", "-"], &model).json()[..]
    else {
        panic!()
    };
    assert_eq!(report["target"], "ethos-u65");
    assert_eq!(report["passes_with"], "ethos-u85");
    assert_eq!(report["findings"][0]["kind"], "device");
    assert!(report["findings"][0]["help"].as_str().unwrap().contains("use ethos-u85"));
    assert_eq!(ON_LARK.requires(&model).unwrap(), ["1.0,pro_int,8k", "1.0,pro_fp,8k"]);
}

#[test]
fn an_overlay_with_one_device_is_judged_as_that_device() {
    let long = one_operation("clz", &["4097xi32"], "", "4097xi32");
    let report = ON_LARK.validate(&long);
    assert_eq!((report.target(), rules(&report)), (Some("lark"), vec!["axis-length".to_owned()]));
    assert_eq!(report.passes_with(), Some("ethos-u55"));
    assert_eq!(
        ON_LARK.clone().target("1.0,pro_int").unwrap().validate(&long).verdict(),
        Verdict::Pass
    );

    let any = one_operation("reduce_any", &["4xi1"], "{axis = 0 : i32}", "1xi1");
    assert!(ON_LARK.validate(any).findings()[0].help().unwrap().contains("count with"));
}

#[test]
fn a_device_that_is_like_another_has_its_rules_with_its_own_limits() {
    let overlay = tempfile::tempdir().unwrap();
    let text = "format = 1\ndevices.big-lark = { like = \"lark\", limits = { MAX_AXIS = 5000 } }";
    std::fs::write(overlay.path().join("spec.toml"), text).unwrap();
    let checker = ON_LARK.clone().overlay(overlay.path()).unwrap();
    let verdict = |checker: &Checker, size: &str| {
        checker.validate(one_operation("clz", &[size], "", size)).verdict()
    };
    // Of two devices, neither is the default.
    assert_eq!(verdict(&checker, "5001xi32"), Verdict::Pass);
    let big = checker.target("big-lark").unwrap();
    assert_eq!(
        [verdict(&big, "5000xi32"), verdict(&big, "5001xi32")],
        [Verdict::Pass, Verdict::Fail]
    );
}

#[test]
fn an_overlay_may_have_the_names_that_the_shipped_devices_use() {
    let overlay = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| std::fs::write(overlay.path().join(path), text).unwrap();
    std::fs::create_dir(overlay.path().join("ops")).unwrap();
    write("spec.toml", "format = 1\nextensions.u55 = { profiles = [\"pro_int\"] }");
    write("ops/conv2d.toml", "equations = { step_y = \"true\", r = \"1\" }");
    let checker = Checker::new().overlay(overlay.path()).unwrap();
    let model = function(
        "%x: tensor<1x9x9x1xi16>",
        &[&conv2d("i16", "i48", 4)],
        "%y",
        "tensor<1x2x2x1xi48>",
    );
    assert_eq!(
        rules(&checker.clone().target("ethos-u55").unwrap().validate(&model)),
        ["i48-rescaled"]
    );
    assert_eq!(
        checker.target("1.0,pro_int,int16,u55").unwrap().validate(&model).verdict(),
        Verdict::Pass
    );
}

#[test]
fn a_rule_reads_the_shift_of_the_rescale_that_follows() {
    for (shift, broken) in [(16, &[][..]), (17, &["bilinear-shift"])] {
        let resize = "%scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
            %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
            %y = tosa.resize %x, %scale, %none, %none {mode = BILINEAR}
              : (tensor<1x2x2x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x3x1xi32>\n";
        let body = [resize, &rescale("1x3x3x1", "i32", shift)];
        let model = function("%x: tensor<1x2x2x1xi8>", &body, "%z", "tensor<1x3x3x1xi8>");
        assert_eq!(rules(&ON_LARK.validate(&model)), broken);
        assert_eq!(broken_on("ethos-u55", &model), ["bilinear"]);
    }
}

#[test]
fn the_exported_tests_of_a_device_have_their_labels() {
    let out = tempfile::tempdir().unwrap();
    let directory = out.path().to_str().unwrap();
    assert_eq!(
        codegen(&["export", "tests", "--overlay", LARK, "-t", "lark", "--out", directory]).status,
        0
    );
    let labels = std::fs::read_to_string(out.path().join("labels.tsv")).unwrap();
    assert_eq!(labels.lines().count(), 6);
    for line in labels.lines() {
        let [path, target, _, fault] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line}")
        };
        let report = ON_LARK.validate(std::fs::read(out.path().join(path)).unwrap());
        assert_eq!(report.target(), Some(target));
        assert_eq!(
            rules(&report),
            Vec::from_iter([fault].into_iter().filter(|fault| *fault != "-"))
        );
    }
}

#[test]
fn query_and_the_exports_show_what_a_device_has() {
    let query = check(&["query", "argmax", "-t", "ethos-u55"], "").stdout;
    assert!(
        query.contains("The axis has at most 127 values.") && !query.contains("i16"),
        "{query}"
    );
    assert_eq!(check(&["query", "gather", "-t", "ethos-u55"], "").status, 1);

    let rows = codegen(&["export", "rows", "--target", "u55"]).stdout;
    let u55: Target = "ethos-u55".parse().unwrap();
    let count: usize =
        Op::ALL.iter().map(|op| op.rows().filter(|row| row.is_on(u55)).count()).sum();
    assert_eq!(rows.lines().count(), count);
    let page = codegen(&["export", "markdown", "--target", "ethos-u55"]).stdout;
    assert!(page.contains("The axis has at most 127 values.") && !page.contains("## `gather`"));
}

#[test]
fn diff_compares_two_devices() {
    assert_eq!(codegen(&["diff", "ethos-u55", "ethos-u65"]).status, 0);
    let run = codegen(&["diff", "ethos-u85", "ethos-u55"]);
    assert_eq!(run.status, 1);
    for change in ["- [breaking] row in_t=i16 out_t=i32", "+ [breaking] restriction long-stride"] {
        assert!(run.stdout.contains(change), "{}", run.stdout);
    }
    assert_eq!(codegen(&["diff", "ethos-u55", "ethos-u75"]).status, 2);
}
