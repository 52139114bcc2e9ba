//! Each file of `fixtures/cases` names its command on its first line; all its output is a snapshot.
//!
//! `INSTA_UPDATE=always cargo test` refreshes the snapshots.

use std::fs;

use tosa_tables::{Target, Version};

use crate::support::{check, root};

/// A target with every extension is cut short, so that adding one changes no snapshot.
fn abridged(output: String) -> String {
    Version::ALL.iter().fold(output, |output, version| {
        output.replace(&Target::everything(*version).to_string(), &format!("{version},all"))
    })
}

#[test]
fn each_case_gives_its_snapshot() {
    let mut count = 0;
    for entry in fs::read_dir(root().join("tests/fixtures/cases")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let command = text.lines().next().and_then(|line| line.strip_prefix("// RUN: ")).unwrap();
        let run = check(&Vec::from_iter(command.split(' ').chain(["-"])), &text);
        let output =
            format!("exit {}\n--- stdout\n{}--- stderr\n{}", run.status, run.stdout, run.stderr);
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), abridged(output));
        });
        count += 1;
    }
    assert!(count > 0);
}
