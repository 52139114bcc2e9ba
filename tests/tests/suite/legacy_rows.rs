//! The tuples that LLVM shipped, whether or not the draft has them.

use tosa_compliance::{Checker, Kind, Report, Verdict};

use crate::support::{check, with_needs};

struct Shipped {
    model: String,
    target: String,
    is_legacy: bool,
}

impl Shipped {
    fn report(&self, allow_legacy_rows: bool) -> Report {
        let checker = Checker::new().allow_legacy_rows(allow_legacy_rows);
        checker.target(&self.target).unwrap().validate(&self.model)
    }
}

fn shipped() -> impl Iterator<Item = Shipped> {
    let lines = include_str!("../../fixtures/llvm-tuples.tsv").lines();
    lines.filter(|line| !line.starts_with('#')).map(|line| {
        let [operator, types, features, standing] =
            Vec::from_iter(line.split('\t')).try_into().unwrap();
        Shipped {
            model: model(operator, &Vec::from_iter(types.split(',').map(in_mlir))),
            // `dynamic` lets every operand be an argument of the function.
            target: with_needs(&format!("1.1,{features},dynamic"), operator),
            is_legacy: standing == "legacy",
        }
    })
}

fn in_mlir(ty: &str) -> &str {
    match ty {
        "fp8e4m3" => "f8E4M3FN",
        "fp8e5m2" => "f8E5M2",
        "fp16" => "f16",
        "fp32" => "f32",
        same => same,
    }
}

/// One use of `operator` in which every dimension is 1, in a host, which may take shapes.
fn model(operator: &str, types: &[&str]) -> String {
    let tensor = |rank: usize, ty: &str| format!("tensor<{}{ty}>", "1x".repeat(rank));
    let (operands, attributes, result) = match *types {
        [ty, accumulator] => {
            let shapes = [2, 2, 4].map(|length| format!("!tosa.shape<{length}>"));
            let operands = [[4, 1, 1].map(|rank| tensor(rank, ty)), shapes].concat();
            (operands, format!("acc_type = {accumulator}"), tensor(4, ty))
        }
        [a, b, out] => {
            let operands = vec![tensor(3, a), tensor(3, b), tensor(1, a), tensor(1, b)];
            (operands, String::new(), tensor(3, out))
        }
        [input, weight, out, accumulator] => {
            let axes = if operator == "conv3d" { 3 } else { 2 };
            let ranks = [(axes + 2, input), (axes + 2, weight), (1, out), (1, input), (1, weight)];
            let [ones, zeros] = [vec!["1"; axes], vec!["0"; 2 * axes]]
                .map(|values| format!("array<i64: {}>", values.join(", ")));
            let window = match operator {
                "transpose_conv2d" => format!("out_pad = {zeros}"),
                _ => format!("pad = {zeros}, dilation = {ones}"),
            };
            let attributes = format!("acc_type = {accumulator}, stride = {ones}, {window}");
            (ranks.map(|(rank, ty)| tensor(rank, ty)).into(), attributes, tensor(axes + 2, out))
        }
        _ => panic!("no model for {operator} on {types:?}"),
    };
    let names = Vec::from_iter((0..operands.len()).map(|index| format!("%arg{index}")));
    let arguments = names.iter().zip(&operands).map(|(name, ty)| format!("{name}: {ty}"));
    format!(
        "func.func @main({}) {{\n  %0 = \"tosa.{operator}\"({}) {{{attributes}}} : ({}) -> {result}\n  host.use\n  return\n}}",
        Vec::from_iter(arguments).join(", "),
        names.join(", "),
        operands.join(", ")
    )
}

#[test]
fn with_the_flag_all_pass_and_only_the_legacy_ones_warn() {
    assert_eq!(shipped().count(), 57);
    for tuple in shipped() {
        let report = tuple.report(true);
        assert_eq!(report.verdict(), Verdict::Pass, "{report}\n{}", tuple.model);
        assert_eq!(report.warnings().len(), usize::from(tuple.is_legacy), "{}", tuple.model);
    }
}

#[test]
fn without_the_flag_a_legacy_row_is_named_with_its_replacement() {
    for tuple in shipped() {
        let report = tuple.report(false);
        assert_eq!(report.findings().len(), usize::from(tuple.is_legacy), "{}", tuple.model);
        for finding in report.findings() {
            assert_eq!(finding.kind(), Kind::Type);
            assert!(finding.message().contains("is a legacy row"), "{report}");
            let help = finding.help().unwrap();
            assert!(help.contains("fp32 result") && help.contains("--allow-legacy-rows"), "{help}");
        }
    }
}

#[test]
fn the_flag_lifts_neither_the_version_nor_the_extensions() {
    for tuple in shipped().filter(|tuple| tuple.is_legacy) {
        for (target, kind) in [("1.0,all", Kind::Version), ("1.1,pro_fp,dynamic", Kind::Extension)]
        {
            let checker = Checker::new().allow_legacy_rows(true).target(target).unwrap();
            let report = checker.validate(&tuple.model);
            assert_eq!(report.findings().first().map(|found| found.kind()), Some(kind), "{report}");
        }
    }
}

#[test]
fn the_command_takes_the_flag() {
    let model = model("matmul_t", &["bf16", "bf16", "f16"]);
    for command in ["validate", "requires"] {
        assert_eq!(check(&[command, "-"], &model).status, 1);
        assert_eq!(check(&[command, "--allow-legacy-rows", "-"], &model).status, 0);
    }
}

#[test]
fn the_warning_fails_a_strict_check() {
    let legacy = shipped().find(|shipped| shipped.is_legacy).unwrap();
    let checker = Checker::new().allow_legacy_rows(true).strict(true);
    let report = checker.target(&legacy.target).unwrap().validate(&legacy.model);
    assert_eq!((report.verdict(), report.warnings().len()), (Verdict::Fail, 1));
    assert!(report.findings().iter().any(|finding| finding.rule() == "strict-warning"));
}
