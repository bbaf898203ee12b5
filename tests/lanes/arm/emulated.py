"""An emulated Arm machine with psprof on it. QEMU's PMU counts cycles and instructions, and the
kernel's real driver takes its overflow interrupts. With -icount, each instruction takes one cycle
and one nanosecond, so the answers are known."""
import base64
import gzip
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

from harness import HANG_SECONDS, PROGRAMS, prefix, run

ROOT = Path(os.environ.get("PSPROF_ARM_ROOT", "."))
LIBRARY_FOLDERS = [ROOT / "lib/aarch64-linux-gnu", ROOT / "usr/lib/aarch64-linux-gnu", ROOT / "lib"]
HERE = Path(__file__).parent


def compile_into(folder, source, *flags):
    run("aarch64-linux-gnu-gcc", "-O1", "-g", "-D_GNU_SOURCE", "-pthread", "-I", PROGRAMS,
        "-o", folder / source.stem, source, *flags)


def copy_libraries(binary, folder):
    """Those that it needs, and theirs."""
    listing = run("readelf", "--dynamic", binary).stdout
    for name in re.findall(r"\(NEEDED\).*\[(.*)\]", listing):
        found = [each / name for each in LIBRARY_FOLDERS if (each / name).exists()]
        if found and not (folder / name).exists():
            copy_libraries(shutil.copy(found[0], folder), folder)


def make_initramfs(folder, programs):
    tree = folder / "tree"
    for name in ("bin", "dev", "etc", "lib", "proc", "programs", "sys", "tmp", "work"):
        (tree / name).mkdir(parents=True)
    shutil.copytree(prefix(), tree / "psprof", symlinks=True)
    shutil.copy(next(ROOT.glob("**/bin/busybox")), tree / "bin")
    (tree / "bin/sh").symlink_to("busybox")
    Path(shutil.copy(HERE / "init.sh", tree / "init")).chmod(0o755)
    for source, *flags in programs:
        compile_into(tree / "programs", source, *flags)
    for binary in [*tree.glob("psprof/bin/*"), *tree.glob("psprof/lib/psprof/*")]:
        copy_libraries(binary, tree / "lib")
    blas = next(ROOT.glob("usr/lib/*/openblas-serial/libopenblas.so.0"))
    copy_libraries(shutil.copy(blas, tree / "lib"), tree / "lib")
    # The C library loads it to cancel a thread.
    shutil.copy(next(ROOT.glob("**/libgcc_s.so.1")), tree / "lib")
    run("sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 > ../initramfs", cwd=tree)
    return folder / "initramfs"


class Machine:
    def __init__(self, folder, programs):
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", "-M", "virt", "-cpu", "neoverse-n1", "-smp", "1", "-m", "1024",
             "-nic", "none", "-icount", "shift=0,sleep=off", "-display", "none", "-monitor", "none",
             "-serial", "stdio", "-no-reboot", "-kernel", next(ROOT.glob("boot/vmlinuz-*")),
             "-initrd", make_initramfs(folder, programs),
             "-append", "console=ttyAMA0 loglevel=0 panic=-1"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace")
        self.wait_for("@ready")

    def wait_for(self, mark):
        watchdog = threading.Timer(HANG_SECONDS, self.qemu.kill)
        watchdog.start()
        seen = []
        try:
            for line in self.qemu.stdout:
                if line.startswith(mark):
                    return line.split()[1:]
                seen.append(line)
        finally:
            watchdog.cancel()
        raise AssertionError(f"the machine stopped or hung:\n{''.join(seen)}")

    def run(self, command, status=0):
        """Runs a line of shell as an ordinary user."""
        self.qemu.stdin.write(f"{command}\n")
        self.qemu.stdin.flush()
        code, *streams = self.wait_for("@answer")
        result = subprocess.CompletedProcess(command, int(code),
                                             *(base64.b64decode(text[1:]).decode()
                                               for text in streams))
        assert result.returncode == status, result
        return result

    def fetch(self, name):
        """Copies a text file from the machine's current folder into the test's."""
        Path(name).write_text(self.run(f"cat {name}").stdout)
        return name

    def put(self, path):
        """Copies a file into the machine's current folder, in lines that a terminal takes."""
        text = base64.b64encode(gzip.compress(Path(path).read_bytes())).decode()
        for start in range(0, len(text), 3000):
            self.run(f"echo {text[start:start + 3000]} {'>>' if start else '>'} /tmp/put")
        self.run(f"base64 -d /tmp/put | gunzip > {Path(path).name}")

    def stop(self):
        self.qemu.kill()
        self.qemu.communicate()
