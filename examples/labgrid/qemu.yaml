# A PC that QEMU stands in for. It needs no coordinator.
targets:
  main:
    drivers:
      QEMUDriver:
        qemu_bin: qemu
        machine: q35
        cpu: max
        memory: 256M
        extra_args: !template -accel tcg -nodefaults -drive format=raw,file=$LG_IMAGE
tools:
  qemu: /usr/bin/qemu-system-x86_64
