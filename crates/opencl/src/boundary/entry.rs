//! Makes C entry points of safe functions.
//!
//! ```text
//! fn create_user_event(context: Arc<Context>) -> Result<Arc<Event>>
//! extern "C" fn(context: cl_context, errcode_ret: *mut cl_int) -> cl_event
//! ```
//!
//! Each parameter is made from its C counterpart by [`FromC`], which is where handles are checked.
//! The C function's last parameters go to the result, whose [`Reply`] knows what they are for. The
//! compiler holds both against the type in the dispatch table. No panic gets past a shim.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::Arc;

use opencl_sys::{CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int};

use super::{Address, Function, In, Object, Out, Result, heap};

/// The entry point that calls `function`.
pub fn entry<F: Entry<Shape, C>, Shape, C>(_function: F) -> Option<C> {
    const { assert!(size_of::<F>() == 0, "the function must not capture anything") };
    Some(F::SHIM)
}

/// An entry point of something that is not supported, which only fails with `CODE`.
pub fn refusal<const CODE: cl_int, C: Refusal<CODE>>() -> Option<C> {
    Some(C::SHIM)
}

pub trait FromC<C>: Sized {
    /// # Safety
    /// `value` must be an argument of the entry point that is running.
    unsafe fn from_c(value: C) -> Result<Self>;
}

/// The result of a function that has succeeded.
pub trait Reply {
    /// The C parameters that follow the function's own, and what is made of them.
    type Tail;
    type Rest: FromC<Self::Tail> + Copy;
    type Return;

    fn succeed(self, rest: Self::Rest) -> Result<Self::Return>;
    fn fail(code: cl_int, rest: Self::Rest) -> Self::Return;
}

impl Reply for () {
    type Tail = ();
    type Rest = ();
    type Return = cl_int;

    fn succeed(self, _: ()) -> Result<cl_int> {
        Ok(CL_SUCCESS)
    }

    fn fail(code: cl_int, _: ()) -> cl_int {
        code
    }
}

/// For the functions whose only sign of failure is null.
impl Reply for Address {
    type Tail = ();
    type Rest = ();
    type Return = *mut c_void;

    fn succeed(self, _: ()) -> Result<*mut c_void> {
        Ok(self.pointer())
    }

    fn fail(_: cl_int, _: ()) -> *mut c_void {
        ptr::null_mut()
    }
}

/// A handle that has been published, and the code to return with it.
pub struct Created(pub Address, pub cl_int);

impl Reply for Created {
    type Tail = (*mut cl_int,);
    type Rest = (Out<cl_int>,);
    type Return = *mut c_void;

    fn succeed(self, (error,): Self::Rest) -> Result<*mut c_void> {
        error.set(self.1);
        Ok(self.0.pointer())
    }

    fn fail(code: cl_int, (error,): Self::Rest) -> *mut c_void {
        error.set(code);
        ptr::null_mut()
    }
}

impl<T: Object> Reply for Arc<T> {
    type Tail = (*mut cl_int,);
    type Rest = (Out<cl_int>,);
    type Return = *mut c_void;

    fn succeed(self, rest: Self::Rest) -> Result<*mut c_void> {
        Created(self.publish()?, CL_SUCCESS).succeed(rest)
    }

    fn fail(code: cl_int, rest: Self::Rest) -> *mut c_void {
        Created::fail(code, rest)
    }
}

macro_rules! from_c {
    ($([$($generic:tt)*] $value:ident: $c:ty => $rust:ty = $made:expr;)*) => {$(
        impl<$($generic)*> FromC<$c> for $rust {
            unsafe fn from_c($value: $c) -> Result<Self> {
                // SAFETY: the caller's promise.
                #[allow(unused_unsafe, reason = "only pointers need it")]
                unsafe { $made }
            }
        }
    )*};
}

from_c! {
    [] value: i32 => i32 = Ok(value);
    [] value: u32 => u32 = Ok(value);
    [] value: u32 => bool = Ok(value != 0);
    [] value: u64 => u64 = Ok(value);
    [] value: usize => usize = Ok(value);
    [T] value: *const T => Address = Ok(Address::of(value));
    [T] value: *mut T => Address = Ok(Address::of(value));
    [T] value: *const T => In<T> = Ok(In::new(value));
    [T] value: *mut T => In<T> = Ok(In::new(value));
    [T] value: *mut T => Out<T> = Ok(Out::new(value));
    [F] value: Option<F> => Function<F> = Ok(Function(value));
    [T: Object] value: *mut c_void => Arc<T> = T::find(Address::of(value));
}

/// `Shape` names the function's parameters and result, which keeps the implementations apart.
pub trait Entry<Shape, C> {
    const SHIM: C;
}

pub trait Refusal<const CODE: cl_int> {
    const SHIM: Self;
}

/// Each parameter is given as its Rust type, its C type and a name.
macro_rules! shim {
    ([$($rust:ident $c:ident $name:ident)*] [$($tail:ident $last:ident)*]) => {
        impl<F, R, $($rust, $c,)* $($tail,)*>
            Entry<fn($($rust),*) -> R, unsafe extern "C" fn($($c,)* $($tail,)*) -> R::Return> for F
        where
            F: Fn($($rust),*) -> Result<R> + Copy,
            R: Reply<Tail = ($($tail,)*)>,
            $($rust: FromC<$c>,)*
        {
            const SHIM: unsafe extern "C" fn($($c,)* $($tail,)*) -> R::Return = {
                unsafe extern "C" fn shim<F, R, $($rust, $c,)* $($tail,)*>(
                    $($name: $c,)* $($last: $tail,)*
                ) -> R::Return
                where
                    F: Fn($($rust),*) -> Result<R> + Copy,
                    R: Reply<Tail = ($($tail,)*)>,
                    $($rust: FromC<$c>,)*
                {
                    // SAFETY: these are the call's arguments. `entry` was given a value of the
                    // function's type, which is `Copy` and has no bytes.
                    unsafe {
                        let function: F = std::mem::zeroed();
                        guarded::<R>(($($last,)*), || function($($rust::from_c($name)?),*))
                    }
                }
                shim::<F, R, $($rust, $c,)* $($tail,)*>
            };
        }
    };
}

/// Implements the traits for this list of parameters and for each shorter one.
macro_rules! for_each_arity {
    ($($rust:ident $c:ident $name:ident)*) => {
        shim!([$($rust $c $name)*] []);
        shim!([$($rust $c $name)*] [T1 t1]);
        shim!([$($rust $c $name)*] [T1 t1 T2 t2 T3 t3]);
        shim!([$($rust $c $name)*] [T1 t1 T2 t2 T3 t3 T4 t4]);

        impl<$($c, $rust: FromC<$c>,)*> FromC<($($c,)*)> for ($($rust,)*) {
            #[allow(unused_unsafe, reason = "the tuple may be empty")]
            unsafe fn from_c(($($name,)*): ($($c,)*)) -> Result<Self> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($rust::from_c($name)?,)*)) }
            }
        }

        impl<const CODE: cl_int, $($c,)*> Refusal<CODE> for unsafe extern "C" fn($($c),*) -> cl_int {
            const SHIM: Self = {
                extern "C" fn shim<const CODE: cl_int, $($c,)*>($(_: $c),*) -> cl_int {
                    CODE
                }
                shim::<CODE, $($c,)*>
            };
        }

        impl<const CODE: cl_int, $($c,)*> Refusal<CODE>
            for unsafe extern "C" fn($($c,)* *mut cl_int) -> *mut c_void
        {
            const SHIM: Self = {
                extern "C" fn shim<const CODE: cl_int, $($c,)*>(
                    $(_: $c,)* error: *mut cl_int
                ) -> *mut c_void {
                    // SAFETY: it is the call's argument.
                    Created::fail(CODE, (unsafe { Out::new(error) },))
                }
                shim::<CODE, $($c,)*>
            };
        }

        for_each_arity!(@shorter $($rust $c $name)*);
    };
    (@shorter) => {};
    (@shorter $_rust:ident $_c:ident $_name:ident $($others:ident)*) => {
        for_each_arity!($($others)*);
    };
}

for_each_arity!(
    R1 C1 p1 R2 C2 p2 R3 C3 p3 R4 C4 p4 R5 C5 p5 R6 C6 p6 R7 C7 p7 R8 C8 p8 R9 C9 p9
    R10 C10 p10 R11 C11 p11 R12 C12 p12
);

/// # Safety
/// As for [`FromC::from_c`].
unsafe fn guarded<R: Reply>(tail: R::Tail, call: impl FnOnce() -> Result<R>) -> R::Return {
    // SAFETY: the caller's promise.
    let Ok(rest) = (unsafe { R::Rest::from_c(tail) }) else {
        unreachable!("a tail holds no handle")
    };
    heap::recover();
    heap::admit_thread();
    let outcome = catch_unwind(AssertUnwindSafe(|| call()?.succeed(rest)));
    outcome.unwrap_or(Err(CL_OUT_OF_RESOURCES)).unwrap_or_else(|code| R::fail(code, rest))
}
