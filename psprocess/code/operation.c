/* What the reading of all CPUs' instructions has in common. */
#include "psprocess/code/operation.h"

struct operation operation_of(enum instruction_set set, const struct instruction *instruction)
{
        const struct formula none = {REGISTER_NONE, false, LINEAR_NOTHING};
        struct operation operation = {OPERATION_NOTHING, .address = LINEAR_NOTHING, .result = none,
                                      .comparison = none, .step = none};

        if (instruction->is_padding)
                return operation;
        operation.latency = 1;
        operation.kind = instruction->flow == FLOW_NEXT   ? OPERATION_INTEGER
                         : instruction->flow == FLOW_CALL ? OPERATION_CALL
                                                          : OPERATION_BRANCH;
        if (set == INSTRUCTIONS_X86_64)
                operation_read_x86(instruction, &operation);
        else if (set == INSTRUCTIONS_AARCH64)
                operation_read_aarch64(instruction, &operation);
        return operation;
}
