//! The types of images.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The coordinates that an image has. A depth image differs from others only in its format.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// `image1d_t`.
    Line,
    /// `image1d_buffer_t`.
    Buffer,
    /// `image1d_array_t`.
    Lines,
    /// `image2d_t` and `image2d_depth_t`.
    Plane,
    /// `image2d_array_t` and `image2d_array_depth_t`.
    Planes,
    /// `image3d_t`.
    Volume,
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
    /// The coordinates that are filtered, which the index of a layer is not.
    pub fn dimensions(self) -> usize {
        match self {
            Shape::Line | Shape::Buffer | Shape::Lines => 1,
            Shape::Plane | Shape::Planes => 2,
            Shape::Volume => 3,
        }
    }

    /// Whether one more coordinate chooses a layer.
    pub fn is_array(self) -> bool {
        matches!(self, Shape::Lines | Shape::Planes)
    }

    /// For each coordinate, the axis of memory that it runs along: columns, rows or slices.
    pub fn axes(self) -> &'static [usize] {
        match self {
            Shape::Line | Shape::Buffer => &[0],
            Shape::Lines => &[0, 2],
            Shape::Plane => &[0, 1],
            Shape::Planes | Shape::Volume => &[0, 1, 2],
        }
    }

    /// Reads a type's name, with or without `_t`. SPIR 1.2 mangles it without underscores.
    pub(crate) fn named(name: &str) -> Option<Shape> {
        let name = name.strip_suffix("_t").unwrap_or(name).replace('_', "");
        Some(match name.strip_prefix("image")? {
            "1d" => Shape::Line,
            "1dbuffer" => Shape::Buffer,
            "1darray" => Shape::Lines,
            "2d" | "2ddepth" => Shape::Plane,
            "2darray" | "2darraydepth" => Shape::Planes,
            "3d" => Shape::Volume,
            _ => return None,
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Shape::Line => "1D image",
            Shape::Buffer => "1D image buffer",
            Shape::Lines => "1D image array",
            Shape::Plane => "2D image",
            Shape::Planes => "2D image array",
            Shape::Volume => "3D image",
        })
    }
}

impl Access {
    /// Reads a qualifier. An image that has none is read-only.
    pub(crate) fn named(qualifier: &str) -> Access {
        match qualifier {
            "write_only" => Access::Write,
            "read_write" => Access::ReadWrite,
            _ => Access::Read,
        }
    }
}
