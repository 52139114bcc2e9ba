//! What `tosa-codegen generate` writes, and when `--check` fails.

mod support;

use std::process::Command;
use std::{env, fs};

use support::{Project, fixture, read, read_tree, repository};

fn generated() -> Project {
    let project = Project::of_case("");
    project.run("generate --out out").success();
    project.run("generate --out out --check").success();
    project
}

/// `--check` names `files` and the cure, and writes nothing; the cure works.
#[track_caller]
fn assert_stale(project: &Project, files: &[&str]) {
    let before = read_tree(&project.path("out"));
    let outcome = project.run("generate --out out --check");
    assert_eq!(outcome.status, Some(1));
    assert_eq!(
        outcome.stderr.replace('\\', "/"),
        format!(
            "stale: out/{}\nhelp: refresh with `cargo run -p tosa-codegen -- generate`\n",
            files.join("\nstale: out/")
        )
    );
    assert_eq!(read_tree(&project.path("out")), before);
    project.run("generate --out out").success();
    project.run("generate --out out --check").success();
}

#[test]
fn a_new_row_makes_only_its_operator_stale() {
    let project = generated();
    let path = "spec/ops/math/abs.toml";
    project.write(path, &read(project.path(path)).replace(r#"["i32"]"#, r#"["i32"], ["i8"]"#));
    assert_stale(&project, &["ops/abs.rs", "sources.rs"]);
}

#[test]
fn a_missing_file_is_stale() {
    let project = generated();
    fs::remove_file(project.path("out/ids.rs")).unwrap();
    assert_stale(&project, &["ids.rs"]);
}

#[test]
fn an_extra_file_is_stale_only_if_it_was_generated() {
    let project = generated();
    project.write("out/ops/gone.rs", &read(project.path("out/ops/abs.rs")));
    project.write("out/ops/mine.rs", "// Written by hand.\n");
    assert_stale(&project, &["ops/gone.rs"]);
    assert!(project.path("out/ops/mine.rs").exists());
}

#[test]
fn a_mistake_leaves_the_output_alone() {
    let project = generated();
    let before = read_tree(&project.path("out"));
    project.write("spec/ops/math/abs.toml", "summary = 1\n");
    assert_eq!(project.run("generate --out out").status, Some(1));
    assert_eq!(read_tree(&project.path("out")), before);
}

#[test]
fn two_runs_give_the_same_bytes() {
    let [first, second] = [(); 2].map(|()| {
        let project = Project::of_tosa("");
        project.run("generate --out out").success();
        read_tree(&project.path("out"))
    });
    assert!(first.len() > 100 && first == second);
}

/// Type-checks `tosa-tables` over the project's generated tables.
#[track_caller]
fn compile_tables(project: &Project) {
    project.run("generate --out out").success();
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "--crate-name=tosa_tables"])
        .args(["--out-dir=target", "--cfg", r#"feature="generate""#, "--deny=warnings"])
        .arg(repository().join("generated/src/lib.rs"))
        .current_dir(project.path("."))
        .env("OUT_DIR", project.path("out"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Whatever `check` accepts, rustc must accept too.
#[test]
fn odd_names_and_expressions_compile() {
    compile_tables(&Project::of_tosa(&read(fixture("odd.case"))));
}

#[test]
fn a_renamed_variant_keeps_its_value_under_its_new_name() {
    let project = Project::of_case("#--- spec/variants.toml\n[variants]\n");
    let operator = read(project.path("spec/ops/math/abs.toml"));
    project.write("spec/ops/math/sign.toml", &operator);
    project.run("generate --out out").success();
    let values = variant_values(&project);

    fs::remove_file(project.path("spec/ops/math/abs.toml")).unwrap();
    project.write("spec/ops/math/magnitude.toml", &format!("formerly = [\"abs\"]\n{operator}"));
    project.write("spec/ops/math/sign.toml", "withdrawn = { reason = \"\", instead = \"cast\" }");
    let catalog = read(project.path("spec/spec.toml"))
        .replace("\ni8 = {", "\nbyte = { formerly = [\"i8\"],")
        .replace("\nint16 = {", "\nshort = { formerly = [\"int16\"],");
    project.write("spec/spec.toml", &catalog);
    compile_tables(&project);
    let renamed = |line: &String| match line.split_once(" = ") {
        Some(("Abs", value)) => format!("Magnitude = {value}"),
        Some(("I8", value)) => format!("Byte = {value}"),
        Some(("Int16", value)) => format!("Short = {value}"),
        _ => line.clone(),
    };
    assert_eq!(variant_values(&project), Vec::from_iter(values.iter().map(renamed)));
    assert!(!read(project.path("out/enums.rs")).contains("deprecated"));
}

/// The lines of `enums.rs` that give a variant its value.
fn variant_values(project: &Project) -> Vec<String> {
    let text = read(project.path("out/enums.rs"));
    let is_value = |line: &&str| {
        line.split_once(" = ").is_some_and(|(_, value)| value.starts_with(char::is_numeric))
    };
    text.lines().filter(is_value).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_variant_keeps_its_value_whatever_comes_or_goes() {
    let project = Project::of_case("#--- spec/variants.toml\n# Kept.\n[variants]\n");
    project.run("generate --out out").success();
    let operator = read(project.path("spec/ops/math/abs.toml"));
    let extension = "[extensions.early]\nprofiles = [\"pro_int\"]\n";
    let mut before = variant_values(&project);
    for (path, text) in
        [("ops/math/ab.toml", &*operator), ("ops/math/aa.toml", &operator), ("a.toml", extension)]
    {
        project.write(&format!("spec/{path}"), text);
        assert!(project.run("generate --out out --check").stderr.contains("variants.toml"));
        project.run("generate --out out").success();
        project.run("generate --out out --check").success();
        let after = variant_values(&project);
        assert_eq!(after.len(), before.len() + 1);
        assert!(before.iter().all(|line| after.contains(line)), "{after:?}");
        before = after;
    }

    fs::remove_file(project.path("spec/ops/math/ab.toml")).unwrap();
    project.write("spec/ops/math/a.toml", &operator);
    project.run("generate --out out").success();
    assert!(variant_values(&project).concat().contains("Abs = 0,Aa = 2,A = 3,"));
    assert!(read(project.path("spec/variants.toml")).starts_with("# Kept.\n"));
}

#[test]
fn a_specification_without_a_record_of_variants_is_not_written_to() {
    let before = read_tree(&Project::of_case("").path("spec"));
    assert_eq!(read_tree(&generated().path("spec")), before);
}
