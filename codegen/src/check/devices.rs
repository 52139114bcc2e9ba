//! Checks `[devices]`.

use super::SpecChecker;
use super::load::Files;
use super::names::{Namespace, Style, find, loosely, refuse_reserved, vet};
use crate::model::{Configuration, Device, DeviceId, Devices, Features, VersionId};
use crate::syntax::{self, Text};

/// What the bit sets of `tosa-tables` can hold.
const MOST_DEVICES: usize = 32;

pub fn check(checker: &mut SpecChecker, files: &Files) {
    let (mut words, mut of_overlays) = (Namespace::default(), Vec::new());
    for (name, written) in files.catalogs.iter().flat_map(|file| &file.devices) {
        if checker.model.devices.len() == MOST_DEVICES {
            let message = format!("there is no room for a device after the first {MOST_DEVICES}");
            checker.diagnostics.error(name.span(), message);
            break;
        }
        let is_of_overlay = name.span().start >= checker.overlay_start;
        let others = written.aliases.iter().chain(written.configurations.keys());
        for word in [name].into_iter().chain(others) {
            vet(&mut checker.diagnostics, "a device", word, Style::Id);
            refuse_reserved(&mut checker.diagnostics, "a device", word, &["all"]);
            words.claim(&mut checker.diagnostics, word);
            // A device of the base gives way to an overlay that has the word for something else.
            if is_of_overlay {
                refuse_target_word(checker, word);
            }
        }
        of_overlays.extend(is_of_overlay.then_some(DeviceId(checker.model.devices.len())));
        let device = device(checker, name, written);
        checker.model.devices.push(device);
    }
    if let [only] = of_overlays[..] {
        checker.model.default_device = Some(only);
    }
}

fn refuse_target_word(checker: &mut SpecChecker, word: &Text) {
    let model = &checker.model;
    let features = model.features.iter().map(|feature| &feature.name);
    let mut taken = features
        .chain(model.aliases.iter().map(|(name, _)| name))
        .chain(model.levels.iter().map(|level| &level.name));
    if taken.any(|name| loosely(name) == loosely(&word.get_ref().replace('-', "_"))) {
        checker.diagnostics.error(word.span(), format!("`{word}` has another meaning in a target"));
    }
}

fn device(checker: &mut SpecChecker, name: &Text, written: &syntax::Device) -> Device {
    let like = written.like.as_ref().and_then(|name| device_id(checker, name));
    let configurations = written.configurations.iter().map(|(name, one)| Configuration {
        name: name.to_string(),
        product: one.product,
        macs: one.macs,
    });
    let mut device = Device {
        name: name.to_string(),
        summary: written.summary.clone(),
        aliases: written.aliases.iter().map(Text::to_string).collect(),
        configurations: configurations.collect(),
        like,
        returns_inputs: (written.returns_inputs)
            .unwrap_or(like.is_none_or(|id| checker.model[id].returns_inputs)),
        ..like.map(|id| checker.model[id].clone()).unwrap_or_default()
    };
    match &written.target {
        Some(target) => device_target(checker, &mut device, target),
        None if written.like.is_some() => {}
        None => {
            checker
                .diagnostics
                .error(name.span(), format!("the device `{name}` needs a `target` or a `like`"));
        }
    }
    for (limit, value) in &written.limits {
        vet(&mut checker.diagnostics, "a limit", limit, Style::Upper);
        if checker.model.limits.contains(limit.get_ref()) {
            checker
                .diagnostics
                .error(limit.span(), format!("`{limit}` is a limit of the levels"))
                .help("declare a level that has this value, and name it in the device's `target`");
        }
        device.limits.insert(limit.to_string(), *value.get_ref());
    }
    device
}

fn device_target(checker: &mut SpecChecker, device: &mut Device, target: &Text) {
    let (mut versions, mut levels, mut features) = (Vec::new(), Vec::new(), Features::new());
    for word in target.get_ref().split(',').map(str::trim) {
        let model = &checker.model;
        if let Some(index) = model.versions.iter().position(|version| version.name == word) {
            versions.push(VersionId(index));
        } else if let Some(index) = model.levels.iter().position(|level| level.name == word) {
            levels.push(index);
        } else {
            features.extend(checker.feature(&Text::new(target.span(), word.to_owned())));
        }
    }
    let has_profile = features.iter().any(|id| checker.model[*id].is_profile);
    let (&[version], 0..=1, true) = (&versions[..], levels.len(), has_profile) else {
        let message = "a device's target has one version, a profile or more, and at most one level";
        checker.diagnostics.error(target.span(), message);
        return;
    };
    (device.version, device.level, device.features) =
        (version, levels.pop().unwrap_or(0), features);
}

fn device_id(checker: &mut SpecChecker, name: &Text) -> Option<DeviceId> {
    let names = checker.model.devices.iter().map(|device| &device.name);
    find(&mut checker.diagnostics, "device", name, names).map(DeviceId)
}

/// The devices of these names, and those that are like them.
pub fn family(checker: &mut SpecChecker, names: &[Text]) -> Devices {
    let mut family: Devices = names.iter().filter_map(|name| device_id(checker, name)).collect();
    for id in checker.model.device_ids() {
        if checker.model[id].like.is_some_and(|like| family.contains(&like)) {
            family.insert(id);
        }
    }
    family
}
