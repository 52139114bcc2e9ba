//! Models from before TOSA 1.0. `tests/peers/older.py` checks that their upgrades compute the same.

use tosa_compliance::{Checker, Kind};

use crate::support::{one_operation, root};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(root().join("tests/fixtures/older").join(name)).unwrap()
}

fn checker() -> Checker {
    Checker::new().target("1.0,all").unwrap()
}

fn assert_only_old(model: &[u8]) {
    let report = checker().validate(model);
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!(finding.kind(), Kind::Version);
    assert!(finding.message().contains("from before TOSA 1.0"), "{report}");
}

#[test]
fn a_valid_old_model_has_one_finding() {
    for entry in std::fs::read_dir(root().join("tests/fixtures/older")).unwrap() {
        assert_only_old(&fixture(entry.unwrap().file_name().to_str().unwrap()));
    }
}

#[test]
fn bytecode_is_read_whatever_release_it_names() {
    for release in [19, 20] {
        let mut bytes = fixture(&format!("llvm{release}.mlirbc"));
        bytes[5..11].copy_from_slice(b"vendor");
        assert_only_old(&bytes);
    }
}

#[test]
fn a_rescale_has_more_multipliers_than_a_list_of_today_may() {
    let list = |item: &str| vec![item; 1000].join(", ");
    let attributes = format!(
        "{{double_round = false, input_zp = 0 : i32, output_zp = 0 : i32, per_channel = true, \
         scale32 = true, multiplier = array<i32: {}>, shift = array<i8: {}>}}",
        list("1073741824"),
        list("30"),
    );
    assert_only_old(one_operation("rescale", &["1000xi32"], &attributes, "1000xi8").as_bytes());
}
