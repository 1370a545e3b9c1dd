//! Reading, writing, copying, filling and mapping images.

use std::sync::Arc;

use opencl_sys::*;

use super::command::Mapping;
use super::map::map;
use super::transfer::{copy, read_or_write, transfer, within};
use crate::boundary::{Address, In, List, Out, Result, ensure};
use crate::objects::image::ImageLayout;
use crate::objects::{Block, Command, Memory, Origin, Queue, blocks};

pub fn enqueue_read_or_write_image<const KIND: cl_command_type>(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    is_blocking: bool,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: usize,
    slice_pitch: usize,
    host: Address,
) -> Result<Command> {
    let part = ImageRegion::of(&queue, &image, origin, region)?;
    let host = part.on_host(host, row_pitch, slice_pitch)?;
    Ok(read_or_write(queue, KIND, &image, part.block, host)?.blocking(is_blocking))
}

pub fn enqueue_copy_image(
    queue: Arc<Queue>,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let formats = [layout_of(&queue, &source)?.format, layout_of(&queue, &target)?.format];
    ensure(formats[0] == formats[1], CL_IMAGE_FORMAT_MISMATCH)?;
    let source = ImageRegion::of(&queue, &source, source_origin, region)?;
    let target = ImageRegion::of(&queue, &target, target_origin, region)?;
    copy(queue, CL_COMMAND_COPY_IMAGE, source.block, target.block)
}

pub fn enqueue_copy_image_to_buffer(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: In<usize>,
    region: In<usize>,
    offset: usize,
) -> Result<Command> {
    let source = ImageRegion::of(&queue, &image, origin, region)?;
    let target = source.in_buffer(&queue, &image, &buffer, offset)?;
    Ok(transfer(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, source.block, target))
}

pub fn enqueue_copy_buffer_to_image(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: usize,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let target = ImageRegion::of(&queue, &image, origin, region)?;
    let source = target.in_buffer(&queue, &image, &buffer, offset)?;
    Ok(transfer(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, source, target.block))
}

pub fn enqueue_fill_image(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    colour: Address,
    origin: In<usize>,
    region: In<usize>,
) -> Result<Command> {
    let ImageRegion { layout, block, .. } = ImageRegion::of(&queue, &image, origin, region)?;
    let _mode = lanefold_device::StandardArithmetic::enter();
    let pixel = layout.pixel(colour).ok_or(CL_INVALID_VALUE)?;
    Ok(Command::new(queue, CL_COMMAND_FILL_IMAGE, move || block.fill(&pixel)))
}

pub fn enqueue_map_image(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    is_blocking: bool,
    flags: cl_map_flags,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
) -> Result<Mapping> {
    let ImageRegion { layout, block, .. } = ImageRegion::of(&queue, &image, origin, region)?;
    ensure(
        !(row_pitch.is_null() || (slice_pitch.is_null() && layout.has_slices())),
        CL_INVALID_VALUE,
    )?;
    row_pitch.set(layout.row_pitch);
    slice_pitch.set(if layout.has_slices() { layout.slice_pitch } else { 0 });
    map(
        Command::empty(queue, CL_COMMAND_MAP_IMAGE).blocking(is_blocking),
        image,
        flags,
        block.start(),
    )
}

/// A part of an image.
struct ImageRegion {
    layout: ImageLayout,
    block: Block,
    /// The bytes of a row, then the rows and the slices. The layers of a 1D array count as rows.
    extent: [usize; 3],
}

impl ImageRegion {
    fn of(
        queue: &Queue,
        image: &Arc<Memory>,
        origin: In<usize>,
        region: In<usize>,
    ) -> Result<ImageRegion> {
        let layout = layout_of(queue, image)?;
        let (shape, extent) = layout.region(origin.triple()?, region.triple()?)?;
        Ok(ImageRegion { layout, block: blocks::within(image, shape)?, extent })
    }

    fn on_host(&self, host: Address, row_pitch: usize, slice_pitch: usize) -> Result<Block> {
        ensure(slice_pitch == 0 || self.layout.has_slices(), CL_INVALID_VALUE)?;
        blocks::on_host(
            host,
            blocks::pitched([0; 3], self.extent, self.layout.arrange([row_pitch, slice_pitch]))?,
        )
    }

    fn in_buffer(
        &self,
        queue: &Queue,
        image: &Memory,
        buffer: &Arc<Memory>,
        offset: usize,
    ) -> Result<Block> {
        let is_same =
            matches!(&image.origin, Origin::Part(parent, _) if Arc::ptr_eq(parent, buffer));
        ensure(
            !(is_same && self.layout.kind() == CL_MEM_OBJECT_IMAGE1D_BUFFER),
            CL_INVALID_MEM_OBJECT,
        )?;
        within(queue, buffer, blocks::pitched([offset, 0, 0], self.extent, [0, 0])?)
    }
}

fn layout_of(queue: &Queue, image: &Memory) -> Result<ImageLayout> {
    let layout = image.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    image.context.ensure_is(&queue.context).map(|()| layout)
}
