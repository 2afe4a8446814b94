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
