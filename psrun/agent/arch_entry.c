/* The entry of the agent's syscall function.
 *
 * All but two calls jump on to the C library's, so that the agent is not in the stacks of threads
 * that block there. On x86-64 that takes assembly: the last argument is on the stack, and a tail
 * call in C may rewrite it, though for most callers that word is a variable of their own. */
#include "psrun/agent/kernel.h"
#include "psrun/agent/seccomp.h"

#if defined(__x86_64__)

#define QUOTE(text) #text
#define NUMBER(name) "$" QUOTE(name)

/* clang-format off */
__asm__(".text\n"
        ".globl syscall\n"
        ".type syscall, @function\n"
        "syscall:\n"
        "        .cfi_startproc\n"
        "        endbr64\n"
        "        cmp " NUMBER(SYS_seccomp) ", %edi\n"
        "        je seccomp_checked_syscall\n"
        "        cmp " NUMBER(SYS_prctl) ", %edi\n"
        "        je seccomp_checked_syscall\n"
        "        jmp *seccomp_other_syscall(%rip)\n"
        "        .cfi_endproc\n"
        ".size syscall, . - syscall\n");
/* clang-format on */

#else

INTERPOSE(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
        if (number == SYS_seccomp || number == SYS_prctl)
                return seccomp_checked_syscall(number, a, b, c, d, e, f);
        return seccomp_other_syscall(number, a, b, c, d, e, f);
}

#endif
