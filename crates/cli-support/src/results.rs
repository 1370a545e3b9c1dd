//! Saves and shows what a kernel has computed.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use lanefold_abi::Error;

use crate::arguments::{self, Buffer, npy, numbers};
use crate::{Trial, files};

/// How many leading and trailing numbers of a buffer are shown.
const SHOWN: (usize, usize) = (8, 2);

/// How the runs of a [`Trial`] went.
pub struct Measurement {
    /// The time of each. There is at least one.
    pub times: Vec<Duration>,
    /// The work-items that ran in lockstep.
    pub width: u32,
    /// The threads that took part.
    pub threads: usize,
    /// What the last run wrote with `printf`.
    pub printed: Vec<u8>,
}

impl Trial<'_> {
    /// Writes the files that were asked for, and then the report to standard output.
    pub fn finish(&self, outcome: &Measurement) -> Result<(), Error> {
        let mut contents = Vec::new();
        for (index, path) in &self.saves {
            let buffer = self.given[*index].buffer().expect("only buffers can be saved");
            contents.push((path.as_path(), encode(buffer, path)?));
        }
        files::write_all(&contents)?;
        let text = if self.request.json {
            outcome.json(&self.kernel.name).into_bytes()
        } else {
            let views = if self.saves.is_empty() { self.views() } else { String::new() };
            [&outcome.printed, views.as_bytes(), outcome.timing().as_bytes()].concat()
        };
        files::write(Path::new("-"), &text)
    }

    fn views(&self) -> String {
        let view = |index: usize| {
            let buffer = self.given[index].buffer()?;
            let numbers = buffer.bytes.chunks_exact(buffer.number.size());
            let (count, show) = (numbers.len(), |bytes| numbers::show(buffer.number, bytes));
            let shown: Vec<_> = match count > SHOWN.0 + SHOWN.1 {
                true => (numbers.clone().take(SHOWN.0).map(show).chain(["...".into()]))
                    .chain(numbers.skip(count - SHOWN.1).map(show))
                    .collect(),
                false => numbers.map(show).collect(),
            };
            let name = self.kernel.label(index);
            Some(format!("{name}: {}[{count}] = {}\n", buffer.number, shown.join(" ")))
        };
        (0..self.given.len()).filter(|&index| self.may_write(index)).filter_map(view).collect()
    }
}

impl Measurement {
    fn median_ms(&self) -> f64 {
        let mut times: Vec<_> = self.times.iter().map(|time| time.as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
    }

    /// Only a repeated run is a measurement.
    fn timing(&self) -> String {
        let (Measurement { width, threads, .. }, time) = (self, self.median_ms());
        match self.times.len() {
            1 => String::new(),
            runs => {
                format!("median of {runs} runs: {time:.3} ms (width {width}, threads {threads})\n")
            }
        }
    }

    fn json(&self, kernel: &str) -> String {
        let object = serde_json::json!({
            "kernel": kernel,
            "median_ms": self.median_ms(),
            "width": self.width,
            "threads": self.threads,
            "printed": String::from_utf8_lossy(&self.printed),
        });
        format!("{object}\n")
    }
}

fn encode<'a>(buffer: &'a Buffer, path: &Path) -> Result<Cow<'a, [u8]>, Error> {
    match arguments::FileFormat::of(path) {
        Some(arguments::FileFormat::Npy) => match npy::encode(buffer) {
            Ok(bytes) => Ok(bytes.into()),
            Err(cause) => Err(Error::Input(format!("cannot write {}: {cause}", path.display()))),
        },
        _ => Ok(buffer.bytes[..].into()),
    }
}
