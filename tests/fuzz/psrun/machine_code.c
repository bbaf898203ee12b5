/* Any bytes as a function without rules, and as the text of an instruction of either processor. */
#include <stdlib.h>
#include <sys/param.h>

#include "psrun/unwind/code/paths.h"
#include "tests/fuzz/target.h"

#define QUESTIONS_MAX 64

static size_t read_input(void *owner, uint64_t address, unsigned char *bytes, size_t size)
{
        const struct user_context *input = owner;

        size = address < input->stack_size ? MIN(size, input->stack_size - address) : 0;
        if (size > 0)
                memcpy(bytes, input->stack + address, size);
        return size;
}

static void read_as_text(const char *text, const struct abi *abi,
                         void (*read)(const char *text, struct effects *effects))
{
        struct effects effects = {.via = NO_REGISTER};
        struct recipe recipe = recipe_of_return(abi, abi->return_address, 0);

        read(text, &effects);
        recipe_step_back(&recipe, abi, &effects);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        const struct abi *abi = arch_abi(false);
        struct user_context input = {.stack = data, .stack_size = size};
        struct code_paths *paths = code_paths_create(abi, (struct code_source){read_input, &input});
        AUTO_FREE char *text = strndup((const char *)data, size);

        for (uint64_t address = 0; address < MIN(size, QUESTIONS_MAX); address++) {
                for (enum way way = 0; way < WAY_COUNT; way++) {
                        const struct recipe *recipe = code_paths_find(paths, address, way);
                        struct machine_frame frame = {abi, &input, .known = UINT32_MAX};

                        if (recipe)
                                recipe_apply(recipe, &frame);
                }
                code_paths_is_dead_end(paths, address);
                code_paths_frame_bytes(paths, address, &(uint64_t){0});
        }
        code_paths_destroy(paths);
        read_as_text(text, &abi_x86_64, effects_of_x86_64);
        read_as_text(text, &abi_aarch64, effects_of_aarch64);
        return 0;
}
