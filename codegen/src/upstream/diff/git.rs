//! Reads the spec directory of a git revision, through the `git` command.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::thread;

use crate::source::{LARGEST_FILE, Sources, is_spec_name};

/// A file of a tree.
struct Blob {
    path: String,
    id: String,
    size: usize,
}

/// Adds `spec/` at `revision` as a layer. `REVISION:DIRECTORY` names another directory.
pub fn add_revision(sources: &mut Sources, revision: &str) -> io::Result<()> {
    let (root, tree) = find_tree(revision)?;
    let listing = git(&["ls-tree", "--full-tree", "-r", "-l", "-z", &tree], "")?;
    let listing = String::from_utf8_lossy(&listing);
    let blobs: Vec<Blob> = listing.split('\0').filter_map(blob).filter(is_spec_file).collect();
    let fault =
        |blob: &Blob, cause: &str| io::Error::other(format!("{root}/{}: {cause}", blob.path));
    if let Some(blob) = blobs.iter().find(|blob| blob.size as u64 > LARGEST_FILE) {
        return Err(fault(blob, &format!("larger than the limit of {} MiB", LARGEST_FILE >> 20)));
    }

    // With an empty format, each file comes as a line break, its bytes and another line break.
    let ids: String = blobs.iter().map(|blob| format!("{}\n", blob.id)).collect();
    let contents = git(&["cat-file", "--batch="], &ids)?;
    let (mut files, mut rest) = (Vec::new(), &contents[..]);
    for blob in &blobs {
        let Some(([b'\n', bytes @ .., b'\n'], after)) = rest.split_at_checked(blob.size + 2) else {
            return Err(fault(blob, "git does not have this file"));
        };
        let text = str::from_utf8(bytes).map_err(|_| fault(blob, "not UTF-8 text"))?;
        files.push((blob.path.clone(), text.to_owned()));
        rest = after;
    }
    sources.add(&root, files);
    Ok(())
}

/// The tree's name in messages, and its id.
fn find_tree(revision: &str) -> io::Result<(String, String)> {
    let is_nothing = |why: &str| {
        io::Error::other(format!("`{revision}` is no directory, file or git revision{why}"))
    };
    let resolve = |name: &str| {
        let id = git(&["rev-parse", "--verify", "--quiet", "--end-of-options", name], "")?;
        io::Result::Ok(String::from_utf8_lossy(&id).trim().to_owned())
    };
    if revision.is_empty() || revision.starts_with(['-', '^']) {
        return Err(is_nothing(""));
    }
    let id = resolve(revision).map_err(|error| match error.to_string() {
        why if why.is_empty() => is_nothing(""),
        why => is_nothing(&format!(" ({why})")),
    })?;
    if git(&["cat-file", "-t", &id], "")? == b"tree\n" && revision.contains(':') {
        return Ok((revision.to_owned(), id));
    }
    // Beside the current directory, as `--spec` looks, and then at the top of the repository.
    let tree = resolve(&format!("{id}:./spec")).or_else(|_| resolve(&format!("{id}:spec")));
    let tree =
        tree.map_err(|_| io::Error::other(format!("the revision `{revision}` has no spec/")))?;
    Ok((format!("{revision}:spec"), tree))
}

/// Takes apart `MODE blob ID SIZE\tPATH`.
fn blob(entry: &str) -> Option<Blob> {
    let (details, path) = entry.split_once('\t')?;
    let [_, "blob", id, size] = Vec::from_iter(details.split_whitespace())[..] else { return None };
    Some(Blob { path: path.to_owned(), id: id.to_owned(), size: size.parse().ok()? })
}

fn is_spec_file(blob: &Blob) -> bool {
    blob.path.ends_with(".toml") && blob.path.split('/').all(is_spec_name)
}

/// The output of `git`. If it fails, the error is the first line that it said.
fn git(arguments: &[&str], input: &str) -> io::Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().map_err(|error| io::Error::other(format!("cannot run git: {error}")))?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        // git answers as it reads, so one thread doing both could fill the pipes and wait forever.
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(said.lines().next().unwrap_or_default().to_owned()))
}
