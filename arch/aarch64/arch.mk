KERNEL_SOURCES += boot/devicetree.c boot/libfdt_support.c boot/firmware.c boot/uefi.c \
	boot/uefi_loader.c drivers/acpi.c drivers/pl011.c drivers/uart16550.c
# Strict alignment, since all memory is device memory until the MMU is on.
KERNEL_CFLAGS += $(TARGET_CFLAGS) -mstrict-align -mno-outline-atomics -mbranch-protection=none \
	-mno-omit-leaf-frame-pointer
KERNEL_LDFLAGS += -e image_header --fix-cortex-a53-843419
KERNEL_LIBS += $(TARGET_LDFLAGS) -lfdt

# These run before anything is mapped at the address where the kernel is linked.
$(OUT)/kernel/boot/uefi.c.o $(OUT)/kernel/boot/uefi_loader.c.o: private KERNEL_CFLAGS += -fpie
