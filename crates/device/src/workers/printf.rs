//! OpenCL's `printf` formats. They are C's with a vector specifier, so each element goes to the C
//! library under a conversion that has been checked and rebuilt.

#![allow(unsafe_code, reason = "this is the border to the C library")]

use std::ffi::{CString, c_char};

use lanefold_abi::group::PrintKind;

/// The most digits in a field width or a precision.
const MAX_DIGITS: usize = 4;

/// Appends the text, and returns whether the format and the arguments fit each other. A conversion that
/// is malformed or does not fit is printed as it was written. `words` are those of a
/// [`PrintFunction`](lanefold_abi::group::PrintFunction).
///
/// # Safety
/// A pointer that is printed with `%s` must be null or lead to a C string.
pub(crate) unsafe fn format(mut format: &[u8], mut words: &[u64], text: &mut Vec<u8>) -> bool {
    let (mut fits, _locale) = (true, PlainLocale::enter());
    loop {
        text.extend(take(&mut format, |byte| byte != b'%'));
        format = match format {
            [] => return fits,
            [b'%', b'%', rest @ ..] => {
                text.push(b'%');
                rest
            }
            [_, after @ ..] => {
                let (conversion, rest) = Conversion::parse(after, &mut words).unzip();
                let (rest, argument) = (rest.unwrap_or(after), next_argument(&mut words));
                // SAFETY: the caller's promise.
                let printed =
                    conversion.zip(argument).and_then(|(it, arg)| unsafe { it.print(arg) });
                fits &= printed.is_some();
                text.extend(printed.as_deref().unwrap_or(&format[..format.len() - rest.len()]));
                rest
            }
        };
    }
}

/// Until it is dropped, this thread writes numbers as C does, whatever the host program's locale.
struct PlainLocale {
    before: libc::locale_t,
    plain: libc::locale_t,
}

impl PlainLocale {
    fn enter() -> PlainLocale {
        // SAFETY: the name is a C string. The C library has this locale ready, so it cannot fail.
        unsafe {
            let plain = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), std::ptr::null_mut());
            PlainLocale { before: libc::uselocale(plain), plain }
        }
    }
}

impl Drop for PlainLocale {
    fn drop(&mut self) {
        // SAFETY: the first is the thread's own, and the second is then no longer in use.
        unsafe {
            libc::uselocale(self.before);
            libc::freelocale(self.plain);
        }
    }
}

/// A [`PrintKind`], and the elements of a scalar or a vector.
type Argument<'a> = (u64, &'a [u64]);

fn next_argument<'a>(words: &mut &'a [u64]) -> Option<Argument<'a>> {
    let [kind, count, after @ ..] = *words else { return None };
    let elements;
    (elements, *words) = after.split_at_checked(*count as usize)?;
    Some((*kind, elements))
}

struct Conversion {
    /// The flags, field width and precision.
    layout: Vec<u8>,
    count: usize,
    /// The width of an integer.
    bits: u32,
    letter: u8,
}

impl Conversion {
    /// Takes an argument for each `*`, which CUDA and HIP allow.
    fn parse<'a>(mut rest: &'a [u8], words: &mut &[u64]) -> Option<(Self, &'a [u8])> {
        let digits = |rest: &mut &'a [u8]| {
            Some(take(rest, |byte| byte.is_ascii_digit())).filter(|run| run.len() <= MAX_DIGITS)
        };
        let mut number = |rest: &mut &'a [u8]| {
            let [b'*', after @ ..] = *rest else { return digits(rest).map(Vec::from) };
            *rest = after;
            let (kind, &[value]) = next_argument(words)? else { return None };
            let is_short = (value as i32).unsigned_abs() < 10u32.pow(MAX_DIGITS as u32);
            (kind == PrintKind::Integer as u64 && is_short)
                .then(|| (value as i32).to_string().into_bytes())
        };
        let mut layout = take(&mut rest, |byte| b"-+ #0".contains(&byte)).to_vec();
        // A width of 0 reads as a flag that changes nothing, and a negative one as the flag that it means.
        layout.extend(number(&mut rest)?);
        if let [b'.', after @ ..] = rest {
            rest = after;
            let precision = number(&mut rest)?;
            if !precision.starts_with(b"-") {
                layout.push(b'.');
                layout.extend(precision);
            }
        }
        let mut count = 1;
        if let [b'v', after @ ..] = rest {
            rest = after;
            count = str::from_utf8(digits(&mut rest)?).ok()?.parse().ok()?;
        }
        let bits = match take(&mut rest, |byte| b"hjltz".contains(&byte)) {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            b"j" | b"l" | b"ll" | b"t" | b"z" => 64,
            _ => return None,
        };
        let (&letter, rest) = rest.split_first()?;
        Some((Conversion { layout, count, bits, letter }, rest))
    }

    /// # Safety
    /// As for [`format`].
    unsafe fn print(&self, (kind, elements): Argument) -> Option<Vec<u8>> {
        if elements.len() != self.count {
            return None;
        }
        // SAFETY: the caller's promise.
        let pieces = elements.iter().map(|&element| unsafe { self.apply(kind, element) });
        Some(pieces.collect::<Option<Vec<_>>>()?.join(&b','))
    }

    /// # Safety
    /// As for [`format`].
    unsafe fn apply(&self, kind: u64, element: u64) -> Option<Vec<u8>> {
        let is = |wanted: PrintKind| kind == wanted as u64;
        let unused = 64 - self.bits;
        let spelled = |length: &[u8]| {
            CString::new([b"%", &self.layout[..], length, &[self.letter]].concat()).ok()
        };
        macro_rules! print {
            ($length:literal, $value:expr) => {{
                let (format, value) = (spelled($length)?, $value);
                // SAFETY: the format has one conversion, which takes the value's type.
                fill(|buffer, size| unsafe { libc::snprintf(buffer, size, format.as_ptr(), value) })
            }};
        }
        match self.letter {
            b'd' | b'i' if !is(PrintKind::Float) => {
                print!(b"ll", (element as i64) << unused >> unused)
            }
            b'o' | b'u' | b'x' | b'X' if !is(PrintKind::Float) => {
                print!(b"ll", element << unused >> unused)
            }
            b'c' if is(PrintKind::Integer) => print!(b"", element as i32),
            letter if b"aAeEfFgG".contains(&letter) && is(PrintKind::Float) => {
                print!(b"", f64::from_bits(element))
            }
            b's' | b'p' if is(PrintKind::Pointer) => {
                print!(b"", std::ptr::with_exposed_provenance::<c_char>(element as usize))
            }
            _ => None,
        }
    }
}

/// Calls an `snprintf` once to measure and once to write.
fn fill(print: impl Fn(*mut c_char, usize) -> i32) -> Option<Vec<u8>> {
    let length = usize::try_from(print(std::ptr::null_mut(), 0)).ok()?;
    let mut buffer = vec![0u8; length + 1];
    print(buffer.as_mut_ptr().cast(), buffer.len());
    buffer.truncate(length);
    Some(buffer)
}

/// Splits off the leading bytes that pass a test.
fn take<'a>(text: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let (run, rest) =
        text.split_at(text.iter().position(|&byte| !wanted(byte)).unwrap_or(text.len()));
    *text = rest;
    run
}
