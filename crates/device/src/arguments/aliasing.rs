//! Finds which buffers of a launch overlap.

use super::Argument;

/// The [classes](lanefold_abi::Variant::alias_classes) of the arguments. Each is numbered by its first member,
/// so launches that overlap in the same way get the same numbers wherever their buffers lie.
pub fn alias_classes(arguments: &[Argument]) -> Vec<Option<u8>> {
    let extent = |(index, argument): (usize, &Argument)| match *argument {
        Argument::Buffer { address, bytes, .. } => {
            let start = address.addr() as u64;
            Some((start, start.checked_add(bytes?)?, u8::try_from(index).ok()?))
        }
        _ => None,
    };
    let mut extents: Vec<_> = arguments.iter().enumerate().filter_map(extent).collect();
    extents.sort_unstable();
    let (mut classes, mut rest) = (vec![None; arguments.len()], &extents[..]);
    while let [(_, first_end, _), later @ ..] = rest {
        let mut end = *first_end;
        let overlaps =
            |next: &&(u64, u64, u8)| (next.0 < end).then(|| end = end.max(next.1)).is_some();
        let members;
        (members, rest) = rest.split_at(1 + later.iter().take_while(overlaps).count());
        let class = members.iter().map(|member| member.2).min();
        members.iter().for_each(|member| classes[usize::from(member.2)] = class);
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_is_transitive_and_needs_known_extents() {
        let buffer = |start: usize, bytes| Argument::Buffer {
            address: std::ptr::without_provenance_mut(start),
            bytes,
            writable: true,
        };
        let arguments = [
            buffer(150, Some(10)),
            buffer(200, Some(8)),
            Argument::Local(4),
            buffer(100, Some(100)),
            buffer(110, Some(10)),
            buffer(300, None),
        ];
        assert_eq!(alias_classes(&arguments), [Some(0), Some(1), None, Some(0), Some(0), None]);
    }
}
