//! The commands that work on files and need no GPU.

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> orogen::Result<()> {
        match self {}
    }
}
