//! Grid-stride and block-stride loops, whose common iterations are split off.

use lanefold::{Arg, Launch, Program};
use lanefold_compiler::{Job, Log, Source};
use lanefold_device::CodeGenerator;
use lanefold_jit::Jit;

use crate::table;

const SOURCE: &str = include_str!("strides.cu");
const LENGTH: i32 = 3000;

#[test]
fn each_element_is_visited_as_the_source_says() {
    let loaded = Program::new().source("strides.cu", SOURCE).load().unwrap();
    let run = |kernel: &str, global: &[usize], local: &[usize], n: i32| {
        let (mut out, range) = (vec![0; LENGTH as usize], Launch::new(global).local(local));
        // SAFETY: no kernel goes beyond `n`.
        unsafe { loaded.launch(kernel, &range, &mut [Arg::buffer_mut(&mut out), Arg::value(n)]) }
            .unwrap();
        out
    };
    for n in [-100, 100, 1023, 1024, 1025, 2900] {
        let check = |kernel, is_visited: &dyn Fn(i32) -> bool| {
            let expected = table(LENGTH, |i| i32::from(i < n && is_visited(i)));
            assert_eq!(run(kernel, &[512], &[128], n), expected, "{kernel} up to {n}");
        };
        check("grid", &|_| true);
        check("wide_step", &|_| true);
        check("after_a_return", &|i| i % 128 % 3 != 0);
        if n > 0 {
            check("downwards", &|i| i < 5 * 512 && i % 512 + 4 * 512 < n);
            check("shifted", &|i| i % 512 < 512 - 5);
        }
        let count = |rank| (rank..n).step_by(160).count() as i32;
        assert_eq!(
            run("block", &[32, 5], &[32, 5], n)[..160],
            table(160, |rank| count(159 - rank))
        );
    }
}

#[test]
fn a_kernel_that_asks_only_for_its_place_in_the_grid_can_be_regrouped() {
    let job = Job { sources: vec![Source::new("strides.cu", SOURCE)], ..Job::default() };
    let jit = Jit::new(&job, &mut Log::default()).unwrap();
    let free = jit.kernels().iter().filter(|kernel| !kernel.observes_groups);
    assert_eq!(
        Vec::from_iter(free.map(|kernel| &kernel.name)),
        ["grid", "downwards", "wide_step", "shifted"]
    );
}
