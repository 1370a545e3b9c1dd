//! Texture and surface objects. The handle of one is the address of its descriptor, since kernels get it.

use super::prelude::*;
use crate::boundary::Object;
use crate::objects::array::{Array, ChannelFormat, Mipmap};
use crate::objects::texture::{Descriptor, Resource, Sampling};

/// `cudaResourceDesc`, as the largest member of its union. The others start alike.
#[derive(Clone, Copy)]
#[repr(C)]
struct ResourceDescription {
    kind: u32,
    /// Or the handle of an array or a mipmap.
    start: Address,
    format: ChannelFormat,
    /// Or the bytes of linear memory.
    width: usize,
    height: usize,
    pitch: usize,
}

const ARRAY: u32 = 0;
const MIPMAP: u32 = 1;
const LINEAR: u32 = 2;
const PITCHED: u32 = 3;

struct TextureObject {
    resource: ResourceDescription,
    sampling: Sampling,
    descriptor: Descriptor,
}

struct SurfaceObject(Descriptor);

impl Object for TextureObject {
    const INVALID: Error = Error::InvalidValue;
}

impl Object for SurfaceObject {
    const INVALID: Error = Error::InvalidValue;
}

impl ResourceDescription {
    fn find(self) -> Result<Resource> {
        match self.kind {
            ARRAY => handles::find::<Array>(self.start).map(|array| Resource::of_array(&array)),
            MIPMAP => {
                handles::find::<Mipmap>(self.start).map(|mipmap| Resource::of_mipmap(&mipmap))
            }
            LINEAR => Resource::linear(self.start, self.format, self.width),
            PITCHED => {
                Resource::pitched(self.start, self.format, [self.width, self.height], self.pitch)
            }
            _ => Err(Error::InvalidValue),
        }
    }
}

#[entry(CreateTextureObject)]
fn create_texture_object(
    result: Out<Address>,
    resource: In<ResourceDescription>,
    sampling: In<Sampling>,
    view: Address,
) -> Result {
    ensure(view.is_null(), Error::NotSupported)?;
    let (resource, sampling) = (resource.get()?, sampling.get()?);
    let texture =
        TextureObject { resource, sampling, descriptor: resource.find()?.describe(&sampling)? };
    result.fill_with(|| Ok(handles::publish_as(texture.descriptor.address(), texture)))
}

#[entry(DestroyTextureObject)]
fn destroy_texture_object(handle: Address) -> Result {
    destroy::<TextureObject>(handle)
}

#[entry(GetTextureObjectResourceDesc)]
fn get_texture_object_resource_desc(
    result: Out<ResourceDescription>,
    texture: Arc<TextureObject>,
) -> Result {
    result.fill(texture.resource)
}

#[entry(GetTextureObjectTextureDesc)]
fn get_texture_object_texture_desc(result: Out<Sampling>, texture: Arc<TextureObject>) -> Result {
    result.fill(texture.sampling)
}

#[entry(CreateSurfaceObject)]
fn create_surface_object(result: Out<Address>, resource: In<ResourceDescription>) -> Result {
    let resource = resource.get()?;
    ensure(resource.kind == ARRAY, Error::InvalidValue)?;
    let surface = SurfaceObject(resource.find()?.describe(&Sampling::default())?);
    result.fill_with(|| Ok(handles::publish_as(surface.0.address(), surface)))
}

#[entry(DestroySurfaceObject)]
fn destroy_surface_object(handle: Address) -> Result {
    destroy::<SurfaceObject>(handle)
}

/// Null is ignored.
fn destroy<T: Object>(handle: Address) -> Result {
    if handle.is_null() { Ok(()) } else { handles::withdraw::<T>(handle).map(drop) }
}
