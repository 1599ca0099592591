"""Runs one module of CPython's tests, and prints each case's outcome and name."""
import importlib
import os
import sys
import tempfile
import unittest
from test import support

# The suite's own switches, which it has for WebAssembly.
support.has_fork_support = support.has_subprocess_support = False
support.use_resources = []
report = os.fdopen(os.dup(1), "w", buffering=1)
REFUSED = {"os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen",
           "socket.bind", "socket.connect", "socket.getaddrinfo", "socket.sendto"}


class Refused(unittest.SkipTest, OSError):
    """Skips a case that starts a process or uses a socket without asking those switches."""


def refuse(event, _arguments):
    if event in REFUSED:
        raise Refused(event)


class Result(unittest.TestResult):
    def addSuccess(self, test):
        print("pass", test.id(), file=report)

    def addFailure(self, test, error):
        print("fail", test.id(), repr(error[1])[:200], file=report)

    addError = addFailure

    def addSubTest(self, test, subtest, error):
        if error:
            self.addFailure(test, error)


sys.addaudithook(refuse)
importlib.import_module("test.support.socket_helper")._bind_nix_socket_error = Refused()
sys.stdout = sys.stderr = open(os.devnull, "w")
with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    module = importlib.import_module("test.test_" + sys.argv[1])
    unittest.defaultTestLoader.loadTestsFromModule(module).run(Result())
