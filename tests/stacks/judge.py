"""gdb's half of judge.sh: stops the task at each sampled instruction, and compares the stacks."""
import json
import os

import gdb

WORD = 8
# The kernel's walk: its function, where that leaves its count, and at its entry: where it returns
# to, where the callers go, and the task's IP and SP.
WALK = {
    "x86_64": ("unwind_quickly", "$rax", "*(long *)$sp", "$rdi + 16", "*(long *)$rdi", "$rsi"),
    "aarch64": ("unwind", "$x0", "$x30", "$x1", "*(long *)$x0", "*(long *)($x0 + 8)"),
}


def number(expression: str) -> int:
    return int(gdb.parse_and_eval(f"(unsigned long)({expression})"))


def words(address: int, count: int) -> list[int]:
    return [number(f"*(unsigned long *){address + WORD * i}") for i in range(count)]


def load_symbols(records: list[dict]) -> None:
    for record in records:
        if record["type"] == "task":
            gdb.execute(f'symbol-file -o {record["base"]} "{record.get("file", record["path"])}"')
        elif record["type"] == "module":
            gdb.execute(f'add-symbol-file "{record["path"]}" -o {record["base"]}', to_string=True)


def gdb_callers() -> list[int]:
    """As far as they lie in a known file, or in a signal's trampoline."""
    callers = []
    frame = gdb.newest_frame()
    while older := frame.older():
        if frame.type() != gdb.INLINE_FRAME and older.type() != gdb.TAILCALL_FRAME:
            in_text = any(start <= older.pc() < end for start, end in code)
            if not in_text and older.type() != gdb.SIGTRAMP_FRAME:
                break
            callers.append(older.pc() + (frame.type() == gdb.SIGTRAMP_FRAME))
        frame = older
    return callers


def sections() -> list[tuple[int, int]]:
    listing = gdb.execute("maintenance info sections -all-objects CODE", to_string=True)
    spans = (line.split()[1].split("->") for line in listing.splitlines() if "->" in line)
    return [(int(start, 16), int(end, 16) + 1) for start, end in spans]


def run_to(address: int) -> None:
    point = gdb.Breakpoint(f"*{address}", gdb.BP_HARDWARE_BREAKPOINT, internal=True)
    point.silent = True
    gdb.execute("continue", to_string=True)
    point.delete()


with open("layout.log", errors="replace") as log:
    layout = [json.loads(line) for line in log if line.startswith('{"seq"')]
function, count, *operands = WALK[layout[0]["machine"]["arch"]]
entry = number(f"&{function}")
gdb.execute("symbol-file")
load_symbols(layout)
gdb.execute("set osabi GNU/Linux")
gdb.execute("set suppress-cli-notifications on")
gdb.execute("target remote gdb.socket", to_string=True)
code = sections()

judged = cut = wrong = 0
for _ in range(int(os.environ["SAMPLES"])):
    try:
        run_to(entry)
    except gdb.error:
        break  # the machine has gone
    if not gdb.selected_thread():
        break
    back, callers, ip, sp = map(number, operands)
    run_to(back)
    ours = words(callers, number(count))
    run_to(ip)
    if number("$sp") != sp:
        continue  # a signal's handler, or another thread, has reached that instruction first
    theirs = gdb_callers()
    judged += 1
    if ours[-1:] == [0]:
        cut += 1
        ours.pop()
        theirs = theirs[: len(ours)]
    if ours != theirs:
        wrong += 1
        print("at", gdb.execute("info symbol $pc", to_string=True).strip(), hex(number("$pc")))
        print(" ours:", *map(hex, ours), "\n gdb's:", *map(hex, theirs))
if gdb.selected_thread():
    gdb.execute("detach", to_string=True)
print("judged", judged, "cut", cut, "wrong", wrong)
