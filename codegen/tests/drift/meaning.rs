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
