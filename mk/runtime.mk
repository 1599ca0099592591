# libbaremeter.a, which users link into their programs. It needs only libc.

PRODUCTS += $(OUT)/libbaremeter.a

RUNTIME_SOURCES := $(sort $(wildcard user/runtime/*.c user/runtime/$(ARCH)/*.c))
RUNTIME_CFLAGS := $(HOSTED_CFLAGS) -Iuser/runtime/$(ARCH)

$(OUT)/runtime/%.o: %.c Makefile mk/runtime.mk
	$(call say,CC)
	$(Q)$(TARGET_CC) $(RUNTIME_CFLAGS) -fPIE -ftls-model=local-exec -MMD -MP -c $< -o $@

$(OUT)/runtime/user/runtime/edges.o: RUNTIME_CFLAGS += -mgeneral-regs-only -fno-stack-protector

$(OUT)/libbaremeter.a: $(RUNTIME_SOURCES:%.c=$(OUT)/runtime/%.o)
	$(call say,AR)
	$(Q)rm -f $@ && $(CROSS)ar qcsD $@ $^

tidy/user/runtime/%: TIDY_FLAGS = $(RUNTIME_CFLAGS)
