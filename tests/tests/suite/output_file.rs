//! What `-o` does to the file that it names.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::support::{check, check_command};

/// Both commands write it as it is.
const MODEL: &str = "func.func @main(%x: tensor<4xf32>) {
  %y = tosa.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  return
}
";
const COMMANDS: [&str; 2] = ["infer", "downgrade"];

fn write_to(command: &str, path: &Path) -> crate::support::Run {
    check(&[command, "-", "-o", path.to_str().unwrap()], MODEL)
}

#[test]
fn standard_output_by_name_adds_to_a_log() {
    let directory = tempfile::tempdir().unwrap();
    let [model, log] = ["model.mlir", "log"].map(|name| directory.path().join(name));
    fs::write(&model, MODEL).unwrap();
    fs::write(&log, "earlier\n").unwrap();
    for command in COMMANDS {
        let status = check_command()
            .args([command, model.to_str().unwrap(), "-o", "/dev/stdout"])
            .stdout(File::options().append(true).open(&log).unwrap())
            .status();
        assert!(status.unwrap().success());
    }
    assert_eq!(fs::read_to_string(log).unwrap(), format!("earlier\n{MODEL}{MODEL}"));
}

#[test]
fn a_link_is_followed_and_a_mode_is_kept() {
    let directory = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| directory.path().join(name));
    symlink("file", &link).unwrap();
    assert_eq!(write_to("infer", &link).status, 0);
    assert_eq!(fs::read_to_string(&file).unwrap(), MODEL);
    for command in COMMANDS {
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
        assert_eq!(write_to(command, &link).status, 0);
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), MODEL);
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
}

#[test]
fn a_failure_names_the_file_and_leaves_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("absent/out.mlir");
    let run = write_to("downgrade", &path);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains(&format!("cannot write {}: ", path.display())), "{}", run.stderr);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 0);
}
