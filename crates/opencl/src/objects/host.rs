//! What Linux tells of the machine.

use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader};

use lanefold_threads::fork::Lazy;

/// The least that a device of the full profile may offer in one piece.
const MIN_ALLOCATION_BYTES: u64 = 32 << 20;

pub static HOST: Lazy<Host> = Lazy::new(Host::default);

/// Each fact is read when it is first wanted, since most programs want few.
pub struct Host {
    pub name: Lazy<String>,
    pub vendor: Lazy<String>,
    pub megahertz: Lazy<u32>,
    pub cache_bytes: Lazy<u64>,
    pub memory_bytes: Lazy<u64>,
}

impl Default for Host {
    fn default() -> Host {
        Host {
            name: Lazy::new(|| processor("model name").unwrap_or(std::env::consts::ARCH.into())),
            vendor: Lazy::new(|| processor("vendor_id").unwrap_or("unknown".into())),
            megahertz: Lazy::new(|| megahertz().unwrap_or(0) as u32),
            cache_bytes: Lazy::new(|| last_cache_bytes().unwrap_or(0)),
            memory_bytes: Lazy::new(lanefold_abi::memory_bytes),
        }
    }
}

impl Host {
    pub fn max_allocation(&self) -> u64 {
        (*self.memory_bytes / 2).max(MIN_ALLOCATION_BYTES)
    }

    /// The PCI vendor's number.
    pub fn vendor_id(&self) -> u32 {
        match self.vendor.as_str() {
            "AuthenticAMD" => 0x1022,
            "GenuineIntel" => 0x8086,
            _ => 0,
        }
    }

    pub fn vector_bytes(&self) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            return if is_x86_feature_detected!("avx512f") { 64 } else { 32 };
        }
        16
    }
}

/// The value of the first line `key: value`.
fn field(path: &str, key: &str) -> Option<String> {
    BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok).find_map(|line| {
        let (name, value) = line.split_once(':')?;
        (name.trim() == key).then(|| value.trim().to_owned())
    })
}

fn processor(key: &str) -> Option<String> {
    field("/proc/cpuinfo", key)
}

fn leading_number(text: String) -> Option<u64> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

fn number_in(path: &str) -> Option<u64> {
    leading_number(read_to_string(path).ok()?)
}

fn megahertz() -> Option<u64> {
    let kilohertz = number_in("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
    kilohertz.map(|it| it / 1000).or_else(|| leading_number(processor("cpu MHz")?))
}

fn last_cache_bytes() -> Option<u64> {
    let size = |index| number_in(&format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size"));
    (0..).map_while(size).max().map(|kibibytes| kibibytes << 10)
}
