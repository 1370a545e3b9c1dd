//! Images and samplers.

use std::ffi::c_void;

use bytemuck::Pod;

use crate::host::*;

const R_UINT: [cl_uint; 2] = [CL_R, CL_UNSIGNED_INT32];
const ZERO: [usize; 3] = [0; 3];

fn format([image_channel_order, image_channel_data_type]: [cl_uint; 2]) -> cl_image_format {
    cl_image_format { image_channel_order, image_channel_data_type }
}

/// `slices` serves as the depth and as the size of an array.
fn description(
    image_type: cl_mem_object_type,
    [width, height, slices]: [usize; 3],
) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: width,
        image_height: height,
        image_depth: slices,
        image_array_size: slices,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

fn plane(width: usize, height: usize) -> cl_image_desc {
    description(CL_MEM_OBJECT_IMAGE2D, [width, height, 1])
}

fn start<T>(data: &mut [T]) -> *mut c_void {
    data.as_mut_ptr().cast()
}

impl Host {
    fn try_image(
        &self,
        flags: cl_mem_flags,
        numbers: [cl_uint; 2],
        given: cl_image_desc,
        data: *mut c_void,
    ) -> Result<cl_mem, cl_int> {
        create!(clCreateImage(self.context, flags, &format(numbers), &given, data))
    }

    /// Its pixels count up from 0.
    fn counting(&self, given: cl_image_desc) -> cl_mem {
        let mut data: Vec<u32> = (0..1000).collect();
        self.try_image(CL_MEM_COPY_HOST_PTR, R_UINT, given, start(&mut data)).expect("an image")
    }

    fn try_pixels<T: Pod>(
        &self,
        image: cl_mem,
        origin: [usize; 3],
        region: [usize; 3],
    ) -> Result<Vec<T>, cl_int> {
        let mut data = vec![T::zeroed(); region.iter().product()];
        match enqueue!(clEnqueueReadImage(
            self.queue,
            image,
            CL_TRUE,
            origin.as_ptr(),
            region.as_ptr(),
            0,
            0,
            start(&mut data)
        )) {
            CL_SUCCESS => Ok(data),
            code => Err(code),
        }
    }

    fn pixels(&self, image: cl_mem, origin: [usize; 3], region: [usize; 3]) -> Vec<u32> {
        self.try_pixels(image, origin, region).expect("the region lies in the image")
    }

    fn copy_image(
        &self,
        [from, to]: [cl_mem; 2],
        origins: [[usize; 3]; 2],
        region: [usize; 3],
    ) -> cl_int {
        enqueue!(clEnqueueCopyImage(
            self.queue,
            from,
            to,
            origins[0].as_ptr(),
            origins[1].as_ptr(),
            region.as_ptr()
        ))
    }

    fn formats(&self, kind: cl_mem_object_type) -> Vec<[cl_uint; 2]> {
        let (mut list, mut count) = (vec![[0; 2]; 200], 0);
        let flags = CL_MEM_KERNEL_READ_AND_WRITE;
        ok!(clGetSupportedImageFormats(
            self.context,
            flags,
            kind,
            200,
            start(&mut list).cast(),
            &mut count
        ));
        list.truncate(count as usize);
        list
    }
}

#[test]
fn each_type_has_its_own_coordinates_and_answers() {
    let host = Host::new();
    let cases = [
        (CL_MEM_OBJECT_IMAGE1D, [1, 0, 0], [2, 1, 1], vec![1, 2], [0, 0, 0, 0]),
        (CL_MEM_OBJECT_IMAGE1D_ARRAY, [1, 0, 0], [1, 2, 1], vec![1, 5], [0, 0, 2, 16]),
        (CL_MEM_OBJECT_IMAGE2D, [3, 1, 0], [1, 2, 1], vec![7, 11], [3, 0, 0, 0]),
        (CL_MEM_OBJECT_IMAGE2D_ARRAY, [3, 1, 0], [1, 1, 2], vec![7, 19], [3, 0, 2, 48]),
        (CL_MEM_OBJECT_IMAGE3D, [2, 2, 1], [2, 1, 1], vec![22, 23], [3, 2, 0, 48]),
    ];
    for (kind, origin, region, expected, answers) in cases {
        let image = host.counting(description(kind, [4, 3, 2]));
        assert_eq!(host.pixels(image, origin, region), expected);
        assert_eq!(info!(clGetMemObjectInfo(image, CL_MEM_TYPE)).get::<cl_uint>(), kind);
        let names = [CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE, CL_IMAGE_SLICE_PITCH];
        assert_eq!(names.map(|name| info!(clGetImageInfo(image, name)).get::<usize>()), answers);
        for (origin, region) in
            [([3, 0, 0], [2, 1, 1]), ([0, 3, 0], [1; 3]), ([0, 0, 2], [1; 3]), (ZERO, [1, 0, 1])]
        {
            assert_eq!(host.try_pixels::<u32>(image, origin, region), Err(CL_INVALID_VALUE));
        }
    }
}

#[test]
fn the_hosts_pitches_are_honoured() {
    let (host, mut data) = (Host::new(), (0..100).collect::<Vec<u32>>());
    let volume = description(CL_MEM_OBJECT_IMAGE3D, [2, 2, 2]);
    let given = cl_image_desc { image_row_pitch: 20, image_slice_pitch: 60, ..volume };
    for (flags, pitches) in [(CL_MEM_COPY_HOST_PTR, [8, 16]), (CL_MEM_USE_HOST_PTR, [20, 60])] {
        let image = host.try_image(flags, R_UINT, given, start(&mut data)).expect("an image");
        assert_eq!(host.pixels(image, ZERO, [2; 3]), [0, 1, 5, 6, 15, 16, 20, 21]);

        let (one, mut row, mut slice) = ([1usize; 3], 0, 0);
        let mapped = create!(clEnqueueMapImage(
            host.queue,
            image,
            CL_TRUE,
            CL_MAP_READ,
            one.as_ptr(),
            one.as_ptr(),
            &mut row,
            &mut slice,
            0,
            null(),
            null_mut()
        ));
        let mapped = mapped.expect("it maps");
        // SAFETY: the pixel is mapped.
        assert_eq!((unsafe { *mapped.cast::<u32>() }, [row, slice]), (21, pitches));
        assert_eq!(mapped == start(&mut data[21..]), flags == CL_MEM_USE_HOST_PTR);
        assert_eq!(enqueue!(clEnqueueUnmapMemObject(host.queue, image, mapped)), CL_SUCCESS);
    }

    let lines = host.counting(description(CL_MEM_OBJECT_IMAGE1D_ARRAY, [2, 1, 3]));
    let (origin, region) = ([0usize, 1, 0], [1usize, 2, 1]);
    let written = enqueue!(clEnqueueWriteImage(
        host.queue,
        lines,
        CL_TRUE,
        origin.as_ptr(),
        region.as_ptr(),
        0,
        40,
        start(&mut data[50..])
    ));
    assert_eq!(
        (written, host.pixels(lines, ZERO, [2, 3, 1])),
        (CL_SUCCESS, vec![0, 1, 50, 3, 60, 5])
    );
}

#[test]
fn copies_go_between_types_and_to_and_from_buffers() {
    let host = Host::new();
    let (flat, volume) =
        (host.counting(plane(4, 4)), host.counting(description(CL_MEM_OBJECT_IMAGE3D, [2; 3])));
    assert_eq!(host.copy_image([flat, volume], [[2, 2, 0], [0, 0, 1]], [2, 2, 1]), CL_SUCCESS);
    assert_eq!(host.pixels(volume, ZERO, [2; 3]), [0, 1, 2, 3, 10, 11, 14, 15]);
    assert_eq!(host.copy_image([flat; 2], [ZERO, [1, 1, 0]], [2, 2, 1]), CL_MEM_COPY_OVERLAP);
    assert_eq!(host.copy_image([flat; 2], [ZERO, [2, 1, 0]], [2, 2, 1]), CL_SUCCESS);
    let floats = host.try_image(0, [CL_R, CL_FLOAT], plane(4, 4), null_mut()).expect("an image");
    assert_eq!(host.copy_image([flat, floats], [ZERO; 2], [1; 3]), CL_IMAGE_FORMAT_MISMATCH);

    let (buffer, origin, column) = (host.buffer(&[99u32; 3]), [1usize, 1, 0], [1usize, 1, 2]);
    let to_buffer = |to, offset| {
        enqueue!(clEnqueueCopyImageToBuffer(
            host.queue,
            volume,
            to,
            origin.as_ptr(),
            column.as_ptr(),
            offset
        ))
    };
    assert_eq!([to_buffer(buffer, 4), to_buffer(buffer, 8)], [CL_SUCCESS, CL_INVALID_VALUE]);
    assert_eq!(to_buffer(flat, 0), CL_INVALID_MEM_OBJECT);
    assert_eq!(host.read::<u32>(buffer), [99, 3, 15]);
    let back = enqueue!(clEnqueueCopyBufferToImage(
        host.queue,
        buffer,
        volume,
        0,
        ZERO.as_ptr(),
        column.as_ptr()
    ));
    assert_eq!((back, host.pixels(volume, ZERO, column)), (CL_SUCCESS, vec![99, 3]));
}

#[test]
fn an_image_shares_the_memory_of_its_buffer_or_image() {
    let host = Host::new();
    let buffer = host.buffer(&(0..12).collect::<Vec<u32>>());
    let over = |given, numbers| host.try_image(0, numbers, given, null_mut());
    let line = cl_image_desc { buffer, ..description(CL_MEM_OBJECT_IMAGE1D_BUFFER, [12, 0, 0]) };
    let rows = cl_image_desc { buffer, image_row_pitch: 16, ..plane(2, 3) };
    assert_eq!(
        over(cl_image_desc { image_width: 13, ..line }, R_UINT),
        Err(CL_INVALID_IMAGE_DESCRIPTOR)
    );
    assert_eq!(
        over(cl_image_desc { buffer: null_mut(), ..line }, R_UINT),
        Err(CL_INVALID_IMAGE_DESCRIPTOR)
    );
    let [line, flat] = [line, rows].map(|given| over(given, R_UINT).expect("an image"));
    let bytes = over(rows, [CL_RGBA, CL_UNORM_INT8]).expect("an image");
    let view = cl_image_desc { buffer: bytes, ..plane(2, 3) };
    assert_eq!(over(view, [CL_BGRA, CL_UNORM_INT8]), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    let curved = over(view, [CL_sRGBA, CL_UNORM_INT8]).expect("an image");
    assert_eq!(info!(clGetImageInfo(line, CL_IMAGE_BUFFER)).handle(), buffer);
    ok!(clReleaseMemObject(buffer));

    assert_eq!(host.copy_image([line, flat], [[10, 0, 0], [0, 1, 0]], [2, 1, 1]), CL_SUCCESS);
    assert_eq!(host.pixels(curved, ZERO, [2, 3, 1]), [0, 1, 10, 11, 8, 9]);
}

#[test]
fn a_fill_converts_as_a_kernel_does() {
    let host = Host::new();
    let source = |suffix, ty| {
        format!(
            "kernel void k(write_only image2d_t image, {ty} colour) {{ write_image{suffix}(image, (int2)0, colour); }}"
        )
    };
    let kernels = [("f", "float4"), ("i", "int4"), ("ui", "uint4")]
        .map(|(suffix, ty)| host.kernel(&source(suffix, ty), &[]));
    let is_telling =
        |[order, channel]: &[cl_uint; 2]| *order == CL_RGBA || *channel == CL_UNORM_INT8;
    for numbers in host.formats(CL_MEM_OBJECT_IMAGE2D).into_iter().filter(is_telling) {
        let (kernel, colour) = match numbers[1] {
            CL_SIGNED_INT8..=CL_SIGNED_INT32 => {
                (kernels[1], [-70_000i32, -5, 200, 70_000].map(i32::cast_unsigned))
            }
            CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => (kernels[2], [u32::MAX, 5, 300, 70_000]),
            _ => (kernels[0], [0.3f32, -1.5, 1.5, 0.5].map(f32::to_bits)),
        };
        let mut pixels = [[0u8; 16]; 2];
        let [written, filled] = pixels.each_mut().map(|pixel| {
            host.try_image(CL_MEM_USE_HOST_PTR, numbers, plane(1, 1), start(pixel))
                .expect("an image")
        });
        assert_eq!(
            [
                set_arg(kernel, 0, written),
                set_arg(kernel, 1, colour),
                host.launch(kernel, &[1], &[])
            ],
            [0; 3]
        );
        let one = [1usize; 3];
        assert_eq!(
            enqueue!(clEnqueueFillImage(
                host.queue,
                filled,
                address_of(&colour),
                ZERO.as_ptr(),
                one.as_ptr()
            )),
            CL_SUCCESS
        );
        ok!(clFinish(host.queue));
        assert!(pixels[0] == pixels[1] && pixels[0] != [0; 16], "{numbers:x?}: {pixels:?}");
    }
}

#[test]
fn a_kernel_follows_each_change_of_sampler() {
    let (host, mut data) = (Host::new(), [10f32, 20.0]);
    let image =
        host.try_image(CL_MEM_COPY_HOST_PTR, [CL_R, CL_FLOAT], plane(2, 1), start(&mut data));
    let out = host.buffer(&[0f32]);
    let kernel = host.kernel(
        "kernel void k(global float *out, image2d_t image, sampler_t sampler) {
            *out = read_imagef(image, sampler, (float2)(1.25f, 0.5f)).x;
        }",
        &[out, image.expect("an image")],
    );
    let sampler = |normalised, addressing, filter| {
        create!(clCreateSampler(host.context, normalised, addressing, filter))
    };
    let listed = [CL_SAMPLER_ADDRESSING_MODE.into(), CL_ADDRESS_REPEAT.into(), 0u64];
    let cases = [
        (sampler(CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST), 20.0),
        (sampler(CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), 17.5),
        (create!(clCreateSamplerWithProperties(host.context, null())), 0.0),
        (create!(clCreateSamplerWithProperties(host.context, listed.as_ptr())), 10.0),
    ];
    for (sampler, expected) in cases {
        assert_eq!(set_arg(kernel, 2, sampler.expect("a sampler")), CL_SUCCESS);
        assert_eq!(host.launch(kernel, &[1], &[]), CL_SUCCESS);
        assert_eq!(host.read::<f32>(out), [expected]);
    }
    let last = cases[3].0.expect("a sampler");
    assert_eq!(info!(clGetSamplerInfo(last, CL_SAMPLER_PROPERTIES)).get::<[u64; 3]>(), listed);
    assert_eq!(
        info!(clGetSamplerInfo(last, CL_SAMPLER_ADDRESSING_MODE)).get::<u32>(),
        CL_ADDRESS_REPEAT
    );
    assert_eq!(sampler(CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR), Err(CL_INVALID_VALUE));

    let hidden =
        host.try_image(CL_MEM_WRITE_ONLY, R_UINT, plane(1, 1), null_mut()).expect("an image");
    let line = host.counting(description(CL_MEM_OBJECT_IMAGE1D, [1; 3]));
    assert_eq!(set_arg(kernel, 1, hidden), CL_INVALID_ARG_VALUE);
    assert_eq!(
        [set_arg(kernel, 1, line), set_arg(kernel, 1, out), set_arg(kernel, 0, line)],
        [CL_INVALID_MEM_OBJECT; 3]
    );
    assert_eq!(set_arg(kernel, 2, out), CL_INVALID_SAMPLER);
}

#[test]
fn creation_names_what_is_wrong() {
    let (host, mut data) = (Host::new(), [0u32; 16]);
    let widest: usize = info!(clGetDeviceInfo(host.device, CL_DEVICE_IMAGE2D_MAX_WIDTH)).get();
    let (good, data) = (plane(2, 2), start(&mut data));
    let pitched = |image_row_pitch| cl_image_desc { image_row_pitch, ..good };
    let volume = description(CL_MEM_OBJECT_IMAGE3D, [2; 3]);
    let cases = [
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, R_UINT, good, null_mut(), CL_INVALID_VALUE),
        (0, [CL_R, CL_R], good, null_mut(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (0, [CL_RGB, CL_UNORM_SHORT_565], good, null_mut(), CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (0, [CL_DEPTH, CL_FLOAT], volume, null_mut(), CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (0, R_UINT, plane(0, 2), null_mut(), CL_INVALID_IMAGE_DESCRIPTOR),
        (0, R_UINT, plane(widest + 1, 2), null_mut(), CL_INVALID_IMAGE_SIZE),
        (
            0,
            R_UINT,
            cl_image_desc { num_mip_levels: 2, ..good },
            null_mut(),
            CL_INVALID_IMAGE_DESCRIPTOR,
        ),
        (0, R_UINT, pitched(8), null_mut(), CL_INVALID_IMAGE_DESCRIPTOR),
        (0, R_UINT, good, data, CL_INVALID_HOST_PTR),
        (CL_MEM_USE_HOST_PTR, R_UINT, pitched(10), data, CL_INVALID_IMAGE_DESCRIPTOR),
        (CL_MEM_USE_HOST_PTR, R_UINT, pitched(1 << 63), data, CL_INVALID_IMAGE_DESCRIPTOR),
    ];
    for (flags, numbers, given, data, code) in cases {
        assert_eq!(host.try_image(flags, numbers, given, data), Err(code), "{numbers:?} {given:?}");
    }
    let old = |depth| {
        create!(clCreateImage3D(host.context, 0, &format(R_UINT), 2, 2, depth, 0, 0, null_mut()))
    };
    assert_eq!([old(1), old(2)].map(Result::err), [Some(CL_INVALID_IMAGE_SIZE), None]);
    assert_eq!(
        host.formats(CL_MEM_OBJECT_IMAGE2D).len(),
        host.formats(CL_MEM_OBJECT_IMAGE3D).len() + 2
    );
}
