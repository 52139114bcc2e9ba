//! Programs that Vela has compiled. `tests/fixtures/containers/make.py` says what each holds.

use serde_json::json;
use tosa_compliance::{Checker, Report, Verdict};

use crate::containers::fixture;
use crate::support::{check, one_operation};

fn rules(report: &Report) -> Vec<String> {
    report.findings().iter().map(|finding| finding.rule()).collect()
}

/// The file with the first `old` overwritten by `new`.
fn patched(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut file = fixture(name);
    let at = file.windows(old.len()).position(|window| window == old).unwrap();
    file[at..at + new.len()].copy_from_slice(new);
    file
}

#[test]
fn the_text_report_starts_with_the_placement() {
    let run = check(&["validate", "-"], fixture("vela.pte"));
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn each_delegate_is_a_part_with_its_configuration_and_its_memory() {
    let lines = check(&["validate", "--format", "json", "-"], fixture("vela.pte")).json();
    let summary = |line: &serde_json::Value| json!([line["compiled_for"], line["memory"]]);
    assert_eq!(
        Vec::from_iter(lines.iter().map(summary)),
        [1024, 3072].map(|it| json!(["ethos-u55-128", { "scratch": it, "constants": 48 }]))
    );
    assert_eq!(lines[0]["placements"][0]["cpu"][1]["kernel"], "aten::relu.out");
    assert_eq!(Checker::new().requires(fixture("vela-whole.pte")).unwrap(), ["ethos-u85-512"]);
}

#[test]
fn a_program_fits_its_own_configuration_and_its_family() {
    let on = |target| rules(&Checker::new().target(target).unwrap().validate(fixture("vela.pte")));
    for target in ["ethos-u55-128", "ethos-u55", "TOSA-1.0+INT+u55"] {
        assert_eq!(on(target), [""; 0], "{target}");
    }
    for target in ["ethos-u55-256", "ethos-u65", "ethos-u85-128", "1.0,all"] {
        assert_eq!(on(target), ["compiled-for"; 2], "{target}");
    }
}

#[test]
fn strict_allows_only_the_conversions_at_the_edges() {
    let strict = Checker::new().strict(true);
    assert_eq!(strict.validate(fixture("vela-whole.pte")).verdict(), Verdict::Pass);
    let report = strict.validate(fixture("vela.pte"));
    assert_eq!(rules(&report), ["strict-foreign"; 3]);
    let weights = "quantized_decomposed::dequantize_per_tensor.out";
    let expected = [("aten::convolution.out", 1), ("aten::relu.out", 1), (weights, 1)];
    assert_eq!(Vec::from_iter(report.foreign()), expected);
}

#[test]
fn the_budget_holds_the_largest_scratch_all_the_state_and_the_planned_buffers() {
    let total = 2048 + 16 + 32 + 4096;
    let within = |bytes| rules(&Checker::new().max_ram(bytes).validate(fixture("vela-whole.pte")));
    assert_eq!([within(total), within(total - 1)], [vec![], vec!["max-ram"]]);
    let status = |size| check(&["validate", "--max-ram", size, "-"], fixture("vela.pte")).status;
    assert_eq!(["7KiB", "7167", "2MiB", "plenty"].map(status), [0, 1, 0, 2]);
}

#[test]
fn a_budget_for_a_model_that_is_not_compiled_is_a_wrong_call() {
    let text = one_operation("abs", &["4xi32"], "", "4xi32").into_bytes();
    for model in [text, fixture("inline.pte"), fixture("divide.vgf")] {
        let run = check(&["validate", "--max-ram", "1MiB", "-"], model);
        assert!(run.status == 2 && run.stderr.contains("not compiled"), "{}", run.stderr);
    }
}

#[test]
fn a_layout_that_is_not_known_is_refused_and_the_other_part_is_read() {
    for (old, new, expected) in [
        (&b"COP1"[..], &b"COP3"[..], "command stream whose layout is not known"),
        (b"weight_data", b"weight_pool", "`weight_pool`, whose layout is not known"),
        (b"\x07\x18\0\0", b"\x07\x18\0\x70", "product 7 with 128 MACs"),
        (b"scratch_size", b"outputs\0\0\0\0\0", "no block `scratch_size`"),
        (b"cmd_data", b"cmd_data\0\0\0\0\0\0\0\0\x10\0\0\0\x01", "in a .ptd file"),
    ] {
        let report = Checker::new().validate(patched("vela.pte", old, new));
        assert!(report.to_string().contains(expected), "{report}");
        let verdicts = Vec::from_iter(report.parts().iter().map(Report::verdict));
        assert_eq!(verdicts, [Verdict::Unreadable, Verdict::Pass]);
        assert!(report.placements().all(|placement| placement.ram.is_none()));
    }
}
