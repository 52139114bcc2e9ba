//! The committed copy of the generated code follows the TOML, and moves no more than it does.

use std::fs;

use crate::support::{codegen, root};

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
    for (path, text) in tosa_spec::FILES {
        fs::create_dir_all(spec.join(path).parent().unwrap()).unwrap();
        fs::write(spec.join(path), text).unwrap();
    }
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
    assert!(summary.contains(": 1 of "), "{summary}");

    let mut after = generated();
    let added = Vec::from_iter(after.extract_if(.., |line| !before.contains(line)));
    assert_eq!(added.concat().trim(), "row(&[I4], V1_0, &[EXT_INT4]),");
    assert_eq!(after, before);
}
