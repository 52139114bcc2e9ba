//! `diff` and `import` follow renames, optional inputs, withdrawals and ranks that differ by version.

use std::fs;

use insta::assert_snapshot;

use crate::import::{IMPORT, assert_no_warning, import};
use crate::toy::{BLEND, BUNDLE, CATALOG, SMEAR, Toy, XML};

fn to_do(toy: &Toy) -> String {
    let run = toy.run(IMPORT);
    assert_eq!(run.status, 1, "{run:?}");
    toy.assert_same("new new.xml");
    String::from_iter(run.err.split_inclusive('\n').filter(|line| line.starts_with("to do: ")))
}

#[test]
fn a_rename_is_made_once_in_the_toml_and_followed() {
    let toy = Toy::new();
    let renamed =
        XML.replace("bf16_t", "brain_t").replace("BF16", "BRAIN").replace("SMEAR", "SPREAD");
    toy.write("new.xml", renamed);
    toy.assert_refused(IMPORT, "`brain_t` in <type_set>; declare it in types.toml, or rename");
    toy.edit("new/types.toml", "bf16 = {", "brain = { formerly = [\"bf16\"],");
    toy.assert_refused(IMPORT, "gives `bf16`, which is not declared; if it has a new name");
    toy.edit(CATALOG, "[extensions.bf16]", "[extensions.brain]\nformerly = [\"bf16\"]").edit(
        SMEAR,
        "summary",
        "formerly = [\"smear\"]\nsummary",
    );
    fs::rename(toy.path(SMEAR), toy.path("new/ops/filter/spread.toml")).unwrap();

    assert!(import(&toy).is_empty());
    toy.assert_same("new old.xml");
    assert_snapshot!(toy.run("diff old new").out + &toy.run("diff new old").out);

    // A block that still has the old name takes the new rows.
    toy.edit(BLEND, r#"all_of = ["pro_int"]"#, r#"all_of = ["bf16"]"#)
        .edit(
            "new.xml",
            r#"<op_profile name="PRO-INT"/></typesupport>"#,
            r#"<op_profile name="EXT-BRAIN"/></typesupport>"#,
        )
        .edit("new.xml", "EXT-INT16\"/>", "EXT-BRAIN\"/>");
    import(&toy);
    assert_eq!(toy.read(BLEND).matches("[[supports]]").count(), 2);
}

#[test]
fn an_optional_input_is_dated_and_its_default_is_left_to_do() {
    let toy = Toy::new();
    let input = r#"<argument category="input" name="passes" type="tensor_t" shape="[1]" tensor-element-type="i32_t" optional="true"><rank min="1" max="1"/></argument>"#;
    let attribute = r#"<argument category="attribute""#;
    toy.edit("new.xml", attribute, &format!("{input}{attribute}"));
    assert!(to_do(&toy).contains("`smear` gains `passes` in 1.1; take its `default`"));
    assert!(
        toy.read(SMEAR)
            .contains(r#"passes = { type = "i32", shape = [1], optional = true, since = "1.1" }"#)
    );
    assert!(
        toy.run("diff old new").out.ends_with("1 change: 0 breaking, 0 to a released version\n")
    );

    toy.edit(SMEAR, "optional = true", "default = 1");
    assert!(import(&toy).is_empty());
    toy.edit("new.xml", r#" optional="true""#, "");
    import(&toy);
    assert!(toy.read(SMEAR).contains(r#"passes = { type = "i32", shape = [1] }"#));
}

#[test]
fn an_operator_that_leaves_a_draft_is_withdrawn_and_may_come_back() {
    let toy = Toy::new();
    toy.cut("new.xml", r#"<operatorgroup name="flow">"#, "</operatorgroup>");
    assert!(to_do(&toy).contains("no `bundle`, so it is `withdrawn`"));
    assert_no_warning(&toy, "new");
    assert!(import(&toy).is_empty());
    assert_snapshot!(toy.run("diff old new").out);

    toy.write("new.xml", XML);
    import(&toy);
    assert_eq!(toy.read(BUNDLE), toy.read("old/ops/flow/bundle.toml"));
}

#[test]
fn a_released_version_keeps_the_ranks_that_a_draft_widens() {
    let toy = Toy::new();
    toy.edit("new.xml", "[N,H,W]", "any_shape").edit(
        "new.xml",
        r#"min="3" max="3""#,
        r#"min="2" max="4""#,
    );
    for side in ["old", "new"] {
        toy.cut(&format!("{side}/ops/filter/smear.toml"), "[equations]", "span_x\"\n").edit(
            &format!("{side}/ops/filter/smear.toml"),
            r#"["N", "H", "OW"]"#,
            r#"["_", "_", "_"]"#,
        );
    }
    toy.edit("new.xml", "[N,H,W*span_x]", "[A,B,C]");
    assert!(to_do(&toy).contains("`image` was [N, H, W]"));
    let rule = "id = \"ranks-of-1-0\"\nuntil = \"1.0\"\nrequire = \"rank(image) == 3\"";
    assert!(toy.read(SMEAR).contains(rule), "{}", toy.read(SMEAR));
    assert_snapshot!(toy.run("diff old new").out);
}

#[test]
fn an_extension_that_every_row_gains_is_stated_once_and_may_go_again() {
    let toy = Toy::new();
    let (before, smear) = (toy.read(SMEAR), XML.find("<name>SMEAR").unwrap());
    let needy = XML[smear..]
        .replace(
            r#"<op_profile name="PRO-INT"/><op"#,
            r#"<op_profile name="PRO-INT" and_name="EXT-DYNAMIC"/><op"#,
        )
        .replace(
            r#""PRO-FP"/></typesupport>"#,
            r#""PRO-FP" and_name="EXT-DYNAMIC"/></typesupport>"#,
        );
    toy.write("new.xml", [&XML[..smear], &needy].concat());
    import(&toy);
    assert_eq!(toy.read(SMEAR).replace("needs = [\"dynamic\"]\n", ""), before);
    assert_ne!(toy.read(SMEAR), before);

    toy.write("new.xml", XML);
    import(&toy);
    assert_eq!(toy.read(SMEAR), before);
}
