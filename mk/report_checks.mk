# What the tests of names, of compare and of other tools' formats need.

TEST_PACKAGES += clang debuginfod
SLOW_TEST_PACKAGES += linux-perf valgrind

UNIT_SOURCES += host/symbols/shorten.c
UNIT_LIBS += $(shell pkg-config --libs glib-2.0)
