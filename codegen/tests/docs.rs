//! The docs stay true to the format.

mod support;

use std::collections::BTreeSet;

use serde_json::Value;
use support::{Project, read, repository};

fn page(name: &str) -> String {
    read(repository().join("docs").join(name))
}

/// Whether `file` has the table that `block` opens, which TOML allows only once.
fn is_declared(block: &str, file: &str) -> bool {
    let header = block.lines().nth(1).unwrap();
    header.starts_with('[') && !header.starts_with("[[") && file.contains(header)
}

/// Each block starts with `# PATH` for a new file, or with `# PATH, at the end`.
#[test]
fn the_toml_in_the_docs_passes_check() {
    for name in ["spec-format.md", "rules.md", "changing-the-spec.md", "devices.md"] {
        let (text, project) = (page(name), Project::of_tosa(""));
        let blocks = Vec::from_iter(text.split("```toml\n").skip(1));
        assert!(!blocks.is_empty(), "{name}");
        for block in blocks {
            let (block, _) = block.split_once("```").unwrap();
            let place = block.lines().next().unwrap().strip_prefix("# ").unwrap();
            match place.strip_suffix(", at the end") {
                // Somebody may have followed the page in this very tree.
                Some(path) if is_declared(block, &read(project.path(path))) => {}
                Some(path) => project.write(path, &(read(project.path(path)) + block)),
                None => project.write(place, block),
            }
            project.run("check").success();
        }
    }
}

#[test]
fn the_schema_is_closed_and_the_reference_has_each_of_its_keys() {
    let schema = Project::of_case("").run("export schema").success();
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let reference = page("spec-format.md") + &page("rewrites.md") + &page("older-models.md");
    let code = reference.split('`').skip(1).step_by(2);
    let words: BTreeSet<&str> =
        code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    for table in schema["definitions"].as_object().unwrap().values().chain([&schema]) {
        for (key, value) in table["properties"].as_object().into_iter().flatten() {
            assert_eq!(table["additionalProperties"], false, "the table of `{key}` is open");
            assert!(value.to_string().contains("\"description\""), "`{key}` has no description");
            assert!(words.contains(&**key), "docs/spec-format.md lacks `{key}`");
        }
    }
}
