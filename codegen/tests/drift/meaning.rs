//! `diff` tells a change of meaning from a change of wording, and a relaxation from a break.

use crate::toy::{BLEND, BUNDLE, CATALOG, PAIR, SMEAR, Toy};

/// The last line of the report on these edits.
fn totals(edits: &[(&str, &str, &str)]) -> String {
    let toy = Toy::new();
    edits.iter().for_each(|(path, from, to)| _ = toy.edit(path, from, to));
    let run = toy.run("diff old new");
    assert!(run.status < 2, "{run:?}");
    run.out.lines().last().unwrap_or_default().to_owned()
}

#[test]
fn another_wording_is_no_change() {
    let covered =
        "[[supports]]\nsince = \"1.1\"\nall_of = [\"pro_int\"]\ntuples = [[\"i8\"]]\n[equations]";
    let apart = r#"all_of = ["pro_int"]
tuples = [["i8", "i32"]]
[[supports]]
all_of = ["int16", "pro_int"]
tuples = [["i16", "i32"]]"#;
    for edits in [
        &[(SMEAR, "gain != 0", "((0) != (gain))"), (SMEAR, "W * span_x", "(span_x * W)")][..],
        &[
            (SMEAR, r#"of = ["span_y""#, r#"of = ["(span_y)""#),
            (PAIR, "shape(left)", "(shape(left))"),
        ],
        &[(SMEAR, "[equations]", covered)],
        &[(BUNDLE, "all_of", "any_of = [\"pro_int\", \"pro_fp\"]\nall_of")],
        &[
            (BLEND, "all_of = [\"pro_int\"]\ntuples = [[\"i8\", \"i32\"]]", apart),
            (BLEND, r#"["i16", "i32"], # widened"#, ""),
            (BLEND, "implied = true", "all_of = [\"pro_fp\"]\nimplied = true"),
        ],
    ] {
        assert_eq!(totals(edits), "", "{edits:?}");
    }
}

#[test]
fn one_of_an_extensions_two_owners_is_a_new_demand() {
    let edit = (BUNDLE, r#"["dynamic"]"#, r#"["dynamic", "pro_fp"]"#);
    assert_eq!(totals(&[edit]), "1 change: 1 breaking, 0 to a released version");
}

#[test]
fn a_relaxation_is_not_breaking() {
    for edit in [
        (SMEAR, "gain != 0", "gain != 0 || edge == WRAP"),
        (PAIR, "rank(left) == rank(right)", "rank(left) >= rank(right)"),
        (SMEAR, r#"["N", "H", "OW"]"#, r#"["N", "_", "OW"]"#),
        (SMEAR, "id = \"gain-not-zero\"", "id = \"some-gain\""),
        (SMEAR, "[equations]", "[equations]\narea = \"H * W\""),
        (CATALOG, r#"profiles = ["pro_int"]"#, r#"profiles = ["pro_int", "pro_fp"]"#),
    ] {
        assert!(totals(&[edit]).contains(": 0 breaking"), "{edit:?}");
    }
    assert!(totals(&[(SMEAR, "gain != 0", "gain != 0 && H > 1")]).contains(": 1 breaking"));
}

#[test]
fn a_product_that_lacks_a_row_is_shown_whole_with_its_exception() {
    let toy = Toy::new();
    let block = r#"[[supports]]
since = "1.1"
all_of = ["pro_int"]
redundant = "i8 to i32 is of 1.0"
tuples = [[["bool", "i8", "i32", "fp16"], ["bool", "i8", "i16", "i32"]]]
#"#;
    toy.edit(BLEND, "# The narrow", block);
    let expected = "blend
  + 15 rows: pro_int since 1.1; each combination of
      in_t: bool, fp16, i32, i8
      out_t: bool, i16, i32, i8
      except in_t=i8 out_t=i32

15 changes: 0 breaking, 0 to a released version
";
    assert_eq!(toy.run("diff old new").out, expected);
}

#[test]
fn a_comment_hides_no_change_and_is_none() {
    let commented = (SMEAR, "\"gain != 0\"", "\"\"\"gain != 0 // or it would vanish\n\"\"\"");
    assert_eq!(totals(&[commented]), "");
    let more = (SMEAR, "vanish\n", "vanish\n && H > 1");
    assert_eq!(totals(&[commented, more]), "1 change: 1 breaking, 1 to a released version");
    assert_eq!(totals(&[(SMEAR, "W * span_x", "W * span_x // OW, the new width")]), "");
}

#[test]
fn a_symbol_may_be_renamed_or_split_from_a_rule() {
    for edits in [
        &[(SMEAR, "OW =", "width ="), (SMEAR, "\"OW\"", "\"width\"")][..],
        &[(SMEAR, "\"W\"", "\"IW\""), (SMEAR, "W * span_x", "IW * span_x")],
        &[
            (SMEAR, "\"gain != 0\"", "\"lit\""),
            (SMEAR, "[equations]", "[equations]\nlit = \"gain != 0\""),
        ],
    ] {
        assert!(totals(edits).ends_with(": 0 breaking, 0 to a released version"), "{edits:?}");
    }
}

/// The totals if `smear` gains a flag and a count in 1.1, and has this edit.
fn with_options(from: &str, to: &str) -> String {
    let options = r#"[attributes]
count = { type = "i32", default = 1, since = "1.1" }
sharp = { type = "bool", default = false, since = "1.1" }"#;
    let line = totals(&[(SMEAR, "[attributes]", options), (SMEAR, from, to)]);
    line.split_once(": ").unwrap().1.to_owned()
}

#[test]
fn a_new_argument_counts_at_its_default() {
    for (from, to) in [
        ("W * span_x", "W * span_x * count"),
        ("W * span_x", "if sharp { W } else { W * span_x }"),
        ("\"gain != 0\"", "\"gain != 0 && (!sharp || H > 1)\""),
    ] {
        assert_eq!(with_options(from, to), "0 breaking, 0 to a released version", "{to}");
    }
    let rule = |condition: &str| {
        with_options(
            "[equations]",
            &format!("[[rules]]\nid = 'r'\nmessage = 'no'\nrequire = '{condition}'\n[equations]"),
        )
    };
    assert_eq!(rule("count >= 1 && count <= H"), "0 breaking, 0 to a released version");
    for condition in ["count < H", "count <= span_x", "sharp || H > 1"] {
        assert_eq!(rule(condition), "1 breaking, 1 to a released version", "{condition}");
    }
    assert_eq!(
        with_options("W * span_x", "W * span_x + count"),
        "1 breaking, 1 to a released version"
    );
}

#[test]
fn comparisons_are_simplified_only_between_integers() {
    let totals = |old: &str, new: &str| {
        let toy = Toy::new();
        toy.edit(&SMEAR.replace("new/", "old/"), "gain != 0", old).edit(SMEAR, "gain != 0", new);
        toy.run("diff old new").out.lines().last().unwrap().to_owned()
    };
    assert_eq!(
        totals("span_x < W", "span_x + 1 <= W"),
        "1 change: 0 breaking, 0 to a released version"
    );
    assert_eq!(totals("gain > 0", "gain >= 1"), "1 change: 1 breaking, 1 to a released version");
}

#[test]
fn a_device_equation_that_hides_a_symbol_is_a_change() {
    let toy = Toy::new();
    let device = r#"devices.npu.target = "1.0,pro_int"
[[restrictions]]
devices = ["npu"]
operators = ["smear"]
rules = [{ id = "low", require = "H < 9", message = "" }]
"#;
    toy.write("old/npu.toml", device);
    toy.write("new/npu.toml", format!("{device}equations.H = \"W\""));
    assert!(
        toy.run("diff old new").out.ends_with("1 change: 1 breaking, 0 to a released version\n")
    );
}
