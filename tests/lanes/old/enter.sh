#!/bin/sh
# enter.sh FOLDER COMMAND...: runs a command on the system that equip.sh made in FOLDER. Of this
# machine it sees only the kernel and the project, so every process runs on the old C library.
set -eu

root=$1
shift
glibc=$root/x86_64-conda-linux-gnu/sysroot
exec bwrap --die-with-parent --bind "$PWD" "$PWD" --bind "$(dirname "$root")" "$(dirname "$root")" \
    --ro-bind "$glibc/lib64" /lib64 --ro-bind "$glibc/usr/bin/ldd" /opt/bin/ldd \
    --symlink "$root/bin" /bin --symlink "$root/bin" /usr/bin --symlink "$root/lib" /usr/lib64 \
    --ro-bind /etc/passwd /etc/passwd --ro-bind /sys /sys --bind /proc /proc --dev-bind /dev /dev \
    --perms 1777 --dir /tmp --clearenv --setenv PATH /bin:/opt/bin --setenv HOME /tmp \
    --setenv PKG_CONFIG_PATH "$root/lib/pkgconfig" --setenv C_INCLUDE_PATH "$root/include" \
    --setenv LIBRARY_PATH "$root/lib" "$@"
