//! The `run` command.

use std::path::Path;

use lanefold::{Executable, Launch, Program, Report};
use lanefold_runtime::{ParamKind, Signature};

use crate::arguments::{self, Buffer, Given, npy, numbers};
use crate::command_line::Run;
use crate::failure::Failure;
use crate::guard;
use crate::{Show, files};

/// How many leading and trailing numbers of a buffer are shown.
const SHOWN: (usize, usize) = (8, 2);

pub fn run(mut program: Program, request: &Run, show: Show) -> Result<(), Failure> {
    for setting in &request.set {
        program = program.initial_value(arguments::read_setting(setting)?);
    }
    let executable = files::add_source(program, &request.file)?.load()?;
    show(executable.diagnostics());
    let kernel = executable.signature(choose_kernel(&executable, request)?)?;
    let saves =
        request.save.iter().map(|save| parse_save(kernel, save)).collect::<Result<Vec<_>, _>>()?;
    let mut given = arguments::read_all(kernel, &request.args)?;
    let reports = repeat(&executable, kernel, request, &mut given)?;

    let buffer = |index: usize| given[index].buffer().expect("only buffers can be saved");
    let contents = saves.iter().map(|&(index, path)| Ok((path, encode(buffer(index), path)?)));
    files::write_all(&contents.collect::<Result<Vec<_>, Failure>>()?)?;
    let text = if request.json {
        json(kernel, &reports)
    } else {
        let views = if saves.is_empty() { views(kernel, &given) } else { String::new() };
        [reports[reports.len() - 1].printed.as_str(), &views, &timing(&reports)].concat()
    };
    files::write(Path::new("-"), text.as_bytes())
}

fn choose_kernel<'a>(executable: &'a Executable, request: &'a Run) -> Result<&'a str, Failure> {
    match (&request.kernel, &executable.kernels().collect::<Vec<_>>()[..]) {
        (Some(name), _) => Ok(name),
        (None, [only]) => Ok(only),
        (None, _) => Err(no_single_kernel(&request.file, executable.kernels())),
    }
}

pub fn no_single_kernel<'a>(file: &Path, kernels: impl Iterator<Item = &'a str>) -> Failure {
    let (file, names) = (file.display(), kernels.collect::<Vec<_>>().join(", "));
    Failure::input(match names.is_empty() {
        true => format!("{file} has no kernel"),
        false => format!("{file} has several kernels ({names}): choose one with --kernel"),
    })
}

fn parse_save<'a>(kernel: &Signature, save: &'a str) -> Result<(usize, &'a Path), Failure> {
    let complaint = |cause: &str| format!("--save {save}: {cause}");
    let (param, path) =
        save.split_once('=').ok_or_else(|| Failure::command_line(complaint("give PARAM=FILE")))?;
    if arguments::Format::of(Path::new(path)).is_none() {
        return Err(Failure::command_line(complaint("the file must end in .npy or .bin")));
    }
    let named = kernel.params.iter().position(|each| each.name == param && !param.is_empty());
    match named.or(param.parse().ok()).filter(|&index| index < kernel.params.len()) {
        Some(index) if matches!(kernel.params[index].kind, ParamKind::Buffer { .. }) => {
            Ok((index, Path::new(path)))
        }
        Some(_) => Err(Failure::input(complaint("that parameter is not a buffer"))),
        None => Err(Failure::input(complaint(&format!(
            "kernel '{}' has no parameter '{param}'",
            kernel.name
        )))),
    }
}

fn repeat(
    executable: &Executable,
    kernel: &Signature,
    request: &Run,
    given: &mut [Given],
) -> Result<Vec<Report>, Failure> {
    let mut launch = Launch::new(&request.global).local(&request.local);
    if let Some(width) = request.width {
        launch = launch.width(width);
    }
    if let Some(threads) = request.threads {
        launch = launch.threads(threads);
    }
    let is_restored = |&index: &usize| request.repeat > 1 && may_write(kernel, index);
    let keep = |index: usize| Some((index, given[index].buffer()?.bytes.to_vec()));
    let originals: Vec<_> = (0..given.len()).filter(is_restored).filter_map(keep).collect();
    guard::watch(kernel, given, "");
    let run_once = |_| {
        for (index, original) in &originals {
            if let Given::Buffer(buffer) = &mut given[*index] {
                buffer.bytes.copy_from_slice(original);
            }
        }
        let mut args: Vec<_> = given.iter_mut().map(Given::as_arg).collect();
        #[allow(unsafe_code, reason = "running the user's kernel is what the command is for")]
        // SAFETY: the user answers for the kernel, as for any program that they start.
        Ok(unsafe { executable.launch(&kernel.name, &launch, &mut args) }?)
    };
    (0..request.repeat).map(run_once).collect()
}

fn may_write(kernel: &Signature, index: usize) -> bool {
    kernel.params[index].kind == ParamKind::Buffer { writable: true }
}

fn encode<'a>(buffer: &'a Buffer, path: &Path) -> Result<std::borrow::Cow<'a, [u8]>, Failure> {
    match arguments::Format::of(path) {
        Some(arguments::Format::Npy) => match npy::encode(buffer) {
            Ok(bytes) => Ok(bytes.into()),
            Err(cause) => Err(Failure::input(format!("cannot write {}: {cause}", path.display()))),
        },
        _ => Ok(buffer.bytes[..].into()),
    }
}

fn views(kernel: &Signature, given: &[Given]) -> String {
    let view = |index: usize| {
        let buffer = given[index].buffer()?;
        let numbers = buffer.bytes.chunks_exact(buffer.number.size());
        let (count, show) = (numbers.len(), |bytes| numbers::show(buffer.number, bytes));
        let shown: Vec<_> = match count > SHOWN.0 + SHOWN.1 {
            true => (numbers.clone().take(SHOWN.0).map(show).chain(["...".into()]))
                .chain(numbers.skip(count - SHOWN.1).map(show))
                .collect(),
            false => numbers.map(show).collect(),
        };
        let name = kernel.label(index);
        Some(format!("{name}: {}[{count}] = {}\n", buffer.number, shown.join(" ")))
    };
    (0..given.len()).filter(|&index| may_write(kernel, index)).filter_map(view).collect()
}

fn median_ms(reports: &[Report]) -> f64 {
    let mut times: Vec<_> =
        reports.iter().map(|report| report.elapsed.as_secs_f64() * 1e3).collect();
    times.sort_by(f64::total_cmp);
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
}

/// Only a repeated run is a measurement.
fn timing(reports: &[Report]) -> String {
    let [Report { width, threads, .. }, _, ..] = reports else { return String::new() };
    format!(
        "median of {} runs: {:.3} ms (width {width}, threads {threads})\n",
        reports.len(),
        median_ms(reports)
    )
}

fn json(kernel: &Signature, reports: &[Report]) -> String {
    let last = &reports[reports.len() - 1];
    let object = serde_json::json!({
        "kernel": kernel.name,
        "median_ms": median_ms(reports),
        "width": last.width,
        "threads": last.threads,
        "printed": last.printed,
    });
    format!("{object}\n")
}
