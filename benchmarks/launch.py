"""Runs a command, and prints its seconds and the peak KiB of the largest process that it started.

A child starts with its parent's peak memory, so this stays small. It adopts the workers that outlive the command by a
moment, since a process that nobody waits for is not counted.
"""

import ctypes
import os
import resource
import sys
import time

PR_SET_CHILD_SUBREAPER = 36

ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
start = time.perf_counter()
_, status = os.waitpid(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
seconds = time.perf_counter() - start
if os.waitstatus_to_exitcode(status) not in (0, 1):
    sys.exit(f"{sys.argv[1]} ended with {os.waitstatus_to_exitcode(status)}")
try:
    while True:
        os.wait()
except ChildProcessError:
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
