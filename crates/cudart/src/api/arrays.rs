//! Allocating arrays and mipmaps.

use super::copies_3d::Extent;
use super::prelude::*;
use crate::objects::array::{Array, ChannelFormat, Mipmap};
use crate::objects::capture;

#[entry(MallocArray)]
fn malloc_array(
    result: Out<Address>,
    format: In<ChannelFormat>,
    width: usize,
    height: usize,
    flags: u32,
) -> Result {
    malloc_3d_array(result, format, Extent { width, height, depth: 0 }, flags)
}

#[entry(Malloc3DArray)]
fn malloc_3d_array(
    result: Out<Address>,
    format: In<ChannelFormat>,
    extent: Extent,
    flags: u32,
) -> Result {
    capture::forbid_unsafe_call()?;
    result.fill_with(|| Array::new(format.get()?, extent.region(), flags).map(handles::publish))
}

#[entry(FreeArray)]
fn free_array(handle: Address) -> Result {
    if handle.is_null() {
        return Ok(());
    }
    ensure(!handles::find::<Array>(handle)?.is_level, Error::InvalidValue)?;
    release(handle)
}

#[entry(ArrayGetInfo)]
fn array_get_info(
    format: Out<ChannelFormat>,
    extent: Out<[usize; 3]>,
    flags: Out<u32>,
    array: Arc<Array>,
) -> Result {
    format.set(array.format);
    extent.set(array.extent);
    flags.set(array.flags);
    Ok(())
}

#[entry(GetChannelDesc)]
fn get_channel_desc(format: Out<ChannelFormat>, array: Arc<Array>) -> Result {
    format.fill(array.format)
}

/// It has at least one level, and none beyond that of a single texel.
#[entry(MallocMipmappedArray)]
fn malloc_mipmapped_array(
    result: Out<Address>,
    format: In<ChannelFormat>,
    extent: Extent,
    count: u32,
    flags: u32,
) -> Result {
    capture::forbid_unsafe_call()?;
    result.fill_with(|| {
        let mut levels = vec![Array::new(format.get()?, extent.region(), flags)?];
        while levels.len() < count as usize
            && let Some(next) = levels[levels.len() - 1].halved()
        {
            levels.push(next.inspect_err(|_| levels.iter().for_each(|level| _ = level.free()))?);
        }
        let levels = levels.into_iter().map(|level| Arc::new(Array { is_level: true, ..level }));
        Ok(handles::publish(Mipmap(
            levels.map(|level| (handles::publish::<Array>(level.clone()), level)).collect(),
        )))
    })
}

#[entry(GetMipmappedArrayLevel)]
fn get_mipmapped_array_level(result: Out<Address>, mipmap: Arc<Mipmap>, level: u32) -> Result {
    result.fill(mipmap.0.get(level as usize).ok_or(Error::InvalidValue)?.0)
}

#[entry(FreeMipmappedArray)]
fn free_mipmapped_array(handle: Address) -> Result {
    if handle.is_null() {
        return Ok(());
    }
    handles::find::<Mipmap>(handle)?.0.iter().try_for_each(|&(level, _)| release(level))?;
    handles::withdraw::<Mipmap>(handle).map(drop)
}

fn release(handle: Address) -> Result {
    handles::find::<Array>(handle)?.free()?;
    handles::withdraw::<Array>(handle).map(drop)
}
