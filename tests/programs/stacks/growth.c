/* Stacks that strain psrun.
 *
 *   growth varied N      N allocations, each at the end of its own random path of 2,000 calls; and
 *                        then 100 in a plain function
 *   growth crowd N MS K  N threads that all want a CPU at once, each for that much CPU time, under
 *                        K frames */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../burn.h"

#define FRAME __attribute__((noinline))
#define KEEP_FRAME __asm__ volatile("" ::: "memory")

FRAME void allocate(void)
{
        void *volatile block = malloc(8);

        free(block);
}

void left(int depth), right(int depth);

#define TURN(name)                                                                                 \
        FRAME void name(int depth)                                                                 \
        {                                                                                          \
                if (depth)                                                                         \
                        (random() & 1 ? left : right)(depth - 1);                                  \
                else                                                                               \
                        allocate();                                                                \
                KEEP_FRAME;                                                                        \
        }
TURN(left)
TURN(right)

FRAME void plain(void)
{
        for (int i = 0; i < 100; i++)
                allocate();
}

static pthread_barrier_t start;
static int work_ms, frames;

FRAME void work(int depth)
{
        volatile char room[200];

        room[0] = 0;
        if (depth)
                work(depth - 1);
        else
                BURN(work_ms);
        (void)room[0];
}

FRAME void *member(void *unused)
{
        pthread_barrier_wait(&start);
        work(frames);
        return unused;
}

static void crowd(int count)
{
        pthread_t threads[count];

        pthread_barrier_init(&start, NULL, (unsigned)count);
        for (int i = 0; i < count; i++)
                if (pthread_create(&threads[i], NULL, member, NULL) != 0)
                        exit(1);
        for (int i = 0; i < count; i++)
                pthread_join(threads[i], NULL);
}

int main(int count, char **words)
{
        if (count == 3 && strcmp(words[1], "varied") == 0) {
                for (int i = atoi(words[2]); i > 0; i--)
                        left(2000);
                plain();
                return 0;
        }
        if (count != 5)
                return 2;
        work_ms = atoi(words[3]);
        frames = atoi(words[4]);
        crowd(atoi(words[2]));
        return 0;
}
