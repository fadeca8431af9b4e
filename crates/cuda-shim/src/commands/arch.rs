//! `cuda-shim arch`.

use super::args::{ArchArgs, ArchFormat};
use crate::resolve::architectures;
use crate::ui::failure::Result;
use crate::ui::report;
use cuda_shim_render::Choices;

pub fn arch(args: &ArchArgs) -> Result<()> {
    let mut context = super::open(&args.prefix)?;
    context.restrict_to_trusted(&Choices::default())?;
    let effective = context.effective_request(&Choices::default())?;
    let toolkit =
        context.detect(&effective).toolkit.map_err(|problem| context.installer(&effective).failure(&problem))?;
    let resolved = architectures::resolve(&args.spec, &toolkit, &context)?;
    report::notices(context.trust.skipped_probes());
    resolved.notes().iter().for_each(|note| report::message("note", note, None));
    let list = match args.format {
        ArchFormat::Cmake => resolved.cmake(),
        ArchFormat::Gencode => resolved.gencode(),
        ArchFormat::Torch => resolved.torch(),
    };
    Ok(report::data(&(list + "\n"))?)
}
