//! Streams by themselves, with closures for commands.

use std::sync::{Arc, Barrier, Mutex};

use super::*;

impl EventOwner for Event {
    fn event(&self) -> &Event {
        self
    }
}

fn submit(
    stream: &Arc<Stream>,
    awaited: &[&Arc<Event>],
    follows_all: bool,
    work: impl FnOnce() + Send + 'static,
) -> Arc<Event> {
    let event = Arc::new(Event::new(Some(stream.clone())));
    let awaited = awaited.iter().map(|&it| it.clone() as _).collect();
    let action = Box::new(|| {
        work();
        Ok(())
    });
    let command = StreamCommand {
        event: event.clone(),
        awaited,
        action,
        demand: Demand::unknown(1),
        follows_all,
        precedes_all: false,
    };
    command.submit(false).expect("there is memory");
    event
}

#[test]
fn streams_that_one_event_releases_all_run_while_their_commands_block() {
    const STREAMS: usize = 20;
    let (gate, meeting) = (Arc::new(Event::new(None)), Arc::new(Barrier::new(STREAMS + 1)));
    for _ in 0..STREAMS {
        let meeting = meeting.clone();
        submit(&Stream::new(true, false), &[&gate], false, move || _ = meeting.wait());
    }
    assert!(gate.set(Status::Complete) && !gate.set(Status::Complete));
    meeting.wait();
}

#[test]
fn a_stream_that_is_out_of_order_runs_a_command_on_each_core() {
    let (stream, cores) = (Stream::new(false, false), lanefold_threads::cores());
    let meeting = Arc::new(Barrier::new(cores));
    for _ in 0..3 * cores {
        let meeting = meeting.clone();
        submit(&stream, &[], false, move || _ = meeting.wait());
    }
    assert_eq!(submit(&stream, &[], true, || {}).wait(), Ok(()));
}

#[test]
fn callbacks_that_run_side_by_side_may_wait_for_their_stream() {
    let (stream, gate) = (Stream::new(false, false), Arc::new(Event::new(None)));
    let sides = lanefold_threads::cores().min(2);
    let meeting = Arc::new(Barrier::new(sides));
    let (sender, outcomes) = std::sync::mpsc::channel();
    for _ in 0..sides {
        let (first, second) = (meeting.clone(), meeting.clone());
        let (own, sender) = (stream.clone(), sender.clone());
        let event = submit(&stream, &[&gate], false, move || _ = first.wait());
        event.add_callback(Status::Complete, move |_| {
            second.wait();
            _ = sender.send(submit(&own, &[], true, || {}).wait());
        });
    }
    gate.set(Status::Complete);
    assert!(outcomes.iter().take(sides).all(|outcome| outcome.is_ok()));
}

#[test]
fn a_marker_follows_what_an_earlier_marker_follows_and_holds_up_nothing() {
    let (stream, gate) = (Stream::new(false, false), Arc::new(Event::new(None)));
    let order = Arc::new(Mutex::new(Vec::new()));
    let push = |number| {
        let order = order.clone();
        move || order.lock().expect("no command panics").push(number)
    };
    submit(&stream, &[&gate], false, push(2));
    submit(&stream, &[], true, push(3));
    let last = submit(&stream, &[], true, push(4));
    submit(&stream, &[], false, push(1)).wait().expect("this is no command");
    assert_eq!(last.status(), Status::Submitted);
    gate.set(Status::Complete);
    last.wait().expect("this is no command");
    assert_eq!(*order.lock().expect("no command panics"), [1, 2, 3, 4]);
}

#[test]
fn a_panic_fails_what_follows_until_the_host_has_seen_it() {
    let (stream, gate) = (Stream::new(true, false), Arc::new(Event::new(None)));
    let first = submit(&stream, &[&gate], false, || panic!("on purpose"));
    let second = submit(&stream, &[], false, || {});
    gate.set(Status::Complete);
    second.wait().expect("this is no command");
    let third = submit(&stream, &[], false, || {});
    third.wait().expect("this is no command");
    let failed = [Cause::Lost, Cause::Predecessor].map(Status::Failed);
    assert_eq!(
        [first, second, third].map(|it| it.status()),
        [failed[0], failed[1], Status::Complete]
    );
}
