//! The same models before TOSA's tables and before Wren's.

use std::process::Command;

use tosa_compliance::{Checker, Kind, Verdict};

const NARROW_ADD: &str = include_str!("../models/narrow_add.mlir");
const WIDE_POOL: &str = include_str!("../models/wide_pool.mlir");
const BEYOND_WREN: &str = include_str!("../models/beyond_wren.mlir");

fn wren() -> Checker {
    Checker::with_tables(&wren_check::TABLES)
}

/// The exit status of `wren-check`, and all that it prints.
fn run(arguments: &str) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wren-check"));
    let output = command.args(arguments.split(' ')).env_remove("CLICOLOR_FORCE").output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn an_added_row_needs_the_added_extension() {
    assert_eq!(Checker::new().validate(NARROW_ADD).findings()[0].kind(), Kind::Type);
    assert!(Checker::new().target("pro_int,wren_narrow").is_err());

    let report = wren().target("1.0,pro_int").unwrap().validate(NARROW_ADD);
    assert_eq!(report.findings()[0].message(), "add on i8 needs the wren_narrow extension");
    assert_eq!(report.passes_with(), Some("1.0,pro_int,wren_narrow"));
}

#[test]
fn an_added_level_has_its_own_limits() {
    let on = |target| wren().target(target).unwrap().validate(WIDE_POOL);
    assert_eq!(on("1.0,pro_int,8k").verdict(), Verdict::Pass);
    assert_eq!(
        on("1.0,pro_int,wren").findings()[0].message(),
        "max_pool2d: kernel_y is 8; level wren allows at most 7 (MAX_KERNEL)"
    );
}

#[test]
fn what_was_taken_away_is_refused_even_if_the_target_names_it() {
    let target = "1.0,pro_int,pro_fp,doubleround";
    assert_eq!(
        Checker::new().target(target).unwrap().validate(BEYOND_WREN).verdict(),
        Verdict::Pass
    );

    let report = wren().target(target).unwrap().validate(BEYOND_WREN);
    assert_eq!(
        Vec::from_iter(report.findings().iter().map(|finding| (finding.message(), finding.help()))),
        [
            (
                "no target allows abs on fp32",
                Some("the nearest legal types are abs on i32, with input1 as i32")
            ),
            (
                "no target allows mul on i32 -> i32",
                Some("the nearest legal types are mul on i16 -> i32, with input1 as i16")
            ),
            (
                "no target allows scatter on i8 x i32",
                Some("these tables have no row for this operator")
            ),
            (
                "rescale: rounding_mode DOUBLE_ROUND needs the doubleround extension, which these tables lack",
                None
            ),
        ]
    );
    assert_eq!(report.passes_with(), None);
}

#[test]
fn requires_offers_only_what_the_tables_have() {
    assert!(Checker::new().requires(NARROW_ADD).is_err());
    assert_eq!(wren().requires(NARROW_ADD).unwrap(), ["1.0,pro_int,wren_narrow,wren"]);

    for checker in [Checker::new(), wren()] {
        assert_eq!(checker.requires(WIDE_POOL).unwrap(), ["1.0,pro_int,8k"]);
    }

    assert_eq!(
        Checker::new().requires(BEYOND_WREN).unwrap(),
        ["1.0,pro_int,pro_fp,doubleround,8k"]
    );
    assert!(wren().requires(BEYOND_WREN).is_err());
}

#[test]
fn the_tables_differ_only_where_the_overlay_says() {
    for (operator, types, in_tosa, in_wren) in [
        ("add", &["i32"][..], true, true),
        ("add", &["i16"], false, true),
        ("sub", &["i16"], false, false),
        ("add", &["bf16"], true, false),
        ("mul", &["i16", "i32"], true, true),
        ("mul", &["i32", "i32"], true, false),
    ] {
        assert_eq!(tosa_tables::TABLES.allows(operator, types, "all"), Ok(in_tosa));
        assert_eq!(wren_check::TABLES.allows(operator, types, "all"), Ok(in_wren));
    }
}

#[test]
fn the_command_answers_from_wrens_tables() {
    for (arguments, status, text) in [
        ("validate --target 1.0,pro_int,wren_narrow,wren models/narrow_add.mlir", 0, "passes"),
        ("validate models/beyond_wren.mlir", 1, "4 findings in 8 operations"),
        ("validate --target pro_int,wren_narow models/narrow_add.mlir", 2, "`wren_narrow`"),
        ("requires models/narrow_add.mlir", 0, "1.0,pro_int,wren_narrow,wren\n"),
        ("query add input1=i8", 0, "i8        1.0    wren_narrow"),
        ("query add input1=i8 --target pro_int", 1, "it needs the wren_narrow extension"),
        ("query scatter", 1, "no row matches"),
    ] {
        let (actual, output) = run(arguments);
        assert!(actual == Some(status) && output.contains(text), "{arguments}:\n{output}");
    }
}

#[test]
fn the_overlay_gives_the_same_reports_when_it_is_loaded() {
    let loaded = Checker::new().overlay("overlay").unwrap();
    for model in [NARROW_ADD, WIDE_POOL, BEYOND_WREN] {
        for target in ["all", "1.0,pro_int,8k", "1.0,pro_int,pro_fp,wren_narrow,doubleround,wren"] {
            let [compiled, loaded] = [wren(), loaded.clone()].map(|checker| {
                let report = checker.target(target).unwrap().list_skipped(true).validate(model);
                format!("{report} {report:?}")
            });
            assert_eq!(loaded, compiled);
        }
        assert_eq!(loaded.requires(model).ok(), wren().requires(model).ok());
    }
}

#[test]
fn an_overlay_cannot_go_on_top_of_compiled_tables() {
    let (status, output) = run("query add --overlay overlay");
    assert!(status == Some(2) && output.contains("compiled from TOML of their own"), "{output}");
}
