#!/bin/sh
# Runs under Linux: what its drivers and perf make of the model's features, on `mixed_loop`.
# Each line begins with its subject.
record() {
    subject=$1 fields=$2
    shift 2
    perf record -q -o /tmp/perf.data "$@" ./mixed_loop >/dev/null 2>&1 &&
        perf script -i /tmp/perf.data -F "$fields" | sed "s/^ */$subject /"
}

record branches brstacksym -b -e instructions:u -c 20011
if [ -e /sys/devices/ibs_op ]; then
    record data ip,sym,addr,weight -d -W -a -e ibs_op// -c 10000
else
    record precise ip,sym -e branches:upp -c 1008
    loads=cpu/event=0xcd,umask=1,ldlat=3,period=4002/upp
    [ ! -e /sys/devices/cpu/events/mem-loads-aux ] || loads="{cpu/mem-loads-aux/u,$loads}"
    record data ip,sym,addr,weight -d -W -e "$loads"
fi
if [ -e /sys/devices/cpu/events/slots ]; then
    for _ in 1 2 3; do
        perf stat -x, -e '{slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound}:u' \
            ./mixed_loop 2>&1 | tail -n 4 | cut -d, -f6 | xargs echo topdown
    done
fi
if insmod rapl.ko; then
    for domain in /sys/devices/power/events/energy-*.unit; do
        domain=${domain##*/}
        perf stat -x, -a -e "power/${domain%.unit}/" sleep 1 2>&1 | sed 's/^/energy /'
    done
fi
dmesg | grep 'Performance Events\|IBS' | sed 's/^[^]]*] */driver /'
dmesg -r | sed -n 's/^<[0-4]>[^]]*]/warning:/p'
