/* Runs a command as if the CPU had counters:
 * mock_counters [-m MHZ] [-k] [-p] [-s] [-n] [-o] COMMAND...
 *
 * The command's requests for hardware events are rewritten into software events on their way to the
 * kernel. Cycles and instructions become the task clock, and all others page faults.
 *   -m  Cycles come at this rate when sampled. Otherwise, and when counted, at one a nanosecond.
 *   -k  Samples skid into the kernel, for a user who may measure it.
 *   -p  Precise events give no samples.
 *   -s  The counters stand still, as under some hypervisors.
 *   -n  They count, but have no interrupt to sample by.
 *   -o  The kernel is older than Linux 6.12, and refuses inherited events with PERF_SAMPLE_READ. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_MOCK 77
#define PRECISION_MAX 2

static unsigned long mhz = 1000;
static bool skids, precise_is_mute, stands_still, has_no_interrupt, is_old;
static int listener;

static _Noreturn void give_up(const char *step)
{
        perror(step);
        _exit(CANNOT_MOCK);
}

static bool is_like_time(const struct perf_event_attr *attr)
{
        unsigned id = (unsigned)attr->config; /* the upper half names a kind of core */

        return attr->type == PERF_TYPE_HARDWARE &&
               (id == PERF_COUNT_HW_CPU_CYCLES || id == PERF_COUNT_HW_REF_CPU_CYCLES ||
                id == PERF_COUNT_HW_INSTRUCTIONS);
}

static void substitute(struct perf_event_attr *attr)
{
        bool is_time = is_like_time(attr);

        if (is_time && !attr->freq && attr->sample_period)
                attr->sample_period = 1 + (attr->sample_period * 1000 - 1) / mhz;
        if (skids && attr->sample_period)
                attr->exclude_kernel = 0;
        attr->type = PERF_TYPE_SOFTWARE;
        attr->config = stands_still || (precise_is_mute && attr->precise_ip) ? PERF_COUNT_SW_DUMMY
                       : is_time ? PERF_COUNT_SW_TASK_CLOCK
                                 : PERF_COUNT_SW_PAGE_FAULTS;
}

/* Gives an errno value to refuse the call with, or 0 to let the kernel have it. */
static int rewrite(const struct seccomp_notif *call)
{
        struct perf_event_attr attr;
        struct iovec ours = {&attr, PERF_ATTR_SIZE_VER0};
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the caller */
        struct iovec theirs = {(void *)call->data.args[0], PERF_ATTR_SIZE_VER0};

        if (process_vm_readv((pid_t)call->pid, &ours, 1, &theirs, 1, 0) < 0)
                return 0;
        if (is_old && attr.inherit && (attr.sample_type & PERF_SAMPLE_READ))
                return EINVAL;
        if (attr.type != PERF_TYPE_HARDWARE && attr.type != PERF_TYPE_HW_CACHE &&
            attr.type != PERF_TYPE_RAW)
                return 0;
        if (attr.precise_ip > PRECISION_MAX || (has_no_interrupt && attr.sample_period))
                return EOPNOTSUPP;
        substitute(&attr);
        return process_vm_writev((pid_t)call->pid, &ours, 1, &theirs, 1, 0) < 0 ? errno : 0;
}

static void *serve(void *unused)
{
        for (;;) {
                struct seccomp_notif call = {0};

                if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
                        continue;

                struct seccomp_notif_resp answer = {.id = call.id, .error = -rewrite(&call)};

                answer.flags = answer.error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE;
                ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
        }
        return unused;
}

static void intercept(void)
{
        struct sock_filter rules[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        struct sock_fprog filter = {sizeof(rules) / sizeof(rules[0]), rules};
        pthread_t server;

        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
        if (listener < 0)
                give_up("listening to a seccomp filter");
        /* Before Linux 5.5 this answer is invalid; since then it merely has no caller. */
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
                  &(struct seccomp_notif_resp){.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE}) != 0 &&
            errno == EINVAL)
                give_up("letting a filtered call continue");
        errno = pthread_create(&server, NULL, serve, NULL);
        if (errno)
                give_up("starting a thread");
}

/* In a child, as the command's will be, since a policy may keep us out of its memory. */
static void try_an_event(void)
{
        struct perf_event_attr attr = {.type = PERF_TYPE_RAW, .exclude_kernel = 1};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

        if (fd < 0 || attr.type != PERF_TYPE_SOFTWARE)
                give_up("opening a rewritten event");
        close(fd);
}

int main(int argc, char **argv)
{
        int status;

        for (int option; (option = getopt(argc, argv, "+m:kpsno")) != -1;) {
                if (option == 'm')
                        mhz = strtoul(optarg, NULL, 10);
                skids |= option == 'k';
                precise_is_mute |= option == 'p';
                stands_still |= option == 's';
                has_no_interrupt |= option == 'n';
                is_old |= option == 'o';
        }
        if (optind == argc || mhz == 0)
                return 2;
        intercept();

        pid_t child = fork();

        if (child == 0) {
                try_an_event();
                execvp(argv[optind], argv + optind);
                perror(argv[optind]);
                _exit(127);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0)
                give_up("running the command");
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
