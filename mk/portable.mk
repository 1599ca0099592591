# Other distributions and compilers than those of CI.

DEBIAN ?= trixie
.PHONY: test-debian test-compilers
test-debian: ## make run and make test in a bare Debian 13, or DEBIAN=bookworm; needs root
	@scripts/need.sh debootstrap debian-archive-keyring git
	@scripts/in_debian.sh $(DEBIAN) $(BUILD)/debian/$(DEBIAN) run test

COMPILERS ?= clang
test-compilers: ## build with each of COMPILERS, warnings as errors, and run the tests of the kernel
	@scripts/need.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(filter clang,$(COMPILERS))
	@for compiler in $(COMPILERS); do \
		build=$(BUILD)/with-$${compiler##*/}; \
		$(MAKE) STRICT=1 CC=$$compiler BUILD=$$build products emulator \
			$$build/$(ARCH)/examples/compress && \
		BUILD=$$build tests/run.sh $(addprefix tests/,kernel.bats record.bats selftest.bats) || exit; \
	done
