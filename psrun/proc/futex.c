/* The kernel does not know what a futex is for, but each user of one waits for a telling value:
 *
 *   glibc's mutexes and inner locks   2; a robust mutex, its owner with FUTEX_WAITERS
 *   glibc's rwlocks                   2 or 3, on one of two words inside the lock
 *   libgomp's locks                   -1
 *   conditions and semaphores         0; from glibc 2.41, a condition's count of signals
 *   barriers, and joins               the round; the thread's id
 *
 * Counts and ids can be 2 or 3 as well, so the memory decides where the value cannot. */
#include "psrun/proc/futex.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <sys/uio.h>

#define LOCKED_WITH_WAITERS 2
#define GOMP_LOCKED_WITH_WAITERS UINT32_MAX
/* Newer than some systems' headers. */
#define LOCK_PI2 13
/* The kernel's PID_MAX_LIMIT. */
#define TID_MAX (1 << 22)
#define BARRIER_THREADS_MAX 4096

/* The bits of a mutex's __kind. */
enum {
        KIND_TYPE = 3,
        KIND_ROBUST = 16,
        KIND_INHERITS = 32,
        KIND_SHARED = 128,
        KIND_ELISION = 256 | 512,
        KIND_KNOWN = KIND_TYPE | KIND_ROBUST | KIND_INHERITS | KIND_SHARED | KIND_ELISION,
};
/* Of an rwlock's __readers, and of its two futex words. */
enum {
        RWLOCK_WRITE_PHASE = 1,
        RWLOCK_WRITE_LOCKED = 2,
        RWLOCK_FUTEX_USED = 2,
        RWLOCK_FUTEX_MAX = 3
};

typedef struct __pthread_mutex_s mutex_data;
typedef struct __pthread_rwlock_arch_t rwlock_data;

_Static_assert(sizeof(rwlock_data) + 4 * FUTEX_WORDS_BEFORE <= 4 * FUTEX_WORDS &&
                       offsetof(rwlock_data, __writers_futex) <= 4 * FUTEX_WORDS_BEFORE,
               "the memory around either futex holds the whole lock");

/* Whether the memory is a mutex that is locked. */
static bool read_mutex(const struct futex_memory *memory, mutex_data *mutex)
{
        memcpy(mutex, &memory->words[FUTEX_WORDS_BEFORE], sizeof(*mutex));

        bool names_owner = mutex->__kind & (KIND_ROBUST | KIND_INHERITS);
        bool counts = names_owner || (mutex->__kind & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE;

        return !(mutex->__kind & ~KIND_KNOWN) && mutex->__owner > 0 && mutex->__owner <= TID_MAX &&
               mutex->__nusers > 0 && mutex->__nusers <= TID_MAX && (counts || !mutex->__count) &&
               (mutex->__kind & KIND_ROBUST || (!mutex->__list.__prev && !mutex->__list.__next)) &&
               (names_owner ? (mutex->__lock & FUTEX_TID_MASK) == mutex->__owner
                            : mutex->__lock == 1 || mutex->__lock == LOCKED_WITH_WAITERS);
}

/* Whether an rwlock that a writer has, or wants, begins so many bytes before the futex. */
static bool read_rwlock(const struct futex_memory *memory, size_t offset, rwlock_data *lock)
{
        memcpy(lock, (const char *)&memory->words[FUTEX_WORDS_BEFORE] - offset, sizeof(*lock));
        return lock->__readers & RWLOCK_WRITE_LOCKED && lock->__writers_futex & 1 &&
               lock->__writers_futex <= RWLOCK_FUTEX_MAX &&
               lock->__wrphase_futex <= RWLOCK_FUTEX_MAX && !lock->__pad3 && !lock->__pad4 &&
               (unsigned)lock->__cur_writer <= TID_MAX && (unsigned)lock->__shared <= 1 &&
               lock->__flags <= PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP &&
               (!lock->__writers || lock->__flags != PTHREAD_RWLOCK_PREFER_READER_NP);
}

static bool find_rwlock(struct futex_call call, const struct futex_memory *memory,
                        struct futex *futex)
{
        /* A reader of a lock that prefers writers waits on __readers, with any value. */
        static const size_t offsets[] = {offsetof(rwlock_data, __wrphase_futex),
                                         offsetof(rwlock_data, __writers_futex),
                                         offsetof(rwlock_data, __readers)};
        rwlock_data lock;

        for (size_t i = 0; i < sizeof(offsets) / sizeof(*offsets); i++) {
                bool fits = offsets[i] ? (call.expected | 1) == (RWLOCK_FUTEX_USED | 1)
                                       : call.expected & RWLOCK_WRITE_LOCKED;

                *futex = (struct futex){FUTEX_RWLOCK, call.address - offsets[i]};
                if (fits && futex->address % __alignof__(pthread_rwlock_t) == 0 &&
                    read_rwlock(memory, offsets[i], &lock))
                        return true;
        }
        return false;
}

/* Both kinds of barrier wait on their second word: glibc's in its second round of two threads, and
 * libgomp's, which starts a cache line with its number of threads, while tasks run. */
static bool is_barrier(struct futex_call call, const struct futex_memory *memory)
{
        const uint32_t *word = &memory->words[FUTEX_WORDS_BEFORE];

        return (call.address % 8 == 4 && word[-1] == 3 && word[1] == 2) ||
               (call.address % 64 == 4 && word[-1] <= BARRIER_THREADS_MAX && word[-1] > 1 &&
                !word[1] && !word[2]);
}

struct futex futex_classify(struct futex_call call, const struct futex_memory *memory)
{
        uint32_t command = call.operation & (uint32_t)FUTEX_CMD_MASK;
        bool inherits = command == FUTEX_LOCK_PI || command == LOCK_PI2;
        bool is_plain = command == FUTEX_WAIT && !call.has_timeout;
        bool is_robust = call.expected & FUTEX_WAITERS && call.expected & FUTEX_TID_MASK &&
                         (call.expected & FUTEX_TID_MASK) <= TID_MAX;
        struct futex rwlock;
        mutex_data mutex;

        if (!inherits && command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)
                return (struct futex){FUTEX_UNKNOWN};
        if ((inherits || is_robust || call.expected == LOCKED_WITH_WAITERS) &&
            call.address % __alignof__(pthread_mutex_t) == 0 && read_mutex(memory, &mutex))
                return (struct futex){FUTEX_MUTEX, call.address};
        if (!inherits && find_rwlock(call, memory, &rwlock))
                return rwlock;
        if (memory->is_refused && call.expected == LOCKED_WITH_WAITERS && call.address % 8 == 4)
                return (struct futex){FUTEX_UNKNOWN};
        if (is_plain && call.expected == LOCKED_WITH_WAITERS && is_barrier(call, memory))
                return (struct futex){FUTEX_IDLE};
        /* A mutex that is changing hands has no owner, and ends up here too. */
        if (inherits || (is_plain && (is_robust || call.expected == LOCKED_WITH_WAITERS ||
                                      call.expected == GOMP_LOCKED_WITH_WAITERS)))
                return (struct futex){FUTEX_PLAIN_LOCK, call.address};
        return (struct futex){
                call.expected == 0 || (call.expected > RWLOCK_FUTEX_MAX && call.expected <= TID_MAX)
                        ? FUTEX_IDLE
                        : FUTEX_UNKNOWN};
}

/* The owner of a lock that processes share may be numbered in another PID namespace. Robust mutexes
 * are all marked as shared, and the kernel too takes their ids as they are. */
struct lock_owner futex_owner(enum futex_kind kind, const struct futex_memory *memory)
{
        mutex_data mutex;
        rwlock_data lock;

        if (kind == FUTEX_MUTEX && read_mutex(memory, &mutex) &&
            (mutex.__kind & (KIND_SHARED | KIND_ROBUST)) != KIND_SHARED)
                return (struct lock_owner){mutex.__owner,
                                           mutex.__lock & FUTEX_WAITERS ||
                                                   mutex.__lock == LOCKED_WITH_WAITERS};
        if (kind == FUTEX_RWLOCK && read_rwlock(memory, 0, &lock) && !lock.__shared &&
            lock.__readers & RWLOCK_WRITE_PHASE)
                return (struct lock_owner){lock.__cur_writer,
                                           (lock.__wrphase_futex | lock.__writers_futex) &
                                                   RWLOCK_FUTEX_USED};
        return (struct lock_owner){0};
}

/* A lock may lie at either end of its mapping, and a read stops at the first part that fails. */
void probe_futex_memory(int32_t tid, uint64_t address, struct futex_memory *memory)
{
        const size_t before = sizeof(uint32_t) * FUTEX_WORDS_BEFORE;
        struct iovec here[] = {{&memory->words[FUTEX_WORDS_BEFORE], sizeof(memory->words) - before},
                               {memory->words, before}};
        struct iovec there[] = {{(void *)address, here[0].iov_len},
                                {(void *)(address - before), before}};

        *memory = (struct futex_memory){0};

        ssize_t size = process_vm_readv(tid, here, 2, there, 2, 0);

        memory->is_refused = size < 0 && (errno == EPERM || errno == ENOSYS);
        if (size > 0 && (size_t)size < here[0].iov_len)
                process_vm_readv(tid, &here[1], 1, &there[1], 1, 0);
}
