//! The committed copy of the generated code follows the TOML, and moves no more than it does.

use std::fs;

use crate::support::{codegen, root};

#[path = "../../../generated/freshness.rs"]
mod freshness;

fn copy_of_the_specification(spec: &std::path::Path) {
    for (path, text) in tosa_spec::FILES {
        fs::create_dir_all(spec.join(path).parent().unwrap()).unwrap();
        fs::write(spec.join(path), text).unwrap();
    }
}

#[test]
fn a_build_without_the_generator_notices_each_change_but_a_comment() {
    let spec = tempfile::tempdir().unwrap();
    let spec = spec.path();
    copy_of_the_specification(spec);
    let edit = |path: &str, edit: fn(String) -> String| {
        fs::write(spec.join(path), edit(fs::read_to_string(spec.join(path)).unwrap())).unwrap();
    };
    edit("types.toml", |text| format!("\u{FEFF}# A comment.\n\n{text}").replace('\n', "\r\n"));
    assert_eq!(freshness::changed_files(spec).unwrap(), [""; 0]);

    edit("ops/activation/erf.toml", |text| text + "\n[[rules]]\n");
    fs::rename(spec.join("ops/activation/tanh.toml"), spec.join("ops/new.toml")).unwrap();
    assert_eq!(
        freshness::changed_files(spec).unwrap(),
        ["ops/activation/erf.toml", "ops/activation/tanh.toml", "ops/new.toml"]
    );
}

#[test]
fn the_committed_copy_is_fresh() {
    let run = codegen(&["generate", "--check"]);
    // The message lists the stale files, and the command that refreshes them.
    assert!(run.status == 0, "{}", run.stderr);
}

#[test]
fn one_more_tuple_is_one_more_line_in_one_file() {
    let scratch = tempfile::tempdir().unwrap();
    let spec = scratch.path().join("spec");
    copy_of_the_specification(&spec);
    let generate = || codegen(&["generate", "--spec", spec.to_str().unwrap()]).stdout;
    let generated = || {
        let text = fs::read_to_string(scratch.path().join("generated/committed/ops/add.rs"));
        Vec::from_iter(text.unwrap().lines().map(str::to_owned))
    };
    generate();
    let before = generated();

    let add = "ops/elementwise-binary/add.toml";
    let text = fs::read_to_string(root().join("spec").join(add)).unwrap();
    fs::write(spec.join(add), text + "\n[[supports]]\nall_of = [\"int4\"]\ntuples = [[\"i4\"]]\n")
        .unwrap();
    let summary = generate();
    // The other is the list of fingerprints.
    assert!(summary.contains(": 2 of "), "{summary}");

    let mut after = generated();
    let added = Vec::from_iter(after.extract_if(.., |line| !before.contains(line)));
    assert_eq!(added.concat().trim(), "row(&[I4], V1_0, &[EXT_INT4]),");
    assert_eq!(after, before);
}
