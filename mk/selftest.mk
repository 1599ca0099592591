# The work that `selftest` counts. Its few lines of assembly are in user/builtin/$(ARCH)/.

SELFTEST_INCLUDES := -Iuser/builtin/$(ARCH) -Iuser/runtime/$(ARCH)

$(OUT)/monitor-symbols.elf: $(OUT)/monitor/builtin/selftest.o

$(OUT)/builtin/selftest: user/builtin/selftest.c $(OUT)/libbaremeter.a
	$(call say,CC)
	$(Q)$(TARGET_CC) $(BASE_CFLAGS) $(SELFTEST_INCLUDES) -fno-stack-protector -static -nostdlib \
		-MMD -MP -MF $@.d -Wl,--build-id,-z,noseparate-code $< $(OUT)/libbaremeter.a -o $@

$(OUT)/monitor/user/monitor/selftest/%.o: private HOSTED_CFLAGS += $(SELFTEST_INCLUDES)
tidy/user/builtin/selftest.c: TIDY_FLAGS = $(HOSTED_CFLAGS) $(SELFTEST_INCLUDES)
tidy/user/monitor/selftest/%: TIDY_FLAGS = $(HOSTED_CFLAGS) $(SELFTEST_INCLUDES)
