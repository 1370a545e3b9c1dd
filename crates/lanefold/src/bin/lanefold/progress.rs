//! A progress bar for a build of several files. It is for a person who has begun to wait, so it shows
//! only on a terminal, and only after a while.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use lanefold_compiler::{Log, Progress};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Shows how far `build` has come with its sources. The bar is gone when this returns.
pub fn show<T>(sources: usize, log: &mut Log, build: impl FnOnce(&mut Log) -> T) -> T {
    // The lines of a log would be torn by the bar.
    if sources < 2 || !io::stderr().is_terminal() || tracing::enabled!(tracing::Level::ERROR) {
        return build(log);
    }
    let (sender, steps) = mpsc::channel();
    log.progress = Some(sender);
    thread::scope(|scope| {
        scope.spawn(move || draw(sources, &steps));
        let guard = HangUp(log);
        build(guard.0)
    })
}

/// Ends the drawing, even if the build panics.
struct HangUp<'a>(&'a mut Log);

impl Drop for HangUp<'_> {
    fn drop(&mut self) {
        self.0.progress = None;
    }
}

fn draw(sources: usize, steps: &Receiver<Progress>) {
    let style = ProgressStyle::with_template("{elapsed:>4} [{bar:24}] {pos}/{len} {wide_msg}");
    let bar = ProgressBar::with_draw_target(Some(sources as u64), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_finish(ProgressFinish::AndClear);
    let (start, mut done) = (Instant::now(), 0);
    loop {
        match steps.recv_timeout(TICK) {
            Ok(step) => {
                bar.set_position(done);
                bar.set_message(match step {
                    Progress::Reading(name) => name,
                    Progress::Linked => "optimising and generating code".into(),
                });
                done += 1;
            }
            Err(RecvTimeoutError::Timeout) => bar.tick(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if bar.is_hidden() && start.elapsed() >= PATIENCE {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
