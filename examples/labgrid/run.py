#!/usr/bin/python3
"""Runs a job file on a machine of a labgrid lab, and saves its log."""
import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile

from labgrid import Environment
from labgrid.exceptions import NoDriverFoundError
from pexpect import TIMEOUT

LAST_LINE = re.compile(rb'^(\{"seq":\d+,"type":"end".*|baremeter: panic: .*)\n', re.MULTILINE)


@contextlib.contextmanager
def acquired(place):
    """Nobody else may use the place meanwhile. A machine with no coordinator has none."""
    if place:
        subprocess.run(["labgrid-client", "-p", place, "acquire"], check=True)
    try:
        yield
    finally:
        if place:
            subprocess.run(["labgrid-client", "-p", place, "release"], check=True)


def write_stick(target, image):
    """Through a USB-SD-Mux. QEMU has none, and reads the image itself."""
    try:
        mux = target.get_driver("USBSDMuxDriver")
    except NoDriverFoundError:
        return
    mux.set_mode("host")
    target.get_driver("USBStorageDriver").write_image(image)
    mux.set_mode("dut")


def capture(console, log, silence):
    """Copies the serial port to the log until that ends."""
    line = b""
    while not LAST_LINE.search(line):
        line = line.rpartition(b"\n")[2]
        received = console.read(timeout=silence)
        if not received:
            raise TIMEOUT("the console has closed")
        log.write(received)
        line += received


def boot(target, image, log, silence):
    power = target.get_driver("PowerProtocol")
    console = target.get_driver("ConsoleProtocol")
    power.off()
    write_stick(target, image)
    power.on()
    try:
        capture(console, log, silence)
    except TIMEOUT as error:
        print(f"The log is cut: {error}", file=sys.stderr)
    finally:
        power.off()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", help="labgrid's environment, such as lab.yaml")
    parser.add_argument("jobs", help="baremeter's job file")
    parser.add_argument("-o", "--output", default="baremeter.log", help="where to save the log")
    parser.add_argument("-p", "--place", default=os.environ.get("LG_PLACE"), help="the place to acquire")
    parser.add_argument("--silence", type=float, default=900, help="give up after so many silent seconds")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as work:
        image = os.environ["LG_IMAGE"] = os.path.join(work, "usb.img")
        os.environ["LG_PLACE"] = args.place or ""
        made = subprocess.run(["baremeter", "image", args.jobs, "-o", image, "--wait", "0"],
                              stderr=subprocess.PIPE, text=True)
        if made.returncode:
            sys.stderr.write(made.stderr)
            return made.returncode
        with acquired(args.place), open(args.output, "wb") as log:
            environment = Environment(args.config)
            try:
                boot(environment.get_target(), image, log, args.silence)
            finally:
                environment.cleanup()
    return subprocess.run(["baremeter", "report", args.output]).returncode


if __name__ == "__main__":
    sys.exit(main())
