//! Files are written whole or not at all, through links, and with their modes.

#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use tosa_codegen::output::write_file;

use crate::toy::Toy;

fn put(path: &Path, text: &str) -> io::Result<()> {
    write_file(path, |out| out.write_all(text.as_bytes()))
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_link_is_followed_even_to_nothing() {
    let toy = Toy::new();
    symlink("second", toy.path("first")).unwrap();
    symlink("old/end", toy.path("second")).unwrap();
    for text in ["made", "replaced"] {
        put(&toy.path("first"), text).unwrap();
        assert_eq!(toy.read("old/end"), text);
        assert!(toy.path("first").is_symlink() && toy.path("second").is_symlink());
    }
    symlink("circle", toy.path("circle")).unwrap();
    assert!(put(&toy.path("circle"), "").unwrap_err().to_string().contains("circle: too many"));
}

#[test]
fn a_mode_is_kept_and_never_wider() {
    let toy = Toy::new();
    let path = toy.path("private/file");
    toy.write("private/file", "old");
    for kept in [0o600, 0o664, 0o400] {
        fs::set_permissions(&path, Permissions::from_mode(kept)).unwrap();
        let look = |_: &mut dyn Write| {
            let entries = fs::read_dir(toy.path("private"))?;
            let excess = entries.map(|entry| mode(&entry.unwrap().path()) & !kept);
            assert_eq!(Vec::from_iter(excess), [0, 0]);
            Ok(())
        };
        write_file(&path, look).unwrap();
        assert_eq!(mode(&path), kept);
    }
}

#[test]
fn a_writer_that_fails_leaves_the_old_file_alone() {
    let toy = Toy::new();
    let fail = |out: &mut dyn Write| out.write_all(&[0; 1 << 17]).and(Err(io::Error::other("no")));
    write_file(&toy.path("new/spec.toml"), fail).unwrap_err();
    assert_eq!(toy.files("new"), toy.files("old"));
}

#[test]
fn an_open_log_is_appended_to() {
    let toy = Toy::new();
    toy.write("log", "before ");
    let mut log = File::options().append(true).open(toy.path("log")).unwrap();
    put(Path::new(&format!("/dev/fd/{}", log.as_raw_fd())), "ours ").unwrap();
    log.write_all(b"after").unwrap();
    assert_eq!(toy.read("log"), "before ours after");
}

#[test]
fn an_import_that_fails_midway_changes_nothing() {
    let toy = Toy::new();
    // `smear` changes, `blend` goes, and `mix` is new, before the last group proves to be a file.
    toy.edit("new.xml", "BLEND", "MIX")
        .edit("new.xml", r#"name="filter""#, r#"name="extra""#)
        .edit("new.xml", r#"in_t="fp32_t""#, r#"in_t="fp16_t""#)
        .edit("new.xml", "BUNDLE", "GROUP")
        .edit("new.xml", r#"name="flow""#, r#"name="zone""#)
        .write("new/ops/zone", "in the way");
    let before = toy.files("new");
    toy.assert_refused("import new.xml --spec new", "new/ops/zone/group.toml");
    assert_eq!(toy.files("new"), before);
    assert!(!toy.path("new/ops/extra").exists());

    fs::remove_file(toy.path("new/ops/zone")).unwrap();
    toy.run("import new.xml --spec new");
    toy.assert_same("new new.xml");
}

#[test]
fn a_generate_that_fails_midway_changes_nothing() {
    let toy = Toy::new();
    toy.run("generate --spec new --out fresh");
    toy.write("out/catalog.rs", toy.read("fresh/catalog.rs") + "// Stale.\n");
    toy.write("out/tables.rs/in-the-way", "");
    let before = toy.files("out");
    toy.assert_refused("generate --spec new --out out", "out/tables.rs");
    assert_eq!(toy.files("out"), before);
    assert!(!toy.path("out/ops").exists());
}
