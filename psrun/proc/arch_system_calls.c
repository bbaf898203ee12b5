/* The names of system calls, whose numbers depend on the processor. */
#include <sys/syscall.h>

#include "psprof/alloc.h"
#include "psrun/proc/system_calls.h"

#define CALL(name) [SYS_##name] = #name

/* clang-format off */
static const char *const names[] = {
        CALL(accept), CALL(accept4), CALL(bpf), CALL(brk), CALL(chdir), CALL(clock_nanosleep),
        CALL(clone), CALL(close), CALL(connect), CALL(copy_file_range), CALL(dup3),
        CALL(epoll_pwait), CALL(execve), CALL(execveat), CALL(exit), CALL(exit_group),
        CALL(faccessat), CALL(fadvise64), CALL(fallocate), CALL(fchmod), CALL(fchmodat),
        CALL(fchown), CALL(fchownat), CALL(fcntl), CALL(fdatasync), CALL(fgetxattr), CALL(flock),
        CALL(fstat), CALL(fstatfs), CALL(fsync), CALL(ftruncate), CALL(futex), CALL(getdents64),
        CALL(getrandom), CALL(getxattr), CALL(io_getevents), CALL(io_pgetevents), CALL(io_submit),
        CALL(ioctl), CALL(kill), CALL(lgetxattr), CALL(linkat), CALL(lseek), CALL(madvise),
        CALL(mbind), CALL(membarrier), CALL(migrate_pages), CALL(mkdirat), CALL(mlock),
        CALL(mlockall), CALL(mmap), CALL(mount), CALL(move_pages), CALL(mprotect),
        CALL(mq_timedreceive), CALL(mq_timedsend), CALL(mremap), CALL(msgrcv), CALL(msgsnd),
        CALL(msync), CALL(munmap), CALL(nanosleep), CALL(newfstatat), CALL(openat),
        CALL(perf_event_open), CALL(ppoll), CALL(pread64), CALL(preadv), CALL(preadv2),
        CALL(process_vm_readv), CALL(process_vm_writev), CALL(pselect6), CALL(ptrace),
        CALL(pwrite64), CALL(pwritev), CALL(pwritev2), CALL(read), CALL(readahead),
        CALL(readlinkat), CALL(readv), CALL(recvfrom), CALL(recvmmsg), CALL(recvmsg),
        CALL(renameat), CALL(renameat2), CALL(restart_syscall), CALL(rt_sigsuspend),
        CALL(rt_sigtimedwait), CALL(sched_setaffinity), CALL(sched_yield), CALL(semop),
        CALL(semtimedop), CALL(sendfile), CALL(sendmmsg), CALL(sendmsg), CALL(sendto),
        CALL(shutdown), CALL(splice), CALL(statfs), CALL(statx), CALL(symlinkat), CALL(sync),
        CALL(sync_file_range), CALL(syncfs), CALL(syslog), CALL(tee), CALL(tgkill), CALL(truncate),
        CALL(umount2), CALL(unlinkat), CALL(unshare), CALL(utimensat), CALL(vmsplice), CALL(wait4),
        CALL(waitid), CALL(write), CALL(writev),
#ifdef __x86_64__
        CALL(access), CALL(creat), CALL(dup2), CALL(epoll_wait), CALL(fork), CALL(getdents),
        CALL(link), CALL(lstat), CALL(mkdir), CALL(open), CALL(pause), CALL(poll), CALL(readlink),
        CALL(rename), CALL(rmdir), CALL(select), CALL(stat), CALL(symlink), CALL(unlink),
        CALL(vfork),
#endif
        /* Newer than some systems' headers, and numbered alike on all processors. */
        [426] = "io_uring_enter", [435] = "clone3", [436] = "close_range", [437] = "openat2",
        [439] = "faccessat2", [441] = "epoll_pwait2", [449] = "futex_waitv", [455] = "futex_wait",
};

#ifdef __x86_64__
static const char *const names_32[] = {
        [0] = "restart_syscall", [3] = "read", [4] = "write", [5] = "open", [6] = "close",
        [7] = "wait4", [10] = "unlink", [11] = "execve", [29] = "pause", [36] = "sync",
        [38] = "rename", [39] = "mkdir", [54] = "ioctl", [55] = "fcntl", [91] = "munmap",
        [102] = "socketcall", [114] = "wait4", [118] = "fsync", [142] = "select", [143] = "flock",
        [144] = "msync", [145] = "readv", [146] = "writev", [148] = "fdatasync",
        [158] = "sched_yield", [162] = "nanosleep", [168] = "poll", [177] = "rt_sigtimedwait",
        [179] = "rt_sigsuspend", [180] = "pread64", [181] = "pwrite64", [190] = "vfork",
        [192] = "mmap", [194] = "ftruncate", [195] = "stat", [196] = "lstat", [197] = "fstat",
        [220] = "getdents64", [221] = "fcntl", [239] = "sendfile", [240] = "futex",
        [247] = "io_getevents", [256] = "epoll_wait", [267] = "clock_nanosleep", [284] = "waitid",
        [295] = "openat", [300] = "newfstatat", [308] = "pselect6", [309] = "ppoll",
        [313] = "splice", [319] = "epoll_pwait", [324] = "fallocate", [333] = "preadv",
        [334] = "pwritev", [362] = "connect", [364] = "accept4", [369] = "sendto",
        [370] = "sendmsg", [371] = "recvfrom", [372] = "recvmsg", [383] = "statx",
        [407] = "clock_nanosleep", [413] = "pselect6", [414] = "ppoll", [421] = "rt_sigtimedwait",
        [422] = "futex",
};
#else
static const char *const names_32[1];
#endif
/* clang-format on */

const char *system_call_name(long number, bool is_32_bit)
{
        if (is_32_bit)
                return number >= 0 && (size_t)number < ARRAY_COUNT(names_32) ? names_32[number]
                                                                             : NULL;
        return number >= 0 && (size_t)number < ARRAY_COUNT(names) ? names[number] : NULL;
}
