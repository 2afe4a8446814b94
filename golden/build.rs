//! Lists `cases/` for `src/lib.rs` to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Cargo watches a folder recursively, so a new file is noticed too.
    println!("cargo::rerun-if-changed=cases");
    let mut paths = Vec::new();
    find_cases(Path::new("cases"), "", &mut paths)?;
    paths.sort();
    let list: String = paths.iter().map(|path| format!("embed!({path:?}),\n")).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out.join("cases.rs"), format!("&[\n{list}]"))
}

fn find_cases(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            find_cases(&entry.path(), &format!("{path}/"), paths)?;
        } else if path.ends_with(".json") {
            paths.push(path);
        }
    }
    Ok(())
}
