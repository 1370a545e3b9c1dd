//! What `run` reads: the words after `--`, the files that they name, and the signature in a PTX file.

use lanefold_abi::{Element, Member, Number, Param, ParamKind, Signature, ptx};
use lanefold_cli_support::arguments::{self, Given, numbers};

use crate::{Reader, replace_file};

const NPY_FILE: &str = "input.npy";
/// Filling so many elements would only take time. More cannot be allocated.
const SLOW_COUNTS: std::ops::Range<u64> = 1 << 12..1 << 48;

/// Two bytes choose the parameter, and the rest is its word.
pub fn words() -> Reader {
    let read = |input: &[u8]| {
        let Some((&choice, word)) = input.split_first_chunk() else { return };
        let (kernel, word) = (kernel_with(choice), String::from_utf8_lossy(word).into_owned());
        let count = word.split_once(':').and_then(|(_, count)| count.parse().ok());
        if word.contains('/') || count.is_some_and(|count| SLOW_COUNTS.contains(&count)) {
            return;
        }
        _ = arguments::read_setting(&word);
        if let Ok([Given::Value(bytes)]) = arguments::read_all(&kernel, &[word]).as_deref() {
            check_value(&kernel.params[0], bytes);
        }
    };
    let words =
        ["-7", "0x1F", "2.5e-3f", "1,2,3", "zeros:9", "iota:5", "random:3", "local:64", "a=b.npy"];
    let samples =
        words.iter().flat_map(|word| (0..4).map(|kind| [&[9, kind], word.as_bytes()].concat()));
    Reader {
        samples: samples.collect(),
        words: "zeros: iota: random: local: queue: .npy .bin 0x inf nan e38 18446744073709551615",
        read: Box::new(read),
    }
}

/// A value has its parameter's size, and is shown in a form that reads back.
fn check_value(param: &Param, bytes: &[u8]) {
    assert_eq!(bytes.len(), param.size());
    let Some(Element { number, .. }) = param.element else { return };
    for bytes in bytes.chunks(number.size()) {
        let shown = numbers::show(number, bytes);
        assert!(shown == "NaN" || numbers::parse(number, &shown, false).as_deref() == Ok(bytes));
    }
}

/// Two bytes choose the parameter, and the rest is the file.
pub fn npy_files() -> Reader {
    let read = |input: &[u8]| {
        let Some((&choice, file)) = input.split_first_chunk() else { return };
        replace_file(NPY_FILE, file);
        let given = arguments::read_all(&kernel_with(choice), &[NPY_FILE.into()]);
        let Ok([Given::Buffer(buffer)]) = given.as_deref() else { return };
        // Another byte order, or Fortran's order, only moves the bytes.
        let [got, stored] =
            [&buffer.bytes, &file[file.len() - buffer.bytes.len()..]].map(|bytes| {
                let mut sorted = bytes.to_vec();
                sorted.sort_unstable();
                sorted
            });
        assert_eq!(got, stored);
    };
    let sample = |(descr, order, shape): (&str, &str, &str), choice: [u8; 2]| {
        let header =
            format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
        let length = (header.len() as u16).to_le_bytes();
        [&choice[..], b"\x93NUMPY\x01\x00", &length, header.as_bytes(), &[1; 24]].concat()
    };
    let headers = [
        ("'<f4'", "False", "(6,)"),
        ("'>i2'", "True", "(3, 4)"),
        ("'|u1'", "True", "(2, 4, 3)"),
        ("[('a', '<i4'), ('b', '<f4', (2,))]", "False", "(2,)"),
    ];
    let choices = [[9, 1], [2, 1], [1, 9], [11, 1]];
    Reader {
        samples: headers
            .into_iter()
            .flat_map(|it| choices.map(|choice| sample(it, choice)))
            .collect(),
        words: "'descr' 'shape' 'fortran_order' True False (0,) () [( )] ('a','<f8') |O <U3 |V0 <c8 \
                <M8[ns] |b1 4294967296 9223372036854775807 -1",
        read: Box::new(read),
    }
}

/// The input is the JSON. Arguments are then read for each of its kernels.
pub fn ptx_signatures() -> Reader {
    let read = |input: &[u8]| {
        let Ok(program) = ptx::Program::from_json(&String::from_utf8_lossy(input)) else { return };
        let line = program.to_line();
        assert!(line.is_ascii() && line.lines().count() == 1);
        assert_eq!(ptx::Program::from_json(&line[ptx::PREFIX.len()..]).as_ref(), Ok(&program));
        for kernel in program.kernels.iter().filter_map(|kernel| kernel.signature(1 << 16).ok()) {
            let words: Vec<_> = kernel.params.iter().map(word_for).collect();
            _ = arguments::read_all(&kernel, &words);
        }
    };
    let sample = r#"{"version":1,"kernels":[{"name":"k","entry":"_Z1k","required_size":[64,1,1],
        "max_group_items":64,"takes_dimensions":true,"has_dynamic_shared":true,"params":[
        {"name":"n","type":"int3","kind":"value","bytes":16,"number":"int","count":3},
        {"kind":"const_buffer","bytes":4,"number":"float"},{"kind":"buffer"},{"kind":"local"}]}]}"#;
    Reader {
        samples: vec![sample.into()],
        words: r#""bytes": "count": "number": "half" "double" "value" null \ud83d 18446744073709551615"#,
        read: Box::new(read),
    }
}

fn word_for(param: &Param) -> String {
    match param.kind {
        ParamKind::Value(_) => vec!["1"; param.element.map_or(1, |it| it.count)].join(","),
        ParamKind::Local => "local:4".into(),
        _ => "zeros:2".into(),
    }
}

/// A kernel with one parameter of any kind and type.
fn kernel_with([number, shape]: [u8; 2]) -> Signature {
    let (number, shape) = (usize::from(number), usize::from(shape));
    let count = [1, 2, 3, 16][shape / 8 % 4];
    let element = Number::ALL.get(number % 12).map(|&number| Element { number, count });
    let size = element.map_or(12, |it| it.number.size() * it.stored_count());
    let kinds = [
        ParamKind::Value(size),
        ParamKind::Buffer { writable: true },
        ParamKind::Local,
        ParamKind::Queue,
    ];
    let mut kernel = ptx::Program::from_json(ONE_PARAMETER).expect("it is valid").kernels[0]
        .signature(0)
        .expect("it is valid");
    kernel.params[0] = Param {
        kind: kinds[shape % 4],
        has_source_type: shape & 4 == 0,
        element,
        pointee_size: Some(size),
        members: if element.is_none() {
            Member::read_all(MEMBERS).expect("it is valid")
        } else {
            Vec::new()
        },
        ..kernel.params[0].clone()
    };
    kernel
}

const MEMBERS: &str = "0:int 8:float";
const ONE_PARAMETER: &str =
    r#"{"version":1,"kernels":[{"name":"k","params":[{"kind":"buffer"}]}]}"#;
