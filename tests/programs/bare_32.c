/* A 32-bit x86 program that needs no C library. */

__attribute__((noinline)) void inner(void)
{
        for (volatile int i = 0; i < 30000000; i++)
                continue;
}

__attribute__((noinline)) void outer(void)
{
        inner();
        __asm__ volatile("");
}

__asm__(".globl _start\n"
        ".type _start, @function\n"
        "_start: .cfi_startproc\n"
        ".cfi_undefined eip\n"
        /* The kernel copies no stack if its pointer is in a page that was never touched. */
        "movl $0, -256(%esp)\n"
        "call outer\n"
        "mov $1, %eax\n" /* exit */
        "xor %ebx, %ebx\n"
        "int $0x80\n"
        ".cfi_endproc\n"
        ".size _start, . - _start\n");
