//! OpenCL's conventions for the lists that a call is given.

use lanefold_host_api::In;
use opencl_sys::CL_INVALID_VALUE;

use super::{Result, ensure};

pub trait List<T: Copy>: Copy {
    /// One that must be null exactly if it is empty.
    fn optional_list(self, count: u32) -> Option<Vec<T>>;

    /// One that must not be empty.
    fn required_list(self, count: u32) -> Result<Vec<T>>;

    /// The three coordinates of an origin or a region.
    fn triple(self) -> Result<[T; 3]>;

    /// Pairs of a name and a value, with the zero that ends them. Null gives nothing at all.
    fn properties(self) -> Vec<T>
    where
        T: Default + PartialEq;
}

impl<T: Copy> List<T> for In<T> {
    fn optional_list(self, count: u32) -> Option<Vec<T>> {
        (self.is_null() == (count == 0)).then(|| self.list(count as usize).unwrap_or_default())
    }

    fn required_list(self, count: u32) -> Result<Vec<T>> {
        ensure(count > 0, CL_INVALID_VALUE)?;
        self.list(count as usize).ok_or(CL_INVALID_VALUE)
    }

    fn triple(self) -> Result<[T; 3]> {
        self.address().to().read().ok_or(CL_INVALID_VALUE)
    }

    fn properties(self) -> Vec<T>
    where
        T: Default + PartialEq,
    {
        let end =
            (0..).step_by(2).find(|&at| self.is_null() || self.at(at).read() == Some(T::default()));
        end.and_then(|end| self.list(end + 1)).unwrap_or_default()
    }
}

/// Those in a list that must not be empty.
pub fn pointers<T>(list: In<*const T>, count: u32) -> Result<Vec<In<T>>> {
    list.address().to().required_list(count)
}
