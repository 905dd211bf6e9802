//! Data flows one way through the lab, as docs/architecture.md draws it.

use std::fs;
use std::path::Path;

/// A module may use only those before it.
const LAYERS: [&str; 16] = [
    "error",
    "verdict",
    "interrupt",
    "files",
    "stats",
    "bundled",
    "study",
    "play",
    "session",
    "measure",
    "judge",
    "analysis",
    "history",
    "report",
    "cli",
    "lab",
];

/// Each source file's path inside `src`, and its text.
fn sources(folder: &Path, prefix: &str) -> Vec<(String, String)> {
    let of_entry = |entry: fs::DirEntry| {
        let name = format!("{prefix}{}", entry.file_name().display());
        match entry.path() {
            path if path.is_dir() => sources(&path, &format!("{name}/")),
            path if name.ends_with(".rs") => vec![(name, fs::read_to_string(path).unwrap())],
            _ => Vec::new(),
        }
    };
    fs::read_dir(folder).unwrap().map(Result::unwrap).flat_map(of_entry).collect()
}

fn layer(path: &str) -> Option<usize> {
    let module = path.split(|letter: char| !letter.is_alphanumeric()).next()?;
    LAYERS.iter().position(|layer| *layer == module)
}

#[test]
fn no_module_uses_one_downstream_of_it_and_only_the_command_line_prints() {
    let sources = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "");
    assert!(sources.len() > 100);
    let is_left_out =
        |name: &str| ["lib.rs", "main.rs", "tests.rs", "calibration.rs"].iter().any(|end| name.ends_with(end));
    for (name, text) in sources.iter().filter(|(name, _)| !is_left_out(name)) {
        let own = layer(name).unwrap_or_else(|| panic!("{name} is in no layer"));
        for path in text.split("crate::").skip(1) {
            assert!(layer(path).is_some_and(|used| used <= own), "{name} uses {}", path.lines().next().unwrap());
        }
        let prints = ["print!(", "println!(", "io::stdout()", "io::stderr()"].iter().any(|call| text.contains(call));
        assert!(!prints || name == "cli/console.rs", "{name} prints");
    }
}
