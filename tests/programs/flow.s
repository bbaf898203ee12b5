# x86-64 functions with known blocks and loops. They are disassembled, and never run.
        .text
        .globl nest, dispatch, stride
        .type nest, @function
nest:
        .cfi_startproc
        xor %eax, %eax
1:      mov %rsi, %rcx
2:      add (%rdi), %rax
        dec %rcx
        jnz 2b
        call helper
        dec %rdx
        jnz 1b
        call puts@PLT
        call *abort@GOTPCREL(%rip)
        ret
        .cfi_endproc
        .size nest, . - nest

        .type helper, @function
helper:
        .cfi_startproc
        lea table(%rip), %rax
        ret
        .cfi_endproc
        .size helper, . - helper

# An interpreter's loop, whose cases are reached only through a table.
        .type dispatch, @function
dispatch:
        xor %eax, %eax
1:      movzbl (%rdi), %ecx
        jmp *(%rsi,%rcx,8)
        nop
        inc %rax
        jmp 1b
        ret
        .size dispatch, . - dispatch

        .type stride, @function
stride:
        xor %eax, %eax
1:      mov (%rdi), %rcx
.ifdef REBUILT
        add %rcx, %r8
        prefetcht0 (%rdi)
.else
        add %rcx, %rax
.endif
        lea 64(%rdi), %rdi
.ifndef REBUILT
        nop
.endif
        dec %rsi
        jnz 1b
        ret
        .size stride, . - stride

        .data
        .type table, @object
table:  .zero 8
        .size table, 8

        .section .note.GNU-stack, "", @progbits
