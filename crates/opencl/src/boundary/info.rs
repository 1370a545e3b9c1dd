//! The answers of the `clGet...Info` functions.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::NoUninit;
use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_int, cl_version};

use super::{Address, Object, Out, Reply, Result, ensure};

pub enum Info {
    Bytes(Vec<u8>),
    /// Bytes that go wherever each of this many pointers of the caller's leads.
    Indirect(Vec<u8>, usize),
}

impl Info {
    pub fn list<T: NoUninit>(values: &[T]) -> Info {
        Info::Bytes(bytemuck::cast_slice(values).to_vec())
    }

    pub fn handles<T: Object>(objects: &[Arc<T>]) -> Info {
        Info::list(&Vec::from_iter(objects.iter().map(|it| it.handle().address().number())))
    }

    /// An array of `cl_name_version`.
    pub fn versions<'a>(items: impl IntoIterator<Item = (&'a str, cl_version)>) -> Info {
        let record = |(name, version): (&str, cl_version)| {
            let mut bytes = [&version.to_ne_bytes(), name.as_bytes()].concat();
            bytes.resize(size_of::<cl_version>() + CL_NAME_VERSION_MAX_NAME_SIZE, 0);
            bytes
        };
        Info::Bytes(items.into_iter().flat_map(record).collect())
    }

    pub fn deliver(self, room: usize, value: Address, size: Out<usize>) -> Result {
        let needed = match &self {
            Info::Bytes(bytes) => bytes.len(),
            Info::Indirect(_, count) => count * size_of::<Address>(),
        };
        ensure(value.is_null() || room >= needed, CL_INVALID_VALUE)?;
        match self {
            Info::Bytes(bytes) => value.write(&bytes),
            Info::Indirect(bytes, count) => value
                .to::<Address>()
                .list(count)
                .into_iter()
                .flatten()
                .for_each(|to| to.write(&bytes)),
        }
        size.set(needed);
        Ok(())
    }
}

impl Reply for Info {
    type Tail = (usize, *mut c_void, *mut usize);
    type Rest = (usize, Address, Out<usize>);
    type Return = cl_int;

    fn succeed(self, (room, value, size): Self::Rest) -> Result<cl_int> {
        self.deliver(room, value, size)?.succeed(())
    }

    fn fail(code: cl_int, _: Self::Rest) -> cl_int {
        code
    }
}

macro_rules! from_numbers {
    ($($type:ty)*) => {$(
        impl From<$type> for Info {
            fn from(value: $type) -> Info {
                Info::list(&[value])
            }
        }
    )*};
}
from_numbers!(i32 u32 u64 usize);

impl From<bool> for Info {
    fn from(value: bool) -> Info {
        cl_bool::from(value).into()
    }
}

impl From<Address> for Info {
    fn from(address: Address) -> Info {
        address.number().into()
    }
}

impl<T: Object> From<&Arc<T>> for Info {
    fn from(object: &Arc<T>) -> Info {
        object.handle().address().into()
    }
}

impl<T: Object> From<Option<&Arc<T>>> for Info {
    fn from(object: Option<&Arc<T>>) -> Info {
        object.map_or(Address::default().into(), Info::from)
    }
}

impl From<&[u8]> for Info {
    fn from(text: &[u8]) -> Info {
        Info::Bytes([text, b"\0"].concat())
    }
}

impl From<&str> for Info {
    fn from(text: &str) -> Info {
        text.as_bytes().into()
    }
}

impl From<String> for Info {
    fn from(text: String) -> Info {
        text.as_str().into()
    }
}
