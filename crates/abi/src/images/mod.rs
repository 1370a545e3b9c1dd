//! What describes an image or a sampler.

mod format;
mod sampler;
mod shape;

pub use format::{ChannelOrder, ChannelType, Component, Format};
pub use sampler::{Addressing, MEANINGFUL_BITS, Sampler};
pub use shape::{Access, Shape};

/// What is compiled in of a launch's images and samplers, each in the order of the parameters.
/// Where the lists end early, the defaults stand in.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Bindings {
    /// The format of each image.
    pub formats: Vec<Format>,
    /// Each sampler.
    pub samplers: Vec<Sampler>,
}
