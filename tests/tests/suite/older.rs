//! Models from before TOSA 1.0. `tests/peers/older.py` checks that their upgrades compute the same.

use tosa_compliance::{Checker, Kind, ModelFormat};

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

fn fixed(model: &[u8], format: ModelFormat) -> Vec<u8> {
    checker().fix(model, format).unwrap_or_else(|report| panic!("{report}")).bytes
}

#[test]
fn each_form_has_its_upgrade() {
    for release in [14, 16, 19, 20] {
        let text = fixed(&fixture(&format!("llvm{release}.mlir")), ModelFormat::Mlir);
        insta::assert_snapshot!(format!("llvm{release}"), String::from_utf8(text).unwrap());
    }
}

#[test]
fn bytecode_is_upgraded_as_its_text_is() {
    for release in [16, 19, 20] {
        // Through a `.tosa` file, both come out as whole texts with no names of their own.
        let [text, bytecode] = ["mlir", "mlirbc"].map(|suffix| {
            let tosa = fixed(&fixture(&format!("llvm{release}.{suffix}")), ModelFormat::Tosa);
            let text = String::from_utf8(fixed(&tosa, ModelFormat::Mlir)).unwrap();
            Vec::from_iter(text.lines().filter(|it| !it.contains("func.func")).map(str::to_owned))
        });
        assert_eq!(text, bytecode, "LLVM {release}");
    }
}

#[test]
fn an_upgrade_keeps_the_attributes_that_are_not_tosas() {
    let attributes = r#"{op_name = "Times", shift = 0 : i8, my.note = 1}"#;
    let old = one_operation("mul", &["2xf32", "2xf32"], attributes, "2xf32");
    let new = String::from_utf8(fixed(old.as_bytes(), ModelFormat::Mlir)).unwrap();
    assert!(new.contains(r#" {op_name = "Times", my.note = 1} : "#), "{new}");
}

#[test]
fn an_upgrade_keeps_quantized_types_and_resources() {
    let old = r#"!q = !quant.uniform<i8:f32, 0.5:-3>
func.func @main(%x: tensor<1x2x!q>, %b: tensor<1xi32>) -> (tensor<1x1xi32>, tensor<2x2x!q>) {
  %w = "tosa.const"() {value = dense_resource<w> : tensor<1x2xi8>} : () -> tensor<1x2x!q>
  %y = tosa.fully_connected %x, %w, %b : (tensor<1x2x!q>, tensor<1x2x!q>, tensor<1xi32>) -> tensor<1x1xi32>
  %by = "tosa.const"() {value = dense<[[1, 0], [0, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %p = tosa.pad %x, %by : (tensor<1x2x!q>, tensor<2x2xi32>) -> tensor<2x2x!q>
  return %y, %p : tensor<1x1xi32>, tensor<2x2x!q>
}
{-# dialect_resources: { builtin: { w: "0x010000000102" } } #-}
"#;
    let new = String::from_utf8(fixed(old.as_bytes(), ModelFormat::Mlir)).unwrap();
    // LLVM 22 wants one element type throughout a `reshape` and a `pad`.
    for kept in ["{values = dense_resource<w> :", "-> tensor<1x1x1x2x!q>", "tensor<1x!q>) -> "] {
        assert!(new.contains(kept), "{new}");
    }
    assert!(!new.contains("%by"), "{new}");
}

#[test]
fn nothing_after_an_old_attribute_is_passed_over() {
    for (name, attributes) in [
        ("tile", "{multiples = array<i64: 1> junk}"),
        ("clamp", "{min_int = 0 : i64 max_int = 9 : i64, min_fp = 0.0 : f32, max_fp = 9.0 : f32}"),
        ("negate", "{quantization_info = #tosa.unary_quant<input_zp = 0, output_zp = 0> junk}"),
    ] {
        let report = Checker::new().validate(one_operation(name, &["2xi8"], attributes, "2xi8"));
        assert!(report.findings()[0].message().starts_with("expected `,` or `}`"), "{report}");
    }
}
