//! Which variants of a kernel the device asks its code generator for.

use std::collections::HashSet;
use std::sync::mpsc::{self, Sender};

use lanefold_abi::{Range, Signature, Variant};
use lanefold_compiler::{Job, Log, Source};
use lanefold_device::{
    Argument, Code, CodeGenerator, Error, ErrorKind, LaunchConfig, LoadedModule,
};
use lanefold_jit::Jit;

/// Records each request, and generates nothing.
struct Recorder(Vec<Signature>, Sender<Variant>);

impl CodeGenerator for Recorder {
    fn kernels(&self) -> &[Signature] {
        &self.0
    }

    fn constructors(&self) -> Option<usize> {
        None
    }

    fn is_sanitized(&self) -> bool {
        false
    }

    fn generate(&self, _: usize, variant: &Variant) -> Result<Code, Error> {
        self.1.send(variant.clone()).expect("the test listens");
        Err(Error::new(ErrorKind::Environment, "no code".into()))
    }
}

#[test]
fn only_steady_loop_bounds_are_compiled_in_and_variants_stay_few() {
    let text = "kernel void k(int steady, int moving, int factor) {
        for (int i = 0; i < 2 * steady + 1; i++) for (int j = 0; j < moving; j++) printf(\"%d\", factor);
    }";
    let job = Job { sources: vec![Source::new("k.cl", text)], ..Job::default() };
    let kernels = Jit::new(&job, &mut Log::default()).expect("it compiles").kernels().to_vec();
    let (sender, requests) = mpsc::channel();
    let module = LoadedModule::new(Box::new(Recorder(kernels, sender)));
    for size in 1..=1024u32 {
        let arguments = [3, size % 10, 5].map(|it| Argument::Value(it.to_ne_bytes().into()));
        let range = Range { global: vec![size.into()], local: vec![size.into()], offset: vec![] };
        let config = LaunchConfig { range, width: Some(1), ..LaunchConfig::default() };
        assert!(module.prepare(0, &config, &arguments).is_err());
    }
    let variants: Vec<_> = requests.try_iter().collect();
    assert_eq!(variants[0].constants, [(0, 3), (1, 1)]);
    assert_eq!(variants[10].constants, [(0, 3)]);
    // Eight exact sizes, and the powers of two from 16 to 1,024.
    assert_eq!(HashSet::<_>::from_iter(variants).len(), 8 + 7);
}
