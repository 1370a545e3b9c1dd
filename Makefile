LANEFOLD := target/release/lanefold
PYTHON_BIN := target/python/bin

.PHONY: build demo test lint dependencies

build: dependencies
	cargo build --release --locked

demo: build
	$(LANEFOLD) run examples/mandelbrot.cl --global 72,22 --local 72,1
	$(LANEFOLD) run examples/histogram.cl --global 4096 -- random:1048576 1048576 zeros:16
	$(LANEFOLD) build examples/histogram.cl --target gfx90a --remarks -o target/histogram.hsaco
	@ls -l target/histogram.hsaco

test: dependencies $(PYTHON_BIN)/ruff
	cargo test --workspace --locked
	$(PYTHON_BIN)/python benchmarks/speed/via_cli.py target/debug/lanefold --repeat 1 --seed 1
	$(PYTHON_BIN)/python benchmarks/speed/via_cli.py target/debug/lanefold --repeat 1 --seed 1 \
		--suite benchmarks/speed/hard --scalar

lint: dependencies $(PYTHON_BIN)/ruff
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	$(PYTHON_BIN)/ruff check .
	$(PYTHON_BIN)/ruff format --check .
	$(PYTHON_BIN)/mypy benchmarks/amd benchmarks/scaling.py
	$(PYTHON_BIN)/mypy benchmarks/speed

dependencies:
	@scripts/install-dependencies

$(PYTHON_BIN)/ruff: benchmarks/requirements.txt | dependencies
	python3 -m venv target/python
	$(PYTHON_BIN)/pip install --quiet --requirement $<
	@touch $@
