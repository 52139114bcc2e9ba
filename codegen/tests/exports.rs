//! What `tosa-codegen export` prints.

mod support;

use std::collections::BTreeSet;

use serde_json::Value;
use support::{Project, fixture, read, read_tree};

fn export(case: &str, format: &str) -> String {
    Project::of_case(&read(fixture(case))).run(&format!("export {format}")).success()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// These fields are a promise: add to them, or raise the format number.
#[test]
fn json_keeps_its_fields() {
    insta::assert_snapshot!(export("pool.case", "json"));
}

#[test]
fn json_has_the_same_rows_as_the_rows_export() {
    fn sorted(parts: impl Iterator<Item = String>, separator: &str) -> String {
        Vec::from_iter(BTreeSet::from_iter(parts)).join(separator)
    }
    let word = |value: &Value| match value {
        Value::Null => "-".into(),
        value => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
    };
    let project = Project::of_tosa("");
    let mut lines = BTreeSet::new();
    for operator in items(&json(&project.run("export json").success())["operators"]) {
        for row in items(&operator["rows"]) {
            let cells =
                ["types", "sizes"].into_iter().flat_map(|key| row[key].as_object().unwrap());
            let tuple = sorted(cells.map(|(name, value)| format!("{name}={}", word(value))), ",");
            let tuple = if tuple.is_empty() { "-" } else { &tuple };
            let ways =
                items(&row["any_of"]).iter().map(|way| sorted(items(way).iter().map(word), "+"));
            let (name, since) = (word(&operator["name"]), word(&row["since"]));
            lines.insert(format!("{name}\t{tuple}\t{since}\t{}\n", sorted(ways, "|")));
        }
    }
    assert_eq!(String::from_iter(lines), project.run("export rows").success());
}

#[test]
fn llvm_has_a_type_for_each_operand() {
    insta::assert_snapshot!(export("pool.case", "llvm"));
}

#[test]
fn llvm_is_never_looser_than_the_specification() {
    let [newest, older] = ["llvm", "llvm --llvm 1"].map(|form| export("llvm-demands.case", form));
    insta::assert_snapshot!(format!("{newest}\n{older}"));
    let outcome = Project::of_case(&read(fixture("llvm-demands.case"))).run("export llvm --llvm 3");
    assert!(outcome.status == Some(2) && outcome.stderr.contains("it has 1, 2"), "{outcome:?}");
}

#[test]
fn lit_has_llvms_names_and_leaves_out_what_llvm_lacks_or_gets_wrong() {
    let project = Project::of_case(&read(fixture("lit.case")));
    let outcome = project.run("export tests --lit --out out");
    assert_eq!(outcome.stderr, "warning: abs: no test with int16, which has no name in [llvm]\n");
    let files =
        ["valid", "invalid"].map(|kind| read(project.path(&format!("out/abs-{kind}.mlir"))));
    let lines = files.iter().flat_map(|text| text.lines());
    let outline = lines.filter(|line| line.starts_with("// ") || line.starts_with("module"));
    insta::assert_snapshot!(Vec::from_iter(outline.filter(|line| *line != "// -----")).join("\n"));
}

/// `tests/cpp/run.sh` compiles the whole header.
#[test]
fn cpp_has_a_line_for_each_way_to_enable_a_tuple() {
    let header = export("pool.case", "cpp");
    let (_, tables) = header.split_once("Span<Row> rows;\n};\n\n").unwrap();
    insta::assert_snapshot!(tables.split_once("\nconstexpr const VersionInfo").unwrap().0);
}

#[test]
fn markdown_shows_each_part_of_an_operator() {
    insta::assert_snapshot!(export("pool.case", "markdown"));
}

#[test]
fn html_shows_each_part_of_an_operator() {
    let page = export("pool.case", "html");
    let (_, body) = page.split_once("</style>").unwrap();
    insta::assert_snapshot!(body.split_once("<script>").unwrap().0);
}

#[test]
fn html_links_only_to_its_own_ids() {
    let page = Project::of_tosa("").run("export html").success();
    let values = |key| page.split(key).skip(1).map(|rest: &str| rest.split_once('"').unwrap().0);
    let ids: BTreeSet<&str> = values(" id=\"").collect();
    assert_eq!(ids.len(), values(" id=\"").count());
    for link in values(" href=\"").filter(|link| !["#", "data:,"].contains(link)) {
        assert!(link.strip_prefix('#').is_some_and(|id| ids.contains(id)), "{link}");
    }
    assert!(ids.contains("conv2d") && !page.contains(" src=") && !page.contains("url("));
}

#[test]
fn free_text_stays_text() {
    const TEXT: &str = "MARK \"</script><b>&amp; `a|b` *c* [d](e) */ \\\n# f";
    let case = read(fixture("free-text.case")).replace("TEXT", &format!("{TEXT:?}"));
    let project = Project::of_case(&case);
    let forms = [
        ("json", r#""MARK \"</script><b>&amp; `a|b` *c* [d](e) */ \\\n# f""#, 7),
        ("markdown", r#"MARK "\</script\>\<b\>\&amp; \`a\|b\` \*c\* \[d\](e) \*/ \\ # f"#, 6),
        ("html", r"MARK &quot;&lt;/script&gt;&lt;b&gt;&amp;amp; `a|b` *c* [d](e) */ \ # f", 8),
        ("cpp", "// MARK \"</script><b>&amp; `a|b` *c* [d](e) */ # f\n", 3),
        ("llvm", "MARK", 0),
    ];
    for (format, escaped, count) in forms {
        let output = project.run(&format!("export {format}")).success();
        assert_eq!(
            [escaped, "MARK"].map(|text| output.matches(text).count()),
            [count; 2],
            "{format}"
        );
    }
}

#[test]
fn a_types_spelling_is_no_markup_and_no_directive() {
    let project = Project::of_case(&read(fixture("spelling.case")));
    let markdown = project.run("export markdown").success();
    assert!(markdown.contains(r#"| !a.q\<"\`\<img\>\` \[31m // RUN: echo"#), "{markdown}");
    assert!(!project.run("export html").success().contains("<img>"));

    project.run("export tests --lit --out out --op abs").success();
    let text = read(project.path("out/abs-valid.mlir"));
    let escaped = r"\1B[31m\0A/\2F RUN\3A echo\0A/\2F ----- expected\2Derror XFAIL\3A *";
    assert!(text.contains(escaped), "{text}");
    assert_eq!(text.matches("RUN:").count(), 1);
}

#[test]
fn tests_and_generated_rust_can_share_a_directory() {
    let project = Project::of_case("");
    project.run("generate --out out").success();
    for options in ["--op abs", "--lit", "", "--lit --op abs"] {
        project.run(format!("export tests --out out {options}").trim()).success();
        project.run("generate --out out --check").success();
    }
}

#[test]
fn no_command_replaces_a_file_that_it_did_not_write() {
    for (command, file, text) in [
        ("export tests", "labels.tsv", "mine.mlir\t1.0,pro_int\tpass\t-\n"),
        ("export tests", "abs/row-i32.mlir", "// Mine.\n"),
        ("export tests --lit", "lit.cfg.py", "# Mine.\n"),
        ("generate", "ops/abs.rs", "// Mine.\n"),
    ] {
        let project = Project::of_case("#--- out/mine.mlir\n// Mine.\n");
        project.write(&format!("out/{file}"), text);
        let before = read_tree(&project.path("out"));
        let outcome = project.run(&format!("{command} --out out"));
        assert_eq!(outcome.status, Some(2), "{command}");
        assert!(outcome.stderr.replace('\\', "/").contains(file), "{}", outcome.stderr);
        assert_eq!(read_tree(&project.path("out")), before);
    }
}
