# List the recipes
default:
    @just --list

# Run the tests that need nothing but Rust
test:
    cargo test --workspace

# Check formatting and lints
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- -D warnings

# Rewrite each golden case's `expect` from the reference, and the schemas from the types
bless $TICKPROOF_BLESS="1":
    cargo test -p tickproof-golden --test golden blessed

# Open the pages of `view` and `check --html` in headless Chromium; screenshots go to target/pictures
pictures:
    command -v chromium && command -v node || { sudo=$(command -v sudo); $sudo apt-get update && $sudo apt-get install -y chromium nodejs; }
    cargo build -p tickproof
    node crates/cli/tests/browser/run.mjs target/debug/tickproof target/pictures

# Build the C ABI's users in C, C++ and C#, and check them as ports
embed profile="release":
    crates/ffi/examples/embed.sh {{ profile }}

# Regenerate the C header from the Rust source
header $TICKPROOF_BLESS="1":
    cargo test -p tickproof-ffi --test ffi header
