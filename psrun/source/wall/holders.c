/* A mutex names its owner, but psrun reads it at other moments than those of the CPU's samples. A
 * sample counts as the holder's in two cases:
 *
 * - It lies between two readings of the same owner, and the waiters slept throughout. A release
 *   would have woken one. This is certain, and covers holds that outlast the gap between looks.
 * - The thread owned the lock at nearly all of the recent looks that found it on a CPU, whether or
 *   not anyone waited. Then nearly all of its work is under the lock, however brief each hold.
 *
 * A blocked thread cannot release anything, so for it one reading is enough. */
#include "psrun/source/wall/holders.h"

#include "psprof/clock.h"

#define FORGET_NS (500 * NS_PER_MS)
/* A lock that was waited for this lately counts as contended, and a reading this old as recent. */
#define RECENT_NS (100 * NS_PER_MS)
/* Of the 32 looks in a history; or else all of the last 16. */
#define OWNED_LOOKS_MIN 30

static struct contended_lock *find_or_add(struct holders *holders, int32_t pid, struct futex futex)
{
        struct contended_lock *oldest = holders->items;

        vec_each(lock, holders) {
                if (lock->pid == pid && lock->futex.address == futex.address)
                        return lock;
                oldest = lock->waited_ns < oldest->waited_ns ? lock : oldest;
        }
        if (futex.kind == FUTEX_PLAIN_LOCK)
                return NULL;
        if (holders->count < CONTENDED_LOCKS_MAX)
                oldest = &holders->items[holders->count++];
        else if (oldest->earlier.count || oldest->current.count)
                return NULL;
        *oldest = (struct contended_lock){pid, .futex = futex};
        return oldest;
}

void holders_add_waiter(struct holders *holders, int32_t pid, int32_t tid, struct futex futex,
                        uint64_t turns)
{
        struct contended_lock *lock =
                futex.kind >= FUTEX_PLAIN_LOCK ? find_or_add(holders, pid, futex) : NULL;

        if (!lock)
                return;
        lock->reader = tid;
        lock->waited_ns = clock_now_ns();
        if (lock->current.count < SLEEPERS_MAX)
                lock->current.items[lock->current.count++] = (struct sleeper){tid, turns};
}

static struct lock_owner read_owner(const struct contended_lock *lock)
{
        struct futex_memory memory;

        probe_futex_memory(lock->reader, lock->futex.address, &memory);
        return futex_owner(lock->futex.kind, &memory);
}

static bool have_all_slept(const struct sleepers *earlier, const struct sleepers *current)
{
        size_t slept = 0;

        vec_each(before, earlier)
                vec_each(now, current)
                        slept += now->tid == before->tid && now->turns == before->turns;
        return slept && slept == earlier->count;
}

void holders_read(struct holders *holders)
{
        for (size_t i = holders->count; i-- > 0;) {
                struct contended_lock *lock = &holders->items[i];
                struct lock_owner owner = read_owner(lock);

                lock->read_ns = clock_now_ns();
                if (owner.tid != lock->owner || !owner.is_contended ||
                    !have_all_slept(&lock->earlier, &lock->current))
                        lock->since_ns = lock->read_ns;
                lock->owner = owner.tid;
                lock->earlier = lock->current;
                lock->current.count = 0;
                if (lock->read_ns - lock->waited_ns > FORGET_NS)
                        *lock = holders->items[--holders->count];
        }
}

static bool is_owner(const struct contended_lock *lock, struct holder *holder, int32_t owner)
{
        if (lock->pid != holder->pid || !owner)
                return false;
        if (!holder->inner_tid)
                holder->inner_tid = probe_status(holder->pid, holder->tid).inner_tid ?: -1;
        return owner == holder->inner_tid;
}

static const struct contended_lock *usual_lock(const struct holders *holders,
                                               const struct holder *holder)
{
        vec_each(lock, holders)
                if (lock->pid == holder->pid && lock->futex.address == holder->address)
                        return lock;
        return NULL;
}

/* It has then come to one more often than it left. Where a thread is put off a CPU says little of
 * where it runs: that tends to be as it releases the lock, and wakes a waiter. */
static bool is_on_cpu(const struct holder *holder)
{
        struct schedule schedule;

        return probe_schedule(holder->pid, holder->tid, &schedule) &&
               schedule.turns == probe_status(holder->pid, holder->tid).switches + 1;
}

void holder_weigh(const struct holders *holders, struct holder *holder)
{
        const struct contended_lock *usual = usual_lock(holders, holder);

        if (!usual)
                holder->history = 0;
        vec_each(lock, holders)
                if (!holder->history && is_owner(lock, holder, lock->owner)) {
                        usual = lock;
                        holder->address = lock->futex.address;
                }
        if (usual && (holder->history || is_owner(usual, holder, usual->owner)) &&
            is_on_cpu(holder))
                holder->history =
                        holder->history << 1 | is_owner(usual, holder, read_owner(usual).tid);
}

/* The locks that one thread holds. A sample has room for one, so they take turns. */
struct held {
        size_t count;
        uint64_t addresses[CONTENDED_LOCKS_MAX];
};

static uint64_t next_held(const struct held *held, struct holder *holder)
{
        return held->count ? held->addresses[holder->turn++ % held->count] : 0;
}

uint64_t holder_lock_since(const struct holders *holders, struct holder *holder, uint64_t time_ns)
{
        struct held held = {0};

        vec_each(lock, holders)
                if (lock->earlier.count && lock->since_ns <= time_ns &&
                    is_owner(lock, holder, lock->owner))
                        held.addresses[held.count++] = lock->futex.address;
        return next_held(&held, holder);
}

uint64_t holder_lock_now(const struct holders *holders, struct holder *holder)
{
        struct held held = {0};

        vec_each(lock, holders)
                if (lock->pid == holder->pid && lock->earlier.count &&
                    is_owner(lock, holder, read_owner(lock).tid))
                        held.addresses[held.count++] = lock->futex.address;
        return next_held(&held, holder);
}

/* A waiter that was woken shows no change until it gets a CPU, but the lock's word does. */
static bool is_still_held(const struct contended_lock *lock)
{
        struct lock_owner owner = read_owner(lock);
        struct schedule schedule;

        if (owner.tid != lock->owner || !owner.is_contended)
                return false;
        vec_each(sleeper, &lock->earlier)
                if (!probe_schedule(lock->pid, sleeper->tid, &schedule) ||
                    schedule.turns != sleeper->turns)
                        return false;
        return true;
}

static bool nearly_always_owns(const struct holder *holder)
{
        return (uint16_t)holder->history == UINT16_MAX ||
               (holder->history & 1 && __builtin_popcount(holder->history) >= OWNED_LOOKS_MIN);
}

uint64_t holder_lock_at(const struct holders *holders, struct holder *holder, uint64_t time_ns)
{
        const struct contended_lock *usual = usual_lock(holders, holder);
        struct held held = {0};

        /* The new reading keeps the end of one long hold from counting on. */
        if (usual && nearly_always_owns(holder) && usual->since_ns == usual->read_ns &&
            time_ns + RECENT_NS > usual->read_ns && usual->waited_ns + RECENT_NS > time_ns &&
            is_owner(usual, holder, read_owner(usual).tid))
                return holder->address;
        vec_each(lock, holders)
                if (lock->earlier.count && lock->since_ns <= time_ns &&
                    is_owner(lock, holder, lock->owner) &&
                    (time_ns <= lock->read_ns || is_still_held(lock)))
                        held.addresses[held.count++] = lock->futex.address;
        return next_held(&held, holder);
}
