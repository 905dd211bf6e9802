//! Where a report goes, and in what format.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Context;
use crate::error::{Error, InputError, Result};
use crate::report::{self, Format, Report};

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to write to standard output
    #[arg(long, value_enum, default_value = "table")]
    pub format: Format,
    /// Also write the report as a page: one file, to open in a browser or pass round
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// What this run tries, for the history
    #[arg(long, value_name = "TEXT")]
    pub note: Option<String>,
    /// Keep this run out of the history
    #[arg(long)]
    pub no_record: bool,
}

pub struct Output {
    format: Format,
    page: Option<OutputFile>,
}

impl OutputFlags {
    /// Called before the work, so that a bad path costs no run.
    pub fn open(&self) -> Result<Output> {
        Ok(Output { format: self.format, page: self.html.as_deref().map(claim_page).transpose()? })
    }
}

fn claim_page(path: &Path) -> Result<OutputFile> {
    refuse_to_clobber(path, "--html", &["html", "htm"], b"<!doctype html")?;
    OutputFile::claim(path)
}

/// `check --html balance.toml` is an easy slip, and must not cost the study. So a file is replaced only
/// if it is empty, is named with one of the format's `endings`, or `starts` as the format does.
pub fn refuse_to_clobber(path: &Path, flag: &str, endings: &[&str], starts: &[u8]) -> Result<()> {
    let is_named_so = path.extension().is_some_and(|end| endings.iter().any(|ending| end.eq_ignore_ascii_case(ending)));
    let holds_something_else = || std::fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(starts));
    if is_named_so || !path.is_file() || !holds_something_else() {
        return Ok(());
    }
    let cause = format!("`{flag}` would overwrite `{}`, which holds something else", path.display());
    Err(InputError::new(
        cause,
        format!("put a new name after the flag, as in `{flag} report.{}`", endings.first().unwrap_or(&"csv")),
    )
    .into())
}

impl Output {
    pub fn show(&self, context: &mut Context<'_>, report: &dyn Report) -> Result<()> {
        report.page().warnings.iter().for_each(|warning| context.console.warn(warning));
        context.console.print(&report::render(report, self.format, context.console.screen))?;
        self.page
            .as_ref()
            .map_or(Ok(()), |file| file.write(|file| file.write_all(report::html(&report.browser_page()).as_bytes())))
    }
}

/// A file that is known to be writable, and is left as it was until its new content is whole.
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    pub fn claim(path: &Path) -> Result<Self> {
        let file = Self { path: path.to_owned() };
        let checked = if path.exists() && !path.is_file() && !path.is_dir() {
            Ok(())
        } else if path.exists() {
            File::options().append(true).open(path).map(drop)
        } else {
            File::create_new(path).and_then(|_| std::fs::remove_file(path))
        };
        checked.map_err(|error| file.unwritable(&error))?;
        Ok(file)
    }

    pub fn write(&self, content: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let real = self.path.canonicalize().ok().filter(|real| real.is_file());
        let staged = real.as_ref().and_then(|real| tempfile::NamedTempFile::new_in(real.parent()?).ok());
        let written = match real.zip(staged) {
            Some((real, mut staged)) => content(staged.as_file_mut())
                .and_then(|()| staged.as_file().set_permissions(real.metadata()?.permissions()))
                .and_then(|()| Ok(staged.persist(real).map(drop)?)),
            None => File::create(&self.path).and_then(|mut file| content(&mut file)),
        };
        written.map_err(|error| self.unwritable(&error))
    }

    pub fn unwritable(&self, error: &io::Error) -> Error {
        let cause = format!("`{}` cannot be written: {error}", self.path.display());
        InputError::new(cause, "name a file in a folder that exists, has room, and that you may write to").into()
    }
}
