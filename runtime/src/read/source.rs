//! The bytes of one model, which may be a chunk of a file.

use super::{Format, mlir};
use crate::limits::Share;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bytes: &'a [u8],
    /// The number, in its file, of the line that it starts on.
    pub first_line: usize,
    pub share: Share,
}

impl<'a> Source<'a> {
    pub fn whole(bytes: &'a [u8]) -> Self {
        Self { bytes, first_line: 1, share: Share::WHOLE }
    }

    /// The models of a file in which `// -----` parts them. Chunks of only comments are none.
    pub fn split(bytes: &'a [u8]) -> Vec<Self> {
        if Format::of(bytes) != Format::Text {
            return vec![Self::whole(bytes)];
        }
        let mut chunks = Vec::new();
        let (mut start, mut first_line) = (0, 1);
        // MLIR heads each dump of a pass with `// -----//`. A longer rule is only a comment.
        let is_marker = |at: &usize| {
            let rest = &bytes[at + MARKER.len()..];
            rest.starts_with(b"//")
                || rest
                    .iter()
                    .find(|byte| !b" \t\r".contains(byte))
                    .is_none_or(|byte| *byte == b'\n')
        };
        let markers = memchr::memmem::find_iter(bytes, MARKER).filter(is_marker);
        for end in markers.chain([bytes.len()]) {
            if !mlir::is_blank(&bytes[start..end]) {
                chunks.push(Self {
                    bytes: &bytes[start..end],
                    first_line,
                    share: Share::new(end - start, bytes.len()),
                });
            }
            first_line += memchr::memchr_iter(b'\n', &bytes[start..end]).count();
            start = end;
        }
        if chunks.is_empty() { vec![Self::whole(bytes)] } else { chunks }
    }
}

const MARKER: &[u8] = b"// -----";
