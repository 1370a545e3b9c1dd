//! The types of images.

use serde::{Deserialize, Serialize};

/// The coordinates that an image has. A depth image differs from others only in its format.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize, strum::Display)]
#[allow(missing_docs)]
pub enum Shape {
    #[strum(to_string = "1D image")]
    Image1d,
    #[strum(to_string = "1D image buffer")]
    Buffer,
    #[strum(to_string = "1D image array")]
    Image1dArray,
    #[strum(to_string = "2D image")]
    Image2d,
    #[strum(to_string = "2D image array")]
    Image2dArray,
    #[strum(to_string = "3D image")]
    Image3d,
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Shape; 6] = {
        use Shape::*;
        [Image1d, Buffer, Image1dArray, Image2d, Image2dArray, Image3d]
    };

    /// The coordinates that are filtered, which the index of a layer is not.
    pub fn dimensions(self) -> usize {
        match self {
            Shape::Image1d | Shape::Buffer | Shape::Image1dArray => 1,
            Shape::Image2d | Shape::Image2dArray => 2,
            Shape::Image3d => 3,
        }
    }

    /// Whether one more coordinate chooses a layer.
    pub fn is_array(self) -> bool {
        matches!(self, Shape::Image1dArray | Shape::Image2dArray)
    }

    /// For each coordinate, the axis of memory that it runs along: columns, rows or slices.
    pub fn axes(self) -> &'static [usize] {
        match self {
            Shape::Image1d | Shape::Buffer => &[0],
            Shape::Image1dArray => &[0, 2],
            Shape::Image2d => &[0, 1],
            Shape::Image2dArray | Shape::Image3d => &[0, 1, 2],
        }
    }

    /// Its type in OpenCL C.
    pub fn type_name(self) -> &'static str {
        match self {
            Shape::Image1d => "image1d_t",
            Shape::Buffer => "image1d_buffer_t",
            Shape::Image1dArray => "image1d_array_t",
            Shape::Image2d => "image2d_t",
            Shape::Image2dArray => "image2d_array_t",
            Shape::Image3d => "image3d_t",
        }
    }

    /// Reads a type's name, with or without `_t`. SPIR 1.2 mangles it without underscores.
    pub fn named(name: &str) -> Option<Shape> {
        let bare = |name: &str| name.trim_end_matches("_t").replace('_', "").replace("depth", "");
        let name = bare(name);
        Shape::ALL.into_iter().find(|shape| bare(shape.type_name()) == name)
    }
}

impl Access {
    /// Reads a qualifier. An image that has none is read-only.
    pub fn named(qualifier: &str) -> Access {
        match qualifier {
            "write_only" => Access::Write,
            "read_write" => Access::ReadWrite,
            _ => Access::Read,
        }
    }
}
