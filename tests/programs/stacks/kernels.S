/* Functions without unwinding rules, with the frames that hand-written libraries have. Each counts
 * down from its argument. */
#define FUNCTION(name) .globl name; .type name, %function; .balign 16; name:
#define END(name) .size name, . - name

        .text

#if defined(__x86_64__)

#define COUNT_DOWN(counter) 9: imul %r10, %r10; dec counter; jnz 9b

FUNCTION(bare)
        COUNT_DOWN(%rdi)
        ret
END(bare)

/* The frame pointer is its counter. */
FUNCTION(pushing)
        push %rbx
        push %rbp
        sub $40, %rsp
        mov %rdi, %rbp
        COUNT_DOWN(%rbp)
        add $40, %rsp
        pop %rbp
        pop %rbx
        ret
END(pushing)

/* It moves to a large buffer, most of which is never touched. */
FUNCTION(buffered)
        sub $24, %rsp
        mov %rbx, (%rsp)
        mov %rbp, 8(%rsp)
        mov %rsp, %rbx
        sub $28800, %rsp
        and $-4096, %rsp
        mov %rdi, 16(%rsp)
        mov 16(%rsp), %rbp
        COUNT_DOWN(%rbp)
        mov %rbx, %rsp
        mov (%rsp), %rbx
        mov 8(%rsp), %rbp
        add $24, %rsp
        ret
END(buffered)

/* The old stack pointer is on the stack, and a local routine that follows no ABI does the work. */
FUNCTION(realigned)
        push %rbp
        mov %rsp, %rax
        and $-64, %rsp
        sub $192, %rsp
        mov %rax, 184(%rsp)
        call 1f
        mov 184(%rsp), %rsp
        pop %rbp
        ret
1:      mov %rdi, %rbp
        COUNT_DOWN(%rbp)
        ret
END(realigned)

FUNCTION(sized)
        mov $64, %esi
        sub %rsi, %rsp
        COUNT_DOWN(%rdi)
        add %rsi, %rsp
        ret
END(sized)

/* It goes on at an address in a register. */
FUNCTION(continued)
        push %rbx
        lea 1f(%rip), %rbx
        COUNT_DOWN(%rdi)
        jmp *%rbx
        int3
1:      pop %rbx
        ret
END(continued)

/* It goes on at an address that is yet to be computed. */
FUNCTION(switching)
        push %rbx
        COUNT_DOWN(%rdi)
        lea 1f(%rip), %rbx
        or %rdi, %rbx
        jmp *%rbx
1:      pop %rbx
        ret
END(switching)

/* Its rules leave out its frame. */
FUNCTION(misdescribed)
        .cfi_startproc
        push %rdi
        COUNT_DOWN(%rdi)
        pop %rdi
        ret
        .cfi_endproc
END(misdescribed)

/* It never returns, so only rules can give its frame. It ends by calling its second argument. */
FUNCTION(final)
#ifdef DESCRIBED
        .cfi_startproc
        .cfi_def_cfa_offset 16
#endif
        push %rsi
        xor %ebp, %ebp
        COUNT_DOWN(%rdi)
        call *%rsi
        ud2
#ifdef DESCRIBED
        .cfi_endproc
#endif
END(final)

/* start_fiber(top, function, end): function gets the return address end. */
FUNCTION(start_fiber)
        mov %rdi, %rsp
        push %rdx
        jmp *%rsi
END(start_fiber)

/* The same through a stub that calls function, and is never returned to. */
FUNCTION(start_by_stub)
        mov %rdi, %rsp
        call *%rsi
        ud2
END(start_by_stub)

/* call_on(top, function): calls function on another stack, and comes back. */
FUNCTION(call_on)
        push %rbp
        mov %rsp, %rbp
        mov %rdi, %rsp
        call *%rsi
        leave
        ret
END(call_on)

#else

#define COUNT_DOWN(counter) 9: mul x10, x10, x10; subs counter, counter, 1; b.ne 9b

FUNCTION(bare)
        COUNT_DOWN(x0)
        ret
END(bare)

FUNCTION(pushing)
        stp x29, x30, [sp, -48]!
        mov x29, x0
        mov x30, 0
        COUNT_DOWN(x29)
        ldp x29, x30, [sp], 48
        ret
END(pushing)

FUNCTION(buffered)
        sub sp, sp, 7, lsl 12
        str x19, [sp, 16]
        mov x19, x0
        COUNT_DOWN(x19)
        ldr x19, [sp, 16]
        add sp, sp, 7, lsl 12
        ret
END(buffered)

FUNCTION(realigned)
        mov x15, x30
        mov x14, sp
        sub x9, x14, 192
        and sp, x9, -64
        bl 1f
        mov sp, x14
        ret x15
1:      COUNT_DOWN(x0)
        ret
END(realigned)

FUNCTION(sized)
        mov x1, 64
        sub sp, sp, x1
        COUNT_DOWN(x0)
        add sp, sp, x1
        ret
END(sized)

FUNCTION(continued)
        str x30, [sp, -16]!
        adr x9, 1f
        COUNT_DOWN(x0)
        br x9
        brk 0
1:      ldr x30, [sp], 16
        ret
END(continued)

FUNCTION(switching)
        str x30, [sp, -16]!
        mov x30, 0
        COUNT_DOWN(x0)
        adr x9, 1f
        br x9
1:      ldr x30, [sp], 16
        ret
END(switching)

FUNCTION(misdescribed)
        .cfi_startproc
        str x30, [sp, -16]!
        mov x30, x0
        COUNT_DOWN(x30)
        ldr x30, [sp], 16
        ret
        .cfi_endproc
END(misdescribed)

FUNCTION(final)
#ifdef DESCRIBED
        .cfi_startproc
#endif
        mov x29, 0
        COUNT_DOWN(x0)
        blr x1
        brk 0
#ifdef DESCRIBED
        .cfi_endproc
#endif
END(final)

FUNCTION(start_fiber)
        mov sp, x0
        mov x30, x2
        br x1
END(start_fiber)

FUNCTION(start_by_stub)
        mov sp, x0
        blr x1
        brk 0
END(start_by_stub)

FUNCTION(call_on)
        stp x29, x30, [sp, -16]!
        mov x29, sp
        mov sp, x0
        blr x1
        mov sp, x29
        ldp x29, x30, [sp], 16
        ret
END(call_on)

#endif

        .section .note.GNU-stack, "", %progbits
