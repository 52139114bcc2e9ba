//! Reading names as people write them, and what every generated enum has.

use core::fmt;

const LONGEST_WORD: usize = 40;

/// Text that names no operator, type, target or other item of the specification.
///
/// ```
/// let error = "1.0,pro_int,int61".parse::<tosa_tables::Target>().unwrap_err();
/// assert_eq!(error.word(), "int61");
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ParseError {
    problem: Problem,
    word: [u8; LONGEST_WORD],
    length: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Problem {
    Unknown(&'static str),
    Second(&'static str),
    NoProfile,
    NotOfDevice,
}

impl ParseError {
    pub(crate) fn new(problem: Problem, text: &str) -> Self {
        let mut length = text.len().min(LONGEST_WORD);
        while !text.is_char_boundary(length) {
            length -= 1;
        }
        let mut word = [0; LONGEST_WORD];
        word[..length].copy_from_slice(&text.as_bytes()[..length]);
        Self { problem, word, length: length as u8 }
    }

    /// The word at fault, cut to 40 bytes. It is empty when something was left out.
    pub fn word(&self) -> &str {
        str::from_utf8(&self.word[..usize::from(self.length)]).unwrap_or_default()
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = self.word().escape_debug();
        match self.problem {
            Problem::Unknown(what) => write!(f, "unknown {what} `{word}`"),
            Problem::Second(what) => write!(f, "`{word}` is a second {what}; a target has one"),
            Problem::NotOfDevice => {
                write!(f, "the device has no `{word}`; a device is a whole target")
            }
            Problem::NoProfile => {
                f.write_str("the target names no profile; add one, or `all` for everything")
            }
        }
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParseError({self})")
    }
}

impl core::error::Error for ParseError {}

/// Whether `text` is `name`, in any letter case, with `-` for `_` and with or without the prefix
/// or suffix that the specification, MLIR or ExecuTorch gives it.
pub(crate) fn spells(text: &str, name: &str) -> bool {
    let bare = ["ext_", "tosa.", "tosa_"].iter().find_map(|prefix| strip_prefix(text, prefix));
    if name.contains('.') {
        return is_version(bare.unwrap_or(text), name, strip_prefix(text, "tosa_").is_some());
    }
    strip_prefix(bare.unwrap_or(text), name).is_some_and(|rest| rest.is_empty() || rest == "_t")
}

fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let fold = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.bytes().map(fold).eq(prefix.bytes().map(fold)).then_some(rest)
}

/// Versions compare by their numbers, and may have a patch number or a draft mark, as `1.00.2` and
/// `1.1.draft` do. ExecuTorch also takes `TOSA-1` for 1.0.
fn is_version(text: &str, name: &str, may_lack_minor: bool) -> bool {
    let number = |part: &str| part.parse::<u64>().ok();
    let mut parts = text.split(['.', '-']);
    let given = [parts.next(), parts.next().or(may_lack_minor.then_some("0"))];
    given.into_iter().map(|part| number(part?)).eq(name.split('.').map(number))
        && parts.all(|part| part.eq_ignore_ascii_case("draft") || number(part).is_some())
}

pub(crate) fn parse<T: Copy>(
    text: &str,
    what: &'static str,
    names: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, ParseError> {
    let text = text.trim();
    let exact = names.clone().find(|(name, _)| name.eq_ignore_ascii_case(text));
    // The longest name wins: `tosa.matmul_t` is not `matmul` with a type's suffix.
    let spelt = names.filter(|(name, _)| spells(text, name));
    let found = exact.or_else(|| spelt.max_by_key(|(name, _)| name.len())).map(|(_, item)| item);
    found.ok_or_else(|| ParseError::new(Problem::Unknown(what), text))
}

/// Gives a generated enum `FromStr` and `Display` from its `ALL`, `name` and `FORMER_NAMES`.
macro_rules! parse_and_display {
    ($name:ident, $what:literal) => {
        impl core::str::FromStr for $name {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let names = Self::ALL.iter().map(|item| (item.name(), *item));
                $crate::names::parse(text, $what, names.chain(Self::FORMER_NAMES.iter().copied()))
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use parse_and_display;

/// Gives a generated enum the inverse of its `BY_ID`. Ids follow the specification's order, and
/// move when it grows; values do not.
macro_rules! ids {
    ($name:ident) => {
        impl $name {
            #[inline]
            pub(crate) const fn index(self) -> usize {
                const COUNT: usize = match $name::ALL {
                    [.., last] => *last as usize + 1,
                    [] => 0,
                };
                const IDS: &[u16; COUNT] = &{
                    let (mut ids, mut id) = ([0; COUNT], 0);
                    while id < $name::BY_ID.len() {
                        ids[$name::BY_ID[id] as usize] = id as u16;
                        id += 1;
                    }
                    ids
                };
                IDS[self as usize] as usize
            }
        }
    };
}
pub(crate) use ids;
