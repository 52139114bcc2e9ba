//! Decides, from the names and stack frames in any format, what an operation's layer is and
//! which line of source made it.

use std::fmt;
use std::sync::Arc;

use crate::printable::printable;
use crate::write::mlir::write_string;

/// Where an operation came from. A reader makes one of each name and frame, and joins them with
/// [`or`](Self::or), from the nearest to the operation outwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub layer: Option<Arc<str>>,
    pub source: Option<SourceLine>,
}

/// A line of the program from which a model was exported. Of a stack, it is the innermost frame
/// in the user's own code, or failing that in a library.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    file: Arc<str>,
    line: usize,
    author: Author,
}

/// Whose code a file is. The first tells the user most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Author {
    User,
    /// An installed package, such as a collection of models.
    Package,
    Framework,
    /// The passes that exported and lowered the model.
    Compiler,
}

/// Directories, wherever they are installed or checked out. The first that a path has decides.
const AUTHORS: [(Author, &[&str]); 3] = [
    (
        Author::Compiler,
        &[
            "/executorch/backends/",
            "/executorch/exir/",
            "/torch/_",
            "/torch/export/",
            "/torch/fx/",
            "/torch_mlir/",
            "/torchao/",
        ],
    ),
    (
        Author::Framework,
        &[
            "-packages/torch/",
            "/torch/nn/",
            "/torch/ao/",
            "/tensorflow/python/",
            "/tensorflow/lite/",
            "/keras/src/",
            "/jax/_src/",
        ],
    ),
    (Author::Package, &["/site-packages/", "/dist-packages/", "/lib/python3"]),
];

impl Origin {
    /// A name that a producer gave an operation. ExecuTorch's is JSON, with a stack of its own.
    pub fn name(name: &str) -> Self {
        if !name.starts_with("{\"") && !name.starts_with("{\n") {
            // TensorFlow puts the operation's type, as `Conv2D:`, before its name.
            return if name.ends_with(':') { Self::default() } else { Self::layer(name) };
        }
        #[cfg(feature = "serde")]
        return super::executorch::origin(name);
        #[cfg(not(feature = "serde"))]
        Self::default()
    }

    pub(super) fn layer(name: &str) -> Self {
        Self { layer: (!name.is_empty()).then(|| printable(name).into()), source: None }
    }

    /// Line 0 stands for a whole file, and a name such as `<stdin>` for none.
    pub fn frame(file: &str, line: usize) -> Self {
        if line == 0 || matches!(file, "" | "-") || file.starts_with('<') {
            return Self::default();
        }
        let path = format!("/{}", file.replace('\\', "/"));
        let author = AUTHORS
            .iter()
            .find(|(_, directories)| directories.iter().any(|directory| path.contains(directory)))
            .map_or(Author::User, |(author, _)| *author);
        Self {
            layer: None,
            source: Some(SourceLine { file: printable(file).into(), line, author }),
        }
    }

    /// `outer` fills what is lacking, and its frame wins if it is more the user's own.
    pub fn or(self, outer: Self) -> Self {
        let source = self.source.into_iter().chain(outer.source).min_by_key(|line| line.author);
        Self { layer: self.layer.or(outer.layer), source }
    }

    /// Appends `loc("layer"("file":1:0))`, or as much of that as is known.
    pub fn write_location(&self, out: &mut Vec<u8>) {
        /// Any number of operations may share one long name.
        const LONGEST: usize = 1024;
        let string = |text: &str, out: &mut Vec<u8>| {
            _ = write_string(out, &text.as_bytes()[..text.len().min(LONGEST)]);
        };
        let parts = usize::from(self.layer.is_some()) + usize::from(self.source.is_some());
        out.extend(if parts > 0 { &b"loc"[..] } else { b"" });
        if let Some(layer) = &self.layer {
            out.push(b'(');
            string(layer, out);
        }
        if let Some(SourceLine { file, line, .. }) = &self.source {
            out.push(b'(');
            string(file, out);
            out.extend(format!(":{}:0", *line as u32).bytes());
        }
        out.extend(&b"))"[..parts]);
    }

    pub fn is_known(&self) -> bool {
        self.layer.is_some() || self.source.is_some()
    }
}

impl SourceLine {
    /// The path, as it was where the model was exported.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// From 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub(crate) fn is_users_own(&self) -> bool {
        self.author == Author::User
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
