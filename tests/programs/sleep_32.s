# A 32-bit x86 program that sleeps for 100 ms, and needs no C library.
        .text
        .globl _start
_start: push $100000000
        push $0
        mov $162, %eax          # nanosleep
        mov %esp, %ebx
        xor %ecx, %ecx
        int $0x80
        mov $1, %eax            # exit
        xor %ebx, %ebx
        int $0x80
        .section .note.GNU-stack, "", @progbits
