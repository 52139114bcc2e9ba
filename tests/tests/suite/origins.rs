//! The layer and the line of source that a finding gives.

use serde_json::json;
use tosa_compliance::Checker;

use crate::support::check;

const TORCH: &str = "/env/lib/python3.13/site-packages/torch";

fn model(location: &str, aliases: &str) -> String {
    format!(
        "func.func @main(%x: tensor<4xi8>) {{
           %y = tosa.exp %x : (tensor<4xi8>) -> tensor<4xi8> loc({location})
           return
         }}
         {aliases}"
    )
}

/// As `layer @ file:line`.
fn origin(location: &str, aliases: &str) -> String {
    let report = Checker::new().validate(model(location, aliases));
    let [finding] = report.findings() else { panic!("{report:?}") };
    assert_eq!(finding.op(), Some("exp"), "{finding}");
    let source = finding.source().map(ToString::to_string).unwrap_or_default();
    format!("{} @ {source}", finding.layer().unwrap_or_default())
}

#[test]
fn each_kind_of_location_is_read() {
    for (location, expected) in [
        ("unknown", " @ "),
        (r#""net.py":8:2"#, " @ net.py:8"),
        (r#""net.py":8:2 to 9:4"#, " @ net.py:8"),
        (r#""net.py":8"#, " @ net.py:8"),
        (r#""<stdin>":8:2"#, " @ "),
        (r#""head"("net.py":8:2)"#, "head @ net.py:8"),
        (r#""head"("net.tflite":0:0)"#, "head @ "),
        (r#""\E7\BC\96/\"a\"\\b""#, "编/\"a\"\\b @ "),
        (r#"fused<"why">[unknown, "Exp:", "a"("x.py":1:1), "b"("y.py":2:1)]"#, "a @ x.py:1"),
        (r#"callsite("block.py":3:0 at "net.py":8:0)"#, " @ block.py:3"),
        (r#"callsite("C:\\Lib\\site-packages\\timm\\vit.py":3:0 at "net.py":8:0)"#, " @ net.py:8"),
    ] {
        assert_eq!(origin(location, ""), expected, "{location}");
    }
}

#[test]
fn the_users_frame_is_found_under_a_deep_stack_of_the_frameworks() {
    let mut aliases = format!("#in = loc(\"{TORCH}/nn/modules/conv.py\":565:0)\n");
    aliases += "#s0 = loc(\"net.py\":8:0)\n";
    aliases.extend((0..100).map(|n| format!("#s{} = loc(callsite(#in at #s{n}))\n", n + 1)));
    assert_eq!(origin("#s100", &aliases), " @ net.py:8");
    assert_eq!(origin("#in", &aliases), format!(" @ {TORCH}/nn/modules/conv.py:565"));
}

#[test]
fn aliases_that_double_or_circle_end() {
    let mut aliases = "#d0 = loc(\"head\")\n#c = loc(fused[#c, #c, \"a\"])\n".to_owned();
    aliases.extend((0..90).map(|n| format!("#d{} = loc(fused[#d{n}, #d{n}])\n", n + 1)));
    assert_eq!(origin("#d90", &aliases), "head @ ");
    assert_eq!(origin("#c", &aliases), "a @ ");
}

#[test]
fn executorchs_json_gives_the_innermost_module_and_the_users_frame() {
    let trace = [
        "File \"net.py\", line 24, in forward".to_owned(),
        "    return self.tail(x)".to_owned(),
        format!("  File \"{TORCH}/nn/modules/conv.py\", line 565, in forward"),
        "  File \"/work/executorch/backends/arm/_passes/table.py\", line 4, in call".to_owned(),
    ];
    let origin = |trace: &[String], modules: &str| {
        let event = format!(
            r#"{{"aten_info": {{"node_name": "exp_1"}},
                 "torch_info": {{"stack_trace": {}, "nn_module_stack": {modules}}}}}"#,
            json!(trace)
        );
        origin(&json!(event).to_string(), "")
    };
    let modules = r#"{"z": ["", "Net"], "y": ["features", "Sequential"], "x": ["tail.0", "Exp"]}"#;
    assert_eq!(origin(&trace, modules), "tail.0 @ net.py:24");
    assert_eq!(origin(&trace[2..], "\"none\""), format!("exp_1 @ {TORCH}/nn/modules/conv.py:565"));
    assert_eq!(origin(&[], "{"), " @ ");
}

#[test]
fn each_format_gives_the_source() {
    let run = |format| {
        check(&["validate", "--format", format, "-"], model(r#""head"("my net.py":8:2)"#, ""))
    };
    let text = run("text").stdout;
    assert!(text.contains("in layer head") && text.contains("from my net.py:8"), "{text}");
    assert_eq!(
        run("json").json()[0]["findings"][0]["source"],
        json!({"file": "my net.py", "line": 8})
    );
    let log: serde_json::Value = serde_json::from_str(&run("sarif").stdout).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    assert_eq!(
        result["relatedLocations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "my%20net.py"},
            "region": {"startLine": 8, "startColumn": 1, "endLine": 8, "endColumn": 2},
        })
    );
}

#[test]
fn an_absolute_source_path_of_any_system_is_a_file_uri() {
    for (path, uri) in [
        (r"C:\my nets\a.py", "file:///C:/my%20nets/a.py"),
        (r"\\?\d:\a.py", "file:///d:/a.py"),
        (r"\\server\share\a.py", "file://server/share/a.py"),
        (r"\\?\UNC\server\share\a.py", "file://server/share/a.py"),
        ("/home/a:b.py", "file:///home/a%3Ab.py"),
        (r"nets\a.py", "nets/a.py"),
    ] {
        let run = check(&["validate", "--format=sarif", "-"], model(&format!("{path:?}:8:2"), ""));
        let log: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        let source = &log["runs"][0]["results"][0]["relatedLocations"][0]["physicalLocation"];
        assert_eq!(source["artifactLocation"]["uri"], uri);
    }
}

#[test]
fn in_a_binary_file_sarif_points_first_at_the_source() {
    let file = "tests/fixtures/respelled/classifier.tosa";
    let run = check(&["validate", "-t", "1.0,pro_int", "--format", "sarif", file], "");
    let log: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    let result = log["runs"][0]["results"].as_array().unwrap().last().unwrap();
    let uris = ["locations", "relatedLocations"]
        .map(|key| &result[key][0]["physicalLocation"]["artifactLocation"]["uri"]);
    assert_eq!(uris, [&json!("classifier.llvm24.mlir"), &json!(file)]);
}

#[test]
fn advice_on_locations_is_given_once_and_only_to_a_failing_model_without_any() {
    let advice = |target, text: String| {
        let run = check(&["validate", "-t", target, "--split-input-file", "-"], text);
        run.stdout.matches("--mlir-print-debuginfo").count()
    };
    let bare = model("unknown", "");
    assert_eq!(advice("all", format!("{bare}\n// -----\n{bare}")), 1);
    assert_eq!(advice("all", model("unknown", "#other = loc(\"head\")")), 0);
    assert_eq!(advice("all", bare.replace("i8", "f32")), 0);
}

#[test]
fn a_constant_is_reported_at_the_layer_that_uses_it() {
    let report = Checker::new().target("1.0,pro_int").unwrap().validate(
        r#"func.func @main() {
          %c = "tosa.const"() <{values = dense<1.0> : tensor<4xf32>}> : () -> tensor<4xf32> loc("w")
          %y = tosa.exp %c : (tensor<4xf32>) -> tensor<4xf32> loc("head"("net.py":8:0))
          return
        }"#,
    );
    let first = &report.findings()[0];
    assert_eq!((first.op(), first.line(), first.layer()), (Some("const"), Some(2), Some("head")));
    assert_eq!(first.source().unwrap().line(), 8);
}
