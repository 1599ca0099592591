# Tests and linters. Included last, since the other parts add to its lists.

TEST_PACKAGES += bats jq libcmocka-dev parallel qemu-system-x86

# tests/unit/NAME.c is a cmocka program. It links whatever it uses of $(UNIT_SOURCES).
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
UNIT_SOURCES += $(shell find lib -name '*.c')
UNIT_LIBS += -lcmocka -lpfm -ljansson -lz -lm

$(BUILD)/sanitized/%.o: %.c
	$(call say,CC)
	$(Q)$(CC) $(HOSTED_CFLAGS) $(HOST_INCLUDES) $(SANITIZE) -MMD -MP -c $< -o $@

$(BUILD)/sanitized/units.a: $(UNIT_SOURCES:%.c=$(BUILD)/sanitized/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(BUILD)/sanitized/units.a
	$(call say,LD)
	$(Q)$(CC) $(SANITIZE) $^ $(UNIT_LIBS) -o $@

.PHONY: test test-slow test-products lint format
test-products: products $(TEST_PRODUCTS) $(UNIT_TESTS)
	@:

test: ## set up, build and run the tests
	@scripts/need.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) test-products
	@BUILD=$(BUILD) tests/run.sh $(UNIT_TESTS) tests/*.bats

test-slow: ## run the tests that need minutes or large packages
	@scripts/need.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(SLOW_TEST_PACKAGES)
	@$(MAKE) test-products $(SLOW_TEST_PRODUCTS)
	@BUILD=$(BUILD) tests/run.sh tests/slow/*.bats

# `make lint FILES='a.c b.sh'` checks only those.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
C_FILES = $(filter %.c %.h %.cc,$(FILES))
LAYERED_FILES = $(filter kernel/% lib/% host/% user/monitor/%,$(C_FILES))
SHELL_FILES = $(filter %.sh %.bash %.bats .ci/run,$(FILES))

# A part whose files need other flags sets TIDY_FLAGS for tidy/DIRECTORY/%.
TIDY_FLAGS = $(HOSTED_CFLAGS) $(HOST_INCLUDES)
tidy/%.cc: TIDY_FLAGS = -std=gnu++17 -I. -Iinclude
tidy/%: $(GENERATED)
	@out=$$(clang-tidy --quiet $* -- $(TIDY_TARGET) $(TIDY_FLAGS) -Wno-unknown-warning-option \
		-Wno-unknown-attributes 2>&1) || { echo "$$out" >&2; exit 1; }

lint: ## run clang-format, clang-tidy and shellcheck over all code, and check the order of folders
	@scripts/need.sh $(BUILD_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES) \
		clang-format clang-tidy shellcheck
	$(Q)$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))
	$(Q)scripts/layers.sh scripts/layers.txt $(LAYERED_FILES)
	$(Q)$(if $(SHELL_FILES),shellcheck -x $(SHELL_FILES))
	@$(if $(filter-out %.h,$(C_FILES)),$(MAKE) -k $(addprefix tidy/,$(filter-out %.h,$(C_FILES))))
	@echo "lint: clean"

format: ## format the C sources
	$(Q)clang-format -i $(C_FILES)
