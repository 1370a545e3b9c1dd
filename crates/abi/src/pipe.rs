//! The memory of a pipe, as `library/cpu/pipes.cl` of the compiler reads it.

/// A cache line for the sizes, and one for the counters of each end.
const HEADER_BYTES: usize = 3 * 64;

/// A header, and then a ring of packets with no gaps.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct PipeLayout {
    /// The size of a packet.
    pub packet_bytes: u32,
    /// The most packets that it holds, which is at least 1.
    pub capacity: u32,
}

impl PipeLayout {
    /// The size of the whole.
    pub fn bytes(self) -> u64 {
        HEADER_BYTES as u64 + u64::from(self.packet_bytes) * u64::from(self.capacity)
    }

    /// What the memory of an empty pipe starts with.
    pub fn header(self) -> Vec<u8> {
        let mut header = [self.packet_bytes, self.capacity].map(u32::to_ne_bytes).concat();
        header.resize(HEADER_BYTES, 0);
        header
    }
}
