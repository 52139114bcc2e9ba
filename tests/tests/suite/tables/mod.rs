//! The typed interface of `tosa-tables`.

mod agreement;
mod describe;
mod names;
mod operations;
mod oracle;
mod rows;
