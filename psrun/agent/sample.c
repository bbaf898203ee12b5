/* Copying one sample into a ring. */
#include "psrun/agent/sample.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/arch.h"
#include "psrun/agent/maps.h"
#include "psrun/agent/next.h"

/* The frames of the C library's own code that starts a thread. */
#define THREAD_START_BYTES 2048
#define THREAD_DESCRIPTOR_BYTES_MAX 4096
#define MAIN_STACK_BYTES_MAX (UINT64_C(1) << 32)
/* What is copied of a coroutine's stack, whose end is unknown, and of a signal handler's. */
#define OTHER_STACK_BYTES (64 << 10)
/* What is copied of the outer end of a stack that is too long. The callers of a huge frame are
 * there. */
#define OUTER_END_BYTES (256 << 10)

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

/* Of the thread's own stack, in which a page that cannot be read becomes zeroes. */
static void copy_around_guards(char *copy, uint64_t address, uint32_t size)
{
        const uint32_t least_page_bytes = 4096;

        for (uint32_t done = 0; done < size;) {
                errno = 0;
                done += copy_with_care(copy + done, address + done, size - done);
                if (errno && errno != EFAULT) {
                        memcpy(copy + done, (const void *)(address + done), size - done);
                        return;
                }

                uint64_t skipped =
                        least(size - done, least_page_bytes - (address + done) % least_page_bytes);

                memset(copy + done, 0, skipped);
                done += (uint32_t)skipped;
        }
}

/* Until the program makes any memory unreadable, its stacks are copied without a system call. */
static atomic_bool may_have_guards;

LEFT_OUT_OF_STACKS EXPORTED int mprotect(void *addr, size_t len, int prot)
{
        if (!(prot & PROT_READ))
                may_have_guards = true;
        return next_is_found() ? next()->mprotect(addr, len, prot)
                               : (int)kernel_call(SYS_mprotect, addr, len, prot);
}

/* What to copy of a thread's stacks. */
struct copy_plan {
        uint64_t start;
        uint32_t bytes;
        uint32_t room;
        uint64_t outer_start; /* always on the thread's own stack */
        uint32_t outer_bytes;
        bool is_own;
};

static bool holds(struct stack_bounds stack, uint64_t address)
{
        return address >= stack.low && address < stack.high;
}

/* The kernel put the interrupted context near the top of the alternate stack, and each context has
 * a description of that stack. Gives where the thread's own stack was left, or 0. */
static uint64_t find_interrupted_stack(const ucontext_t *context, uint64_t start)
{
        const stack_t *alternate = &context->uc_stack;
        uint64_t at = (uintptr_t)alternate->ss_sp + alternate->ss_size - sizeof(*context);

        for (at -= at % _Alignof(ucontext_t); at >= start; at -= _Alignof(ucontext_t)) {
                const ucontext_t *earlier = (const ucontext_t *)at;

                if (earlier->uc_stack.ss_sp == alternate->ss_sp &&
                    earlier->uc_stack.ss_size == alternate->ss_size)
                        return arch_stack_start(earlier);
        }
        return 0;
}

/* context is NULL outside the agent's handler. */
static struct copy_plan plan_copy(uint64_t start, const ucontext_t *context,
                                  struct stack_bounds stack)
{
        stack_t alternate = context ? context->uc_stack : (stack_t){0};
        uint64_t alternate_left = (uintptr_t)alternate.ss_sp + alternate.ss_size - start;
        struct copy_plan plan = {start, OTHER_STACK_BYTES, OTHER_STACK_BYTES};

        if (context && alternate_left <= least(alternate.ss_size, OTHER_STACK_BYTES)) {
                plan.bytes = (uint32_t)alternate_left;
                plan.outer_start = find_interrupted_stack(context, start);
                if (holds(stack, plan.outer_start))
                        plan.outer_bytes = (uint32_t)least(stack.high - plan.outer_start,
                                                           CHANNEL_STACK_BYTES_MAX - plan.bytes);
        } else if (holds(stack, start) && stack.high - start <= CHANNEL_STACK_BYTES_MAX) {
                plan = (struct copy_plan){start, (uint32_t)(stack.high - start),
                                          CHANNEL_STACK_BYTES_MAX, .is_own = true};
        } else if (holds(stack, start)) {
                plan.bytes = plan.room = CHANNEL_STACK_BYTES_MAX - OUTER_END_BYTES;
                plan.outer_start = stack.high - OUTER_END_BYTES;
                plan.outer_bytes = OUTER_END_BYTES;
                plan.is_own = true;
        }
        return plan;
}

/* While psrun isn't reading, there is no room for mappings either. */
static bool cover(struct agent_ring *ring, uint64_t address)
{
        if (ring->stalled && !ring_reserve(ring, 2 * PATH_MAX))
                return false;
        maps_cover(ring, address);
        return true;
}

static bool send_copy(struct agent_ring *ring, enum message_kind kind, const void *head,
                      uint32_t head_bytes, struct message_context *context, struct copy_plan plan)
{
        uint32_t fixed_bytes = head_bytes + (uint32_t)sizeof(*context);
        char *body = ring_reserve(ring, fixed_bytes + plan.bytes + plan.outer_bytes);

        if (!body)
                return false;
        context->stack_address = plan.start;
        context->stack_room = plan.room;
        context->outer_address = plan.outer_start;
        context->outer_bytes = plan.outer_bytes;

        char *copies = mempcpy(mempcpy(body, head, head_bytes), context, sizeof(*context));

        if (plan.is_own && may_have_guards)
                copy_around_guards(copies, plan.start, plan.bytes);
        else if (plan.is_own)
                memcpy(copies, (const void *)plan.start, plan.bytes);
        else
                plan.bytes = copy_with_care(copies, plan.start, plan.bytes);
        /* A handler on another stack may run because this one has overflowed. */
        copy_around_guards(copies + plan.bytes, plan.outer_start, plan.outer_bytes);
        ring_commit(ring, kind, fixed_bytes + plan.bytes + plan.outer_bytes);
        return true;
}

bool sample_send_heap(struct agent_ring *ring, const struct message_heap *change,
                      struct message_context *context, struct stack_bounds stack)
{
        return cover(ring, context->pc) &&
               send_copy(ring, MESSAGE_HEAP, change, sizeof(*change), context,
                         plan_copy(context->stack_address, NULL, stack));
}

static bool send_with_stack(struct agent_ring *ring, struct message_sample sample,
                            const ucontext_t *context, struct stack_bounds stack)
{
        struct message_context registers = {arch_pc(context)};

        arch_copy_registers(context, &registers);
        return send_copy(ring, MESSAGE_SAMPLE, &sample, sizeof(sample), &registers,
                         plan_copy(arch_stack_start(context), context, stack));
}

void sample_send(struct agent_ring *ring, struct message_sample sample, const ucontext_t *context,
                 struct stack_bounds stack)
{
        bool sent =
                cover(ring, sample.address) &&
                (agent.settings.stacks ? send_with_stack(ring, sample, context, stack)
                                       : ring_send(ring, MESSAGE_SAMPLE, &sample, sizeof(sample)));

        if (!sent)
                channel_count_add(&agent.channel->lost_samples[sample.event], sample.weight);
}
