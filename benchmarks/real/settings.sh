# shellcheck shell=dash disable=SC2034
# What both halves of real_programs.sh run.
PERIOD=20011
IDLE=1000000000 # a period that no program reaches
PROGRAMS='sqlite3 python3 xz'
sqlite3='/usr/bin/sqlite3 -init work.sql :memory: .quit'
python3='/usr/bin/python3 -S work.py'
xz='/usr/bin/xz -kf -3 -T1 input'
