/* The entries of the agent's syscall and dlmopen, which must jump on and leave no frame.
 *
 * Most calls of syscall go on to the C library's, so that the agent is not in the stacks of threads
 * that block there. On x86-64 that takes assembly: the last argument is on the stack, and a tail
 * call in C may rewrite it, though for most callers that word is a variable of their own. dlmopen
 * goes by its return address, and no compiler promises a tail call. */
#include "psrun/agent/kernel.h"
#include "psrun/agent/seccomp.h"
#include "psrun/agent/system_call.h"

#define BEGIN(name)                                                                                \
        ".text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name                  \
        ":\n.cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"

#if defined(__x86_64__)

#define QUOTE(text) #text
#define FOLLOW(name) "cmp $" QUOTE(name) ", %edi\n je system_call_follow\n"
#define FOLLOW_IF_NO_STACK(name)                                                                   \
        "cmp $" QUOTE(name) ", %edi\n jne 1f\n test %rdx, %rdx\n jz system_call_follow\n1:\n"

/* clang-format off */
__asm__(BEGIN(syscall)
        "endbr64\n"
        FOLLOW(SYS_seccomp)
        FOLLOW(SYS_prctl)
        FOLLOW(SYS_execve)
        FOLLOW(SYS_execveat)
        FOLLOW(SYS_rt_sigaction)
        FOLLOW(SYS_fork)
        FOLLOW_IF_NO_STACK(SYS_clone)
        "jmp *seccomp_other_syscall(%rip)\n"
        END(syscall));

__asm__(BEGIN(dlmopen)
        "endbr64\n"
        "sub $24, %rsp\n"
        ".cfi_adjust_cfa_offset 24\n"
        "mov %rdi, (%rsp)\n"
        "mov %rsi, 8(%rsp)\n"
        "mov %rdx, 16(%rsp)\n"
        "call other_namespace_opener\n"
        "mov (%rsp), %rdi\n"
        "mov 8(%rsp), %rsi\n"
        "mov 16(%rsp), %rdx\n"
        "add $24, %rsp\n"
        ".cfi_adjust_cfa_offset -24\n"
        "jmp *%rax\n"
        END(dlmopen));
/* clang-format on */

#else

INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
        if (number == SYS_seccomp || number == SYS_prctl || number == SYS_execve ||
            number == SYS_execveat || number == SYS_rt_sigaction || (number == SYS_clone && !b))
                return system_call_follow(number, a, b, c, d, e, f);
        return seccomp_other_syscall(number, a, b, c, d, e, f);
}

/* clang-format off */
__asm__(BEGIN(dlmopen)
        "hint 34\n" /* bti c */
        "stp x0, x1, [sp, -32]!\n"
        ".cfi_adjust_cfa_offset 32\n"
        "stp x2, x30, [sp, 16]\n"
        ".cfi_offset 30, -8\n"
        "bl other_namespace_opener\n"
        "mov x16, x0\n"
        "ldp x2, x30, [sp, 16]\n"
        ".cfi_restore 30\n"
        "ldp x0, x1, [sp], 32\n"
        ".cfi_adjust_cfa_offset -32\n"
        "br x16\n"
        END(dlmopen));
/* clang-format on */

#endif
