//! What `tosa-codegen check` says. A new test is a new file in `fixtures/check`.

mod support;

use support::{Files, Project, fixture, over_base, read, read_tree};

#[test]
fn each_case_gives_its_messages() {
    for (file, case) in read_tree(&fixture("check")) {
        let project = Project::of_case(&case);
        let outcome = project.run("check");
        let rows = if outcome.status == Some(0) {
            project.run("export rows").success()
        } else {
            "".into()
        };
        let report =
            format!("{}{}{rows}status: {:?}", outcome.stderr, outcome.stdout, outcome.status);
        insta::with_settings!({ omit_expression => true }, {
            insta::assert_snapshot!(file.trim_end_matches(".case"), report);
        });
    }
}

fn as_windows_saves(files: &Files) -> Files {
    let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    files.iter().map(|(path, text)| (path.clone(), saved(text))).collect()
}

#[test]
fn line_ends_and_a_byte_order_mark_change_no_message() {
    for (file, case) in read_tree(&fixture("check")) {
        let files = over_base(&case);
        let (unix, windows) = (Project::new(&files), Project::new(&as_windows_saves(&files)));
        assert_eq!(windows.run("check"), unix.run("check"), "{file}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_no_output() {
    let files = over_base(&read(fixture("pool.case")));
    let [unix, windows] = [&files, &as_windows_saves(&files)].map(|files| {
        let project = Project::new(files);
        project.run("generate --out out").success();
        (read_tree(&project.path("out")), project.run("export json").success())
    });
    assert_eq!(windows, unix);
}

#[test]
fn a_build_script_gets_the_same_messages() {
    let files = over_base(&read(fixture("check/several-mistakes.case")));
    let base: Vec<(&str, &str)> =
        files.iter().map(|(path, text)| (path.trim_start_matches("spec/"), &**text)).collect();
    let project = Project::new(&files);
    let error = tosa_codegen::Build::new(&base).write_to(project.path("out")).unwrap_err();
    assert!(project.run("check").stderr.starts_with(&format!("{error}\n\nerrors: ")), "{error}");
    assert!(!project.path("out").exists());
}

#[test]
fn a_missing_directory_is_unreadable_input() {
    let outcome = Project::of_case("").run("check --spec nowhere");
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.starts_with("error: nowhere: "), "{}", outcome.stderr);
}

#[test]
fn the_wrong_directory_is_one_mistake() {
    let outcome = Project::of_tosa("").run("check --spec spec/ops");
    assert!(outcome.stderr.starts_with("error: spec/ops: no file states the format"));
    assert!(outcome.stderr.ends_with("errors: 1, warnings: 0\n"), "{}", outcome.stderr);
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_matters_only_where_toml_could_be() {
    let project = Project::of_tosa("");
    let link = |path: &str| std::os::unix::fs::symlink("nowhere", project.path(path)).unwrap();
    link("spec/NOTICE");
    link("spec/ops/tensor/.#argmax.toml");
    project.run("check").success();
    link("spec/ops/group");
    assert_eq!(project.run("check").status, Some(2));
}

#[test]
fn the_specification_has_no_mistake_and_no_warning() {
    assert!(Project::of_tosa("").run("check").success().ends_with("no mistakes\n"));
}
