//! Reads the versions, profiles, extensions, levels and enums.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::bounds::MOST_PROFILES;
use super::{Element, Read, Types};
use crate::upstream::common::{CommonSpec, EnumValue, Extension, Version};

pub fn read(root: Element<'_>, types: &Types) -> Read<CommonSpec> {
    let mut spec = CommonSpec { versions: versions(root)?, ..CommonSpec::default() };
    for element in root.child("profiles")?.some_children("profile")? {
        let name = feature_name(element, element.attribute("name")?, types)?;
        element.first(&name, spec.profiles.iter().find(|known| **known == name))?;
        if spec.profiles.len() == MOST_PROFILES {
            return Err(element.fault(format!("the file may have {MOST_PROFILES} profiles")));
        }
        spec.profiles.push(name);
    }
    for element in root.child("profile_extensions")?.children("profile_extension") {
        let name = feature_name(element, element.attribute("name")?, types)?;
        let extension = extension(element, &spec, types)?;
        element.first(&name, spec.extensions.insert(name.clone(), extension))?;
    }
    for element in root.child("levels")?.some_children("level")? {
        let name = element.words(&element.attribute("name")?.to_lowercase(), '_')?;
        let limits = level(element, &spec)?;
        element.first(&name, spec.levels.insert(name.clone(), limits))?;
    }
    for element in root.children("enum") {
        let name = element.name()?;
        let name = name.strip_suffix("_t").unwrap_or(&name);
        let values = enum_values(element, &spec, types)?;
        element.first(name, spec.enums.insert(name.to_owned(), values))?;
    }
    Ok(spec)
}

/// The file's own version, and the earlier ones that its rows name.
fn versions(root: Element<'_>) -> Read<BTreeMap<Version, bool>> {
    let element = root.child("version")?;
    let own = Version { major: element.parsed("major")?, minor: element.parsed("minor")? };
    let mut versions = BTreeMap::from([(own, element.parsed("draft")?)]);
    let groups = root.child("operators")?.children("operatorgroup");
    let operators = groups.flat_map(|group| group.children("operator"));
    for support in operators.flat_map(|operator| operator.children("typesupport")) {
        let since = version_added(support)?;
        if since > own {
            return Err(
                support.fault(format!("these rows are of {since}, but the file is of {own}"))
            );
        }
        versions.entry(since).or_insert(false);
    }
    Ok(versions)
}

pub fn version_added(support: Element<'_>) -> Read<Version> {
    let text = support.attribute("version_added")?;
    Version::parse(text).ok_or_else(|| support.unknown("version", text))
}

/// `PRO-INT` is `pro_int`, and `EXT-MX-COMMON` is `mx_common`.
fn feature_name(element: Element<'_>, text: &str, types: &Types) -> Read<String> {
    let text = element.words(text, '-')?;
    let name = text.strip_prefix("EXT-").unwrap_or(&text).to_lowercase().replace('-', "_");
    element.identifier(types.renames.features.present(&name))
}

/// A profile or an extension that the file declares.
pub fn feature(element: Element<'_>, text: &str, spec: &CommonSpec, types: &Types) -> Read<String> {
    Some(feature_name(element, text, types)?)
        .filter(|name| is_feature(name, spec))
        .ok_or_else(|| element.unknown("profile or extension", text))
}

pub fn is_feature(name: &String, spec: &CommonSpec) -> bool {
    spec.profiles.contains(name) || spec.extensions.contains_key(name)
}

fn extension(element: Element<'_>, spec: &CommonSpec, types: &Types) -> Read<Extension> {
    let profile = |owner: Element<'_>| {
        Some(feature_name(owner, &owner.text(), types)?)
            .filter(|name| spec.profiles.contains(name))
            .ok_or_else(|| owner.unknown("profile", &owner.text()))
    };
    let owners = element.some_children("profile_supported")?;
    Ok(Extension {
        profiles: owners.into_iter().map(profile).collect::<Read<_>>()?,
        experimental: match element.attribute("status")? {
            "Complete" => false,
            "Experimental" => true,
            other => return Err(element.unknown("status", other)),
        },
    })
}

fn level(element: Element<'_>, spec: &CommonSpec) -> Read<IndexMap<String, i64>> {
    let mut limits = IndexMap::new();
    for (name, _) in element.other_attributes() {
        if !name.starts_with("max_") {
            return Err(element.unknown("attribute", name));
        }
        limits.insert(element.identifier(&name.to_uppercase())?, element.parsed(name)?);
    }
    let is_alike = |other: &IndexMap<String, i64>| {
        other.len() == limits.len() && other.keys().all(|name| limits.contains_key(name))
    };
    if !spec.levels.values().take(1).all(is_alike) {
        return Err(element.fault("this level does not give the same limits as the first"));
    }
    Ok(limits)
}

fn enum_values(
    element: Element<'_>,
    spec: &CommonSpec,
    types: &Types,
) -> Read<IndexMap<String, EnumValue>> {
    let mut values = IndexMap::new();
    for value in element.some_children("enumval")? {
        let needs = match (value.optional("extension"), element.optional("extension")) {
            (Some(own), Some(shared)) if own != shared => {
                return Err(value.fault("this value and its enum need different extensions"));
            }
            (own, shared) => {
                own.or(shared).map(|text| feature(value, text, spec, types)).transpose()?
            }
        };
        let (name, number) = (value.name()?, value.parsed("value")?);
        value.first(
            &name,
            values.insert(name.clone(), EnumValue { number, needs, is_corrected: false }),
        )?;
    }
    Ok(values)
}
