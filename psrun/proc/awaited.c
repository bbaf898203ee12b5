/* From a system call's arguments to the name of a file, pipe or socket, or to a futex. */
#include "psrun/proc/awaited.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "psrun/proc/tasks.h"

#define POLLED_MAX 64
#define SEVERAL "(several descriptors)"
/* F_SETLKW64, which only 32-bit programs have. */
#define SET_LOCK_64_WAIT 14

enum subject {
        OF_DESCRIPTOR, /* the first argument */
        OF_PAIR,       /* from the first to another */
        OF_SENDFILE,
        OF_PATH,
        OF_PATH_AT,
        OF_POLL,
        OF_SELECT,
        OF_EPOLL,
        OF_FLOCK,
        OF_FCNTL,
        OF_FUTEX,
        OF_NOTHING,
};

/* Not close: its descriptor is free by then, and may be another file's. */
static const char *const calls[OF_NOTHING] = {
        [OF_DESCRIPTOR] =
                " read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 "
                "fsync fdatasync syncfs sync_file_range fallocate ftruncate fadvise64 "
                "readahead lseek fstat fstatfs fchmod fchown fgetxattr getdents getdents64 "
                "ioctl vmsplice accept accept4 connect shutdown recvfrom recvmsg recvmmsg "
                "sendto sendmsg sendmmsg mq_timedreceive mq_timedsend ",
        [OF_PAIR] = " splice copy_file_range ",
        [OF_SENDFILE] = " sendfile ",
        [OF_PATH] = " open creat stat lstat statfs access truncate unlink rename mkdir rmdir link "
                    "readlink chdir getxattr lgetxattr ",
        [OF_PATH_AT] = " openat openat2 newfstatat statx faccessat faccessat2 unlinkat renameat "
                       "renameat2 mkdirat linkat readlinkat fchmodat fchownat utimensat ",
        [OF_POLL] = " poll ppoll ",
        [OF_SELECT] = " select pselect6 ",
        [OF_EPOLL] = " epoll_wait epoll_pwait epoll_pwait2 ",
        [OF_FLOCK] = " flock ",
        [OF_FCNTL] = " fcntl ",
        [OF_FUTEX] = " futex ",
};

struct inquiry {
        int32_t pid;
        int32_t tid;
        const uint64_t *arguments;
        struct socket_names *sockets;
        text_buffer *name;
};

void awaited_deinit(struct awaited *awaited)
{
        vec_deinit(&awaited->file);
        *awaited = (struct awaited){0};
}

static enum subject subject_of(const char *call)
{
        enum subject subject = 0;
        char word[SYSTEM_CALL_NAME_SIZE + 2];

        snprintf(word, sizeof(word), " %s ", call);
        while (subject < OF_NOTHING && !strstr(calls[subject], word))
                subject++;
        return subject;
}

/* AT_FDCWD stands for the current folder. What has no path is told by its descriptor too. */
static bool name_descriptor(const struct inquiry *inquiry, int fd)
{
        static const char *const standard[] = {"input", "output", "error"};
        char link[64], target[PATH_MAX + 16];
        uint64_t inode;

        if (fd == AT_FDCWD)
                snprintf(link, sizeof(link), "/proc/%d/task/%d/cwd", inquiry->pid, inquiry->tid);
        else
                snprintf(link, sizeof(link), "/proc/%d/task/%d/fd/%d", inquiry->pid, inquiry->tid,
                         fd);

        ssize_t length = readlink(link, target, sizeof(target) - 1);

        if (length <= 0)
                return false;
        target[length] = '\0';
        if (sscanf(target, "socket:[%" SCNu64, &inode) == 1)
                socket_describe(inquiry->sockets, inquiry->pid, link, inode, inquiry->name);
        else
                text_printf(inquiry->name, "%s", target);
        if (*target == '/' || !text_ends_with(text_string(inquiry->name), "]"))
                return true;
        if (fd >= 0 && (size_t)fd < ARRAY_COUNT(standard))
                text_printf(inquiry->name, " (standard %s)", standard[fd]);
        else
                text_printf(inquiry->name, " (descriptor %d)", fd);
        return true;
}

static bool name_pair(const struct inquiry *inquiry, int from, int to)
{
        if (!name_descriptor(inquiry, from))
                return false;
        text_printf(inquiry->name, " to ");
        return name_descriptor(inquiry, to);
}

static bool name_path(const struct inquiry *inquiry, int folder, uint64_t address)
{
        char bytes[PATH_MAX];
        size_t size = probe_memory(inquiry->tid, address, bytes, sizeof(bytes));
        const char *path = bytes;

        if (!memchr(bytes, '\0', size))
                return false;
        while (text_starts_with(path, "./"))
                path += 1 + strspn(path + 1, "/");
        if (*path != '/' && !name_descriptor(inquiry, folder))
                return false;
        text_printf(inquiry->name, "%s%s",
                    *path && *path != '/' && !text_ends_with(text_string(inquiry->name), "/") ? "/"
                                                                                              : "",
                    path);
        return true;
}

static bool name_only_one(const struct inquiry *inquiry, size_t count, int fd)
{
        if (count > 1)
                text_printf(inquiry->name, SEVERAL);
        return count > 1 || (count == 1 && name_descriptor(inquiry, fd));
}

static bool name_polled(const struct inquiry *inquiry)
{
        struct pollfd polled[POLLED_MAX];
        size_t listed = (uint32_t)inquiry->arguments[1], count = 0;
        int fd = -1;

        if (listed > POLLED_MAX)
                return name_only_one(inquiry, listed, fd);
        if (probe_memory(inquiry->tid, inquiry->arguments[0], polled, listed * sizeof(*polled)) !=
            listed * sizeof(*polled))
                return false;
        for (size_t i = 0; i < listed; i++)
                if (polled[i].fd >= 0 && polled[i].fd != fd) {
                        fd = polled[i].fd;
                        count++;
                }
        return name_only_one(inquiry, count, fd);
}

static bool name_selected(const struct inquiry *inquiry)
{
        unsigned char set[FD_SETSIZE / CHAR_BIT];
        size_t bits = (uint32_t)inquiry->arguments[0], size = howmany(bits, CHAR_BIT), count = 0;
        int fd = -1;

        for (int argument = 1; argument <= 3; argument++) {
                if (!inquiry->arguments[argument])
                        continue;
                if (size > sizeof(set) ||
                    probe_memory(inquiry->tid, inquiry->arguments[argument], set, size) != size)
                        return false;
                for (int bit = 0; (size_t)bit < bits; bit++)
                        if (isset(set, bit) && bit != fd) {
                                fd = bit;
                                count++;
                        }
        }
        return name_only_one(inquiry, count, fd);
}

/* Its fdinfo has a line for each descriptor that it watches. */
static bool name_epolled(const struct inquiry *inquiry)
{
        char file[32], text[512];
        size_t count = 0;
        int fd = -1;

        snprintf(file, sizeof(file), "fdinfo/%d", (int)inquiry->arguments[0]);
        if (!proc_read_thread_file(inquiry->pid, inquiry->tid, file, text, sizeof(text)))
                return false;
        for (const char *line = text; (line = strstr(line, "\ntfd:")); line++)
                count += sscanf(line, " tfd: %d", &fd) == 1;
        return name_only_one(inquiry, count, fd);
}

static bool name_file(const struct inquiry *inquiry, enum subject subject)
{
        const uint64_t *arguments = inquiry->arguments;

        switch (subject) {
        case OF_DESCRIPTOR:
        case OF_FLOCK:
        case OF_FCNTL:
                return name_descriptor(inquiry, (int)arguments[0]);
        case OF_PAIR:
                return name_pair(inquiry, (int)arguments[0], (int)arguments[2]);
        case OF_SENDFILE:
                return name_pair(inquiry, (int)arguments[1], (int)arguments[0]);
        case OF_PATH:
                return name_path(inquiry, AT_FDCWD, arguments[0]);
        case OF_PATH_AT:
                return name_path(inquiry, (int)arguments[0], arguments[1]);
        case OF_POLL:
                return name_polled(inquiry);
        case OF_SELECT:
                return name_selected(inquiry);
        case OF_EPOLL:
                return name_epolled(inquiry);
        default:
                return false;
        }
}

static void find_futex(int32_t tid, const struct blockage *blockage, struct awaited *awaited)
{
        const uint64_t *arguments = blockage->arguments;
        struct futex_call call = {arguments[0], (uint32_t)arguments[1], (uint32_t)arguments[2],
                                  arguments[3]};
        struct futex_memory memory;

        probe_futex_memory(tid, call.address, &memory);
        awaited->futex = futex_classify(call, &memory);
        awaited->is_memory_refused = memory.is_refused;
        /* Its mutexes are laid out in another way. */
        if (blockage->context.is_32_bit && awaited->futex.kind > FUTEX_PLAIN_LOCK)
                awaited->futex.kind = FUTEX_PLAIN_LOCK;
}

void probe_awaited(int32_t pid, int32_t tid, const struct blockage *blockage,
                   struct socket_names *sockets, struct awaited *awaited)
{
        enum subject subject = subject_of(blockage->system_call);
        int command = (int)blockage->arguments[1];

        awaited->is_file_lock =
                subject == OF_FLOCK ||
                (subject == OF_FCNTL &&
                 (command == F_SETLKW || command == F_OFD_SETLKW || command == SET_LOCK_64_WAIT));
        if (awaited->is_file_lock)
                text_printf(&awaited->file, "file lock on ");
        if (subject == OF_FUTEX)
                find_futex(tid, blockage, awaited);
        else if (!name_file(
                         &(struct inquiry){pid, tid, blockage->arguments, sockets, &awaited->file},
                         subject))
                awaited->file.count = 0;
}
