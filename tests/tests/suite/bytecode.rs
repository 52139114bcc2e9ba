//! MLIR bytecode. `tests/peers/respell.sh` writes the fixtures.

use std::fs;

use tosa_compliance::{Checker, Verdict};

use crate::support::{check, root};

/// Each file of bytecode, and the text that it was written from.
const FIXTURES: [(&str, &str); 9] = [
    ("classifier.llvm22", "models/classifier"),
    ("classifier.llvm24", "models/classifier"),
    ("stateful.llvm22", "models/stateful"),
    ("stateful.llvm24", "models/stateful"),
    ("stateful.version0", "models/stateful"),
    ("stateful.version3", "models/stateful"),
    ("hosted.llvm22", "bytecode/hosted"),
    ("recent.llvm24", "bytecode/recent"),
    ("module.iree", "spirv/module"),
];

fn bytecode(name: &str) -> Vec<u8> {
    fs::read(root().join(format!("tests/fixtures/bytecode/{name}.mlirbc"))).unwrap()
}

/// The fixture with the first `old` in it replaced.
fn edited(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = bytecode(name);
    let start = bytes.windows(old.len()).position(|window| window == old).unwrap();
    bytes.splice(start..start + old.len(), new.iter().copied());
    bytes
}

fn refusal(bytes: &[u8]) -> String {
    let report = Checker::new().validate(bytes);
    assert_eq!(report.verdict(), Verdict::Unreadable, "{report:?}");
    report.findings()[0].message().to_owned()
}

#[test]
fn bytecode_gives_the_findings_of_its_text() {
    let targets = ["1.0,pro_int,8k", "1.0,all", "1.1,all,8k"];
    let checkers = targets.map(|target| Checker::new().target(target).unwrap());
    for checker in checkers.into_iter().chain([Checker::new()]) {
        let outcome = |model: &[u8]| {
            let report = checker.validate(model);
            assert_ne!(report.verdict(), Verdict::Unreadable, "{report:?}");
            let messages = report.findings().iter().map(|finding| {
                let words = finding.message().split(' ');
                let unnamed =
                    words.map(|word| if word.starts_with('%') { "an operand" } else { word });
                Vec::from_iter(unnamed).join(" ")
            });
            let mut messages = Vec::from_iter(messages);
            messages.sort();
            (report.operators(), messages, checker.requires(model).ok())
        };
        for (name, source) in FIXTURES {
            let text = fs::read(root().join(format!("tests/fixtures/{source}.mlir"))).unwrap();
            assert_eq!(outcome(&bytecode(name)), outcome(&text), "{name}");
        }
    }
}

#[test]
fn a_finding_names_its_function_operation_layer_and_line() {
    let report = Checker::new().validate(bytecode("hosted.llvm22"));
    let mut places = Vec::from_iter(report.findings().iter().map(|finding| {
        let source = finding.source().map(ToString::to_string).unwrap_or_default();
        let (block, index) = (finding.block().unwrap(), finding.operator_index().unwrap());
        format!("{block} {index} {} @ {source}", finding.layer().unwrap_or_default())
    }));
    places.dedup();
    let first = ["types 0 encoder.0 @ net.py:12", "types 1 head @ net.py:30", "types 2  @ "];
    assert_eq!(places[..3], first);
    assert!(places.contains(&"constants 4  @ hosted.mlir:23".to_owned()), "{places:#?}");
}

#[test]
fn every_truncation_is_refused() {
    for name in ["hosted.llvm22", "stateful.version0"] {
        let bytes = bytecode(name);
        for length in 4..bytes.len() {
            let message = refusal(&bytes[..length]);
            assert!(message.contains("may be cut short"), "{name} at {length}: {message}");
        }
    }
}

#[test]
fn no_change_of_one_byte_is_a_panic() {
    let bytes = bytecode("recent.llvm24");
    for position in 0..bytes.len() {
        for flipped in [0x01, 0x06] {
            let mut changed = bytes.clone();
            changed[position] ^= flipped;
            tosa_tests::harness::model(&changed);
        }
    }
}

#[test]
fn what_a_later_release_may_write_is_refused() {
    let from = "this MLIR bytecode, from `MLIR24.0.0git`, has";
    let cases: [(&[u8], &[u8], &str); 4] = [
        (b"R\x0D", b"R\x0F", "a version of the format, 7,"),
        // A section of versions, one byte long, that says 1.
        (b"\x07\x03\x03", b"\x07\x03\x05", "a version of the dialect `builtin`"),
        // Operators with another number of properties, and with another kind.
        (b"\0clamp\0", b"\0table\0", "a layout of the properties of `table`"),
        (
            b"\0variable_write\0",
            b"\0reduce_product\0",
            "a layout of the properties of `reduce_product`",
        ),
    ];
    for (old, new, what) in cases {
        let message = refusal(&edited("recent.llvm24", old, new));
        assert_eq!(message, format!("{from} {what} that is not known"));
    }
}

#[test]
fn bytecode_is_one_model_and_is_rewritten_as_text() {
    let marked = edited("classifier.llvm22", b"MLIR22", b"\n// -----\n");
    let run = check(&["validate", "--split-input-file", "-"], &marked);
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    for command in ["infer", "downgrade"] {
        let run = check(&[command, "-"], &marked);
        assert_eq!(check(&["validate", "-"], &run.stdout).status, 0, "{}", run.stderr);
    }
}

#[test]
fn an_entry_point_takes_shapes_by_the_names_that_mlir_prints() {
    let run = check(&["validate", "--input", "arg0=2x8x8x3", "-"], bytecode("classifier.llvm24"));
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(run.status == 2 && said.contains("declared as 1x8x8x3"), "{said}");
}
