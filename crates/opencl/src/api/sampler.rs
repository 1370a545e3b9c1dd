//! Samplers.

use std::sync::Arc;

use lanefold_abi::images::{self, Addressing};
use lanefold_device::Argument;
use opencl_sys::*;

use crate::boundary::{Address, Handle, In, Info, List, Object, Result, ensure};
use crate::objects::{Context, SamplerObject, Setting};

pub fn create_sampler(
    context: Arc<Context>,
    is_normalised: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<SamplerObject>> {
    let state = checked(is_normalised, addressing, filter)?;
    Ok(Arc::new(SamplerObject {
        context,
        state,
        properties: Vec::new(),
        handle: Handle::default(),
    }))
}

pub fn create_sampler_with_properties(
    context: Arc<Context>,
    properties: In<cl_sampler_properties>,
) -> Result<Arc<SamplerObject>> {
    let properties = properties.properties();
    let (mut is_normalised, mut addressing, mut filter) =
        (true, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    for (name, value) in super::pairs(&properties, CL_INVALID_VALUE)? {
        match (cl_uint::try_from(name), cl_uint::try_from(value)) {
            (Ok(CL_SAMPLER_NORMALIZED_COORDS), Ok(value @ (CL_FALSE | CL_TRUE))) => {
                is_normalised = value == CL_TRUE
            }
            (Ok(CL_SAMPLER_ADDRESSING_MODE), Ok(value)) => addressing = value,
            (Ok(CL_SAMPLER_FILTER_MODE), Ok(value)) => filter = value,
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    let state = checked(is_normalised, addressing, filter)?;
    Ok(Arc::new(SamplerObject { context, state, properties, handle: Handle::default() }))
}

pub fn get_sampler_info(sampler: Arc<SamplerObject>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => sampler.handle().references().into(),
        CL_SAMPLER_CONTEXT => (&sampler.context).into(),
        CL_SAMPLER_NORMALIZED_COORDS => sampler.state.is_normalised.into(),
        CL_SAMPLER_ADDRESSING_MODE => number(sampler.state.addressing).into(),
        CL_SAMPLER_FILTER_MODE if sampler.state.is_linear => CL_FILTER_LINEAR.into(),
        CL_SAMPLER_FILTER_MODE => CL_FILTER_NEAREST.into(),
        CL_SAMPLER_PROPERTIES => Info::list(&sampler.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// The argument for a `sampler_t`.
pub(super) fn setting(context: &Arc<Context>, handle: Option<Address>) -> Result<Setting> {
    let sampler = SamplerObject::find(handle.unwrap_or_default())?;
    ensure(Arc::ptr_eq(&sampler.context, context), CL_INVALID_SAMPLER)?;
    Ok(Setting::Plain(Argument::Sampler(sampler.state)))
}

fn checked(
    is_normalised: bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<images::Sampler> {
    let addressing =
        images::Sampler::all().map(|it| it.addressing).find(|&it| number(it) == addressing);
    ensure(matches!(filter, CL_FILTER_NEAREST | CL_FILTER_LINEAR), CL_INVALID_VALUE)?;
    let (addressing, is_linear) = (addressing.ok_or(CL_INVALID_VALUE)?, filter == CL_FILTER_LINEAR);
    Ok(images::Sampler { is_normalised, addressing, is_linear })
}

fn number(addressing: Addressing) -> cl_addressing_mode {
    match addressing {
        Addressing::None => CL_ADDRESS_NONE,
        Addressing::ClampToEdge => CL_ADDRESS_CLAMP_TO_EDGE,
        Addressing::Clamp => CL_ADDRESS_CLAMP,
        Addressing::Repeat => CL_ADDRESS_REPEAT,
        Addressing::MirroredRepeat => CL_ADDRESS_MIRRORED_REPEAT,
    }
}
