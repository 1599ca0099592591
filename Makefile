# Each file of mk/ builds one part. A target with a `##` comment shows in `make help`.

VERSION := 0.1.0
ARCH ?= x86_64
BUILD ?= build

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all
# The goals of `make clean all` take turns. Each builds through a make of its own, in parallel.
ifeq ($(MAKELEVEL) $(if $(word 2,$(MAKECMDGOALS)),several),0 several)
.NOTPARALLEL:
endif

# Code that runs on the measured machine is built under $(OUT), with that machine's tools.
OUT := $(BUILD)/$(ARCH)
CROSS := $(if $(filter $(ARCH),$(shell uname -m)),,$(ARCH)-linux-gnu-)
TARGET_CC := $(if $(CROSS),$(CROSS)gcc,$(CC))

# STRICT=1 makes warnings errors. A compiler that we never tried must not stop a user's build.
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(STRICT),-Werror)
BASE_CFLAGS := -std=gnu11 -O2 -g $(WARNINGS) -I. -Iinclude -ffile-prefix-map="$$PWD"=.
HOSTED_CFLAGS := $(BASE_CFLAGS) -D_GNU_SOURCE -DBAREMETER_VERSION='"$(VERSION)"'

# `make V=1` shows whole commands.
Q := $(if $(V),,@)
say = @mkdir -p $(@D) $(if $(V),,&& printf '  %-4s %s\n' $(1) $@ >&2)

# The parts add to these.
PRODUCTS :=
BUILD_PACKAGES := gcc libc6-dev pkgconf
TEST_PRODUCTS :=
TEST_PACKAGES :=

include $(filter-out mk/checks.mk,$(sort $(wildcard mk/*.mk))) mk/checks.mk
-include $(shell find $(BUILD) -path $(BUILD)/debian -prune -o -type f -name '*.d' -print 2>/dev/null)

.PHONY: all products clean help

$(OUT)/libraries: scripts/libraries.sh $(wildcard mk/*.mk) | $(SYSROOT_READY)
	$(Q)$< '$(HOST_PACKAGES)' '$(MONITOR_LIBS)' $(TARGET_CC) $(TARGET_LDFLAGS)
	@mkdir -p $(@D) && touch $@

all: ## build the tool and the boot image, installing missing packages first
	@scripts/need.sh $(BUILD_PACKAGES)
	@$(MAKE) products

# The tool builds another architecture when this file is older than itself.
products: $(PRODUCTS)
	@touch $(OUT)/built

clean: ## remove everything built here (the cached emulator stays)
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile mk/*.mk | sort | expand -t 24 | sed 's/^/make /'
