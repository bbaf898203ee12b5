/* Looking at a thread through /proc. */
#include "psrun/proc/thread_state.h"

#include <elf.h>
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

/* Such a program too can have its code and a coroutine's stack at low addresses. */
static bool runs_64_bit_program(int32_t pid, int32_t tid)
{
        char start[EI_NIDENT] = "";

        return proc_read_thread_file(pid, tid, "exe", start, sizeof(start)) &&
               start[EI_CLASS] == ELFCLASS64;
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
        for (size_t i = 0; *rest == ' '; i++) {
                context->stack_address = context->pc;
                context->pc = strtoull(rest + 1, &rest, 16);
                if (number >= 0 && i < ARRAY_COUNT(blockage->arguments))
                        blockage->arguments[i] = context->pc;
        }
        /* It is ending, or is a worker of the kernel's within the process. */
        if (context->pc == 0)
                return probe_public_state(pid, tid) == SEEN_ENDED ? SEEN_ENDED : SEEN_ACTIVE;
        context->is_32_bit = (context->pc | context->stack_address) <= UINT32_MAX &&
                             !runs_64_bit_program(pid, tid);

        const struct abi *abi = arch_abi(context->is_32_bit);
        const char *name = system_call_name(number, context->is_32_bit);

        if (abi) {
                context->registers[abi->stack_pointer] = context->stack_address;
                context->known = UINT64_C(1) << abi->stack_pointer;
        }
        /* vfork keeps its return address there, as the child will overwrite the stack. */
        if (abi && number >= 0) {
                context->registers[abi->first_argument] = blockage->arguments[0];
                context->known |= UINT64_C(1) << abi->first_argument;
        }
        if (name)
                snprintf(blockage->system_call, sizeof(blockage->system_call), "%s", name);
        else if (number >= 0)
                snprintf(blockage->system_call, sizeof(blockage->system_call), "syscall_%ld",
                         number);
        return SEEN_BLOCKED;
}

/* The last number on the line that begins with key, or 0. */
static uint64_t last_number(const char *text, const char *key)
{
        const char *line = strstr(text, key);
        const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

        return tab ? strtoull(tab, NULL, 10) : 0;
}

struct thread_status probe_status(int32_t pid, int32_t tid)
{
        AUTO_FREE char *name = alloc_printf("task/%d/status", tid);
        AUTO_VEC text_buffer text = {0};

        if (!proc_read_file(pid, name, &text, ERROR_IGNORED))
                return (struct thread_status){0};
        return (struct thread_status){
                (int32_t)last_number(text.items, "\nNSpid:"),
                last_number(text.items, "\nvoluntary_ctxt_switches:") +
                        last_number(text.items, "\nnonvoluntary_ctxt_switches:")};
}

size_t probe_memory(int32_t tid, uint64_t address, void *bytes, size_t size)
{
        struct iovec here = {bytes, size};
        struct iovec there = {(void *)address, size};
        ssize_t count = process_vm_readv(tid, &here, 1, &there, 1, 0);

        return count > 0 ? (size_t)count : 0;
}

bool probe_stack(int32_t tid, struct user_context *context, size_t limit_bytes, text_buffer *room)
{
        if (room->count < limit_bytes)
                vec_extend(room, limit_bytes - room->count);

        context->stack = (const unsigned char *)room->items;
        context->stack_size = probe_memory(tid, context->stack_address, room->items, limit_bytes);
        return context->stack_size == limit_bytes;
}

bool probe_follows_system_call(int32_t tid, uint64_t address)
{
        unsigned char code[ARCH_CALL_BYTES];

        return probe_memory(tid, address - sizeof(code), code, sizeof(code)) == sizeof(code) &&
               arch_system_call_before(code);
}

void transfers_parse(const char *text, struct transfers *transfers)
{
        struct transfers found;

        if (sscanf(text, "rchar: %" SCNu64 " wchar: %" SCNu64 " syscr: %" SCNu64 " syscw: %" SCNu64,
                   &found.read_bytes, &found.written_bytes, &found.reads, &found.writes) == 4)
                *transfers = found;
}

void probe_transfers(int32_t pid, int32_t tid, struct transfers *transfers)
{
        char text[256];

        if (proc_read_thread_file(pid, tid, "io", text, sizeof(text)))
                transfers_parse(text, transfers);
}
