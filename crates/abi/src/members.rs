//! Where the numbers of a struct lie.

use serde::{Deserialize, Serialize};

use crate::Number;

/// Structs within structs can double the fields at each level, so no more than these are looked at.
const MAX_FIELDS: usize = 1 << 16;

/// A number within a struct. Its sign is not to be relied on, since the IR does not tell it.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Member {
    /// The bytes before its first occurrence.
    pub offset: usize,
    /// Its type.
    pub number: Number,
    /// The arrays that it lies in, from the outermost.
    pub arrays: Vec<Repetition>,
}

/// How an array repeats its element.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Repetition {
    /// How many it has.
    pub count: usize,
    /// The size of each.
    pub stride: usize,
}

/// One level of a type, whatever `T` describes it.
pub enum Composition<T> {
    /// A single number.
    Number(Number),
    /// An array or a vector.
    Array(T, Repetition),
    /// Fields with their offsets.
    Record(Vec<(usize, T)>),
    /// What may hold any bytes, such as a union or a pointer.
    Opaque,
}

impl Member {
    /// All those of a type. An array of bytes in a struct has none, since it may be padding.
    pub fn all_of<T>(ty: T, open: impl Fn(T) -> Composition<T>) -> Vec<Member> {
        let (mut members, mut pending) = (Vec::new(), vec![(ty, 0usize, Vec::new(), false)]);
        for _ in 0..MAX_FIELDS {
            let Some((ty, offset, mut arrays, is_field)) = pending.pop() else { break };
            match open(ty) {
                Composition::Number(number) => members.push(Member { offset, number, arrays }),
                Composition::Array(_, Repetition { stride: 1, .. }) if is_field => {}
                Composition::Array(_, it) if it.stride == 0 || it.count == 0 => {}
                Composition::Array(element, repetition) => {
                    arrays.extend(Some(repetition).filter(|it| it.count > 1));
                    pending.push((element, offset, arrays, is_field));
                }
                Composition::Record(fields) => {
                    let place =
                        |(start, ty)| (ty, offset.saturating_add(start), arrays.clone(), true);
                    pending.extend(fields.into_iter().rev().map(place));
                }
                Composition::Opaque => {}
            }
        }
        members
    }

    /// That of each occurrence, in ascending order.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        let total = self.arrays.iter().map(|it| it.count).fold(1, usize::saturating_mul);
        (0..total).map(|index| {
            let step = |(offset, rest): (usize, usize), it: &Repetition| {
                let within = (rest % it.count).saturating_mul(it.stride);
                (offset.saturating_add(within), rest / it.count)
            };
            self.arrays.iter().rfold((self.offset, index), step).0
        })
    }

    /// As text, such as `0:int 4:float:3x4` for an `int` and an array of three `float`s.
    pub fn write_all(members: &[Member]) -> String {
        let word = |Member { offset, number, arrays }: &Member| {
            let arrays =
                arrays.iter().map(|Repetition { count, stride }| format!(":{count}x{stride}"));
            format!("{offset}:{number}{}", arrays.collect::<String>())
        };
        members.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    /// Reads such a text.
    pub fn read_all(text: &str) -> Option<Vec<Member>> {
        let read = |word: &str| {
            let mut parts = word.split(':');
            let (offset, number) = (parts.next()?.parse().ok()?, Number::named(parts.next()?)?);
            let arrays = parts.map(|part| {
                let (count, stride) = part.split_once('x')?;
                Some(Repetition { count: count.parse().ok()?, stride: stride.parse().ok()? })
            });
            let member = Member { offset, number, arrays: arrays.collect::<Option<_>>()? };
            // Occurrences that overlap could be far more than the bytes that hold them.
            let extent = |inner, it: &Repetition| {
                it.stride.checked_mul(it.count).filter(|_| it.stride >= inner)
            };
            member.arrays.iter().rev().try_fold(number.size(), extent).and(Some(member))
        };
        text.split_whitespace().map(read).collect()
    }
}
