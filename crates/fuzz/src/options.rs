//! Build options: the driver's string of them, the compiler's list, and what clang makes of that.

#[path = "../../opencl/src/objects/options.rs"]
mod driver;

use std::fs;

use lanefold_compiler::cpu::{Product, Stage};
use lanefold_compiler::{Job, Options, Source};

use crate::Reader;

pub fn reader() -> Reader {
    let samples = [
        r#"-D N=4 -DC='a' -DS="a b" -U N -I . -I"x\ y" -include x.h"#,
        "-cl-std=CL2.0 -cl-fast-relaxed-math -cl-no-subgroup-ifp -O2 -g -w -Werror",
        "-create-library -enable-link-options -cl-no-signed-zeroes",
        "-Wp,-DN=1,-UN -Wl,-x -Wa,-y",
        "-std=cl3.0\n-Wall\n-Wno-error=unused\n-cl-ext=-all\n-DF(x)=x",
    ];
    Reader {
        samples: samples.map(Vec::from).into(),
        words: "-D -U -I -O -W -cl- -std= -include -include-pch -cl-std= CLC++ c++17 -cl-ext= -Wp, -Wl, \
                -Wa, -MD, -MF, -Wno- -Werror= -Wframe-larger-than= __OPENCL_C_VERSION__ kernel @",
        read: Box::new(read),
    }
}

fn read(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    _ = driver::ask_for_library(&text);
    let mut listed = Options::default();
    let listed = listed.apply(text.split('\n').map(String::from)).ok().map(|()| listed);
    let options = driver::for_compiling(&text).ok().or(listed);
    // Without a slash, no option names a file outside the current folder.
    let Some(options) = options.filter(|_| !text.contains('/')) else { return };
    let sources = vec![Source::new("k.cl", "kernel void k(global int *p) { *p = 1; }")];
    let files = || fs::read_dir(".").expect("the folder is there").count();
    let before = files();
    if let Err(log) = Product::of(&Job { sources, options }, Stage::Object, None) {
        assert!(log.contains("error") && !log.starts_with("internal error"), "{log}");
    }
    assert_eq!(files(), before, "clang has written a file");
}
