//! The typed interface of `tosa-tables`.

mod names;
mod oracle;
mod rows;
