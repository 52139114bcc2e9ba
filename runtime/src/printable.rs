//! Text from a file must not steer a terminal or fill it.

pub fn make_printable(text: &mut String) {
    const LONGEST: usize = 1000;
    if let Some((cut, _)) = text.char_indices().nth(LONGEST).filter(|_| text.len() > LONGEST) {
        *text = format!("{}...", &text[..cut]);
    }
    let is_hidden =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if text.contains(is_hidden) {
        *text = text
            .chars()
            .map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() })
            .collect();
    }
}

pub fn printable(text: impl Into<String>) -> String {
    let mut text = text.into();
    make_printable(&mut text);
    text
}
