//! The elements and attributes that the reader knows, and access to them that locates its errors.

use std::str::FromStr;

use roxmltree::{Document, Node};

use super::bounds::{LONGEST_NAME, MOST_CHILDREN};
use super::{Fault, Read};

/// Among the attributes: any other, which the element's reader must then account for.
const OTHERS: &str = "*";
/// Among the children: text.
const TEXT: &str = "#";

/// The attributes and the children that an element may have.
fn vocabulary(element: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match element {
        "tosa" => {
            (&[], &["version", "profiles", "profile_extensions", "levels", "operators", "enum"])
        }
        "version" => (&["major", "minor", "patch", "draft"], &[]),
        "profiles" => (&[], &["profile"]),
        "profile" => (&["profile", "name", "status", "description"], &[]),
        "profile_extensions" => (&[], &["profile_extension"]),
        "profile_extension" => (&["name", "status", "description"], &["profile_supported"]),
        "levels" => (&[], &["level"]),
        "level" => (&["name", OTHERS], &[TEXT]),
        "enum" => (&["name", "description", "extension"], &["enumval"]),
        "enumval" => (&["name", "value", "description", "extension"], &[]),
        "operators" => (&[], &["operatorgroup"]),
        "operatorgroup" => (&["name"], &["operator"]),
        "operator" => (&[], &["name", "arguments", "types", "typesupport"]),
        "arguments" => (&[], &["argument"]),
        "argument" => (
            &[
                "category",
                "name",
                "type",
                "shape",
                "tensor-element-type",
                "tensor-element-scale-type",
                "optional",
            ],
            &["description", "levellimit", "rank", "ctc", "ctc_remove"],
        ),
        "levellimit" => (&["value", "limit"], &[]),
        "rank" => (&["min", "max"], &[]),
        "ctc" | "ctc_remove" => (&[], &["op_profile"]),
        "types" => (&[], &["type"]),
        "type" => (&["name"], &[]),
        "typesupport" => {
            (&["mode", "version_added", OTHERS], &["op_profile", "type_set", "type_bind"])
        }
        "op_profile" => (&["name", "and_name", "and_name2"], &[]),
        "type_set" => (&["name", "values"], &[]),
        "type_bind" => (&["type", "set", "same_as", "access_elem_type"], &[]),
        "name" | "description" | "profile_supported" => (&[], &[TEXT]),
        _ => (&[], &[]),
    }
}

#[derive(Clone, Copy)]
pub struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    /// The root, if the whole document keeps to the vocabulary.
    pub fn root(document: &'a Document<'a>) -> Read<Self> {
        let root = Self(document.root_element());
        if root.tag() != "tosa" {
            return Err(root.fault(format!("expected <tosa>, found <{}>", root.tag())));
        }
        for element in root.0.descendants().filter(Node::is_element).map(Self) {
            element.check_attributes()?;
            element.check_children()?;
        }
        Ok(root)
    }

    fn check_attributes(self) -> Read<()> {
        let (known, _) = vocabulary(self.tag());
        match self.other_attributes().next() {
            Some((name, _)) if !known.contains(&OTHERS) => Err(self.unknown("attribute", name)),
            _ => Ok(()),
        }
    }

    fn check_children(self) -> Read<()> {
        let ((_, known), tag) = (vocabulary(self.tag()), self.tag());
        let mut elements = self.0.children().filter(Node::is_element).map(Self);
        if let Some(child) = elements.find(|child| !known.contains(&child.tag())) {
            return Err(child.fault(format!("unknown element <{}> in <{tag}>", child.tag())));
        }
        if let Some(child) = known.iter().find_map(|name| self.children(name).nth(MOST_CHILDREN)) {
            return Err(
                child.fault(format!("<{tag}> may hold {MOST_CHILDREN} of <{}>", child.tag()))
            );
        }
        if !known.contains(&TEXT) && !self.text().is_empty() {
            return Err(self.unknown("text", &self.text()));
        }
        Ok(())
    }

    fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn fault(self, cause: impl Into<String>) -> Fault {
        Fault { position: self.0.range().start, cause: cause.into() }
    }

    pub fn unknown(self, what: &str, value: &str) -> Fault {
        self.fault(format!("unknown {what} `{value}` in <{}>", self.tag()))
    }

    pub fn unknown_type(self, text: &str) -> Fault {
        let Fault { position, cause } = self.unknown("element type", text);
        Fault {
            position,
            cause: cause
                + "; declare it in types.toml, or rename a type there and give it `formerly`",
        }
    }

    /// Fails if something `earlier` had this element's `name`.
    pub fn first<T>(self, name: &str, earlier: Option<T>) -> Read<()> {
        match earlier {
            Some(_) => Err(self.fault(format!("a second <{}> for `{name}`", self.tag()))),
            None => Ok(()),
        }
    }

    pub fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.0.children().filter(move |node| node.has_tag_name(tag)).map(Self)
    }

    /// The children with this tag, of which there must be some.
    pub fn some_children(self, tag: &'a str) -> Read<Vec<Self>> {
        Some(Vec::from_iter(self.children(tag)))
            .filter(|children| !children.is_empty())
            .ok_or_else(|| self.lacks(tag))
    }

    pub fn optional_child(self, tag: &'a str) -> Read<Option<Self>> {
        let mut children = self.children(tag);
        match (children.next(), children.next()) {
            (_, Some(second)) => Err(second.fault(format!("a second <{tag}> in <{}>", self.tag()))),
            (first, None) => Ok(first),
        }
    }

    pub fn child(self, tag: &'a str) -> Read<Self> {
        self.optional_child(tag)?.ok_or_else(|| self.lacks(tag))
    }

    fn lacks(self, tag: &str) -> Fault {
        self.fault(format!("<{}> has no <{tag}>", self.tag()))
    }

    pub fn text(self) -> String {
        let pieces = self.0.children().filter(Node::is_text).filter_map(|node| node.text());
        String::from_iter(pieces).trim().to_owned()
    }

    pub fn optional(self, attribute: &str) -> Option<&'a str> {
        self.0.attribute(attribute)
    }

    pub fn attribute(self, attribute: &str) -> Read<&'a str> {
        self.optional(attribute)
            .ok_or_else(|| self.fault(format!("<{}> has no attribute `{attribute}`", self.tag())))
    }

    /// The names and values of the attributes that the vocabulary does not list.
    pub fn other_attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let (known, _) = vocabulary(self.tag());
        let all = self.0.attributes().map(|attribute| (attribute.name(), attribute.value()));
        all.filter(|(name, _)| !known.contains(name))
    }

    /// A number or a boolean.
    pub fn parsed<T: FromStr>(self, attribute: &str) -> Read<T> {
        let value = self.attribute(attribute)?;
        value.parse().map_err(|_| self.unknown(attribute, value))
    }

    /// `text`, if it is words joined by `separator`. Names become keys and file names.
    pub fn words(self, text: &str, separator: char) -> Read<String> {
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|c| c.is_ascii_alphanumeric());
        let is_name = text.len() <= LONGEST_NAME && text.split(separator).all(is_word);
        is_name.then(|| text.to_owned()).ok_or_else(|| self.unknown("form of name", text))
    }

    pub fn identifier(self, text: &str) -> Read<String> {
        if text.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.unknown("form of name", text));
        }
        self.words(text, '_')
    }

    pub fn name(self) -> Read<String> {
        self.identifier(self.attribute("name")?)
    }
}
