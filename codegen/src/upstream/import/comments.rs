//! Saves the comments of keys and tables that an import removes, by moving them to the end of the file.

const HEADING: &str = "# These comments stood at something that an import removed.";

/// `new`, followed by the comments of `old` that it lacks.
pub fn with_lost(old: &str, new: String) -> String {
    let mut lost = comments(old);
    for kept in comments(&new) {
        if let Some(index) = lost.iter().position(|comment| *comment == kept) {
            lost.remove(index);
        }
    }
    if lost.is_empty() {
        return new;
    }
    format!("{}\n\n{HEADING}\n{}\n", new.trim_end(), lost.join("\n"))
}

/// `toml` must be well formed.
fn comments(toml: &str) -> Vec<&str> {
    let (mut comments, mut rest) = (Vec::new(), toml);
    while let Some(start) = rest.find(['#', '"', '\'']) {
        rest = &rest[start..];
        let length = if rest.starts_with('#') {
            let line = rest.lines().next().unwrap_or(rest);
            comments.push(line);
            line.len()
        } else {
            string_length(rest.as_bytes())
        };
        rest = &rest[length..];
    }
    comments
}

/// The length of the string that `text` starts with, quotes included.
fn string_length(text: &[u8]) -> usize {
    let quote = text[0];
    let fence = &text[..if text.starts_with(&[quote; 3]) { 3 } else { 1 }];
    let mut index = fence.len();
    while index < text.len() && !text[index..].starts_with(fence) {
        index += if quote == b'"' && text[index] == b'\\' { 2 } else { 1 };
    }
    // A string of several lines may end in quotes of its own.
    let closing = text.iter().skip(index).take_while(|byte| **byte == quote).count();
    text.len().min(index + if fence.len() == 3 { closing } else { 1 })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hash_in_a_string_is_no_comment() {
        let toml = "a = \"\\\" # no\" # one\nb = '#\\' # \"two\nc = \"\"\"\n# no\"\"\"\" # three\nd = \"\"";
        assert_eq!(super::comments(toml), ["# one", "# \"two", "# three"]);
    }
}
