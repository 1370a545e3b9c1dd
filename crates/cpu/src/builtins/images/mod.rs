//! Images and samplers.
//!
//! ```text
//! read_imagef(in, clamp_to_edge, (int2)(x, y))    with `in` of format R, float
//!
//!   v = in.pixels[clamp(y, 0, in.height - 1) * in.row_pixels + clamp(x, 0, in.width - 1)]
//!   (v, 0, 0, 1)
//! ```
//!
//! Calls of the built-ins stay calls until a launch has named its formats and samplers. Then each
//! becomes the code for exactly those, so no test of a format is ever compiled, and the vectoriser
//! sees clamps and addresses that it can follow along a row.

mod addressing;
mod bind;
mod coordinates;
mod pixel;

pub(crate) use bind::bind;
