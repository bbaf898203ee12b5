/* Turning the agent's futex into a descriptor. */
#include "psrun/source/agent/bell.h"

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

static void *listen_for_rings(void *opaque)
{
        struct bell *bell = opaque;

        hold_until_death(&bell->channel->psrun_tid);
        while (!bell->stopping) {
                if (atomic_exchange(&bell->channel->bell, 0))
                        eventfd_write(bell->fd, 1);
                /* The limit is for a program that overwrites the last ring. */
                kernel_wait(&bell->channel->bell, 0, &(struct timespec){.tv_sec = 1});
        }
        return NULL;
}

bool bell_init(struct bell *bell, struct channel *channel, struct error *err)
{
        sigset_t all;
        sigset_t before;

        *bell = (struct bell){channel, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        int code =
                bell->fd < 0 ? errno : pthread_create(&bell->thread, NULL, listen_for_rings, bell);

        pthread_sigmask(SIG_SETMASK, &before, NULL);
        while (code == 0 && channel->psrun_tid == 0)
                kernel_wait(&channel->psrun_tid, 0, NULL);
        if (code == 0)
                return true;
        if (bell->fd >= 0)
                close(bell->fd);
        bell->channel = NULL;
        errno = code;
        return error_errno(err, "cannot listen for the agent");
}

void bell_deinit(struct bell *bell)
{
        if (!bell->channel)
                return;
        bell->stopping = true;
        bell->channel->bell = 1;
        kernel_wake(&bell->channel->bell);
        pthread_join(bell->thread, NULL);
        close(bell->fd);
        bell->channel = NULL;
}

void bell_silence(struct bell *bell)
{
        eventfd_read(bell->fd, &(eventfd_t){0});
}
