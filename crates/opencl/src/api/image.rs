//! Creating images, and asking about them.

use std::sync::Arc;

use lanefold_abi::images::{Access, ChannelOrder, Format, Shape};
use lanefold_device::Allocation;
use opencl_sys::*;

use super::buffer::checked_properties;
use crate::boundary::{Address, In, Info, Object, Out, Result, ensure};
use crate::objects::image::{self, ImageLayout, MAX_BUFFER_PIXELS, MAX_SIDE, MAX_SLICES};
use crate::objects::{Context, Flags, Memory, Origin, Setting, blocks, device};

/// There is no limit, but programs size arrays by this answer.
const MAX_ARGUMENTS: cl_uint = 128;

/// What the functions that create an image have in common.
struct NewImage {
    context: Arc<Context>,
    properties: Vec<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    host: Address,
}

pub fn create_image(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Address,
) -> Result<Arc<Memory>> {
    create_image_with_properties(context, Address::default().to(), flags, format, description, host)
}

pub fn create_image_with_properties(
    context: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: Address,
) -> Result<Arc<Memory>> {
    const INVALID: cl_int = CL_INVALID_IMAGE_DESCRIPTOR;
    let request =
        NewImage { context, properties: checked_properties(properties)?, flags, format, host };
    Flags::new(flags)?;
    let given = description.read().ok_or(INVALID)?;
    let shape = image::shape_of(given.image_type).ok_or(INVALID)?;
    ensure(given.num_mip_levels == 0 && given.num_samples == 0, INVALID)?;
    let rows = if shape.dimensions() > 1 { given.image_height } else { 1 };
    let slices = match shape {
        Shape::Image3d => given.image_depth,
        _ if shape.is_array() => given.image_array_size,
        _ => 1,
    };
    let layout = request.layout(shape, [given.image_width, rows, slices], INVALID)?;
    let pitches = [given.image_row_pitch, given.image_slice_pitch];
    match (shape, Address::of(given.buffer)) {
        (
            Shape::Image1d
            | Shape::Image1dArray
            | Shape::Image2d
            | Shape::Image2dArray
            | Shape::Image3d,
            none,
        ) if none.is_null() => request.create(layout, pitches, INVALID),
        (Shape::Buffer | Shape::Image2d, parent) => {
            request.create_within(Memory::find(parent).map_err(|_| INVALID)?, layout, pitches)
        }
        _ => Err(INVALID),
    }
}

pub fn create_image_2d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: Address,
) -> Result<Arc<Memory>> {
    let request = NewImage { context, properties: Vec::new(), flags, format, host };
    let layout = request.layout(Shape::Image2d, [width, height, 1], CL_INVALID_IMAGE_SIZE)?;
    request.create(layout, [row_pitch, 0], CL_INVALID_IMAGE_SIZE)
}

pub fn create_image_3d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: Address,
) -> Result<Arc<Memory>> {
    let request = NewImage { context, properties: Vec::new(), flags, format, host };
    let layout = request.layout(Shape::Image3d, [width, height, depth], CL_INVALID_IMAGE_SIZE)?;
    ensure(depth > 1, CL_INVALID_IMAGE_SIZE)?;
    request.create(layout, [row_pitch, slice_pitch], CL_INVALID_IMAGE_SIZE)
}

pub fn get_supported_image_formats(
    _: Arc<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    formats: Out<cl_image_format>,
    count: Out<cl_uint>,
) -> Result {
    Flags::new(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let shape = image::shape_of(kind).ok_or(CL_INVALID_VALUE)?;
    ensure(formats.is_null() || room > 0, CL_INVALID_VALUE)?;
    let record = |[image_channel_order, image_channel_data_type]: [_; 2]| cl_image_format {
        image_channel_order,
        image_channel_data_type,
    };
    formats.set_all(image::formats(shape).take(room as usize).map(image::numbers).map(record));
    count.set(image::formats(shape).count() as cl_uint);
    Ok(())
}

pub fn get_image_info(memory: Arc<Memory>, name: cl_image_info) -> Result<Info> {
    let layout = memory.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    let only_if = |applies: bool, value: usize| Info::from(if applies { value } else { 0 });
    Ok(match name {
        CL_IMAGE_FORMAT => Info::list(&image::numbers(layout.format)),
        CL_IMAGE_ELEMENT_SIZE => layout.format.size().into(),
        CL_IMAGE_ROW_PITCH => layout.row_pitch.into(),
        CL_IMAGE_SLICE_PITCH => only_if(layout.has_slices(), layout.slice_pitch),
        CL_IMAGE_WIDTH => layout.size[0].into(),
        CL_IMAGE_HEIGHT => only_if(layout.shape.dimensions() > 1, layout.size[1]),
        CL_IMAGE_DEPTH => only_if(layout.shape == Shape::Image3d, layout.size[2]),
        CL_IMAGE_ARRAY_SIZE => only_if(layout.shape.is_array(), layout.size[2]),
        CL_IMAGE_BUFFER => match &memory.origin {
            Origin::Part(parent, _) if parent.image.is_none() => parent.into(),
            _ => Address::default().into(),
        },
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => 0u32.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// The argument for an image parameter.
pub(super) fn setting(
    context: &Arc<Context>,
    handle: Option<Address>,
    shape: Shape,
    access: Access,
) -> Result<Setting> {
    let memory = Memory::find(handle.unwrap_or_default())?;
    let fits = memory.image.is_some_and(|layout| layout.shape == shape);
    ensure(fits && Arc::ptr_eq(&memory.context, context), CL_INVALID_MEM_OBJECT)?;
    ensure(access == Access::Write || memory.flags.kernel_may_read(), CL_INVALID_ARG_VALUE)?;
    ensure(access == Access::Read || memory.flags.kernel_may_write(), CL_INVALID_ARG_VALUE)?;
    Ok(Setting::Memory(Arc::downgrade(&memory)))
}

pub(super) fn device_info(name: cl_device_info) -> Option<Info> {
    Some(match name {
        CL_DEVICE_IMAGE_SUPPORT => true.into(),
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => MAX_ARGUMENTS.into(),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => 1u32.into(),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => MAX_SIDE.into(),
        CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH
        | CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => MAX_SLICES.into(),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => MAX_BUFFER_PIXELS.into(),
        _ => return None,
    })
}

impl NewImage {
    /// `invalid` is the code for a description that makes no sense, which depends on the function.
    fn layout(&self, shape: Shape, size: [usize; 3], invalid: cl_int) -> Result<ImageLayout> {
        let format = checked_format(self.format, shape)?;
        let longest = match shape {
            Shape::Buffer => MAX_BUFFER_PIXELS,
            Shape::Image3d => MAX_SLICES,
            _ => MAX_SIDE,
        };
        ensure(!size.contains(&0), invalid)?;
        ensure(size[0].max(size[1]) <= longest && size[2] <= MAX_SLICES, CL_INVALID_IMAGE_SIZE)?;
        Ok(ImageLayout::tight(shape, format, size))
    }

    fn create(
        self,
        tight: ImageLayout,
        pitches: [usize; 2],
        invalid: cl_int,
    ) -> Result<Arc<Memory>> {
        let (flags, host) = (Flags::new(self.flags)?, self.host);
        flags.check_host_pointer(host)?;
        ensure(!host.is_null() || pitches == [0, 0], invalid)?;
        let on_host = tight.with_pitches(pitches).ok_or(invalid)?;
        if flags.has(CL_MEM_USE_HOST_PTR) {
            return Ok(self.finish(flags, on_host, Origin::Host(host)));
        }
        let bytes = Some(tight.bytes()).filter(|&bytes| bytes as u64 <= device::max_allocation());
        let allocation = bytes.and_then(Allocation::new).ok_or(CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
        let memory = self.finish(flags, tight, Origin::Own(allocation));
        if flags.has(CL_MEM_COPY_HOST_PTR) {
            let whole = |layout: ImageLayout| {
                let region = [tight.row_pitch, tight.size[1], tight.size[2]];
                blocks::pitched([0; 3], region, [layout.row_pitch, layout.slice_pitch])
            };
            blocks::within(&memory, whole(tight)?)?
                .copy_from(&blocks::on_host(host, whole(on_host)?)?);
        }
        Ok(memory)
    }

    /// Over the bytes of a buffer, or of a 2D image whose channels it sees in another way.
    fn create_within(
        self,
        parent: Arc<Memory>,
        tight: ImageLayout,
        pitches: [usize; 2],
    ) -> Result<Arc<Memory>> {
        ensure(parent.pipe.is_none(), CL_INVALID_IMAGE_DESCRIPTOR)?;
        let flags = parent.flags.for_part(self.flags)?;
        ensure(self.host.is_null(), CL_INVALID_HOST_PTR)?;
        ensure(Arc::ptr_eq(&parent.context, &self.context), CL_INVALID_IMAGE_DESCRIPTOR)?;
        let layout = match parent.image {
            None => tight.with_pitches(pitches).filter(|layout| layout.bytes() <= parent.size),
            Some(other) => {
                ensure(is_view_of(tight.format, other.format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
                let is_alike = (tight.shape, tight.size) == (other.shape, other.size)
                    && [0, other.row_pitch].contains(&pitches[0]);
                (is_alike && other.shape == Shape::Image2d)
                    .then_some(ImageLayout { format: tight.format, ..other })
            }
        };
        Ok(self.finish(flags, layout.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?, Origin::Part(parent, 0)))
    }

    fn finish(self, flags: Flags, layout: ImageLayout, origin: Origin) -> Arc<Memory> {
        let mut memory = Memory::new(self.context, flags, layout.bytes(), origin);
        (memory.image, memory.properties) = (Some(layout), self.properties);
        Arc::new(memory)
    }
}

fn checked_format(format: In<cl_image_format>, shape: Shape) -> Result<Format> {
    let given = format.read().ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let (order, channel) = (given.image_channel_order, given.image_channel_data_type);
    let is_valid = match channel {
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010 => {
            [CL_RGB, CL_RGBx].contains(&order)
        }
        CL_UNORM_INT_101010_2 => order == CL_RGBA,
        _ => (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_FLOAT).contains(&channel),
    };
    ensure(is_valid, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let found = image::formats(shape).find(|&format| image::numbers(format) == [order, channel]);
    found.ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)
}

fn is_view_of(view: Format, original: Format) -> bool {
    let plain = |format: Format| match format.order {
        ChannelOrder::Srgba => ChannelOrder::Rgba,
        ChannelOrder::Sbgra => ChannelOrder::Bgra,
        ChannelOrder::Depth => ChannelOrder::R,
        other => other,
    };
    plain(view) == plain(original) && view.channel == original.channel
}
