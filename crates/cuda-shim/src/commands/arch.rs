//! `cuda-shim arch`.

use crate::cli::{ArchArgs, ArchFormat, Selection};
use crate::failure::Result;
use crate::situation::Situation;
use crate::{gpus, report};

pub fn arch(args: &ArchArgs) -> Result<()> {
    let situation = Situation::open(&args.prefix)?;
    let toolkit = situation.detect(&situation.wanted(&Selection::default())?).toolkit?;
    let resolved = gpus::architectures(&args.spec, &toolkit, &situation.host)?;
    resolved.notes().iter().for_each(|note| report::message("note", note, None));
    let list = match args.format {
        ArchFormat::Cmake => resolved.cmake(),
        ArchFormat::Gencode => resolved.gencode(),
        ArchFormat::Torch => resolved.torch(),
    };
    Ok(report::data(&(list + "\n"))?)
}
