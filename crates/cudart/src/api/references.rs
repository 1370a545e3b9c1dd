//! Registering texture and surface references, and binding them. An array has its own format, whichever is given.

use std::ffi::c_char;

use super::prelude::*;
use crate::objects::array::{Array, ChannelFormat, Mipmap};
use crate::objects::programs::{self, Variable};
use crate::objects::references::{self, ReferenceKind};
use crate::objects::texture::Resource;

/// Clang passes one more argument, which the image tells too.
#[entry(__cudaRegisterTexture)]
fn register_texture(
    image: Address,
    shadow: Address,
    _: Address,
    name: In<c_char>,
    _shape: i32,
    read_mode: u32,
) {
    register(image, shadow, name, ReferenceKind::Texture { read_mode });
}

#[entry(__cudaRegisterSurface)]
fn register_surface(image: Address, shadow: Address, _: Address, name: In<c_char>) {
    register(image, shadow, name, ReferenceKind::Surface);
}

/// Memory may start anywhere, so no fetch needs an offset.
#[entry(BindTexture)]
fn bind_texture(
    offset: Out<usize>,
    reference: Address,
    start: Address,
    format: In<ChannelFormat>,
    size: usize,
) -> Result {
    offset.set(0);
    let format = format.get()?;
    bind(reference, (size > 0).then(|| Resource::linear(start, format, size)).transpose()?)
}

#[entry(BindTexture2D)]
fn bind_texture_2d(
    offset: Out<usize>,
    reference: Address,
    start: Address,
    format: In<ChannelFormat>,
    width: usize,
    height: usize,
    pitch: usize,
) -> Result {
    offset.set(0);
    bind(reference, Some(Resource::pitched(start, format.get()?, [width, height], pitch)?))
}

#[entry(BindTextureToArray)]
fn bind_texture_to_array(reference: Address, array: Arc<Array>) -> Result {
    bind(reference, Some(Resource::of_array(&array)))
}

#[entry(BindTextureToMipmappedArray)]
fn bind_texture_to_mipmapped_array(reference: Address, mipmap: Arc<Mipmap>) -> Result {
    bind(reference, Some(Resource::of_mipmap(&mipmap)))
}

#[entry(UnbindTexture)]
fn unbind_texture(reference: Address) -> Result {
    bind(reference, None)
}

#[entry(BindSurfaceToArray)]
fn bind_surface_to_array(reference: Address, array: Arc<Array>) -> Result {
    references::bind(reference, Some(Resource::of_array(&array)), Error::InvalidSurface)
}

fn register(image: Address, shadow: Address, name: In<c_char>, kind: ReferenceKind) {
    let name = name.text().unwrap_or_default().into();
    programs::register_variable(image, Variable { name, shadow, size: size_of::<Address>() });
    references::register(shadow, kind);
}

fn bind(reference: Address, resource: Option<Resource>) -> Result {
    references::bind(reference, resource, Error::InvalidTexture)
}
