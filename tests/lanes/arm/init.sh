#!/bin/sh
# The emulated machine's first process: runs each line from the console as an ordinary user, and
# answers with its status, output and errors on one line.
export PATH=/psprof/bin:/programs:/bin HOME=/work
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
# At Debian's 3, PAPI refuses even root.
echo 2 >/proc/sys/kernel/perf_event_paranoid
echo 'user:x:1000:1000::/work:/bin/sh' >/etc/passwd
chmod 1777 /work /tmp
cd /work || exit
stty -echo
echo '@ready'
while read -r command; do
    su user -m -c "$command" </dev/null >/output 2>/errors
    echo "@answer $? .$(base64 -w 0 /output) .$(base64 -w 0 /errors)"
done
