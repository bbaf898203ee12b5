/* A decoded machine instruction. */
#ifndef PSPROF_INSTRUCTION_H
#define PSPROF_INSTRUCTION_H

#include <stdbool.h>

#include "psprof/weight.h"

#define INSTRUCTION_BYTES_MAX 16

enum instruction_set { INSTRUCTIONS_OTHER, INSTRUCTIONS_X86_64, INSTRUCTIONS_AARCH64 };

enum flow { FLOW_NEXT, FLOW_CALL, FLOW_BRANCH, FLOW_JUMP, FLOW_INDIRECT_JUMP, FLOW_RETURN };

struct instruction {
        uint64_t address;
        unsigned char bytes[INSTRUCTION_BYTES_MAX];
        unsigned size;
        const char *text;  /* with its target named */
        const char *shape; /* the text without what changes when code moves */
        enum flow flow;
        uint64_t target; /* of a direct call, branch or jump; else 0 */
        bool accesses_memory;
        bool is_padding; /* does nothing */
        const char *file;
        uint32_t line;
        /* Set by the views: */
        struct weight *weights;
        struct weight *called; /* of all that a call runs; NULL if nothing was sampled there */
        bool hot;
};

#endif
