#!/bin/sh
# Runs under Linux: what it makes of the PMU, and of the program `loop`.
perf stat -x, -e instructions:u,branches:u,cycles:u ./loop
perf stat -x, -e branch-misses:u,L1-icache-load-misses:u ./loop
perf record -q -e instructions:u -c 20011 -o /tmp/perf.data ./loop
echo "samples $(perf script -i /tmp/perf.data -F ip | wc -l)"
dmesg | grep -A6 'Performance Events' | sed 's/^[^]]*] *//' | tr -s ' '
# Levels 0 to 4 are warnings and worse.
dmesg -r | sed -n 's/^<[0-4]>[^]]*]/warning:/p'
