//! Leaves the comments out of the scripts and styles that are served. They are a fifth of the page's weight.

/// Drops every comment that starts a line. Line numbers stay as they are, so an error still points into the source.
///
/// This does not parse the file, so no line of a template string may start like a comment. A test of the page checks
/// that each script is served with the tokens of its source.
pub fn strip(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    let mut in_block = false;
    for line in source.lines() {
        let start = line.trim_start();
        if in_block || start.starts_with("/*") {
            match line.split_once("*/") {
                Some((_comment, rest)) => {
                    code.push_str(rest);
                    in_block = false;
                }
                None => in_block = true,
            }
        } else if !start.starts_with("//") {
            code.push_str(line);
        }
        code.push('\n');
    }
    code
}
