//! The platform.

use std::sync::Arc;

use opencl_sys::*;

use crate::boundary::{Address, Info, Object, Out, Result, ensure};
use crate::objects::Platform;
use crate::objects::device::{self, PLATFORM, VERSION};

pub const NAME: &str = "lanefold";
pub const PROFILE: &str = "FULL_PROFILE";
pub const API_VERSION: cl_version = make_version(3, 0, 0);

pub fn get_platform_ids(
    room: cl_uint,
    platforms: Out<cl_platform_id>,
    count: Out<cl_uint>,
) -> Result {
    list_one(&*PLATFORM, room, platforms, count)
}

pub fn get_platform_info(platform: Address, name: cl_platform_info) -> Result<Info> {
    check(platform)?;
    Ok(match name {
        CL_PLATFORM_PROFILE => PROFILE.into(),
        CL_PLATFORM_VERSION => version().into(),
        CL_PLATFORM_NUMERIC_VERSION => API_VERSION.into(),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => NAME.into(),
        CL_PLATFORM_EXTENSIONS => extensions(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => extensions_with_versions(),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 1u64.into(),
        CL_PLATFORM_ICD_SUFFIX_KHR => "LANEFOLD".into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn unload_compiler() -> Result {
    Ok(())
}

pub fn unload_platform_compiler(_: Arc<Platform>) -> Result {
    Ok(())
}

/// Null stands for the only platform.
pub(super) fn check(platform: Address) -> Result {
    if platform.is_null() { Ok(()) } else { Platform::find(platform).map(drop) }
}

pub(super) fn version() -> String {
    format!("OpenCL 3.0 {NAME} {VERSION}")
}

pub(super) fn extensions() -> Info {
    device::extensions().map(|(name, _)| name).collect::<Vec<_>>().join(" ").into()
}

pub(super) fn extensions_with_versions() -> Info {
    Info::versions(device::extensions())
}

pub(super) fn list_one<T: Object>(
    object: &Arc<T>,
    room: cl_uint,
    list: Out<cl_platform_id>,
    count: Out<cl_uint>,
) -> Result {
    ensure(if list.is_null() { !count.is_null() } else { room > 0 }, CL_INVALID_VALUE)?;
    list.set(object.handle().address().pointer());
    count.set(1);
    Ok(())
}
