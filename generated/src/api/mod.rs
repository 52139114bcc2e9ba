//! The questions that a caller asks, with the crate's enums or, in [`any`], by name.

pub mod any;
pub mod element;
pub mod features;
pub mod operator;
pub mod target;
