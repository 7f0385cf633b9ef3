//! Gives every name that `orogen.glsl` takes from the other includes a prefix, so that none meets a host's.

use std::collections::HashSet;

const PREFIX: &str = "orogen_own_";

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Words, numbers and single other characters.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let word = text.find(|it| !is_word(it)).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(text.chars().next()?.len_utf8()));
        Some(token)
    })
}

/// What is declared outside any function or struct. The members of a block count too.
fn global_names(text: &str) -> HashSet<&str> {
    let tokens: Vec<_> =
        [";"; 2].into_iter().chain(tokens(text)).filter(|it| !it.trim().is_empty()).collect();
    let (mut names, mut are_scopes, mut is_value) = (HashSet::new(), Vec::new(), false);
    for &[earlier, before, token, next] in tokens.array_windows() {
        let is_global = !are_scopes.contains(&true);
        match token {
            "(" | "[" | "{" => are_scopes.push(!["uniform", "buffer"].contains(&earlier)),
            ")" | "]" | "}" => _ = are_scopes.pop(),
            "=" | "," | ";" if is_global => is_value = token == "=",
            "layout" => {}
            _ if is_global && !is_value && "(=;[{,".contains(next) && before != ";" => {
                names.insert(token);
            }
            _ => {}
        }
    }
    names.retain(|it| !it.to_lowercase().starts_with("orogen"));
    names
}

/// `flat` is the preprocessor's output. The fields of `OrogenSurface` stay as they are.
pub fn include(flat: &str) -> String {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let code: String = flat.lines().filter(is_code).flat_map(|it| [it, "\n"]).collect();
    let (names, mut is_public, mut last) = (global_names(&code), false, ["", ""]);
    let mut text =
        "// Written by shaders/compiler from include/orogen.glsl; see docs/engines.md.\n"
            .to_owned();
    for token in tokens(&code) {
        is_public = token != "}" && (is_public || last == ["struct", "OrogenSurface"]);
        if !token.trim().is_empty() {
            last = [last[1], token];
        }
        text.extend([if names.contains(token) && !is_public { PREFIX } else { "" }, token]);
    }
    text
}

#[test]
fn globals_get_the_prefix_and_nothing_else_does() {
    let code = "#line 1\nlayout(binding = 0) uniform @B { vec2 @m[2]; };\nconst int @A = -max(1, 2), @C = @A;\n\
        struct @S { int x; };\nstruct OrogenSurface { int A; };\nint @f(int y) { int z = y; return @C; }\n\
        layout(location = 0) in vec2 @v;\n";
    let made = include(&code.replace('@', ""));
    assert_eq!(
        made.split_once('\n').unwrap().1,
        code.split_once('\n').unwrap().1.replace('@', PREFIX)
    );
}
