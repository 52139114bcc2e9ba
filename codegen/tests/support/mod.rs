//! Runs `tosa-codegen` on a small specification in a temporary directory.

// Each test crate uses its own part of this.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

/// Text by relative path.
pub type Files = BTreeMap<String, String>;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn fixture(name: &str) -> PathBuf {
    repository().join("codegen/tests/fixtures").join(name)
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{:?}: {error}", path.as_ref()))
}

pub fn read_tree(root: &Path) -> Files {
    let paths = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
    paths.filter(|path| path.is_file()).map(|path| (name(&path), read(&path))).collect()
}

/// The files of a case. Each starts at a line `#--- PATH`; what precedes the first is a comment.
pub fn split(case: &str) -> Files {
    let files = case.split("#--- ").skip(1).map(|file| file.split_once('\n').unwrap());
    files.map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
}

/// `fixtures/base` as `spec/`, with the files of `case` added to it or put in place of its own.
pub fn over_base(case: &str) -> Files {
    let base = read_tree(&fixture("base")).into_iter();
    base.map(|(path, text)| (format!("spec/{path}"), text)).chain(split(case)).collect()
}

pub struct Project(TempDir);

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }
}

impl Project {
    pub fn new(files: &Files) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn of_case(case: &str) -> Self {
        Self::new(&over_base(case))
    }

    /// The repository's own specification, with the files of `case`.
    pub fn of_tosa(case: &str) -> Self {
        let files = tosa_spec::FILES.iter();
        let files = files.map(|(path, text)| (format!("spec/{path}"), text.to_string()));
        Self::new(&files.chain(split(case)).collect())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Adds `--overlay` if the project has a directory `overlay`.
    pub fn run(&self, arguments: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tosa-codegen"));
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("NO_COLOR", "1");
        if self.path("overlay").exists() {
            command.args(["--overlay", "overlay"]);
        }
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}
