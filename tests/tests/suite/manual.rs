//! The commands and excerpts of the README and of `docs/` stay true.

use std::fs;

use crate::support::{check, root};

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The language, the first line and the rest of each fenced block.
fn blocks() -> Vec<[String; 3]> {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut blocks = Vec::new();
    for page in pages.chain([root().join("README.md")]) {
        for block in fs::read_to_string(page).unwrap().split("```").skip(1).step_by(2) {
            let mut parts = block.splitn(3, '\n');
            blocks.push([(); 3].map(|()| parts.next().unwrap_or_default().to_owned()));
        }
    }
    blocks
}

#[test]
fn the_first_command_of_the_readme_passes() {
    let readme = read("README.md");
    let start = "cargo run -q -p tosa-compliance -- ";
    let command = readme.lines().find_map(|line| line.strip_prefix(start)).unwrap();
    assert_eq!(check(&Vec::from_iter(command.split(' ')), "").status, 0);
}

#[test]
fn each_command_prints_what_is_shown() {
    let shown = Vec::from_iter(blocks().into_iter().filter(|[language, ..]| language == "console"));
    assert!(!shown.is_empty());
    for [_, command, output] in shown {
        let folder = tempfile::tempdir().unwrap();
        let words = command.strip_prefix("$ tosa-check ").unwrap().split(' ');
        let words = Vec::from_iter(words.map(|word| match word.strip_prefix("target/") {
            Some(file) => folder.path().join(file).display().to_string(),
            None => word.to_owned(),
        }));
        let run = check(&Vec::from_iter(words.iter().map(String::as_str)), "");
        assert_eq!(run.stdout + &run.stderr, output, "{command}");
    }
}

/// Rows and keys may be added between the lines that are shown.
#[test]
fn each_excerpt_is_in_its_file() {
    let mut count = 0;
    for [_, comment, excerpt] in blocks() {
        if let Some(path) = comment.trim_start_matches(['#', '/']).strip_prefix(" from ") {
            let file = read(path);
            let mut lines = file.lines();
            for line in excerpt.lines() {
                assert!(lines.any(|found| found == line), "{path} lacks `{line}`");
            }
            count += 1;
        }
    }
    assert!(count > 0);
}
