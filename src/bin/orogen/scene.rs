//! Scene files.

pub fn parse<Cli: clap::Parser>(arguments: Vec<std::ffi::OsString>) -> orogen::Result<Cli> {
    Ok(Cli::parse_from(arguments))
}
