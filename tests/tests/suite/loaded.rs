//! TOML that is read at run time: `--spec`, `--overlay`, and the same on `Checker`.

use std::fs;
use std::sync::LazyLock;

use tosa_compliance::{Checker, Report, Verdict};

use crate::examples::examples;
use crate::support::{check, check_command, codegen, one_operation, root, run};

const WREN: &str = "tests/vendor-example/overlay";

static LOADED: LazyLock<Checker> =
    LazyLock::new(|| Checker::new().spec(root().join("spec")).unwrap());

/// All that a report says.
pub fn whole(report: &Report) -> String {
    format!("{report}\n{}", serde_json::to_string(report).unwrap())
}

#[track_caller]
pub fn assert_same_report(target: &str, model: &[u8]) {
    let [compiled, loaded] = [Checker::new(), LOADED.clone()].map(|checker| {
        let checker = checker.target(target).unwrap().list_skipped(true);
        whole(&checker.validate(model))
    });
    assert_eq!(loaded, compiled, "{}", String::from_utf8_lossy(model));
}

#[track_caller]
fn assert_same_answers(model: &[u8]) {
    let [compiled, loaded] = [Checker::new(), LOADED.clone()].map(|checker| {
        let rewritten = [checker.infer(model, &[]), checker.downgrade(model)];
        let rewritten = rewritten.map(|outcome| outcome.map_err(|report| whole(&report)));
        let legacy = whole(&checker.clone().allow_legacy_rows(true).validate(model));
        (checker.requires(model).map_err(|report| whole(&report)), rewritten, legacy)
    });
    assert_eq!(loaded, compiled, "{}", String::from_utf8_lossy(model));
}

#[test]
fn loaded_and_compiled_tables_agree_on_every_example() {
    for example in ["valid", "passes", "breaks"].into_iter().flat_map(examples) {
        for target in [&example.target, "1.0,pro_int,8k"] {
            assert_same_report(target, example.mlir.as_bytes());
        }
        // Unknown sizes take other paths through the rules.
        assert_same_report("all", example.mlir.replace("<2x", "<?x").as_bytes());
    }
    examples("valid").for_each(|example| assert_same_answers(example.mlir.as_bytes()));
}

#[test]
fn loaded_and_compiled_tables_agree_on_every_fixture() {
    for directory in ["cases", "downgrade", "models", "respelled", "spirv"] {
        for entry in fs::read_dir(root().join("tests/fixtures").join(directory)).unwrap() {
            let model = fs::read(entry.unwrap().path()).unwrap();
            assert_same_report("1.0,pro_int,8k", &model);
            assert_same_answers(&model);
        }
    }
}

#[test]
fn loaded_and_compiled_tables_agree_on_every_query() {
    for operator in tosa_tables::Op::ALL {
        let [compiled, loaded] = [Checker::new(), LOADED.clone()].map(|checker| {
            serde_json::to_string(&checker.query(operator.name(), &[]).unwrap()).unwrap()
        });
        assert_eq!(loaded, compiled);
    }
}

fn narrow_add() -> String {
    one_operation("add", &["4xi8", "4xi8"], "", "4xi8")
}

#[test]
fn every_command_takes_an_overlay_in_a_directory_without_rust() {
    let (directory, overlay) = (tempfile::tempdir().unwrap(), root().join(WREN));
    for (arguments, text) in [
        ("validate -t 1.0,pro_int,wren_narrow -", "passes"),
        ("requires -", "1.0,pro_int,wren_narrow,wren"),
        ("query add input1=i8", "wren_narrow"),
        ("infer -", "tosa.add"),
        ("downgrade -", "tosa.add"),
    ] {
        let mut command = check_command();
        command.current_dir(&directory).args(arguments.split(' ')).arg("--overlay").arg(&overlay);
        let run = run(&mut command, narrow_add().as_bytes());
        assert!(run.status == 0 && run.stdout.contains(text), "{arguments}: {}", run.stderr);
    }
}

#[test]
fn the_generator_finds_the_specification_without_a_checkout() {
    let directory = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_codegen-under-test"));
    command.current_dir(&directory).args(["export", "rows", "--overlay"]).arg(root().join(WREN));
    let run = run(&mut command, b"");
    assert_eq!(
        (run.status, run.stdout),
        (0, codegen(&["export", "rows", "--overlay", WREN]).stdout)
    );
}

#[test]
fn a_mistake_is_shown_at_its_line_and_nothing_is_checked() {
    let overlay = tempfile::tempdir().unwrap();
    fs::create_dir(overlay.path().join("ops")).unwrap();
    fs::write(overlay.path().join("spec.toml"), "format = 1\n").unwrap();
    let rule = "[[rules]]\nid = \"low\"\nmessage = \"no\"\nrequire = \"\"\"\ntrue \\\n  && rank(inptu1) < 3\"\"\"\n";
    fs::write(overlay.path().join("ops/add.toml"), rule).unwrap();

    let run =
        check(&["validate", "--overlay", overlay.path().to_str().unwrap(), "-"], narrow_add());
    assert_eq!((run.status, &*run.stdout), (2, ""));
    for text in ["error: unknown name `inptu1`", "ops/add.toml:6:11", " ^^^^^^\n", "`input1`?"] {
        assert!(run.stderr.contains(text), "{}", run.stderr);
    }
    assert_eq!(
        Checker::new().overlay(overlay.path()).unwrap_err().to_string(),
        run.stderr.trim_end()
    );

    let run = check(&["--spec", "nowhere", "query", "add"], "");
    assert!(run.status == 2 && run.stderr.starts_with("error: nowhere: "), "{}", run.stderr);
}

#[test]
fn one_text_makes_its_tables_once_and_an_edit_makes_others() {
    let load = |extension: &str| {
        let overlay = tempfile::tempdir().unwrap();
        let text = format!("format = 1\n[extensions.{extension}]\nprofiles = [\"pro_int\"]");
        fs::write(overlay.path().join("spec.toml"), text).unwrap();
        Checker::new().overlay(overlay.path()).unwrap()
    };
    let (first, edited, again) = (load("acme_mac"), load("acme_fir"), load("acme_mac"));
    assert!(std::ptr::eq(first.tables(), again.tables()));
    assert!(again.target("1.0,pro_int,acme_mac").is_ok());
    assert!(edited.target("1.0,pro_int,acme_mac").is_err());
}

#[test]
fn a_target_is_kept_by_its_names_when_the_tables_change() {
    let checker =
        Checker::new().target("1.0,pro_int,8k").unwrap().overlay(root().join(WREN)).unwrap();
    let report = checker.validate(narrow_add());
    assert_eq!(report.passes_with(), Some("1.0,pro_int,wren_narrow,8k"));
}

#[test]
fn format_1_means_what_it_meant() {
    let frozen = root().join("tests/fixtures/format-1");
    let [spec, overlay] = ["spec", "overlay"].map(|name| frozen.join(name).display().to_string());
    let rows = codegen(&["export", "rows", "--spec", &spec, "--overlay", &overlay]).stdout;
    assert_eq!(rows, fs::read_to_string(frozen.join("rows.tsv")).unwrap().replace("\r\n", "\n"));

    let on_todays_base = Checker::new().overlay(&overlay).unwrap();
    let pool = |result| {
        let attributes =
            "{kernel = array<i64: 8, 2>, stride = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>}";
        one_operation("max_pool2d", &["1x8x8x4xi8"], attributes, result)
    };
    for checker in [on_todays_base.clone().spec(&spec).unwrap(), on_todays_base] {
        for (target, model, rule) in [
            ("1.0,pro_int,wren_narrow", narrow_add(), None),
            ("1.0,pro_int", narrow_add(), Some("types")),
            ("all", one_operation("add", &["4xi32", "3xi32"], "", "4xi32"), Some("broadcast")),
            ("all", one_operation("add", &["4xf32", "4xf32"], "", "4xf32"), Some("types")),
            ("1.0,pro_int,8k", pool("1x1x4x4xi8"), None),
            ("1.0,pro_int,8k", pool("1x1x3x4xi8"), Some("shape-of-output")),
            ("1.0,pro_int,wren", pool("1x1x4x4xi8"), Some("kernel-limit")),
        ] {
            let report = checker.clone().target(target).unwrap().validate(&model);
            let rules = Vec::from_iter(report.findings().iter().map(|finding| finding.rule()));
            assert_eq!(rules, Vec::from_iter(rule), "{report}");
            assert_eq!(report.verdict() == Verdict::Pass, rule.is_none());
        }
    }
}
