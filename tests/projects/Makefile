# A user's project, built beside the examples.
CPPFLAGS := -O2 -g $(shell pkg-config --cflags baremeter)

all: counters bench bench_sort

counters: LDLIBS := $(shell pkg-config --libs baremeter)
bench bench_sort: LDLIBS := $(shell pkg-config --libs baremeter-bench)
