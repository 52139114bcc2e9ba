//! The fixed interface: exit status, JSON, several files, streams and output files.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{check, check_command, run};

const MODEL: &str = "tests/fixtures/models/classifier.mlir";
const DYNAMIC: &str = "func.func @f(%x: tensor<2xf32>) {\r\n  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32> // note\r\n  return\r\n}";

#[test]
fn json_has_the_fixed_fields() {
    let run = check(&["validate", "--format", "json", "--target", "8K,PRO-INT,1.0", MODEL], "");
    let [report] = &run.json()[..] else { panic!("{}", run.stdout) };
    assert_eq!(run.status, 1);
    let fields = ["file", "target", "verdict", "operators"].map(|field| &report[field]);
    assert_eq!(fields, [&json!(MODEL), &json!("1.0,pro_int,8k"), &json!("fail"), &json!(15)]);
    let finding = ["kind", "op", "line", "message"].map(|field| &report["findings"][0][field]);
    assert_eq!(
        finding,
        [
            &json!("extension"),
            &json!("clamp"),
            &json!(13),
            &json!("clamp on i16 needs the int16 extension")
        ]
    );
}

#[test]
fn a_bad_file_does_not_stop_the_others_and_order_is_kept() {
    let directory = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        fs::write(directory.path().join(name), bytes).unwrap();
        directory.path().join(name).to_str().unwrap().to_owned()
    };
    let (empty, bytecode) = (write("empty.mlir", b""), write("code.mlir", b"ML\xEFR\x0DMLIR22\0"));
    let files = [MODEL, "tests", &empty, "no-such-file", &bytecode, MODEL].repeat(20);
    let run = check(&[&["validate", "--format", "json"], &files[..]].concat(), "");
    assert_eq!(run.status, 2);
    assert_eq!(
        Vec::from_iter(run.json().iter().map(|report| report["file"].as_str().unwrap().to_owned())),
        files
    );
    let said = |index: usize| {
        run.json()[index]["findings"][0]["message"].as_str().unwrap_or("passes").to_owned()
    };
    for (index, start) in [
        "passes",
        "cannot read the file",
        "there is no TOSA operation",
        "cannot read the file",
        "this MLIR bytecode is damaged",
        "passes",
    ]
    .iter()
    .enumerate()
    {
        assert!(said(index).starts_with(start), "{}", said(index));
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_says_what_is_right() {
    for (arguments, said) in [
        (&["validate", "--target", "1.0,pro_int,int61", MODEL][..], "did you mean `int16`?"),
        (&["validate", "--target", "1.0,8k", MODEL], "names no profile"),
        (&["validate", "--target", "1.0,1.1,pro_int", MODEL], "`1.1` is a second version"),
        (&["validate", "-", "-"], "standard input can be read only once"),
        (&["query", "conv2"], "did you mean `conv2d`?"),
        (&["query", "conv2d", "wieght=i8"], "did you mean `weight`?"),
        (&["infer", MODEL, "--input", "image=1x8x8x4"], "is declared as 1x8x8x3xi8"),
        (&["infer", MODEL, "--input", "photo=1"], "has an input `photo`"),
    ] {
        let run = check(arguments, "");
        assert!(run.status == 2 && run.stderr.contains(said), "{arguments:?}: {}", run.stderr);
    }
}

#[test]
fn query_filters_by_argument_variable_and_target() {
    let run = check(
        &["query", "CONV2D", "input=f8E4M3FN", "weight_t=fp8e4m3", "--target", "1.0,all"],
        "",
    );
    insta::assert_snapshot!(run.stdout);
    let rows = &check(&["query", "table", "in_t=i16", "--format", "json"], "").json()[0]["rows"];
    assert_eq!(
        rows[0],
        json!({"types": {"in_t": "i16", "table_t": "i16", "out_t": "i32", "TABLE_SIZE": "513"}, "since": "1.0", "any_of": [["int16"]]})
    );
    let run = check(&["query", "add", "input1=i8"], "");
    assert_eq!((run.status, &*run.stderr), (1, "no row matches; the nearest is add on i32\n"));
}

#[test]
fn sarif_is_one_document_for_any_number_of_files() {
    for (files, count) in [(&[MODEL][..], 0), (&[MODEL, "no such[file]", MODEL, "tests"], 2)] {
        let run = check(&[&["validate", "--format", "sarif"], files].concat(), "");
        let log: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap();
        assert_eq!((&log["version"], results.len()), (&json!("2.1.0"), count));
        if let Some(first) = results.first() {
            assert_eq!(
                first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
                "no%20such%5Bfile%5D"
            );
        }
    }
}

#[test]
fn colour_is_only_for_a_terminal_and_a_model_cannot_add_any() {
    let model = "%x = \"tosa.\u{1B}[31m\"() : () -> tensor<i8> loc(\"\u{1B}]0;title\u{7}\")";
    let plain = check(&["validate", "-"], model);
    assert!(plain.status == 1 && !plain.stdout.contains(['\u{1B}', '\u{7}']), "{:?}", plain.stdout);

    let arguments = ["validate", "--target", "pro_int", MODEL];
    assert!(
        run(check_command().args(arguments).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), b"")
            .stdout
            .contains('\u{1B}')
    );
    assert!(
        !run(check_command().args(arguments).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), b"")
            .stdout
            .contains('\u{1B}')
    );
}

#[test]
fn many_findings_of_one_cause_are_one_and_a_closed_pipe_keeps_the_status() {
    let model = String::from_iter((0..20_000).map(|n| {
        format!("%c{n} = tosa.const values(dense<0.0> : tensor<bf16>) : () -> tensor<bf16>\n")
    }));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, model).unwrap();
    let arguments = ["validate", "--target", "1.0,pro_fp", file.path().to_str().unwrap()];
    let text = check(&arguments, "").stdout;
    assert!(
        text.contains("the same for 19999 more const operations") && text.lines().count() < 14,
        "{text}"
    );

    let mut child = check_command()
        .args(arguments)
        .args(["--format", "json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn a_line_of_weights_is_cut() {
    let ty = "tensor<100000xbf16>";
    let model = format!(
        "%c = tosa.const values(dense<\"0x{}\"> : {ty}) : () -> {ty}",
        "803F".repeat(100_000)
    );
    let run = check(&["validate", "--target", "1.0,pro_fp", "-"], model);
    assert!(run.status == 1 && run.stdout.len() < 600, "{}", run.stdout.len());
}

#[test]
fn infer_replaces_its_own_input_and_changes_only_types() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("m.mlir");
    let name = path.to_str().unwrap();
    fs::write(&path, DYNAMIC).unwrap();
    assert_eq!(check(&["infer", name, "-o", name], "").status, 0);
    assert_eq!(fs::read_to_string(&path).unwrap(), DYNAMIC.replace('?', "2"));

    assert_eq!(check(&["infer", "-", "-o", name], DYNAMIC.replace('?', "3")).status, 1);
    assert_eq!(fs::read_to_string(&path).unwrap(), DYNAMIC.replace('?', "2"));
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn completions_name_the_commands() {
    let run = check(&["completions", "bash"], "");
    assert!(run.status == 0 && run.stdout.contains("--split-input-file"));
}
