# `make` builds the driver, `make demo` shows it, `make test` checks it and `make bench` times it.
# `make install` installs it, and `make package` packs it for other machines.

CARGO_TARGET_DIR ?= target
RELEASE := $(abspath $(CARGO_TARGET_DIR))/release
MANIFEST := $(RELEASE)/scoria_icd.json

# Where `make install` installs. Not every shell expands the tilde of PREFIX=~/.local.
PREFIX ?= /usr/local
INSTALLED := $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
WHEEL_TOOLS := $(abspath $(CARGO_TARGET_DIR))/wheel-tools

# The manifests of the peers. At these default paths, `make bench` installs a peer that is missing.
PEERS := $(abspath $(CARGO_TARGET_DIR))/peers
CONDA_LAVAPIPE := $(PEERS)/share/vulkan/icd.d/lvp_icd.$(shell uname -m).json
DEBIAN_SWIFTSHADER := /usr/lib/chromium/vk_swiftshader_icd.json
LAVAPIPE ?= $(CONDA_LAVAPIPE)
SWIFTSHADER ?= $(DEBIAN_SWIFTSHADER)

# Options for `scoria-bench compare`, such as BENCH="pbr --pictures target/pictures".
BENCH ?=

# The Khronos CTS's program, and options for `scoria-cts`, such as CTS="glsl ubo --sample 500 --seed 7".
DEQP_VK ?=
CTS ?=
TOOLS := $(abspath $(CARGO_TARGET_DIR))/tools
DEQP_RUNNER ?= $(TOOLS)/bin/deqp-runner

# Options for the checks of `scoria-tgsi`, such as TGSI="--seed 7".
TGSI ?=
SCORIA_TGSI := cargo run --release --package scoria-conformance --bin scoria-tgsi --

# Where `make clients` installs, and options for `scoria-clients`, such as CLIENTS="piglit-26 --piglit-tests 200".
CLIENT_PACKAGES ?= $(abspath $(CARGO_TARGET_DIR))/client-packages
CLIENTS ?=

ifeq ($(filter conformance,$(MAKECMDGOALS))$(DEQP_VK),conformance)
$(error DEQP_VK must name a deqp-vk program. Khronos publishes its source at https://github.com/KhronosGroup/VK-GL-CTS)
endif

.PHONY: all deps install uninstall package package-check demo test bench conformance clients tgsi-check tgsi-bench
.NOTPARALLEL:

all:
	scripts/install-packages build
	cargo build --release --locked
	cp scripts/scoria_icd.json "$(MANIFEST)"
	@echo "To use Scoria: export VK_DRIVER_FILES=$(MANIFEST)"

deps:
	scripts/install-packages build demo test

# Under sudo this takes the user's build, since root seldom has Rust and must not own files in the build directory.
install: $(if $(SUDO_USER),,all)
	packaging/stage "$(RELEASE)" "$(INSTALLED)"

uninstall:
	rm -f "$(INSTALLED)/share/vulkan/icd.d/scoria_icd.json" "$(INSTALLED)/bin/scoria"
	rm -rf "$(INSTALLED)/lib/scoria" "$(INSTALLED)/share/doc/scoria"

package: all
	scripts/install-packages package
	python3 -m venv "$(WHEEL_TOOLS)"
	"$(WHEEL_TOOLS)/bin/python3" -m pip install --quiet 'auditwheel>=6.4,<7' patchelf
	PATH="$(WHEEL_TOOLS)/bin:$$PATH" packaging/build "$(RELEASE)" dist

package-check:
	scripts/install-packages demo package package-check
	packaging/check dist

demo: all
	scripts/install-packages demo
	VK_DRIVER_FILES="$(MANIFEST)" scripts/demo "$(RELEASE)/vkcube.png"

# Cargo does not build a cdylib for tests, and they load it. Short tests end before a shader turns hot, so the
# Vulkan tests run again on native code.
test: deps
	cargo build --workspace
	cargo test --workspace
	SCORIA_TIER=jit SCORIA_DEBUG=hot cargo test --workspace --test vulkan

bench: all $(LAVAPIPE) $(SWIFTSHADER)
	scripts/install-packages bench
	cargo run --release --package scoria-conformance -- \
		compare --lavapipe "$(LAVAPIPE)" --swiftshader "$(SWIFTSHADER)" $(BENCH)

conformance: all $(DEQP_RUNNER)
	cargo run --release --package scoria-conformance --bin scoria-cts -- --deqp-vk "$(DEQP_VK)" \
		--runner "$(DEQP_RUNNER)" --expectations conformance/expectations.csv \
		--output "$(CARGO_TARGET_DIR)/conformance" $(CTS)

clients: all $(LAVAPIPE)
	scripts/install-clients "$(CLIENT_PACKAGES)"
	xvfb-run --auto-servernum --server-args '-noreset -screen 0 800x600x24' \
		cargo run --release --package scoria-conformance --bin scoria-clients -- --lavapipe "$(LAVAPIPE)" \
		--packages "$(CLIENT_PACKAGES)" --output "$(CARGO_TARGET_DIR)/clients" $(CLIENTS)

tgsi-check: all
	scripts/install-packages tgsi
	$(SCORIA_TGSI) piglit $(TGSI)
	$(SCORIA_TGSI) agree $(TGSI)

tgsi-bench: all
	scripts/install-packages tgsi
	$(SCORIA_TGSI) speed

$(TOOLS)/bin/deqp-runner:
	cargo install --locked --root "$(TOOLS)" --version 0.24.0 deqp-runner

$(CONDA_LAVAPIPE):
	@command -v micromamba >/dev/null || { echo >&2 "lavapipe 26 comes from conda-forge: install micromamba," \
		"or name a lavapipe manifest with LAVAPIPE=path"; exit 1; }
	micromamba create --yes --prefix "$(PEERS)" --override-channels --channel conda-forge 'mesa-lavapipe=26'

$(DEBIAN_SWIFTSHADER):
	@scripts/install-packages swiftshader && test -e $@ || { echo >&2 "SwiftShader comes with Debian's" \
		"chromium-common, and with Chrome: name its vk_swiftshader_icd.json with SWIFTSHADER=path"; exit 1; }
