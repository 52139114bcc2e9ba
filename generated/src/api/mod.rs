//! The questions that a caller asks, with the crate's enums or, in [`any`], by name.

pub mod answer;
pub mod any;
pub mod element;
pub mod features;
mod infer;
pub mod operator;
mod outputs;
mod question;
pub mod target;
