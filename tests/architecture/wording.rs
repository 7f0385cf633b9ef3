//! The library speaks of settings. Only the program knows its flags and commands.

use crate::modules::Modules;

/// GDAL's options, which advice may hold, have one dash.
fn names_a_flag_or_command(text: &str) -> bool {
    let is_flag = |(at, _): (usize, &str)| text[at + 2..].starts_with(char::is_lowercase);
    text.match_indices("--").any(is_flag) || text.contains("`orogen ")
}

#[test]
fn no_text_in_the_library_names_a_flag_or_a_command() {
    assert!(
        names_a_flag_or_command("give --nodata") && !names_a_flag_or_command("gdalwarp -t_srs")
    );
    let mut found = Vec::new();
    for (path, module) in Modules::read().0 {
        if path.first().is_some_and(|room| room != "app") {
            // Printed code shows the literals within macros too, and has no plain comments.
            let file = syn::File { shebang: None, attrs: Vec::new(), items: module.items };
            let code = prettyplease::unparse(&file);
            let lines = code.lines().filter(|line| names_a_flag_or_command(line));
            found.extend(lines.map(|line| format!("{}: {}", path.join("/"), line.trim())));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}
