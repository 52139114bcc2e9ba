//! `.pte` and `.vgf` files. `tests/fixtures/containers/make.py` says what each holds.

use std::fs;

use serde_json::json;
use tosa_compliance::{Checker, Report, Verdict};

use crate::support::{check, root};

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(root().join("tests/fixtures/containers").join(name)).unwrap()
}

/// One of each format and layout.
pub fn small_files() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let names =
        ["wide.spv", "spectrum.vgf", "first-release.vgf", "inline.pte", "mixed.pte", "vela.pte"];
    names.into_iter().map(|name| (name, fixture(name)))
}

fn validate(name: &str) -> Report {
    Checker::new().validate(fixture(name))
}

fn verdicts(report: &Report) -> Vec<String> {
    let parts = report.parts().iter();
    parts.map(|part| format!("{} {}", part.part().unwrap(), part.verdict())).collect()
}

#[test]
fn each_delegate_of_each_method_is_held_to_its_own_target() {
    let run =
        check(&["validate", "--format", "json", "--split-input-file", "-"], fixture("mixed.pte"));
    let summary = |line: &serde_json::Value| json!([line["part"], line["target"], line["verdict"]]);
    assert_eq!(
        Vec::from_iter(run.json().iter().map(summary)),
        [
            json!(["forward/0", "1.0,pro_int,int16", "pass"]),
            json!(["forward/2", "1.0,pro_fp", "fail"]),
            json!(["decode/0/graph_segment_0", "1.1,pro_fp,8k", "pass"]),
        ]
    );
    assert_eq!(run.status, 1);
}

#[test]
fn a_given_target_holds_for_every_part() {
    let report = Checker::new().target("1.0,pro_fp,fft").unwrap().validate(fixture("mixed.pte"));
    let expected = ["forward/0 fail", "forward/2 pass", "decode/0/graph_segment_0 pass"];
    assert_eq!(verdicts(&report), expected);
}

#[test]
fn requires_answers_for_the_whole_file() {
    let targets = Checker::new().requires(fixture("mixed.pte")).unwrap();
    assert_eq!(targets, ["1.0,pro_int,pro_fp,int16,fft,8k"]);
    let report = Checker::new().requires(fixture("rebound.vgf")).unwrap_err();
    assert_eq!(verdicts(&report), ["by_ones pass", "by_zeros fail"]);
}

#[test]
fn what_is_not_judged_is_counted_and_fails_a_strict_check() {
    let expected = [("aten::sort.values", 3), ("XnnpackBackend delegate", 1)];
    assert_eq!(Vec::from_iter(validate("mixed.pte").foreign()), expected);
    assert_eq!(Vec::from_iter(validate("rebound.vgf").foreign()), [("compute shader", 1)]);
    let strict = Checker::new().strict(true).validate(fixture("rebound.vgf"));
    assert_eq!(strict.parts()[0].findings()[0].rule(), "strict-foreign");
}

#[test]
fn data_may_be_inline_and_a_program_bundled() {
    for name in ["inline.pte", "bundled.bpte"] {
        assert_eq!(verdicts(&validate(name)), ["forward/0 pass"], "{name}");
    }
}

#[test]
fn a_file_without_tosa_says_what_to_check_instead() {
    for command in ["validate", "requires"] {
        let run = check(&[command, "-"], fixture("cpu.pte"));
        assert!(run.status == 2 && run.stderr.contains("TOSAPartitioner"), "{}", run.stderr);
    }
}

#[test]
fn a_report_names_no_target_that_another_part_fails() {
    let on = |target: &str, name| Checker::new().target(target).unwrap().validate(fixture(name));
    assert_eq!(on("1.0,pro_int", "inline.pte").passes_with(), Some("1.0,pro_int,int16"));
    let mixed = on("1.0,pro_int", "mixed.pte");
    assert!(mixed.parts().iter().all(|part| part.passes_with().is_none()), "{mixed:?}");
}

#[test]
fn a_bad_part_does_not_stop_the_others() {
    let report = validate("faulty.pte");
    assert_eq!(
        verdicts(&report),
        ["forward/0 unreadable", "forward/1 unreadable", "forward/2 pass"]
    );
    assert!(report.findings()[0].message().contains("warp"), "{report}");
    let overridden = Checker::new().target("all").unwrap().validate(fixture("faulty.pte"));
    assert_eq!(overridden.parts()[0].verdict(), Verdict::Pass);
}

#[test]
fn the_constant_section_gives_graph_constants_their_values() {
    assert_eq!(validate("divide.vgf").findings()[0].rule(), "divisor-not-zero");
    let alone = Checker::new().list_skipped(true).validate(fixture("divide.spv"));
    assert_eq!(alone.verdict(), Verdict::Pass);
    assert_eq!(alone.skipped()[0].rule(), "divisor-not-zero");
    assert_eq!(verdicts(&validate("rebound.vgf")), ["by_ones pass", "by_zeros fail"]);
    assert_eq!(verdicts(&validate("first-release.vgf")), ["by_zeros fail", "spare pass"]);
}

#[test]
fn an_input_shape_goes_to_the_parts_that_have_the_input() {
    let checker = Checker::new().target("1.0,all").unwrap();
    let with = |input| checker.clone().input(input).unwrap();
    let skipped = |report: &Report| report.parts()[2].skipped_count();
    let unsized_skips = skipped(&checker.validate(fixture("mixed.pte")));
    for input in ["batch=1", "input_0=2x4", "0=2x4"] {
        let report = with(input).validate(fixture("mixed.pte"));
        assert_eq!(report.verdict(), Verdict::Pass, "{input}: {report}");
        assert!(skipped(&report) < unsized_skips, "{input}: {report}");
    }
    for input in ["input_7=2x4", "input_0=2x5"] {
        assert_eq!(with(input).validate(fixture("batch.vgf")).verdict(), Verdict::Unreadable);
    }
}

#[test]
fn a_later_format_is_refused() {
    for (name, at, byte, expected) in
        [("divide.vgf", 9, 6, "VGF 0.6"), ("inline.pte", 7, b'3', "ET13")]
    {
        let mut file = fixture(name);
        file[at] = byte;
        let report = Checker::new().validate(file);
        assert!(report.verdict() == Verdict::Unreadable && report.to_string().contains(expected));
    }
}

#[test]
fn parts_that_share_a_payload_have_the_report_that_one_would() {
    let checker = Checker::new().target("1.0,pro_fp").unwrap();
    let [one, many] = ["inline.pte", "repeated.pte"].map(|name| checker.validate(fixture(name)));
    let messages =
        |report: &Report| Vec::from_iter(report.findings().iter().map(|it| it.to_string()));
    assert_eq!((many.parts().len(), one.verdict()), (100, Verdict::Fail));
    assert!(many.parts().iter().all(|part| messages(part) == messages(&one)));
}

#[test]
fn a_container_is_rewritten_one_part_at_a_time() {
    let mut written = 0;
    for (name, file) in small_files().filter(|(name, _)| !name.ends_with(".spv")) {
        let run = check(&["fix", "-"], &file);
        assert!(run.status == 2 && run.stderr.contains("with --part"), "{name}: {}", run.stderr);
        assert_eq!(check(&["fix", "-", "--part", "none"], &file).status, 2, "{name}");
        let report = Checker::new().validate(&file);
        for part in
            report.parts().iter().filter(|it| it.verdict() == Verdict::Pass && it.operators() > 0)
        {
            let run = check(&["fix", "-", "--part", part.part().unwrap()], &file);
            written += usize::from(Checker::new().validate(run.stdout).verdict() == Verdict::Pass);
        }
    }
    assert!(written > 0);
}

#[test]
fn every_truncation_ends_cleanly() {
    for (name, file) in small_files() {
        let operators = validate(name).operators();
        for length in 0..file.len() {
            let report = Checker::new().validate(&file[..length]);
            // What can go unmissed is a module's debug information, and the padding at a file's end.
            let is_spare = name.ends_with(".spv") && length % 4 == 0 || file.len() - length < 16;
            let is_whole = is_spare && report.operators() == operators;
            assert!(report.verdict() == Verdict::Unreadable || is_whole, "{name} at {length}");
        }
    }
}
