"""in_kernel.py NAME CODE: runs the code in a new Jupyter kernel of that name, and fails if it raises."""

import sys

from jupyter_client.manager import run_kernel

with run_kernel(kernel_name=sys.argv[1], startup_timeout=300) as client:
    reply = client.execute_interactive(sys.argv[2], timeout=600)
sys.exit(reply["content"]["status"] != "ok")
