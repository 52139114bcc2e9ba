//! Translates the XML's arithmetic into the rule language.

use crate::language::Expression;
/// An expression is a sum or product of terms, each a number, a name, or a function of a name.
pub enum Translated {
    Known(Expression),
    /// It takes the rank of a shape that no input has.
    Inexpressible,
}

/// `None` if `text` has an unknown form. `input_with` finds the input that has a named shape.
pub fn translate<'a>(
    text: &str,
    input_with: impl Fn(&str) -> Option<&'a str>,
) -> Option<Translated> {
    const SIGNS: [char; 5] = ['+', '-', '*', '/', '%'];
    let (mut translated, mut depth) = (String::new(), 0usize);
    let mut signs = text.matches(SIGNS);
    let mut is_expressible = true;
    for operand in text.split(SIGNS) {
        let (opened, term, closed) = parenthesized(operand);
        depth = (depth + opened).checked_sub(closed)?;
        let term = match call(term) {
            None => word(term)?.to_owned(),
            Some(("rank", shape)) => {
                let input = input_with(word(shape)?);
                is_expressible &= input.is_some();
                format!("rank({})", input.unwrap_or(shape))
            }
            Some(_) => format!("len({})", list_measured(term)?),
        };
        let sign = signs.next().unwrap_or_default();
        translated += &format!("{}{term}{} {sign} ", "(".repeat(opened), ")".repeat(closed));
    }
    let known = Translated::Known(translated.into());
    (depth == 0).then_some(if is_expressible { known } else { Translated::Inexpressible })
}

/// Whether `text` is just a rank, which the XML also writes as the length of a named shape.
pub fn is_rank(text: &str, is_shape: impl Fn(&str) -> bool) -> bool {
    match call(text.trim()) {
        Some(("rank", name)) => word(name).is_some(),
        Some(("length", name)) => is_shape(name),
        _ => false,
    }
}

/// `text` without space around it, if it is a name or a number.
pub fn word(text: &str) -> Option<&str> {
    let is_word_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    Some(text.trim()).filter(|word| !word.is_empty() && word.chars().all(is_word_part))
}

/// The term, between the counts of the parentheses that group it with its neighbours.
fn parenthesized(operand: &str) -> (usize, &str, usize) {
    let term = operand.trim_start_matches(['(', ' ']);
    let opened = operand[..operand.len() - term.len()].matches('(').count();
    let calls = term.matches('(').count();
    let end = term.match_indices(')').nth(calls).map_or(term.len(), |(index, _)| index);
    match term[end..].trim_matches([')', ' ']) {
        "" => (opened, term[..end].trim(), term[end..].matches(')').count()),
        _ => (opened, term, 0),
    }
}

fn call(term: &str) -> Option<(&str, &str)> {
    let (function, argument) = term.strip_suffix(')')?.split_once('(')?;
    Some((function.trim(), argument.trim()))
}

/// The `x` of `length(x)`, `tensor_list_shape(x)` or `length(tensor_list_shape(x))`.
fn list_measured(mut term: &str) -> Option<&str> {
    for wrapper in ["length", "tensor_list_shape"] {
        term = call(term).filter(|(function, _)| *function == wrapper).map_or(term, |(_, x)| x);
    }
    word(term)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(text: &str) -> Option<String> {
        translate(text, |shape| (shape == "shape1").then_some("x")).map(|result| match result {
            Translated::Known(expression) => expression.to_string(),
            Translated::Inexpressible => "?".to_owned(),
        })
    }

    #[test]
    fn known_forms_are_respelled() {
        for (xml, ours) in [
            ("W/2+1", "W / 2 + 1"),
            ("( H+ 1 )*(2*rank(shape1))", "(H + 1) * (2 * rank(x))"),
            ("length(tensor_list_shape(xs))", "len(xs)"),
            ("tensor_list_shape(xs)", "len(xs)"),
            ("rank(shape2)", "?"),
        ] {
            assert_eq!(translated(xml).as_deref(), Some(ours));
        }
    }

    #[test]
    fn other_forms_are_refused() {
        for xml in ["", "H W", "H +", "(H", "H)", "H) + (W", "ceil(H)", "H ^ 2", "(H)W", "rank()"] {
            assert_eq!(translated(xml), None, "{xml}");
        }
    }
}
