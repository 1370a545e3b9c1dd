//! `lanefold build`.

use lanefold_cli_support::files;
use lanefold_compiler::{Job, Log};

use crate::command_line::Build;
use crate::depfile::Depfile;
use crate::failure::Failure;
use crate::{Show, inputs, progress};

pub fn build(mut job: Job, request: &Build, depfile: &Depfile, show: Show) -> Result<(), Failure> {
    job.sources = request.sources.read()?;
    job.options.device_libs.clone_from(&request.device_libs);
    let (target, destination) = (request.target.parse()?, request.destination()?);
    let (rule_path, includes) = depfile.plan(&destination)?.unzip();
    rule_path.iter().try_for_each(|path| inputs::spare(&request.sources.files, path))?;

    let mut log = Log::default();
    log.includes = includes;
    let compile = |log: &mut Log| job.build(target, request.emit.into(), log);
    let output = progress::show(request.sources.files.len(), &mut log, compile)?;

    // Only now are the headers known.
    if let Some(includes) = &log.includes {
        for path in rule_path.iter().chain([&destination]) {
            inputs::spare(&includes.files, path)?;
        }
    }
    let rule =
        log.includes.take().map(|it| depfile.rule(&destination, &request.sources.files, &it));
    show(&log);
    let results: Vec<_> =
        rule_path.as_deref().zip(rule).into_iter().chain([(&*destination, output)]).collect();
    Ok(files::write_all(&results)?)
}
