/* Looking at a thread through /proc. */
#include "psrun/proc/thread_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "psrun/proc/system_calls.h"
#include "psrun/proc/tasks.h"
#include "psrun/stream/arch.h"

bool probe_schedule(int32_t pid, int32_t tid, struct schedule *schedule)
{
        struct task_stat thread;
        char text[96];

        if (proc_read_thread_file(pid, tid, "schedstat", text, sizeof(text)) &&
            sscanf(text, "%" SCNu64 " %" SCNu64 " %" SCNu64, &schedule->running_ns,
                   &schedule->runnable_ns, &schedule->turns) == 3 &&
            schedule->turns > 0)
                return true;
        if (!task_stat_read(pid, tid, &thread))
                return false;
        *schedule =
                (struct schedule){.running_ns = thread.own_cpu.user_ns + thread.own_cpu.system_ns};
        return true;
}

/* For a thread whose registers the user may not see. */
static enum sighting probe_public_state(int32_t pid, int32_t tid)
{
        struct task_stat thread;

        if (!task_stat_read(pid, tid, &thread) || strchr("ZX", thread.state))
                return SEEN_ENDED;
        return thread.state == 'R' ? SEEN_ACTIVE : SEEN_BLOCKED_UNREADABLE;
}

/* The file says "running", or gives the call's number, its arguments unless that is -1, the stack
 * pointer and the pc. */
enum sighting probe_state(int32_t pid, int32_t tid, struct blockage *blockage)
{
        struct user_context *context = &blockage->context;
        char text[256];
        char *rest;

        if (!proc_read_thread_file(pid, tid, "syscall", text, sizeof(text)))
                return probe_public_state(pid, tid);

        long number = strtol(text, &rest, 10);

        if (rest == text)
                return SEEN_ACTIVE;
        *blockage = (struct blockage){0};
        while (*rest == ' ') {
                context->stack_address = context->pc;
                context->pc = strtoull(rest + 1, &rest, 16);
        }
        /* It is ending, or is a worker of the kernel's within the process. */
        if (context->pc == 0)
                return probe_public_state(pid, tid) == SEEN_ENDED ? SEEN_ENDED : SEEN_ACTIVE;
        context->is_32_bit = (context->pc | context->stack_address) <= UINT32_MAX;

        const struct abi *abi = arch_abi(context->is_32_bit);
        const char *name = context->is_32_bit ? NULL : system_call_name(number);

        if (abi) {
                context->registers[abi->stack_pointer] = context->stack_address;
                context->known = UINT64_C(1) << abi->stack_pointer;
        }
        if (name)
                snprintf(blockage->system_call, sizeof(blockage->system_call), "%s", name);
        else if (number >= 0)
                snprintf(blockage->system_call, sizeof(blockage->system_call), "syscall_%ld",
                         number);
        return SEEN_BLOCKED;
}

bool probe_stack(int32_t tid, struct user_context *context, size_t limit_bytes, text_buffer *room)
{
        if (room->count < limit_bytes)
                vec_extend(room, limit_bytes - room->count);

        struct iovec here = {room->items, limit_bytes};
        struct iovec there = {(void *)context->stack_address, limit_bytes};
        ssize_t size = process_vm_readv(tid, &here, 1, &there, 1, 0);

        context->stack = (const unsigned char *)room->items;
        context->stack_size = size > 0 ? (size_t)size : 0;
        return context->stack_size == limit_bytes;
}

bool probe_follows_system_call(int32_t tid, uint64_t address)
{
        unsigned char code[ARCH_CALL_BYTES];
        struct iovec here = {code, sizeof(code)};
        struct iovec there = {(void *)(address - sizeof(code)), sizeof(code)};

        return process_vm_readv(tid, &here, 1, &there, 1, 0) == sizeof(code) &&
               arch_system_call_before(code);
}

void probe_transfers(int32_t pid, int32_t tid, struct transfers *transfers)
{
        struct transfers found;
        char text[256];

        if (proc_read_thread_file(pid, tid, "io", text, sizeof(text)) &&
            sscanf(text, "rchar: %" SCNu64 " wchar: %" SCNu64 " syscr: %" SCNu64 " syscw: %" SCNu64,
                   &found.read_bytes, &found.written_bytes, &found.reads, &found.writes) == 4)
                *transfers = found;
}
