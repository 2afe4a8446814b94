//! Tells the linker where Embree is, when that peer is asked for.

fn main() {
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    if let (Some(_), Ok(folder)) =
        (std::env::var_os("CARGO_FEATURE_EMBREE"), std::env::var("EMBREE_DIR"))
    {
        println!("cargo::rustc-link-search=native={folder}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}/lib");
    }
}
