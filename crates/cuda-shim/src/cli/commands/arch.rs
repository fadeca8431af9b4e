//! `cuda-shim arch`.

use crate::cli::args::{ArchArgs, ArchFormat, Selection};
use crate::cli::failure::Result;
use crate::cli::report;
use crate::probe::gpus;
use crate::resolve::context::CommandContext;

pub fn arch(args: &ArchArgs) -> Result<()> {
    let mut context = CommandContext::open(&args.prefix)?;
    context.only_look(&Selection::default())?;
    let toolkit = context.detect(&context.effective_request(&Selection::default())?).toolkit?;
    let resolved = gpus::architectures(&args.spec, &toolkit, &context)?;
    report::unasked(&context);
    resolved.notes().iter().for_each(|note| report::message("note", note, None));
    let list = match args.format {
        ArchFormat::Cmake => resolved.cmake(),
        ArchFormat::Gencode => resolved.gencode(),
        ArchFormat::Torch => resolved.torch(),
    };
    Ok(report::data(&(list + "\n"))?)
}
