/* The string pool. */
#include "psprof/names.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/text.h"

#define BLOCK_BYTES ((size_t)32 * 1024)

/* Strings whose hashes collide take the next free value as their key. */
struct pooled {
        uint64_t hash;
        const char *string;
        size_t size;
};

void names_deinit(struct names *names)
{
        vec_each(block, &names->blocks)
                free(*block);
        vec_deinit(&names->blocks);
        table_deinit(&names->by_hash);
        *names = (struct names){0};
}

static const char *store(struct names *names, const char *bytes, size_t size)
{
        char *copy;

        if (size >= BLOCK_BYTES / 4) {
                copy = *vec_push(&names->blocks) = alloc_resize(NULL, size + 1, 1);
        } else {
                if (size >= names->room) {
                        names->room = BLOCK_BYTES;
                        names->next = *vec_push(&names->blocks) =
                                alloc_resize(NULL, BLOCK_BYTES, 1);
                }
                copy = names->next;
                names->next += size + 1;
                names->room -= size + 1;
        }
        copy[size] = '\0';
        return memcpy(copy, bytes, size);
}

const char *names_intern_bytes(struct names *names, const char *bytes, size_t size)
{
        if (!names->by_hash.key_size)
                names->by_hash = table_empty(sizeof(uint64_t), sizeof(struct pooled));
        if (size == 0)
                bytes = "";
        for (uint64_t hash = hash_bytes(bytes, size);; hash++) {
                struct pooled *pooled = table_insert(&names->by_hash, &hash, NULL);

                if (!pooled->string) {
                        pooled->size = size;
                        return pooled->string = store(names, bytes, size);
                }
                if (pooled->size == size && memcmp(pooled->string, bytes, size) == 0)
                        return pooled->string;
        }
}

const char *names_intern(struct names *names, const char *string)
{
        return string ? names_intern_bytes(names, string, strlen(string)) : NULL;
}

const char *names_printf(struct names *names, const char *format, ...)
{
        AUTO_VEC text_buffer text = {0};

        text_printf_rest(&text, format);
        return names_intern_bytes(names, text.items, text.count);
}

int names_compare(const char *a, const char *b)
{
        if (a == b)
                return 0;
        if (!a || !b)
                return a ? 1 : -1;
        return strcmp(a, b);
}
