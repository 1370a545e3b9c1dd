.PHONY: build test lint dependencies

build: dependencies
	cargo build --release --locked

test: dependencies
	cargo test --workspace --locked

lint: dependencies
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings

dependencies:
	@scripts/install-dependencies
