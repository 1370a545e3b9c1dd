//! A sampler object.

use std::sync::Arc;

use lanefold_abi::images;
use opencl_sys::{CL_INVALID_SAMPLER, cl_sampler_properties};

use super::Context;
use crate::boundary::{Handle, object};

pub struct SamplerObject {
    pub context: Arc<Context>,
    pub state: images::Sampler,
    /// As the host program listed them.
    pub properties: Vec<cl_sampler_properties>,
    pub handle: Handle,
}

object!(SamplerObject, CL_INVALID_SAMPLER);
