/* What symbolizing says of a place in the code. */
#ifndef PSPROF_FUNCTION_H
#define PSPROF_FUNCTION_H

#include <stdbool.h>
#include <stdint.h>

/* Function 0 is "??": nothing is known. */
#define UNKNOWN_FUNCTION 0

struct function {
        const char *name;   /* demangled, or "libz.so.1+0x4920" */
        const char *symbol; /* as the binary spells it */
        uint32_t module;
        const char *file; /* tells apart functions of one name */
        uint32_t line;
        uint64_t start; /* its machine code, by ELF address; size is 0 if it has none of its own */
        uint64_t size;
        const char *program;  /* the name in Fortran's program statement, or NULL */
        const char *producer; /* the compiler and its flags, as the debug information has them */
        const char *twins;    /* other functions' names for the same code, as a list; or NULL */
        bool seems_assembly;  /* it has neither lines nor unwind rules */
        bool is_library;      /* known not to be the user's, for the views that ask */
        bool starts_threads;  /* it lies above main, or above a thread's function */
};

struct frame {
        uint32_t function;
        const char *file;
        uint32_t line;
        bool is_own; /* in the user's sources, for the views that ask */
};

enum unknown_cause {
        UNKNOWN_NONE,
        UNKNOWN_ANONYMOUS,
        UNKNOWN_BINARY_MISSING,
        UNKNOWN_BINARY_CHANGED,
        UNKNOWN_BINARY_UNREADABLE,
        UNKNOWN_NO_SYMBOL,
        UNKNOWN_MAPPING_LOST,
        UNKNOWN_KERNEL_HIDDEN,
        UNKNOWN_OUTSIDE,
        UNKNOWN_CAUSE_COUNT,
};
extern const char *const unknown_cause_words[];

#endif
