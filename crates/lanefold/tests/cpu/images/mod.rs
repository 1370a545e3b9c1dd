//! Images and samplers, against a reference.

mod reference;

use std::fmt::Write;

use lanefold_abi::Range;
use lanefold_abi::images::{Addressing, ChannelOrder, ChannelType, Format, Sampler, Shape};
use lanefold_compiler::{Job, Log};
use lanefold_device::{Argument, LaunchConfig, LoadedModule};
use lanefold_jit::Jit;
use strum::IntoEnumIterator;

use crate::{Ir, Source};
use reference::{Picture, encode};

const RGBA_FLOAT: Format = Format { order: ChannelOrder::Rgba, channel: ChannelType::Float };
const R_FLOAT: Format = Format { order: ChannelOrder::R, channel: ChannelType::Float };
const EDGE: Sampler =
    Sampler { is_normalised: false, addressing: Addressing::ClampToEdge, is_linear: false };
const WIDTHS: [Option<u32>; 2] = [Some(1), Some(8)];

fn load(source: impl Source) -> LoadedModule {
    let (name, bytes) = source.file();
    let mut job =
        Job { sources: vec![lanefold_compiler::Source::new(name, bytes)], ..Job::default() };
    job.options.apply(["-cl-std=CL3.0".into()]).expect("the option exists");
    Jit::new(&job, &mut Log::default()).expect("the source compiles").load()
}

fn try_run(
    executable: &LoadedModule,
    global: &[u64],
    width: Option<u32>,
    arguments: &[Argument],
) -> Result<(), String> {
    let range = Range { global: global.to_vec(), ..Range::default() };
    // SAFETY: the kernels of these tests stay within their buffers.
    unsafe {
        executable.launch(
            0,
            &LaunchConfig {
                range,
                width,
                queue: Some(Default::default()),
                ..LaunchConfig::default()
            },
            arguments,
        )
    }
    .map(drop)
    .map_err(|error| error.to_string())
}

#[track_caller]
fn run(executable: &LoadedModule, global: &[u64], width: Option<u32>, arguments: &[Argument]) {
    try_run(executable, global, width, arguments).expect("it runs");
}

fn buffer<T>(data: &mut [T]) -> Argument {
    Argument::Buffer { address: data.as_mut_ptr().cast(), bytes: None, writable: true }
}

#[track_caller]
fn assert_near(actual: [f32; 4], expected: [f64; 4], what: impl std::fmt::Debug) {
    let is_near = |at: usize| (f64::from(actual[at]) - expected[at]).abs() < 1e-5;
    assert!((0..4).all(is_near), "{actual:?} is not {expected:?}, for {what:?}");
}

/// The suffix of the built-ins that fit a format, and the type of their colours.
fn kind(format: Format) -> (&'static str, &'static str) {
    match (format.channel.is_integer(), format.channel.is_signed()) {
        (false, _) => ("f", "float4"),
        (true, true) => ("i", "int4"),
        (true, false) => ("ui", "uint4"),
    }
}

/// A kernel with an image of each format and a line for each, in which `$` stands for its number.
fn kernel_of(formats: &[Format], access: &str, line: &str) -> LoadedModule {
    let (mut params, mut body) = (String::new(), String::new());
    for (index, &format) in formats.iter().enumerate() {
        write!(params, "{access} image2d_t image{index}, ").expect("it is a string");
        let (suffix, ty) = kind(format);
        body += &line.replace('$', &index.to_string()).replace('?', suffix).replace('T', ty);
    }
    load(&format!(
        "kernel void k({params} sampler_t sampler, global uint4 *colours) {{
            int x = get_global_id(0), n = get_global_size(0); {body} }}"
    ))
}

fn formats_by_order() -> impl Iterator<Item = Vec<Format>> {
    let of_order = |order| Format::all().filter(|format| format.order == order).collect();
    ChannelOrder::iter().map(of_order)
}

#[test]
fn every_format_is_read_and_has_its_border() {
    const N: usize = 256;
    for formats in formats_by_order() {
        let line = "colours[$ * n + x] = as_uint4(read_image?(image$, sampler, (int2)(x - 2, 1)));";
        let executable = kernel_of(&formats, "read_only", line);
        let picture = |&format: &Format| {
            let mut picture = Picture::new(Shape::Image2d, format, [N - 4, 2, 1]);
            if format.channel != ChannelType::Half && format.channel != ChannelType::Float {
                let (start, bytes) = (picture.offset([0, 1, 0]), format.channel.size());
                let [least, greatest] = format.channel.limits();
                for (index, extreme) in [least, least + 1, 0, greatest].into_iter().enumerate() {
                    picture.bytes[start + index * bytes..][..bytes]
                        .copy_from_slice(&extreme.to_le_bytes()[..bytes]);
                }
            }
            picture
        };
        let pictures: Vec<_> = formats.iter().map(picture).collect();
        let mut colours = vec![[0u32; 4]; N * formats.len()];
        let mut arguments: Vec<_> = pictures.iter().map(Picture::argument).collect();
        let sampler = Sampler { addressing: Addressing::Clamp, ..EDGE };
        arguments.extend([Argument::Sampler(sampler), buffer(&mut colours)]);
        run(&executable, &[N as u64], None, &arguments);
        for (index, colour) in colours.into_iter().enumerate() {
            let (format, x) = (formats[index / N], (index % N) as i64 - 2);
            for (bits, expected) in colour.into_iter().zip(pictures[index / N].texel([x, 1, 0])) {
                let (actual, ulps) = match kind(format).0 {
                    "f" if expected.fract() == 0.0 => (f32::from_bits(bits).into(), 0.0),
                    "f" => (f32::from_bits(bits).into(), 1.5),
                    "i" => (f64::from(bits as i32), 0.0),
                    _ => (f64::from(bits), 0.0),
                };
                let ulp = f64::from((expected as f32).abs().next_up() - (expected as f32).abs());
                assert!((actual - expected).abs() <= ulps * ulp, "{format:?}: {actual} at {x}");
            }
        }
    }
}

#[test]
fn every_format_is_written_with_rounding_and_saturation() {
    const N: usize = 64;
    let specials = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, 1.0, -1.0, 0.5, 0.002, 7e4];
    for formats in formats_by_order() {
        let line = "write_image?(image$, (int2)(x - 2, 1), as_T(colours[$ * n + x]));";
        let executable = kernel_of(&formats, "write_only", line);
        let mut random = fastrand::Rng::with_seed(3);
        let mut component = |index: usize| match formats[index / 4 / N].channel.is_integer() {
            true => (random.i32(..) >> random.u32(..32)) as u32,
            false if index.is_multiple_of(3) => specials[index / 3 % specials.len()].to_bits(),
            false => (random.f32() * 2.5 - 1.25).to_bits(),
        };
        let colour = |index| [0, 1, 2, 3].map(|at| component(4 * index + at));
        let mut colours: Vec<_> = (0..N * formats.len()).map(colour).collect();
        let picture = |&format: &Format| Picture::new(Shape::Image2d, format, [N - 4, 2, 1]);
        let pictures: Vec<_> = formats.iter().map(picture).collect();
        let mut arguments: Vec<_> = pictures.iter().map(Picture::argument).collect();
        arguments.extend([Argument::Sampler(EDGE), buffer(&mut colours)]);
        run(&executable, &[N as u64], None, &arguments);
        for ((format, actual), colours) in formats.iter().zip(pictures).zip(colours.chunks(N)) {
            let mut expected = picture(format);
            let row: Vec<_> =
                colours[2..N - 2].iter().flat_map(|&it| encode(*format, it)).collect();
            let start = expected.offset([0, 1, 0]);
            expected.bytes[start..][..row.len()].copy_from_slice(&row);
            assert_eq!(*actual.bytes, *expected.bytes, "{format:?}");
        }
    }
}

/// Each shape with its type, a size, and the swizzle of a vector of four that gives its coordinates.
const SHAPES: [(Shape, &str, [usize; 3], &str); 6] = [
    (Shape::Image1d, "image1d_t", [7, 1, 1], "x"),
    (Shape::Buffer, "image1d_buffer_t", [7, 1, 1], "x"),
    (Shape::Image1dArray, "image1d_array_t", [7, 1, 3], "xy"),
    (Shape::Image2d, "image2d_t", [7, 5, 1], "xy"),
    (Shape::Image2dArray, "image2d_array_t", [7, 5, 3], "xyzw"),
    (Shape::Image3d, "image3d_t", [7, 5, 3], "xyzw"),
];

#[test]
fn every_sampler_filters_every_shape() {
    const N: usize = 512;
    let is_defined = |sampler: &Sampler| {
        sampler.is_normalised
            || !matches!(sampler.addressing, Addressing::Repeat | Addressing::MirroredRepeat)
    };
    let samplers: Vec<_> = Sampler::all().filter(is_defined).collect();
    assert_eq!(samplers.len(), 16);
    let mut random = fastrand::Rng::with_seed(5);
    let mut coordinate = || match random.u8(..4) {
        0 => random.i32(-8..16) as f32 / 2.0,
        1 => random.f32() * 12.0 - 3.0,
        2 => random.f32() * 1.2 - 0.1,
        _ => [-1e-9, 1e12, -1e12, 1.0, 0.0][random.usize(..5)],
    };
    let mut points: Vec<_> = (0..N).map(|_| [(); 4].map(|()| coordinate())).collect();
    for (shape, ty, size, swizzle) in SHAPES.into_iter().filter(|it| it.0 != Shape::Buffer) {
        let each = |text: &str| -> String {
            (0..samplers.len()).map(|index| text.replace('$', &index.to_string())).collect()
        };
        let params = each(", sampler_t s$");
        let body = each(&format!("out[$ * {N} + i] = read_imagef(image, s$, at[i].{swizzle});"));
        let executable = load(&format!(
            "kernel void k({ty} image, global float4 *at, global float4 *out {params}) {{
                int i = get_global_id(0); {body} }}"
        ));
        let picture = Picture::new(shape, Format { order: ChannelOrder::Rg, ..R_FLOAT }, size);
        let mut out = vec![[0f32; 4]; N * samplers.len()];
        let mut arguments = vec![picture.argument(), buffer(&mut points), buffer(&mut out)];
        arguments.extend(samplers.iter().copied().map(Argument::Sampler));
        run(&executable, &[N as u64], Some(4), &arguments);
        for (index, colour) in out.into_iter().enumerate() {
            let (sampler, point) = (samplers[index / N], points[index % N]);
            assert_near(colour, picture.sample(sampler, point), (shape, sampler, point));
        }
    }
}

#[test]
fn every_shape_is_read_and_written_in_place() {
    for (shape, ty, size, swizzle) in SHAPES {
        let at = if shape == Shape::Image1dArray { "xz" } else { swizzle };
        let executable = load(&format!(
            "kernel void k(read_write {ty} image) {{
                int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
                write_imagef(image, at.{at}, read_imagef(image, at.{at}) + 1.0f);
                atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
                write_imagef(image, at.{at}, read_imagef(image, at.{at}).wzyx * 2.0f);
            }}"
        ));
        let [before, after] = [(); 2].map(|()| Picture::new(shape, RGBA_FLOAT, size));
        let global = [16, size[1] as u64, size[2] as u64];
        run(&executable, &global, None, &[after.argument()]);
        for index in 0..size.iter().product() {
            let at = [index % size[0], index / size[0] % size[1], index / size[0] / size[1]];
            let [old, new] = [&before, &after].map(|it| it.texel(at.map(|it| it as i64)));
            let expected = [3, 2, 1, 0].map(|from| (old[from] + 1.0) * 2.0);
            assert_near(new.map(|it| it as f32), expected, (shape, at));
        }
    }
}

#[test]
fn a_stencil_is_right_at_the_edges_and_in_between() {
    let executable = load(
        "constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        float4 fetch(read_only image2d_t in, sampler_t s, int x, int y) { return read_imagef(in, s, (int2)(x, y)); }
        kernel void k(read_only image2d_t in, write_only image2d_t out) {
            const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
            int x = get_global_id(0), y = get_global_id(1);
            float4 sum = fetch(in, border, x + 3, y - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int j = -1; j <= 1; j++)
                for (int i = -get_image_height(in) / 10; i <= 2; i++) sum += fetch(in, edge, x + i, y + j);
            write_imagef(out, (int2)(x, y), sum / 16);
        }",
    );
    // One executable serves both formats, so each must get code of its own.
    for (format, width) in [(RGBA_FLOAT, None), (R_FLOAT, None), (R_FLOAT, Some(1))] {
        let input = Picture::new(Shape::Image2d, format, [150, 21, 1]);
        let output = Picture::new(Shape::Image2d, RGBA_FLOAT, [150, 21, 1]);
        run(&executable, &[192, 24], width, &[input.argument(), output.argument()]);
        for (x, y) in (0..150).flat_map(|x| (0..21).map(move |y| (x, y))) {
            let near = (-1..=1).flat_map(|j| (-2..=2).map(move |i| [x + i, y + j, 0, 0]));
            let colours = near.map(|at| input.sample(EDGE, at.map(|it| it as f32)));
            let sum = colours.fold(input.texel([x + 3, y - 2, 0]), |sum, colour| {
                [0, 1, 2, 3].map(|at| sum[at] + colour[at])
            });
            let actual = output.texel([x, y, 0]).map(|it| it as f32);
            assert_near(actual, sum.map(|it| it / 16.0), (format, x, y));
        }
    }
}

#[test]
fn floats_that_are_made_of_integers_name_the_same_pixels() {
    let executable = load(
        "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        kernel void k(image2d_t in, global float4 *out) {
            int id = get_global_id(0), x = id - 3;
            out[4 * id] = read_imagef(in, border, (float2)(x, 2 - x).yx + 0.5f);
            out[4 * id + 1] = read_imagef(in, border, (float2)(x + 0.5f, x) + 0.5f);
            out[4 * id + 2] = read_imagef(in, border, (float2)(x) + (float2)(0.5f, -0.5f));
            out[4 * id + 3] = read_imagef(in, border, (float2)(x * (1 << 26), 1));
        }",
    );
    let (input, mut out) =
        (Picture::new(Shape::Image2d, RGBA_FLOAT, [9, 9, 1]), [[[0f32; 4]; 4]; 16]);
    run(&executable, &[16], None, &[input.argument(), buffer(&mut out)]);
    for (x, colours) in (-3..).zip(out) {
        let pixels = [[2 - x, x, 0], [x + 1, x, 0], [x, x - 1, 0], [x << 26, 1, 0]];
        colours.into_iter().zip(pixels).for_each(|(it, at)| assert_near(it, input.texel(at), at));
    }
}

#[test]
fn depths_and_halves_convert() {
    let executable = load(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(image2d_depth_t depth, write_only image2d_array_depth_t layers,
                      image2d_t in, write_only image2d_t out) {
            int x = get_global_id(0);
            write_imagef(layers, (int4)(x, 0, 1, 0), read_imagef(depth, (int2)(x, 0)));
            write_imageh(out, (int2)(x, 0), read_imageh(in, (int2)(x, 0)).wzyx);
        }",
    );
    let depth = |channel| Format { order: ChannelOrder::Depth, channel };
    for width in WIDTHS {
        let pictures = [
            Picture::new(Shape::Image2d, depth(ChannelType::Unorm16), [16, 1, 1]),
            Picture::new(Shape::Image2dArray, depth(ChannelType::Float), [16, 1, 2]),
            Picture::new(
                Shape::Image2d,
                Format { channel: ChannelType::Half, ..RGBA_FLOAT },
                [16; 3],
            ),
            Picture::new(Shape::Image2d, RGBA_FLOAT, [16, 1, 1]),
        ];
        run(&executable, &[16], width, &pictures.each_ref().map(Picture::argument));
        for x in 0..16 {
            let written = pictures[1].texel([x, 0, 1]).map(|it| it as f32);
            assert_near(written, pictures[0].texel([x, 0, 0]), x);
            let [r, g, b, a] = pictures[2].texel([x, 0, 0]);
            assert_eq!(pictures[3].texel([x, 0, 0]), [a, b, g, r]);
        }
    }
}

#[test]
fn queries_describe_the_image() {
    let executable = load(
        "kernel void k(image3d_t volume, write_only image1d_array_t lines, image2d_array_t planes,
                       global int16 *out) {
            *out = (int16)(get_image_width(volume), get_image_height(volume), get_image_depth(volume),
                get_image_dim(volume), get_image_width(lines), (int)get_image_array_size(lines),
                get_image_dim(planes), (int)get_image_array_size(planes),
                get_image_channel_order(lines) == CLK_BGRA,
                get_image_channel_data_type(lines) == CLK_SNORM_INT8,
                get_image_channel_order(volume) == CLK_R,
                get_image_channel_data_type(volume) == CLK_FLOAT);
        }",
    );
    let bytes = Format { order: ChannelOrder::Bgra, channel: ChannelType::Snorm8 };
    let volume = Picture::new(Shape::Image3d, R_FLOAT, [2, 3, 4]);
    let lines = Picture::new(Shape::Image1dArray, bytes, [5, 1, 6]);
    let planes = Picture::new(Shape::Image2dArray, R_FLOAT, [7, 8, 9]);
    let mut out = [0; 16];
    let arguments = [volume.argument(), lines.argument(), planes.argument(), buffer(&mut out)];
    run(&executable, &[1], None, &arguments);
    assert_eq!(out, [2, 3, 4, 2, 3, 4, 0, 5, 6, 7, 8, 9, 1, 1, 1, 1]);
}

/// An optimiser may merge two reads, which the source language cannot.
#[test]
fn work_items_may_choose_between_images_and_samplers() {
    let executable = load(Ir(
        r#"define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %out)
                !kernel_arg_base_type !{!"image1d_t", !"image1d_t", !"float4*"} {
            %id = call i64 @_Z13get_global_idj(i32 0)
            %x = trunc i64 %id to i32
            %odd = trunc i64 %id to i1
            %image = select i1 %odd, ptr addrspace(1) %a, ptr addrspace(1) %b
            %late = icmp ugt i32 %x, 11
            %sampler = select i1 %late, i32 18, i32 20
            %colour = call <4 x float> @_Z11read_imagef11ocl_image1d11ocl_sampleri(ptr addrspace(1) %image, i32 %sampler, i32 %x)
            %at = getelementptr <4 x float>, ptr addrspace(1) %out, i64 %id
            store <4 x float> %colour, ptr addrspace(1) %at
            ret void
        }
        declare i64 @_Z13get_global_idj(i32)
        declare <4 x float> @_Z11read_imagef11ocl_image1d11ocl_sampleri(ptr addrspace(1), i32, i32)"#,
    ));
    let [a, b] =
        [R_FLOAT, RGBA_FLOAT].map(|format| Picture::new(Shape::Image1d, format, [8, 1, 1]));
    for width in WIDTHS {
        let mut out = [[0f32; 4]; 16];
        run(&executable, &[16], width, &[a.argument(), b.argument(), buffer(&mut out)]);
        for (x, colour) in (0..).zip(out) {
            let picture = if x % 2 == 1 { &a } else { &b };
            assert_near(colour, picture.texel([if x > 11 { 7 } else { x }, 0, 0]), x);
        }
    }
}

#[test]
fn enqueued_blocks_may_capture_images_and_samplers() {
    let executable = load(
        "kernel void k(image2d_t unused, image1d_t in, write_only image2d_t out, sampler_t sampler) {
            enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(8), ^{
                int x = get_global_id(0);
                write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, x + 2));
            });
        }
        kernel void other(image3d_t volume) {}",
    );
    let [unused, out] = [(); 2].map(|()| Picture::new(Shape::Image2d, RGBA_FLOAT, [8, 1, 1]));
    let input = Picture::new(Shape::Image1d, R_FLOAT, [8, 1, 1]);
    let sampler = Argument::Sampler(Sampler { addressing: Addressing::Clamp, ..EDGE });
    run(&executable, &[1], None, &[unused.argument(), input.argument(), out.argument(), sampler]);
    assert!((0..8).all(|x| out.texel([x, 0, 0]) == input.texel([x + 2, 0, 0])));
}

#[test]
fn an_image_must_fit_its_parameter() {
    let executable = load("kernel void k(write_only image2d_t out) {}");
    let complaint = |argument| try_run(&executable, &[1], None, &[argument]).expect_err("no fit");
    let line = Picture::new(Shape::Image1d, R_FLOAT, [4, 1, 1]);
    assert!(complaint(line.argument()).contains("it takes a 2D image, not a 1D image"));
    assert!(complaint(Argument::Sampler(EDGE)).contains("it takes an image"));
    let mut plane = Picture::new(Shape::Image2d, R_FLOAT, [4, 4, 1]);
    plane.image.row_pitch = 18;
    assert!(complaint(plane.argument()).contains("a pitch of 18 bytes"));
    plane.image.writable = false;
    assert!(complaint(plane.argument()).contains("read-only"));
}

#[test]
fn blocks_are_bytes_that_end_at_the_edges() {
    let executable = load(
        "__attribute__((intel_reqd_sub_group_size(8), reqd_work_group_size(8, 1, 1)))
        kernel void k(read_only image2d_t in, write_only image2d_t out, global uint4 *read) {
            uint4 block = intel_sub_group_block_read4(in, (int2)(-5, -1));
            read[get_local_id(0)] = block;
            intel_sub_group_block_write_us2(out, (int2)(12, 1), convert_ushort2(block.yz));
        }",
    );
    let format = Format { order: ChannelOrder::Rgba, channel: ChannelType::Unorm8 };
    let [input, output, mut expected] =
        [(); 3].map(|()| Picture::new(Shape::Image2d, format, [6, 2, 1]));
    let mut read = [[0u32; 4]; 8];
    run(&executable, &[8], None, &[input.argument(), output.argument(), buffer(&mut read)]);

    let byte = |x: i64, y: i64| {
        let pixel = [x.div_euclid(4).clamp(0, 5) as usize, y.clamp(0, 1) as usize, 0];
        input.bytes[input.offset(pixel) + x.rem_euclid(4) as usize]
    };
    for (lane, block) in (0..).zip(read) {
        let word = |y| u32::from_le_bytes([0, 1, 2, 3].map(|at| byte(4 * lane - 5 + at, y)));
        assert_eq!(block, [-1, 0, 1, 2].map(word), "lane {lane}");
    }
    let start = expected.offset([3, 1, 0]);
    for (place, block) in expected.bytes[start..][..12].chunks_mut(2).zip(read) {
        place.copy_from_slice(&block[1].to_le_bytes()[..2]);
    }
    assert_eq!(*output.bytes, *expected.bytes);
}
