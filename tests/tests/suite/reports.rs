//! Reports as a library gives them: serialized, printed, and in parts.

use serde_json::{Value, json};
use tosa_compliance::{Checker, Format, Printer, Report, Verdict};

use crate::support::check;

/// `count` operations on fp32.
fn model(count: usize) -> String {
    let operations: String = (0..count)
        .map(|n| format!("%{n} = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32> loc(\"l{n}\")\n"))
        .collect();
    format!("func.func @main(%x: tensor<4xf32>) {{\n{operations}return\n}}")
}

fn validate(target: &str, model: &str) -> Report {
    Checker::new().target(target).unwrap().validate(model)
}

fn printed(format: Format, file: &str, report: &Report) -> String {
    let (mut printer, mut out) = (Printer::new(format), Vec::new());
    printer.print(&mut out, file, report).unwrap();
    printer.finish(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn container() -> Report {
    let inner =
        [("0", validate("1.0,pro_fp", &model(1))), ("1", validate("1.0,pro_int", &model(2)))];
    Report::from_parts([("forward", Report::from_parts(inner)), ("other", validate("all", ""))])
}

#[test]
fn the_library_prints_what_the_command_does() {
    let report = validate("1.0,pro_int", &model(3));
    for (format, name) in [(Format::Text, "text"), (Format::Json, "json"), (Format::Sarif, "sarif")]
    {
        let run = check(&["validate", "-t", "1.0,pro_int", "--format", name, "-"], model(3));
        assert_eq!(printed(format, "-", &report), run.stdout);
    }
}

#[test]
fn a_report_serializes_with_what_is_missing() {
    let report = json!(validate("1.0,pro_int", &model(1).replace("f32", "bf16")));
    assert_eq!((&report["verdict"], &report["foreign"]), (&json!("fail"), &json!({})));
    assert_eq!(
        report["findings"][0]["missing"],
        json!({"version": null, "profiles": ["pro_fp"], "extensions": ["bf16"]})
    );
    let dynamic = validate("1.0,pro_fp", &model(1).replace("<4x", "<?x"));
    assert_eq!(dynamic.findings()[0].missing().unwrap().version(), Some("1.1"));
}

#[test]
fn a_container_has_the_worst_verdict_and_the_findings_of_all() {
    let report = container();
    assert_eq!((report.verdict(), report.target()), (Verdict::Unreadable, None));
    assert_eq!((report.findings().len(), report.operators()), (3, 3));
    assert_eq!(json!(report)["parts"][1]["part"], "forward/1");
    assert_eq!(Report::from_parts(Vec::<(&str, Report)>::new()).verdict(), Verdict::Unreadable);
}

#[test]
fn each_part_is_named_in_each_format() {
    let print = |format| printed(format, "m.pte", &container());
    let lines = print(Format::Json);
    let lines = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert_eq!(
        Value::from_iter(lines.map(|line| json!([line["file"], line["part"], line["verdict"]]))),
        json!([
            ["m.pte", "forward/0", "pass"],
            ["m.pte", "forward/1", "fail"],
            ["m.pte", "other", "unreadable"]
        ])
    );
    let text = print(Format::Text);
    for summary in
        ["(forward/0): passes 1.0,pro_fp", "(forward/1): fails 1.0,pro_int", "(other): unr"]
    {
        assert!(text.contains(&format!("m.pte {summary}")), "{text}");
    }
    let log: Value = serde_json::from_str(&print(Format::Sarif)).unwrap();
    let properties = &log["runs"][0]["results"][0]["properties"];
    assert_eq!([&properties["part"], &properties["target"]], ["forward/1", "1.0,pro_int"]);
}

#[test]
fn sarif_has_what_github_requires_and_fingerprints_that_survive_an_edit() {
    let run = |report: &Report| {
        serde_json::from_str::<Value>(&printed(Format::Sarif, "m", report)).unwrap()["runs"][0]
            .take()
    };
    let text = model(2);
    let [first, moved] =
        [text.clone(), format!("\n\n{text}")].map(|text| run(&validate("1.0,pro_int", &text)));
    let binary = run(&Checker::new().validate([0xFF; 8]));
    let is_given = |value: &Value, path: &str| value.pointer(path).is_some_and(|one| one != "");
    for rule in first["tool"]["driver"]["rules"].as_array().unwrap() {
        let paths = ["/id", "/shortDescription/text", "/fullDescription/text", "/help/text"];
        assert!(paths.iter().all(|path| is_given(rule, path)), "{rule}");
    }
    for result in [&first["results"][0], &binary["results"][0]] {
        for key in ["startLine", "startColumn", "endLine", "endColumn"] {
            assert!(
                is_given(result, &format!("/locations/0/physicalLocation/region/{key}")),
                "{result}"
            );
        }
    }
    let fingerprints = |run: &Value| {
        [0, 1]
            .map(|at| run["results"][at]["partialFingerprints"]["primaryLocationLineHash"].clone())
    };
    assert_eq!(fingerprints(&first), fingerprints(&moved));
    assert_ne!(fingerprints(&first)[0], fingerprints(&first)[1]);
}

#[test]
fn sarif_stays_within_its_limit_and_keeps_each_cause() {
    let many = validate("1.0,pro_int", &model(25_010));
    assert_eq!(many.findings().len(), 25_010);
    let late = validate("all", &model(1).replace("f32", "i8"));
    let log = printed(Format::Sarif, "m", &Report::from_parts([("many", many), ("late", late)]));
    let lines: Vec<&str> = log.lines().collect();
    assert_eq!(lines.len(), 25_000 + 2);
    assert!(lines[0].contains("11 results left out"), "{}", lines[0]);
    assert!(lines[25_000].contains("no target allows exp on i8"), "{}", lines[25_000]);
    serde_json::from_str::<Value>(&[lines[0], lines[25_000], lines[25_001]].concat()).unwrap();
}

#[test]
fn what_was_not_judged_is_counted_and_fails_a_strict_check() {
    let foreign = "%c = arith.constant 1 : i32
        %t = torch_c.from_builtin_tensor %x : tensor<4xf32> -> !torch.vtensor<[4],f32>
        %i = torch.constant.int 1
        %a = torch.aten.erfinv %t : !torch.vtensor<[4],f32> -> !torch.vtensor<[4],f32>
        %b = \"torch.aten.erfinv\"(%a) : (!torch.vtensor<[4],f32>) -> !torch.vtensor<[4],f32>
        %d = math.erf %x : tensor<4xf32>
        %e = tensor.cast %d : tensor<4xf32> to tensor<?xf32>
        return";
    let mixed = model(1).replace("return", foreign);
    let run = |options: &[&str], model: &str| check(&[&["validate", "-"], options].concat(), model);
    let text = run(&[], &mixed);
    assert_eq!(text.status, 0);
    assert!(text.stdout.ends_with("3 other operations not judged: torch.aten.erfinv, math.erf)\n"));

    let strict = run(&["--strict", "--format", "json"], &mixed);
    let report = &strict.json()[0];
    assert_eq!(report["foreign"], json!({"torch.aten.erfinv": 2, "math.erf": 1}));
    assert_eq!((strict.status, &report["findings"][0]["line"]), (1, &json!(6)));
    assert_eq!(run(&["--strict"], &model(1)).status, 0);
}

#[test]
fn a_model_in_another_form_is_told_what_converts_it() {
    let files: [(&[u8], &str, &str); 10] = [
        (b"\x1C\0\0\0TFL3\x14\0\x20\0", "TFLite", "tosa-converter-for-tflite"),
        (b"\x1F\x8B\x08\0\0\0\0\0", "gzip", "gzip -dc"),
        (b"\xFD7zXZ\0\0\x04", "xz", "xz -dc"),
        (b"PK\x03\x04\0\0", "ZIP", "unpack"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a", "Git LFS", "git lfs pull"),
        (b"; SPIR-V\n; Version: 1.6\n", "SPIR-V assembly", "spirv-as"),
        (b"\xEF\xBB\xBF; mine\r\n\r\n  OpCapability GraphARM\r\n", "SPIR-V assembly", "spirv-as"),
        (b"\x08\x0A\x12\x07pytorch\x1A\x032.9", "ONNX", "torch-mlir-import-onnx"),
        (b"{\n  version: {_major: 1},\n  regions: [{blocks: []}]\n}", "JSON form", "flatc"),
        (b"\xEF\xBB\xBF\r\n{\"regions\": [{\"blocks\": []}]}", "JSON form", "flatc"),
    ];
    for (bytes, what, converter) in files {
        for command in ["validate", "requires", "infer", "downgrade"] {
            let run = check(&[command, "-"], bytes);
            assert_eq!(run.status, 2);
            assert!(run.stderr.contains(what) && run.stderr.contains(converter), "{}", run.stderr);
        }
    }
}

#[test]
fn under_strict_a_model_with_a_foreign_operation_requires_no_target() {
    let model = "func.func @main(%x: tensor<4xf32>) {
      %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
      %z = math.erf %y : tensor<4xf32>
      return
    }";
    let checker = tosa_compliance::Checker::new();
    assert_eq!(checker.requires(model).unwrap(), ["1.0,pro_fp,8k"]);
    let strict = checker.strict(true);
    assert_eq!(strict.requires(model).unwrap_err().findings()[0].rule(), "strict-foreign");
    assert!(strict.requires(model.replace("%z =", "//")).is_ok());
}
