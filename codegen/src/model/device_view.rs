//! The specification as one device has it, for the exports and for `diff`.

use crate::model::{Device, DeviceId, Devices, Model};

impl Model {
    /// The device that a word of a target names.
    pub fn device_called(&self, word: &str) -> Result<DeviceId, String> {
        let folded = word.trim().to_ascii_lowercase().replace('_', "-");
        let is_it = |id: &DeviceId| {
            self[*id].name == folded || self[*id].other_words().any(|word| *word == folded)
        };
        self.device_ids().find(is_it).ok_or_else(|| {
            let names = Vec::from_iter(self.devices.iter().map(|device| &*device.name));
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            format!("there is no device `{word}`; the specification has {known}")
        })
    }

    /// Keeps one device, with its operators, rows and restrictions. The catalog stays whole.
    pub fn keep_only_device(&mut self, id: DeviceId) {
        let device = self.devices.remove(id.0);
        let mut counted = device.features.clone();
        counted.retain(|id| {
            self[*id].since <= device.version && !self[*id].owners.is_disjoint(&device.features)
        });
        for operator in &mut self.operators {
            operator.legacy.clear();
            operator.rewriting.costs.clear();
            operator.rewriting.rewrites.retain_mut(|rewrite| {
                let is_own = rewrite.devices.contains(&id);
                rewrite.devices = Devices::from([DeviceId(0)]);
                is_own
            });
            operator.examples.clear();
            operator.rows.retain_mut(|row| {
                row.any_of.retain(|way| way.is_subset(&counted));
                let is_lacked = std::mem::take(&mut row.lacked_by).contains(&id);
                row.since <= device.version && !row.any_of.is_empty() && !is_lacked
            });
            operator.restrictions.retain(|restriction| restriction.devices.contains(&id));
            for restriction in &mut operator.restrictions {
                restriction.devices = Devices::from([DeviceId(0)]);
                restriction.examples.iter_mut().for_each(|one| one.target.clone_from(&device.name));
            }
        }
        self.operators.retain(|operator| !operator.rows.is_empty());
        self.devices = vec![Device { like: None, ..device }];
        (self.default_device, self.is_device_view) = (None, true);
    }
}
