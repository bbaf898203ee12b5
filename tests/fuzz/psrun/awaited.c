/* Any bytes as a table of sockets, whose paths a program chooses, and as a futex's memory. */
#include <string.h>

#include "psrun/proc/futex.h"
#include "psrun/proc/sockets.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
        AUTO_FREE char *internet = strndup((const char *)data, size);
        AUTO_FREE char *local = strndup((const char *)data, size);
        AUTO_VEC text_buffer name = {0};
        struct futex_memory memory = {0};

        if ((socket_find_internet(internet, 71, &name) + socket_find_local(local, 72, &name) > 0) !=
            (name.count > 0))
                abort();
        memcpy(memory.words, data, size < sizeof(memory.words) ? size : sizeof(memory.words));

        struct futex futex =
                futex_classify((struct futex_call){0x1000 + size % 16 * 4, size / 16 % 16,
                                                   memory.words[FUTEX_WORDS_BEFORE]},
                               &memory);

        if (futex_owner(futex.kind, &memory).tid < 0 ||
            (futex.kind >= FUTEX_PLAIN_LOCK) != (futex.address > 0))
                abort();
        return 0;
}
