//! What clang's host code calls when an executable or a library is loaded, and when it goes.

#![allow(unsafe_code, reason = "this is the border to the embedded device code")]

use std::ffi::c_char;
use std::slice;

use lanefold_compiler::cpu::DeviceImage;

use super::prelude::*;
use crate::error;
use crate::objects::programs::{self, Variable};

const WRAPPER_MAGIC: u32 = 0x466243b1;

#[derive(Clone, Copy)]
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    image: Address,
    link_group: Address,
}

#[entry(__cudaRegisterFatBinary)]
fn register_fat_binary(wrapper: In<Wrapper>) -> Address {
    let Some(Wrapper { magic: WRAPPER_MAGIC, image, link_group, .. }) = wrapper.read() else {
        error::raise_fault(
            Error::InvalidKernelImage,
            "error: lanefold did not build this device code",
        );
        return Address::default();
    };
    // SAFETY: the image is a constant of the caller's, which unregisters it before it goes.
    let bytes = |length| unsafe { slice::from_raw_parts(image.pointer().cast::<u8>(), length) };
    let length = DeviceImage::length(bytes(DeviceImage::HEADER_BYTES));
    match length.and_then(|length| DeviceImage::decode(bytes(length))) {
        Ok(image) => programs::register_image(image, link_group),
        Err(cause) => {
            error::raise_fault(Error::InvalidKernelImage, cause);
            Address::default()
        }
    }
}

/// An image is loaded when it is first used.
#[entry(__cudaRegisterFatBinaryEnd)]
fn register_fat_binary_end(_image: Address) {}

#[entry(__cudaUnregisterFatBinary)]
fn unregister_fat_binary(image: Address) {
    programs::unregister_image(image);
}

/// Clang passes six more arguments, which never vary.
#[entry(__cudaRegisterFunction)]
fn register_function(image: Address, stub: Address, _: Address, name: In<c_char>) {
    programs::register_function(image, stub, name.text().unwrap_or_default());
}

/// Clang passes two more arguments, which the image tells too.
#[entry(__cudaRegisterVar)]
fn register_variable(
    image: Address,
    shadow: Address,
    _: Address,
    name: In<c_char>,
    _is_extern: i32,
    size: usize,
) {
    let name = name.text().unwrap_or_default().into();
    programs::register_variable(image, Variable { name, shadow, size });
}
