//! The log that `LANEFOLD_LOG` asks for.

/// Sends the log to standard error, if the environment names a level and nothing else has claimed it.
pub fn start_logging() {
    let level = std::env::var("LANEFOLD_LOG").ok().and_then(|name| name.parse().ok());
    if let Some::<tracing::Level>(level) = level {
        let clock = tracing_subscriber::fmt::time::uptime();
        let subscriber = tracing_subscriber::fmt().with_max_level(level).with_target(false);
        _ = subscriber.with_timer(clock).with_writer(std::io::stderr).try_init();
    }
}
