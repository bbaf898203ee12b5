/* Turning the agent's futex into a descriptor. */
#include "psrun/source/agent/wakeup.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "psrun/agent/kernel.h"

/* When the calling thread dies, the kernel puts FUTEX_OWNER_DIED into the word. */
static void hold_until_death(_Atomic uint32_t *word)
{
        static __thread struct robust_list_head head;
        static __thread struct robust_list entry;

        entry.next = &head.list;
        head.list.next = &entry;
        head.futex_offset = (long)((uintptr_t)word - (uintptr_t)&entry);
        kernel_call(SYS_set_robust_list, &head, sizeof(head));
        *word = (uint32_t)kernel_call(SYS_gettid);
        kernel_wake(word);
}

static void *forward_wakeups(void *opaque)
{
        struct wakeup *wakeup = opaque;

        hold_until_death(&wakeup->channel->psrun_tid);
        while (!wakeup->stopping) {
                if (atomic_exchange(&wakeup->channel->wakeup, 0))
                        eventfd_write(wakeup->fd, 1);
                /* The limit is for a program that overwrites the last ring. */
                kernel_wait(&wakeup->channel->wakeup, 0, &(struct timespec){.tv_sec = 1});
        }
        return NULL;
}

bool wakeup_init(struct wakeup *wakeup, struct channel *channel, struct error *err)
{
        sigset_t all;
        sigset_t before;

        *wakeup = (struct wakeup){channel, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        int code = wakeup->fd < 0 ? errno
                                  : pthread_create(&wakeup->thread, NULL, forward_wakeups, wakeup);

        pthread_sigmask(SIG_SETMASK, &before, NULL);
        while (code == 0 && channel->psrun_tid == 0)
                kernel_wait(&channel->psrun_tid, 0, NULL);
        if (code == 0)
                return true;
        if (wakeup->fd >= 0)
                close(wakeup->fd);
        wakeup->channel = NULL;
        errno = code;
        return error_errno(err, "cannot listen for the agent");
}

void wakeup_deinit(struct wakeup *wakeup)
{
        if (!wakeup->channel)
                return;
        wakeup->stopping = true;
        wakeup->channel->wakeup = 1;
        kernel_wake(&wakeup->channel->wakeup);
        pthread_join(wakeup->thread, NULL);
        close(wakeup->fd);
        wakeup->channel = NULL;
}

void wakeup_clear(struct wakeup *wakeup)
{
        eventfd_read(wakeup->fd, &(eventfd_t){0});
}
