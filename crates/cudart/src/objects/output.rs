//! What kernels have printed. As on a GPU it appears when the host waits, so it keeps its place among the host's lines.

use lanefold_threads::fork::Lazy;
use lanefold_threads::sync::Mutex;

/// Beyond this it appears at once.
const HELD_BYTES: usize = 1 << 20;

static HELD: Lazy<Mutex<Vec<u8>>> = Lazy::new(Mutex::default);

pub fn hold(text: &[u8]) {
    let mut held = HELD.lock();
    if held.len() + text.len() <= HELD_BYTES {
        return held.extend_from_slice(text);
    }
    lanefold_host_api::print(&std::mem::take(&mut *held));
    lanefold_host_api::print(text);
}

pub fn flush() {
    let mut held = HELD.lock();
    if !held.is_empty() {
        lanefold_host_api::print(&held);
        held.clear();
    }
}
