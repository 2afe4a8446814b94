//! The committed header is what the source generates.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let generated = String::from_utf8(generated).unwrap().replace("\r\n", "\n");
    // Visual C++ warns of anything else under some code pages.
    assert_eq!(generated.lines().find(|line| !line.is_ascii()), None);

    let path = folder.join("include/tickproof.h");
    if std::env::var_os("TICKPROOF_BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "{} is stale: run `just header`", path.display());
}
