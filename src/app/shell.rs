//! Command lines that can be pasted into a shell.

use std::ffi::OsStr;

/// `orogen` with these arguments, quoted where a POSIX shell needs it.
pub fn command(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quoted = arguments.into_iter().map(|argument| {
        let text = argument.as_ref().to_string_lossy();
        // `shlex` also quotes `=` and `,`, which nearly every flag has and no shell minds there.
        let is_plain =
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_=.,/:+".contains(c));
        let quoted = shlex::try_quote(&text).ok().filter(|_| !is_plain);
        format!(" {}", quoted.as_deref().unwrap_or(&text))
    });
    format!("orogen{}", quoted.collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_shell_would_read_is_quoted() {
        let line = super::command(["render", "--eye=-1,2.5,3", "it's $HOME.tif", ""]);
        assert!(line.starts_with("orogen render --eye=-1,2.5,3 "));
        assert_eq!(shlex::split(&line).unwrap()[3..], ["it's $HOME.tif", ""]);
    }
}
