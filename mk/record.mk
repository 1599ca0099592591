# What the tests of `record` need, and the fuzzer of unwind tables.

TEST_PACKAGES += sqlite3
SLOW_TEST_PACKAGES += gdb-multiarch
FUZZ_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross

$(FUZZ)/kernel/%.S.o: %.S
	$(call say,CC)
	$(Q)$(TARGET_CC) $(FUZZ_KERNEL_FLAGS) -MMD -MP -c $< -o $@

$(FUZZ)/unwind: $(FUZZ)/kernel/arch/x86_64/pmu/shortcut_unwind.S.o \
	$(call fuzzed,kernel,tests/fuzz/kernel/unwind.c kernel/pmu/unwind.c) \
	$(call fuzzed,hosted,lib/base/alloc.c lib/base/error.c $(addprefix user/monitor/record/,cfi.c cfi_states.c rows.c rules.c tables.c))

# Tracing the making of the stack would take most of the time.
$(call fuzzed,kernel,tests/fuzz/kernel/unwind.c): FUZZ_COVERAGE :=
