use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::toy::{BLEND, BUNDLE, CATALOG, PAIR, SMEAR, Toy};

/// The report for each edit on its own, and then for undoing it.
fn reports(sides: [&str; 2], edits: &[(&str, &str, &str)]) -> String {
    let report = |(path, from, to): &(&str, &str, &str)| {
        let toy = Toy::new();
        toy.edit(path, from, to);
        let [done, undone] = [[0, 1], [1, 0]].map(|[old, new]| {
            let run = toy.run(&format!("diff {} {}", sides[old], sides[new]));
            assert_eq!(run.status, 1, "{to}: {run:?}");
            String::from_iter(run.out.split_inclusive('\n').filter(|line| line.starts_with(' ')))
        });
        format!("{from:?} => {to:?}\n{done} undone:\n{undone}")
    };
    Vec::from_iter(edits.iter().map(report)).join("\n")
}

#[test]
fn each_edit_to_the_catalog_is_told() {
    assert_snapshot!(reports(
        ["old", "new"],
        &[
            (CATALOG, "{ draft = true }", "{}"),
            (CATALOG, r#""1.0" = {}"#, r#""1.0" = { dynamic_shapes = true }"#),
            (CATALOG, "[profiles.pro_int]", "[profiles.pro_int]\n[profiles.pro_x]"),
            (CATALOG, r#"["pro_int", "pro_fp"]"#, r#"["pro_fp"]"#),
            (CATALOG, "[enums.edge]", "[aliases]\nfp = [\"pro_fp\"]\n[enums.edge]"),
            (CATALOG, "MAX_SPAN = 7", "MAX_SPAN = 5"),
            (CATALOG, "number = 1 }", r#"number = 1, needs = "bf16" }"#),
            (CATALOG, "values.WRAP", "values.FOLD"),
            ("new/types.toml", "bits = 8 }", r#"bits = 8, mlir = ["i8"] }"#),
        ]
    ));
}

#[test]
fn each_edit_to_an_operator_is_told() {
    let legacy = "[[legacy]]\nall_of = [\"pro_fp\"]\ntuples = [[\"fp16\"]]\nreason = \"r\"\ninstead = \"i\"\n[equations]";
    assert_snapshot!(reports(
        ["old", "new"],
        &[
            (SMEAR, r#"[["fp32"]]"#, r#"[["fp32"], ["fp16"]]"#),
            (SMEAR, r#"[["i8"]]"#, r#"[["i8"], ["i32"]]"#),
            (SMEAR, r#"any_of = ["pro_int", "pro_fp"]"#, r#"all_of = ["pro_int"]"#),
            (SMEAR, "since = \"1.1\"\n", ""),
            (BLEND, "implied = true", "implied = true\nsince = \"1.1\""),
            (SMEAR, "[equations]", legacy),
            (SMEAR, r#"constant_unless = "dynamic""#, "constant = true"),
            (SMEAR, r#", default = "CLIP""#, ""),
            (
                SMEAR,
                "[outputs]",
                "sharp = { type = \"bool\", default = false, since = \"1.1\" }\n[outputs]"
            ),
            (SMEAR, r#""H", "OW""#, r#""OW", "H""#),
            (SMEAR, "W * span_x", "W + span_x"),
            (SMEAR, r#"of = ["span_y", "#, "of = ["),
            (SMEAR, "gain != 0", "gain > 0"),
            (SMEAR, "gain is {gain}", "the gain is {gain}"),
            (SMEAR, r#"kind = "attribute""#, "kind = \"attribute\"\nsince = \"1.1\""),
            (PAIR, r#"left = { type = "in_t" }"#, r#"left = { type = "in_t", rank = [1, 4] }"#),
            (PAIR, "left = { type = \"in_t\" }\nright", "right = { type = \"in_t\" }\nleft"),
            (BUNDLE, r#"{ type = "bool" }"#, r#"{ type = "bool", constant = true }"#),
        ]
    ));
}

#[test]
fn each_edit_to_the_xml_is_told() {
    assert_snapshot!(reports(
        ["old", "new.xml"],
        &[
            ("new.xml", r#"max_span="7""#, r#"max_span="8""#),
            ("new.xml", r#"status="Experimental""#, r#"status="Complete""#),
            ("new.xml", r#"value="2" name="WRAP""#, r#"value="3" name="WRAP""#),
            ("new.xml", "[N,H,W*span_x]", "[N,H,W/span_x]"),
            ("new.xml", r#"min="3" max="3""#, r#"min="2" max="3""#),
            ("new.xml", r#"category="attribute" name="span""#, r#"category="input" name="span""#),
            ("new.xml", r#"<ctc_remove><op_profile name="EXT-DYNAMIC"/></ctc_remove>"#, ""),
            ("new.xml", r#"value="span_y""#, r#"value="H*span_y""#),
            ("new.xml", "fp16_t bf16_t", "bf16_t"),
            ("new.xml", r#"name="EXT-INT16"/>"#, r#"name="EXT-INT16" and_name="PRO-FP"/>"#),
            ("new.xml", "BUNDLE", "GROUP"),
        ]
    ));
}

#[test]
fn the_xml_and_the_toml_of_the_same_facts_do_not_differ() {
    let toy = Toy::new();
    // The XML states none of these.
    toy.edit(SMEAR, "gain != 0", "gain > 0").edit(SMEAR, "\"CLIP\"", "\"WRAP\"");
    for sides in ["new new.xml", "new.xml new", "old.xml new.xml"] {
        toy.assert_same(sides);
    }
    toy.cut(BUNDLE, "[[corrections]]", "mistake\"");
    assert!(toy.run("diff new new.xml").out.contains("argument key, constant: no -> yes"));
}

#[test]
fn rewriting_without_a_change_of_meaning_is_no_difference() {
    let toy = Toy::new();
    toy.edit(SMEAR, "\"W * span_x\"", "'''W\n  *span_x'''")
        .edit(
            SMEAR,
            r#"["span_y", "span_x"]

"#,
            "[\"span_x\", \"span_y\"]\n",
        )
        .edit(SMEAR, r#"["pro_int", "pro_fp"]"#, r#"["pro_fp", "pro_int"]"#)
        .edit(SMEAR, "Spreads", "Smears")
        .edit(SMEAR, "[equations]", "[example]\nimage = \"1x1x1\"\n[equations]")
        .edit(BLEND, r#"["@floats", "=in_t"],"#, r#"["bf16", "bf16"], ["fp32", "fp32"],"#)
        .edit(
            BLEND,
            "# The narrow",
            "[[supports]]\nall_of = [\"pro_fp\"]\ntuples = [[\"fp16\", \"fp16\"]]\n#",
        )
        .edit(BLEND, r#"include = ["pair"]"#, &toy.read(PAIR))
        .edit(CATALOG, r#"like = "none""#, "")
        .edit(CATALOG, "MAX_SPAN = 7", "MAX_PARTS = 9, MAX_SPAN = 7, MAX_LOG2_SIZE = 40");
    fs::rename(toy.path(BUNDLE), toy.path("new/ops/filter/bundle.toml")).unwrap();
    toy.assert_same("old new");
}

#[test]
fn a_renamed_variable_changes_no_row() {
    let toy = Toy::new();
    toy.write(SMEAR, toy.read(SMEAR).replace("in_t", "value_t"));
    let out = toy.run("diff old new").out;
    assert!(out.ends_with("5 changes: 0 breaking, 0 to a released version\n"), "{out}");
}

/// Many rows added, one changed, and a message that is all markup.
fn large_change() -> Toy {
    let toy = Toy::new();
    let block = "[[supports]]\nsince = \"1.1\"\nimplied = true\ntuples = [[[\"bool\", \"i32\"], [\"@floats\", \"bool\", \"i8\", \"i16\", \"i32\"]]]\n#";
    toy.edit(BLEND, "# The narrow", block)
        .edit(BLEND, r#"all_of = ["pro_int"]"#, r#"all_of = ["int16"]"#)
        .edit(SMEAR, "gain is {gain}", r"`` <b>[a](b)</b>\n# \u001b[2J\u202e`");
    toy
}

#[test]
fn text_and_markdown_show_products_and_keep_text_as_text() {
    let toy = large_change();
    assert_snapshot!("text", toy.run("diff old new").out);
    assert_snapshot!("markdown", toy.run("diff old new --format markdown").out);
}

#[test]
fn json_has_every_row() {
    let run = large_change().run("diff old new --format json");
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let changes = report["changes"].as_array().unwrap();
    assert_eq!(
        (changes.len(), &report["breaking"], &report["released"]),
        (16, &json!(1), &json!(1))
    );
    let expected = json!({
        "change": "changed", "operator": "blend", "subject": "row", "name": "in_t=i8 out_t=i32",
        "tuple": { "in_t": "i8", "out_t": "i32" },
        "old": [{ "since": "1.0", "any_of": [["pro_int"]] }],
        "new": [{ "since": "1.0", "any_of": [["int16"]] }],
        "breaking": true, "released": true,
    });
    assert!(changes.contains(&expected), "{}", run.out);
}

#[test]
fn a_side_may_be_a_git_revision() {
    let toy = Toy::new();
    toy.git("init --quiet");
    toy.git("commit --quiet --allow-empty --message=empty");
    fs::rename(toy.path("old"), toy.path("spec")).unwrap();
    toy.write("spec/Cargo.toml", "[package]");
    toy.git("add spec new");
    toy.git("commit --quiet --message=first");
    toy.assert_same("HEAD spec");
    toy.assert_same("HEAD:new new.xml");

    toy.edit("spec/spec.toml", "MAX_SPAN = 7", "MAX_SPAN = 8");
    assert!(toy.run("diff HEAD spec").out.contains("level tiny, MAX_SPAN: 7 -> 8"));
    toy.assert_refused("diff HEAD~ spec", "the revision `HEAD~` has no spec/");
    toy.assert_refused("diff typo spec", "`typo` is no directory, file or git revision");
    toy.assert_refused("diff -- --all spec", "`--all` is no directory, file or git revision");
}

#[test]
fn a_side_with_mistakes_is_unreadable() {
    let toy = Toy::new();
    toy.edit(SMEAR, "gain != 0", "grain != 0");
    toy.assert_refused("diff old new", "unknown name `grain`");
}
