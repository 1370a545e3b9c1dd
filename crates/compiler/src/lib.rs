//! From source to artefact: the front end and one pipeline for each target. Internal to lanefold:
//! this interface may change in any release.

#![forbid(unsafe_code)]

mod amd;
mod bulk;
mod cache;
mod clang;
mod conversions;
pub mod cpu;
pub mod cxx;
mod encoding;
mod error;
pub mod explain;
pub mod gpu;
mod hip;
mod includes;
pub mod installation;
mod ir;
mod job;
mod language;
mod libclc;
mod library;
mod names;
mod nvidia;
mod options;
mod source;
mod spirv;
mod sub_groups;
mod surroundings;
mod target;
mod tools;
mod undefined;

pub use cache::Cache;
pub use error::Error;
pub use includes::Includes;
pub use job::{Emit, Job, Log, Progress};
pub use lanefold_abi::InitialValue;
pub use lanefold_passes::Pass;
pub use language::Language;
pub use options::Options;
pub use source::Source;
pub use target::{Target, TargetId};
