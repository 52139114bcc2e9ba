use std::collections::BTreeMap;

use insta::assert_snapshot;

use crate::toy::{BLEND, BUNDLE, PAIR, SMEAR, Toy, XML};

pub const IMPORT: &str = "import new.xml --spec new";

fn listing(files: impl IntoIterator<Item = (String, String)>) -> String {
    files.into_iter().map(|(path, text)| format!("==> {path}\n{text}\n")).collect()
}

/// Imports `new.xml`, which must leave nothing to do, and returns the files that changed.
#[track_caller]
pub fn import(toy: &Toy) -> BTreeMap<String, String> {
    let before = toy.files("new");
    let run = toy.run(IMPORT);
    assert_eq!(run.status, 0, "{run:?}");
    toy.assert_same("new new.xml");
    assert_eq!(toy.run(IMPORT).out, "already in step with the XML\n");
    toy.files("new").into_iter().filter(|(path, text)| before.get(path) != Some(text)).collect()
}

#[track_caller]
pub fn assert_no_warning(toy: &Toy, directory: &str) {
    let run = toy.run(&format!("check --spec {directory}"));
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn the_same_facts_change_no_byte() {
    assert!(import(&Toy::new()).is_empty());
}

#[test]
fn a_new_directory_gets_everything_but_prose() {
    let toy = Toy::new();
    assert_eq!(toy.run("import new.xml --spec fresh/spec").status, 0);
    assert_no_warning(&toy, "fresh/spec");
    assert_eq!(toy.run("export rows --spec fresh/spec").out, toy.run("export rows --spec old").out);
    let text = listing(toy.files("fresh/spec"));
    assert!(!text.contains("PROSE"));
    assert_snapshot!(text);
}

#[test]
fn rows_change_in_place_and_comments_stay() {
    let toy = Toy::new();
    let product = r#"<typesupport mode="" version_added="1.1"><op_profile name="DEDUCE-EXT"/>
        <type_set name="F" values="fp16_t bf16_t fp32_t"/><type_set name="G" values="fp16_t i8_t"/>
        <type_bind type="in_t" set="G"/><type_bind type="out_t" set="F"/></typesupport></operator>"#;
    toy.edit("new.xml", "fp16_t bf16_t fp32_t", "fp16_t bf16_t")
        .edit(
            "new.xml",
            r#"<op_profile name="PRO-INT"/></typesupport>"#,
            r#"<op_profile name="EXT-INT16" and_name="EXT-DYNAMIC"/></typesupport>"#,
        )
        .edit("new.xml", "</operator>", product)
        .edit("new.xml", r#"in_t="fp32_t""#, r#"in_t="i48_t""#);
    assert_snapshot!(listing(import(&toy)));
    assert_no_warning(&toy, "new");
}

/// Gives `blend` one more product from 1.1: each pair of `types`.
fn add_square(toy: &Toy, types: &str, profile: &str) {
    let product = format!(
        r#"<typesupport version_added="1.1"><op_profile name="DEDUCE-EXT" {profile}/>
        <type_set name="S" values="{types}"/><type_bind type="in_t" set="S"/>
        <type_bind type="out_t" set="S"/></typesupport></operator>"#
    );
    toy.write("new.xml", XML.replacen("</operator>", &product, 1));
}

#[test]
fn a_product_stays_whole_as_it_grows_shrinks_and_changes_its_needs() {
    let toy = Toy::new();
    for (types, profile, tuple) in [
        ("bf16_t fp32_t", "", r#"[["bf16", "fp32"], ["bf16", "fp32"]]"#),
        ("fp16_t bf16_t fp32_t", "", r#"["@floats", "@floats"]"#),
        // The pairs without bf16 need just what they did, and could stay in their block.
        ("fp16_t bf16_t fp32_t", r#"and_name="PRO-FP""#, r#"["@floats", "@floats"]"#),
        ("fp16_t bf16_t", r#"and_name="PRO-FP""#, r#"[["fp16", "bf16"], ["fp16", "bf16"]]"#),
    ] {
        add_square(&toy, types, profile);
        import(&toy);
        let text = toy.read(BLEND);
        let blocks = Vec::from_iter(text.split("since = \"1.1\"").skip(1));
        assert!(
            blocks.len() == 1 && blocks[0].ends_with(&format!("tuples = [{tuple}]\n")),
            "{text}"
        );
    }
}

#[test]
fn arguments_and_limits_change_and_rules_stay() {
    let toy = Toy::new();
    let added = r#"<argument category="attribute" name="sharp" type="bool_t" shape="-" tensor-element-type="-" optional="true"/>"#;
    toy.edit("new.xml", r#"min="0" max="MAX_RANK""#, r#"min="1" max="MAX_RANK - 1""#)
        .edit("new.xml", r#"<ctc_remove><op_profile name="EXT-DYNAMIC"/></ctc_remove>"#, "")
        .edit(
            "new.xml",
            r#"<argument category="attribute""#,
            &format!(r#"{added}<argument category="attribute""#),
        )
        .edit(
            "new.xml",
            r#"value="span_y" limit="MAX_SPAN""#,
            r#"value="H*span_y" limit="MAX_PARTS""#,
        );
    assert_snapshot!(listing(import(&toy)));
    assert_no_warning(&toy, "new");
}

#[test]
fn the_catalog_changes_where_it_is_written() {
    let toy = Toy::new();
    let extension = r#"<profile_extension name="EXT-NEW-ONE" status="Complete"><profile_supported>PRO-FP</profile_supported></profile_extension></profile_extensions>"#;
    toy.edit("new.xml", r#"minor="1""#, r#"minor="2""#)
        .edit("new.xml", "</profile_extensions>", extension)
        .edit("new.xml", r#"status="Experimental""#, r#"status="Complete""#)
        .edit("new.xml", r#"max_parts="9""#, r#"max_parts="99""#)
        .edit("new.xml", r#"name="WRAP""#, r#"name="FOLD""#);
    assert_snapshot!(listing(import(&toy)));
}

#[test]
fn an_operator_that_outgrows_a_shared_file_gets_a_copy() {
    let toy = Toy::new();
    let first = r#"<arguments><argument category="input" name="mask" type="tensor_t" shape="m" tensor-element-type="bool_t"/>"#;
    toy.edit("new.xml", "<arguments>", first);
    assert_snapshot!(listing(import(&toy)));
}

#[test]
fn new_columns_and_versions_keep_the_rows_right() {
    let toy = Toy::new();
    toy.edit(
        "new.xml",
        r#"<types><type name="in_t"/></types>"#,
        r#"<types><type name="in_t"/><type name="TAPS"/></types>"#,
    )
    .edit(
        "new.xml",
        r#"in_t="i8_t" version_added="1.0""#,
        r#"in_t="i8_t" TAPS="3" version_added="1.1""#,
    )
    .edit("new.xml", r#"in_t="fp32_t""#, r#"in_t="fp32_t" TAPS="5""#)
    .edit("new.xml", r#"mode="PROSE" version_added="1.1""#, r#"version_added="1.0""#);
    import(&toy);
    let rows = toy.run("export rows --spec new").out;
    let expected = "bundle\t-\t1.0\tdynamic\nsmear\tTAPS=3,in_t=i8\t1.1\tpro_fp|pro_int\nsmear\tTAPS=5,in_t=fp32\t1.1\tpro_fp\n";
    assert!(rows.ends_with(expected), "{rows}");
}

#[test]
fn other_ways_to_write_toml_are_edited_too() {
    let toy = Toy::new();
    let text = r#"since = "1.1"
supports = [{ all_of = ["dynamic"] }]
limits = [{ id = "parts-limit", max = "MAX_PARTS", of = ["len(parts)"] }]

[inputs.key] # a comment
type = "bool"

[inputs.parts]
type = "any"
list = true
"#;
    toy.write(BUNDLE, text);
    toy.edit(
        "new.xml",
        r#"<op_profile name="EXT-DYNAMIC"/></typesupport>"#,
        r#"<op_profile name="PRO-FP"/></typesupport>"#,
    )
    .edit("new.xml", r#"limit="MAX_PARTS""#, r#"limit="MAX_SPAN""#);
    assert_snapshot!(listing(import(&toy)));
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let (plain, windows) = (Toy::new(), Toy::new());
    let as_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for path in [BLEND, SMEAR, PAIR] {
        windows.write(path, as_windows(&windows.read(path)));
    }
    for toy in [&plain, &windows] {
        toy.edit("new.xml", "fp16_t bf16_t", "bf16_t");
        assert_eq!(Vec::from_iter(import(toy).keys()), ["ops/filter/blend.toml"]);
    }
    assert_eq!(windows.read(BLEND), as_windows(&plain.read(BLEND)));
}

#[test]
fn what_is_left_without_its_argument_is_named_and_kept() {
    let toy = Toy::new();
    toy.cut("new.xml", r#"<argument category="input" name="gain""#, "</argument>")
        .cut("new.xml", r#"<argument category="attribute" name="span""#, "</argument>")
        .cut("new.xml", r#"<argument category="input" name="right""#, "/>");
    let run = toy.run(IMPORT);
    let to_do = Vec::from_iter(run.err.lines().filter_map(|line| line.strip_prefix("to do: ")));
    let expected = [
        "rule `same-rank` of `blend` is left without `right`",
        "equation `OW` of `smear` is left without `span_x`",
        "rule `gain-not-zero` of `smear` is left without `gain`",
        "mend the errors above",
    ];
    assert_eq!((run.status, &to_do[..]), (1, &expected[..]));

    // The rules are still there for an XML that brings the arguments back.
    assert_eq!(toy.run("import old.xml --spec new").status, 0);
    toy.assert_same("old new");
}

#[test]
fn an_operator_that_the_xml_lacks_is_removed_aloud() {
    let toy = Toy::new();
    toy.cut("new.xml", "<operator>\n        <name>SMEAR", "</operator>");
    let run = toy.run(IMPORT);
    assert!(run.err.contains("no `smear`, so its file goes, with rule `gain-not-zero`"), "{run:?}");
    assert!(run.status == 0 && !toy.path(SMEAR).exists());
}

#[test]
fn a_limit_on_an_undeclared_name_is_left_to_a_person() {
    let toy = Toy::new();
    toy.edit("new.xml", r#"value="span_y""#, r#"value="depth""#);
    let run = toy.run(IMPORT);
    assert!(run.status == 1 && run.err.contains("limit depth <= MAX_SPAN"), "{run:?}");
    assert_no_warning(&toy, "new");
}

#[test]
fn a_refused_import_writes_nothing() {
    let toy = Toy::new();
    toy.edit("new.xml", "fp16_t bf16_t", "bf16_t").edit(
        "new.xml",
        "<name>BUNDLE",
        "<name>../BUNDLE",
    );
    toy.assert_refused(IMPORT, "unknown form of name `../bundle`");
    toy.write(
        "old.xml",
        toy.read("old.xml").replace("\"1.1\"", "\"1.0\"").replace("minor=\"1\"", "minor=\"0\""),
    );
    toy.assert_refused(
        "import old.xml --spec new",
        "is of version 1.0, and the directory already has 1.1",
    );
    assert_eq!(toy.files("new"), toy.files("old"));
}
