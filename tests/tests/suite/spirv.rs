//! TOSA operations in MLIR's SPIR-V dialect.

use tosa_compliance::{Checker, ModelFormat, Report, Verdict};

use crate::support::{check, root};

/// All that the dialect can express.
const TARGET: &str = "1.0,pro_int,pro_fp,int16,bf16,fp8e4m3,fp8e5m2,fft,doubleround,inexactround";

fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("tests/fixtures/spirv/{name}.mlir"))).unwrap()
}

fn graphs(name: &str) -> Vec<String> {
    fixture(name).split("// -----").map(str::to_owned).collect()
}

/// The valid graph of this name.
fn graph(name: &str) -> String {
    graphs("valid").into_iter().find(|graph| graph.contains(&format!("@{name}("))).unwrap()
}

fn edited(model: &str, old: &str, new: &str) -> String {
    assert!(model.contains(old), "there is no `{old}` in {model}");
    model.replace(old, new)
}

fn validate(model: &str) -> Report {
    Checker::new().target(TARGET).unwrap().validate(model)
}

/// The model has one finding, and each of the `phrases` is in its message, help or layer.
#[track_caller]
fn assert_fault(model: &str, phrases: &[&str]) {
    let report = validate(model);
    assert_eq!((report.verdict(), report.findings().len()), (Verdict::Fail, 1), "{report}");
    let finding = &report.findings()[0];
    let text = format!("{} {:?} {:?}", finding.message(), finding.help(), finding.layer());
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

#[test]
fn each_operation_and_each_spelling_has_a_valid_graph_in_both_forms() {
    let format = tosa_tables::TABLES.spirv.as_ref().unwrap();
    let (custom, generic) = (fixture("valid"), fixture("valid.generic"));
    for operation in format.operations {
        let name = format!("{}{}", format.prefix, operation.name);
        assert!(custom.contains(&format!("{name} ")), "{name} has no graph");
        assert!(generic.contains(&format!("\"{name}\"")), "{name} has no generic graph");
    }
    for (spelling, _) in format.enums.iter().flat_map(|listed| listed.spellings) {
        let written = format!("<{spelling}>");
        assert!(custom.contains(&written) && generic.contains(&written), "no graph has {written}");
    }
}

#[test]
fn valid_graphs_pass_and_require_the_same_in_both_forms() {
    let (custom, generic) = (graphs("valid"), graphs("valid.generic"));
    assert_eq!(custom.len(), generic.len());
    for forms in custom.iter().zip(&generic).map(<[_; 2]>::from) {
        for report in forms.map(|graph| validate(graph)) {
            assert!(report.verdict() == Verdict::Pass && report.findings().is_empty(), "{report}");
        }
        let [of_custom, of_generic] = forms.map(|graph| Checker::new().requires(graph).unwrap());
        assert_eq!(of_custom, of_generic, "{}", forms[0]);
    }
}

#[test]
fn each_fault_is_a_finding_of_its_kind() {
    let arguments = ["validate", "--split-input-file", "--format=json", "--target", TARGET, "-"];
    let (graphs, reports) = (graphs("faults"), check(&arguments, fixture("faults")).json());
    assert_eq!(graphs.len(), reports.len());
    for (graph, report) in graphs.iter().zip(reports) {
        let kind = graph.lines().find_map(|line| line.strip_prefix("// finding: ")).unwrap();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(report["verdict"], "fail", "{graph}");
        assert!(findings.iter().all(|finding| finding["kind"] == kind), "{report}\n{graph}");
    }
}

#[test]
fn a_whole_module_requires_what_its_operations_do() {
    for name in ["module", "module.generic"] {
        assert_eq!(Checker::new().requires(fixture(name)).unwrap(), ["1.0,pro_int,int16,8k"]);
    }
}

#[test]
fn an_enum_value_needs_its_extension() {
    let targets = Checker::new().requires(graph("rescale_with_double_round")).unwrap();
    assert_eq!(targets, ["1.0,pro_int,doubleround,8k"]);
}

#[test]
fn i64_is_i48_even_for_a_target_that_has_int64() {
    let checker = Checker::new().target("1.1,pro_int,int16,int64").unwrap();
    assert_eq!(checker.validate(graph("matmul_to_i48")).verdict(), Verdict::Pass);
    let report = checker.validate(edited(&graph("Add"), "i32", "i64")).to_string();
    assert!(report.contains("no target allows add on i48"), "{report}");
}

#[test]
fn rules_read_a_repeated_constant_and_findings_name_the_layer() {
    let custom = edited(&fixture("module"), "[0 : i16]", "[7 : i16]");
    assert_fault(&custom, &["input_zp is 7", "model/stem"]);
    let generic = edited(&fixture("module.generic"), "value = 0 : i16", "value = 7 : i16");
    assert_fault(&generic, &["input_zp is 7"]);
}

#[test]
fn rules_read_a_list_attribute_in_the_generic_form() {
    let transpose = graphs("valid.generic").into_iter().find(|graph| graph.contains("perms"));
    let model = edited(&transpose.unwrap(), "[2, 0, 1]", "[2, 0, 0]");
    assert_fault(&edited(&model, "4x2x3x", "4x2x2x"), &["perms is [2, 0, 0]"]);
}

#[test]
fn an_external_constant_may_have_its_id_in_a_dictionary() {
    let model = edited(&fixture("module"), "id = 1", "{graph_constant_id = 1 : i32}");
    assert_eq!(validate(&model).verdict(), Verdict::Pass);
}

#[test]
fn a_struct_may_be_behind_an_alias() {
    let bundle = "!spirv.struct<(!output_real, !output_imag)>";
    let model = edited(&graph("FFT2D"), bundle, "!pair");
    let model = edited(&model, "spirv.ARM.Graph @", &format!("!pair = {bundle} spirv.ARM.Graph @"));
    assert_eq!(validate(&model).verdict(), Verdict::Pass);
    assert_fault(&edited(&graph("FFT2D"), bundle, "!output_real"), &["1 result, but must have 2"]);
}

#[test]
fn a_tensor_needs_a_rank_and_no_shape() {
    let dynamic = edited(&graph("Abs"), "2x3x", "?x?x");
    assert_eq!(Checker::new().requires(dynamic).unwrap(), ["1.0,pro_fp,8k"]);
    assert_fault(&edited(&graph("Abs"), "2x3x", "*x"), &["is unranked"]);
}

#[test]
fn unknown_names_are_findings() {
    assert_fault(&edited(&graph("Tanh"), "Tosa.Tanh", "Tosa.Tahn"), &["did you mean `Tanh`?"]);
    let model = edited(&graph("Maximum"), "<Propagate>", "<PROPAGATE>");
    assert_fault(&model, &["must be one of Propagate, Ignore"]);
}

#[test]
fn a_shape_too_long_to_read_is_a_finding() {
    let model = edited(&graph("Tile"), "dense<[2, 3]>", "dense<1>");
    assert_fault(&edited(&model, "<2xi32>", "<4000000000000xi32>"), &["is a shape, so must hold"]);
}

#[test]
fn a_model_cut_short_is_unreadable_at_a_line() {
    for model in [fixture("module"), fixture("module.generic")] {
        for end in model.find("spirv.Tosa.").unwrap()..model.rfind('}').unwrap() {
            let report = validate(&model[..end]);
            assert_eq!(report.verdict(), Verdict::Unreadable, "{}", &model[..end]);
            assert!(report.findings()[0].line().is_some(), "{report}");
        }
    }
}

#[test]
fn the_dialect_is_rewritten_only_to_a_tosa_file() {
    let with_tosa_operation = "func.func @main(%x: !spirv.arm.tensor<2xf32>) {
      %y = tosa.abs %x : (!spirv.arm.tensor<2xf32>) -> !spirv.arm.tensor<*xf32>
      return
    }";
    for model in [&fixture("module"), &fixture("module.generic"), with_tosa_operation] {
        for run in ["infer", "downgrade"].map(|command| check(&[command, "-"], model)) {
            assert_eq!((run.status, &*run.stdout), (2, ""));
            assert!(run.stderr.contains("can be checked, but not rewritten"), "{}", run.stderr);
        }
    }
    let checker = Checker::new();
    let fixed = checker.fix(with_tosa_operation, ModelFormat::Tosa).unwrap();
    assert_eq!(checker.validate(fixed.bytes).operators(), 1);
}
