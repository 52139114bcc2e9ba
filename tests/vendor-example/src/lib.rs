//! TOSA as Wren, a made-up integer accelerator, implements it.
//!
//! ```
//! use wren_check::TABLES;
//!
//! assert_eq!(TABLES.allows("add", &["i8"], "1.0,pro_int,wren_narrow"), Ok(true));
//! assert_eq!(TABLES.allows("add", &["fp32"], "all"), Ok(false));
//! ```

mod generated {
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use generated::TABLES;
