//! Models that are written whole. `runtime/src/write/tests.rs` has the constants and the refusals,
//! and `tests/peers/round_trip.py` gives the results to the peers.

use tosa_compliance::{Checker, ModelFormat};

use crate::examples::examples;
use crate::support::root;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(root().join("tests/fixtures").join(name)).unwrap()
}

fn written(model: &[u8], format: ModelFormat) -> Vec<u8> {
    Checker::new().fix(model, format).unwrap_or_else(|report| panic!("{report}")).bytes
}

fn text(model: &[u8]) -> String {
    String::from_utf8(written(model, ModelFormat::Mlir)).unwrap()
}

#[test]
fn names_and_locations_survive_each_format() {
    let from_text = text(&written(&fixture("writers/named.mlir"), ModelFormat::Tosa));
    insta::assert_snapshot!("through-tosa", from_text);
    insta::assert_snapshot!("from-bytecode", text(&fixture("writers/named.mlirbc")));
    assert_eq!(text(&written(from_text.as_bytes(), ModelFormat::Tosa)), from_text);
}

#[test]
fn control_flow_and_variables_survive() {
    let first = text(&fixture("respelled/stateful.tosa"));
    assert!(first.contains("\"tosa.while_loop\"") && first.contains("\"tosa.variable_write\""));
    assert_eq!(text(&written(first.as_bytes(), ModelFormat::Tosa)), first);
}

#[test]
fn a_location_that_is_no_location_stays_a_name() {
    let mut tosa = written(&fixture("writers/named.mlir"), ModelFormat::Tosa);
    let at = tosa.windows(10).position(|it| it == b"loc(fused[").unwrap();
    tosa[at..at + 10].copy_from_slice(b"loc(\"a\") }");
    assert!(text(&tosa).contains(r#" loc("loc(\22a\22) }\22one"#));
}

#[test]
fn every_operator_survives_both_writers() {
    for example in examples("valid") {
        // The schema may not have caught up with the draft.
        let tosa = match Checker::new().fix(&example.mlir, ModelFormat::Tosa) {
            Err(report) if report.to_string().contains("a .tosa file has no") => continue,
            fixed => fixed.unwrap_or_else(|report| panic!("{report}")).bytes,
        };
        let first = text(&tosa);
        assert!(first.contains(&format!("\"tosa.{}\"", example.operator)), "{first}");
        assert_eq!(text(&written(first.as_bytes(), ModelFormat::Tosa)), first);
    }
}
