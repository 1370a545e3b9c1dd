//! Which plans are offered for tuning, and what the cache keeps of the trials.

#![allow(unsafe_code, reason = "the cache is found through the environment")]

use lanefold_abi::Variant;
use lanefold_compiler::cpu::{CpuProgram, Generator};
use lanefold_compiler::{Cache, Job, Log, Source};

fn generator(statement: &str, options: &[&str], cache: Option<Cache>) -> Generator {
    let text = format!(
        "kernel void k(global float *p, global int *count) {{
            int i = get_global_id(0);
            p[i] = p[i] * p[i] + 1;
            {statement};
        }}"
    );
    let mut job = Job { sources: vec![Source::new("k.cl", text)], ..Job::default() };
    job.options
        .apply(options.iter().map(ToString::to_string).collect::<Vec<_>>())
        .expect("they are valid");
    Generator::new(CpuProgram::new(&job, &mut Log::default()).expect("it compiles"), cache)
}

/// It is alone in its process, since it sets the environment.
#[test]
fn only_plans_that_keep_the_results_are_offered_and_verdicts_are_kept() {
    let variant = Variant::of_size([256, 1, 1]);
    let offers = |statement, options, variant: &Variant| {
        !generator(statement, options, None).code(0, variant).unwrap().alternatives.is_empty()
    };
    assert!(offers("", &[], &variant));
    assert!(!offers("", &["-cl-fast-relaxed-math"], &variant));
    assert!(!offers("", &[], &Variant { width: Some(4), ..variant.clone() }));
    assert!(!offers("if (p[i] < 0) p[i] = atomic_inc(count)", &[], &variant));
    assert!(!offers("if (p[i] < 0) printf(\"%d\", i)", &[], &variant));

    let folder = tempfile::tempdir().unwrap();
    // SAFETY: no other thread is running.
    unsafe {
        std::env::set_var("XDG_CACHE_HOME", folder.path());
        std::env::remove_var("LANEFOLD_CACHE_MB");
    }
    for has_won in [false, true] {
        let new_process = || generator("", &[], Cache::open(has_won));
        let first = new_process().code(0, &variant).unwrap();
        let preference = first.alternatives[0];
        let other = new_process().code(0, &Variant { preference, ..variant.clone() }).unwrap();
        assert_ne!(other.symbol, first.symbol);
        new_process().note_trial(0, &variant, preference, has_won);
        let kept = new_process().code(0, &variant).unwrap();
        assert_eq!(kept.alternatives, first.alternatives[1..]);
        assert_eq!(kept.object, if has_won { other.object } else { first.object });
    }
}
