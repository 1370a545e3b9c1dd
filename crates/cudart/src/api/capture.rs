//! Capturing graphs from streams.

use super::prelude::*;
use crate::objects::Graph;
use crate::objects::capture::{self, Mode, Report};

const SET_DEPENDENCIES: u32 = 1;

#[repr(u32)]
enum Status {
    None,
    Active,
    Invalidated,
}

#[entry(StreamBeginCapture)]
fn stream_begin_capture(stream: Arc<Stream>, mode: u32) -> Result {
    capture::begin(&stream, Mode::of(mode)?, Graph::new(), &[])
}

#[entry(StreamBeginCaptureToGraph)]
fn stream_begin_capture_to_graph(
    stream: Arc<Stream>,
    graph: Arc<Graph>,
    after: In<Address>,
    edge_data: Address,
    count: usize,
    mode: u32,
) -> Result {
    ensure(edge_data.is_null(), Error::NotSupported)?;
    capture::begin(&stream, Mode::of(mode)?, graph, &after.get_all(count)?)
}

#[entry(StreamEndCapture)]
fn stream_end_capture(stream: Arc<Stream>, graph: Out<Address>) -> Result {
    graph.set(Address::default());
    let captured = capture::end(&stream)?;
    graph.fill_with(|| Ok(captured.publish()))
}

#[entry(StreamIsCapturing)]
fn stream_is_capturing(stream: Arc<Stream>, status: Out<Status>) -> Result {
    report(&stream, status).map(drop)
}

#[entry(hipStreamGetCaptureInfo)]
fn stream_get_capture_id(stream: Arc<Stream>, status: Out<Status>, id: Out<u64>) -> Result {
    report(&stream, status)?.into_iter().for_each(|report| id.set(report.id));
    Ok(())
}

#[entry(StreamGetCaptureInfo_v2)]
fn stream_get_capture_info(
    stream: Arc<Stream>,
    status: Out<Status>,
    id: Out<u64>,
    graph: Out<Address>,
    dependencies: Out<Address>,
    count: Out<usize>,
) -> Result {
    if let Some(report) = report(&stream, status)? {
        id.set(report.id);
        graph.set(report.graph.publish());
        dependencies.set(report.frontier.0);
        count.set(report.frontier.1);
    }
    Ok(())
}

#[entry(StreamUpdateCaptureDependencies)]
fn stream_update_capture_dependencies(
    stream: Arc<Stream>,
    nodes: In<Address>,
    count: usize,
    flags: u32,
) -> Result {
    check_flags(flags, SET_DEPENDENCIES)?;
    capture::update_frontier(&stream, &nodes.get_all(count)?, flags == SET_DEPENDENCIES)
}

#[entry(ThreadExchangeStreamCaptureMode)]
fn thread_exchange_stream_capture_mode(mode: Out<u32>) -> Result {
    mode.fill(capture::exchange_thread_mode(Mode::of(mode.input().get()?)?) as u32)
}

fn report(stream: &Stream, status: Out<Status>) -> Result<Option<Report>> {
    let report = capture::report(stream)?;
    status.fill(match &report {
        None => Status::None,
        Some(report) if report.is_spoiled => Status::Invalidated,
        Some(_) => Status::Active,
    })?;
    Ok(report)
}
