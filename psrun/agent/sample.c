/* Copying one sample into a ring. */
#include "psrun/agent/sample.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/arch.h"
#include "psrun/agent/maps.h"

/* The frames of the C library's own code that starts a thread. */
#define THREAD_START_BYTES 2048
#define THREAD_DESCRIPTOR_BYTES_MAX 4096
#define MAIN_STACK_BYTES_MAX (UINT64_C(1) << 32)
/* What is copied of a coroutine's or a signal handler's stack, whose end is unknown. */
#define OTHER_STACK_BYTES (64 << 10)

/* The stack pointer with which the process began. */
extern void *__libc_stack_end;

static uint64_t least(uint64_t a, uint64_t b)
{
        return a < b ? a : b;
}

struct stack_bounds sample_main_stack(void)
{
        uint64_t high = (uintptr_t)__libc_stack_end + 2 * sizeof(void *);
        struct rlimit limit = {0};

        getrlimit(RLIMIT_STACK, &limit);
        return (struct stack_bounds){high - least(limit.rlim_cur, MAIN_STACK_BYTES_MAX), high};
}

/* pthread_getattr_np would be exact, but it allocates, which gives the thread an arena of 64 MB.
 * The C library puts a thread's descriptor at the top of its stack. */
struct stack_bounds sample_thread_stack(const void *outermost, size_t stack_bytes)
{
        uint64_t descriptor = (uintptr_t)pthread_self();

        return (struct stack_bounds){descriptor + THREAD_DESCRIPTOR_BYTES_MAX - stack_bytes,
                                     least(descriptor, (uintptr_t)outermost + THREAD_START_BYTES)};
}

/* Stops at the first page that cannot be read. */
static uint32_t copy_with_care(void *copy, uint64_t address, uint32_t size)
{
        long copied = kernel_call(SYS_process_vm_readv, kernel_call(SYS_gettid),
                                  (&(struct iovec){copy, size}), 1L,
                                  (&(struct iovec){(void *)address, size}), 1L, 0L);

        return copied > 0 ? (uint32_t)copied : 0;
}

static bool send_with_stack(struct agent_ring *ring, struct message_sample sample,
                            const ucontext_t *context, struct stack_bounds stack)
{
        uint64_t start = arch_stack_start(context);
        bool is_own = start >= stack.low && start < stack.high;
        uint32_t size = is_own ? (uint32_t)least(stack.high - start, CHANNEL_STACK_BYTES_MAX)
                               : OTHER_STACK_BYTES;
        struct {
                struct message_sample sample;
                struct message_context context;
        } *body = ring_reserve(ring, (uint32_t)sizeof(*body) + size);

        if (!body)
                return false;
        body->sample = sample;
        body->context.pc = arch_pc(context);
        body->context.stack_address = start;
        arch_copy_registers(context, &body->context);
        if (is_own)
                memcpy(body + 1, (const void *)start, size);
        else
                size = copy_with_care(body + 1, start, size);
        ring_commit(ring, MESSAGE_SAMPLE, (uint32_t)sizeof(*body) + size);
        return true;
}

void sample_send(struct agent_ring *ring, struct message_sample sample, const ucontext_t *context,
                 struct stack_bounds stack)
{
        /* While psrun isn't reading, there is no room for mappings either. */
        bool sent = !ring->stalled || ring_reserve(ring, 2 * PATH_MAX);

        if (sent) {
                maps_cover(ring, sample.address);
                sent = agent.settings.stacks
                               ? send_with_stack(ring, sample, context, stack)
                               : ring_send(ring, MESSAGE_SAMPLE, &sample, sizeof(sample));
        }
        if (!sent)
                channel_count_add(&agent.channel->lost_samples[sample.event], sample.weight);
}
