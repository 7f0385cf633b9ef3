//! Command lines that can be pasted into a shell.

use std::ffi::OsStr;

/// `orogen` with these arguments, quoted where a POSIX shell needs it.
pub fn command(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let mut line = "orogen".to_owned();
    for argument in arguments {
        let text = argument.as_ref().to_string_lossy();
        let plain =
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_=.,/:+".contains(c));
        line.push(' ');
        line +=
            &if plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) };
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_shell_would_read_is_quoted() {
        let line = super::command(["render", "--eye=-1,2.5,3", "it's $HOME.tif", ""]);
        assert_eq!(line, r"orogen render --eye=-1,2.5,3 'it'\''s $HOME.tif' ''");
    }
}
