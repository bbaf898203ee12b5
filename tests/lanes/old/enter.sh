#!/bin/sh
# enter.sh FOLDER COMMAND...: runs a command on the system that equip.sh made in FOLDER. Of this
# machine it sees only the kernel and the project, so every process runs on the old C library.
set -eu

root=$1
shift
glibc=$root/x86_64-conda-linux-gnu/sysroot
exec bwrap --die-with-parent --perms 1777 --dir /tmp --dir /etc --dir /opt --dir /opt/bin \
    --bind "$PWD" "$PWD" --bind "$(dirname "$root")" "$(dirname "$root")" \
    --ro-bind "$root" /usr --symlink usr/bin /bin --symlink usr/lib /lib \
    --ro-bind "$glibc/lib64" /lib64 --ro-bind "$glibc/usr/bin/ldd" /opt/bin/ldd \
    --ro-bind /etc/passwd /etc/passwd --ro-bind /sys /sys --bind /proc /proc --dev-bind /dev /dev \
    --clearenv --setenv PATH /usr/bin:/opt/bin --setenv HOME /tmp --setenv LIBRARY_PATH /usr/lib \
    --setenv C_INCLUDE_PATH /usr/include:/usr/include/libxml2 "$@"
