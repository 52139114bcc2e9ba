//! Checks the forms from before TOSA 1.0.
//!
//! An overlay may take an operator away or change its arguments without knowing of these, and the
//! form then only fails to apply. So a name that is unknown here is a warning or nothing at all.

use crate::diagnostic::Diagnostics;
use crate::model::{Model, OlderForm, OlderSource, OlderValue};
use crate::syntax::{self, CatalogFile, Item, Spanned, Text};

pub fn forms(model: &mut Model, diagnostics: &mut Diagnostics, files: &[CatalogFile]) {
    for mlir in files.iter().map(|file| &file.mlir) {
        model.mlir.older_groups.extend(mlir.older_groups.iter().cloned());
        for (name, written) in &mlir.older {
            let form = form(model, diagnostics, name, written);
            model.mlir.older.retain(|earlier| earlier.name != form.name);
            model.mlir.older.push(form);
        }
    }
}

fn form(
    model: &Model,
    diagnostics: &mut Diagnostics,
    name: &Text,
    written: &syntax::OlderForm,
) -> OlderForm {
    let earlier = &model.mlir.older;
    let like = written.like.as_ref().and_then(|like| {
        super::names::find(diagnostics, "earlier form", like, earlier.iter().map(|it| &it.name))
    });
    let mut form = OlderForm {
        name: name.to_string(),
        operator: written.operator.as_ref().unwrap_or(name).to_string(),
        pads_to: (written.pads_to.as_ref())
            .map(|it| [&it.shape, &it.pad, &it.stride].map(String::clone)),
        ..like.map(|index| earlier[index].clone()).unwrap_or_default()
    };
    if !written.operands.is_empty() {
        form.operands = optional_names(&written.operands);
    }
    if !written.properties.is_empty() {
        form.properties = properties(diagnostics, written);
    }
    for (argument, sizes) in &written.shapes {
        let sizes = sizes.iter().map(|it| size(diagnostics, it));
        form.shapes.push((argument.to_string(), sizes.collect()));
    }
    for (argument, sources) in &written.arguments {
        form.sources.retain(|inherited| inherited.argument != *argument.get_ref());
        form.sources.extend(sources.iter().map(|it| source(diagnostics, argument, it)));
    }
    if let Some(operator) = model.operators.iter().find(|it| it.name == form.operator) {
        let tensors = operator.inputs.iter().chain(&operator.outputs).map(|it| it.name.as_str());
        let known = tensors.chain(operator.attributes.iter().map(|it| it.name.as_str()));
        for argument in written.arguments.keys().chain(written.shapes.keys()) {
            if !known.clone().any(|known| known == argument.get_ref()) {
                diagnostics
                    .warning(argument.span(), format!("{} has no `{argument}`", form.operator))
                    .suggest(argument.get_ref(), known.clone());
            }
        }
    }
    form
}

fn optional_names(names: &[String]) -> Vec<(String, bool)> {
    names.iter().map(|name| (name.trim_end_matches('?').to_owned(), name.ends_with('?'))).collect()
}

fn properties(
    diagnostics: &mut Diagnostics,
    written: &syntax::OlderForm,
) -> Vec<(u32, Vec<(String, bool)>)> {
    let mut layouts = Vec::new();
    for (release, names) in &written.properties {
        let names = optional_names(names);
        match release.get_ref().parse() {
            Ok(number) if names.is_sorted() => layouts.push((number, names)),
            Ok(_) => _ = diagnostics.error(release.span(), "MLIR sorts properties by name"),
            Err(_) => {
                _ = diagnostics.error(release.span(), "expected a release of LLVM, as in `19`")
            }
        }
    }
    layouts.sort();
    layouts
}

fn size(diagnostics: &mut Diagnostics, item: &Spanned<Item>) -> Option<String> {
    match item.get_ref() {
        Item::Text(name) => return Some(name.clone()),
        Item::Int(1) => {}
        _ => _ = diagnostics.error(item.span(), "expected 1, or the name of a size"),
    }
    None
}

fn source(
    diagnostics: &mut Diagnostics,
    argument: &Text,
    written: &syntax::OlderSource,
) -> OlderSource {
    let value = written.value.as_ref().and_then(|item| {
        let integer =
            |it: &Spanned<Item>| if let Item::Int(it) = it.get_ref() { Some(*it) } else { None };
        let value = match item.get_ref() {
            Item::Bool(flag) => Some(OlderValue::Bool(*flag)),
            Item::Text(text) => Some(OlderValue::Text(text.clone())),
            Item::List(items) => {
                items.iter().map(integer).collect::<Option<_>>().map(OlderValue::List)
            }
            _ => integer(item).map(OlderValue::Int),
        };
        if value.is_none() {
            diagnostics.error(item.span(), "expected a boolean, a string, an integer or integers");
        }
        value
    });
    OlderSource {
        argument: argument.to_string(),
        conditions: written
            .conditions
            .iter()
            .map(|(it, is)| (it.to_string(), is.clone()))
            .collect(),
        from: written.from.clone(),
        value,
        ty: written.ty.clone(),
        is_unsigned: written.unsigned,
    }
}
