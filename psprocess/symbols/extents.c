/* Sorted symbols, then PLT stubs, Go's table, the unwind table, and symbols that state no size. */
#include "psprocess/symbols/extents.h"

#include <stdlib.h>
#include <string.h>

#include "psprocess/symbols/symbol_list.h"
#include "psprof/by_start.h"
#include "psprof/eh_frame.h"
#include "psprof/text.h"

/* Every array is sorted by start. */
struct extents {
        const struct binary *binary;
        struct binary *embedded;
        const struct go_table *go;
        struct names *names;
        bool may_be_folded;
        bool has_own_symbols;
        symbol_vec sized; /* the best of aliases last */
        uint64_t *reach;  /* for each of those, the highest end so far */
        symbol_vec labels;
        bool has_locals;
        /* Read when first needed: */
        bool stubs_read;
        stub_vec stubs;
        bool slots_read;
        stub_vec slots;
        struct eh_frame_index *unwound;
};

/* "cfree@GLIBC_2.2.5" is there for old programs; the current version has "@@". */
static bool is_obsolete(const char *name)
{
        const char *version = strchr(name, '@');

        return version && version[1] != '@';
}

/* Positive if a is the better name. */
static int compare_aliases(const struct symbol *a, const struct symbol *b)
{
        return COMPARE(b->is_indirect, a->is_indirect)                   ?:
               COMPARE(b->is_local, a->is_local)                         ?:
               COMPARE(strspn(b->name, "_"), strspn(a->name, "_"))       ?:
               COMPARE(is_obsolete(b->name), is_obsolete(a->name))       ?:
               COMPARE(strcspn(b->name, "@"), strcspn(a->name, "@"))     ?:
               COMPARE(b->is_weak, a->is_weak)                           ?:
                       strcmp(b->name, a->name);
}

static int compare_symbols(const void *left, const void *right)
{
        const struct symbol *a = left;
        const struct symbol *b = right;

        return COMPARE(b->size, a->size) ?: compare_aliases(a, b);
}

struct extents *extents_create(const struct binary *binary, const struct binary *debug,
                               const struct go_table *go, struct names *names)
{
        struct extents *extents = alloc_zeroed(1, sizeof(*extents));
        const struct binary *fullest = debug && binary_has_symbol_table(debug) ? debug : binary;
        symbol_vec *sized = &extents->sized;
        size_t kept = 0;
        uint64_t reach = 0;

        extents->binary = binary;
        extents->names = names;
        extents->go = go;
        extents->may_be_folded = binary_may_be_folded(binary) || binary_may_be_folded(fullest);
        extents->has_own_symbols = fullest == binary;
        extents->has_locals = symbol_list_read(fullest, sized);
        if (!extents->has_locals && (extents->embedded = binary_open_embedded(binary)))
                symbol_list_read(extents->embedded, sized);
        if (!extents->has_locals)
                symbol_list_read_dynamic(binary, sized);
        sort_by_start(BY_START(sized), compare_symbols);
        extents->reach = alloc_zeroed(sized->count, sizeof(reach));
        vec_each(symbol, sized) {
                if (symbol->size > 0) {
                        if (symbol->start + symbol->size > reach)
                                reach = symbol->start + symbol->size;
                        extents->reach[kept] = reach;
                        sized->items[kept++] = *symbol;
                } else if (symbol->is_code) {
                        *vec_push(&extents->labels) = *symbol;
                }
        }
        sized->count = kept;
        return extents;
}

void extents_destroy(struct extents *extents)
{
        if (!extents)
                return;
        vec_deinit(&extents->sized);
        vec_deinit(&extents->labels);
        vec_deinit(&extents->stubs);
        vec_deinit(&extents->slots);
        eh_frame_index_destroy(extents->unwound);
        binary_close(extents->embedded);
        free(extents->reach);
        free(extents);
}

static const char *without_version(struct extents *extents, const char *name)
{
        return names_intern_bytes(extents->names, name, strcspn(name + 1, "@") + 1);
}

/* The innermost, where symbols nest. */
static bool find_sized(struct extents *extents, uint64_t address, struct extent *extent)
{
        for (size_t i = count_up_to(BY_START(&extents->sized), address);
             i-- > 0 && extents->reach[i] > address;) {
                const struct symbol *symbol = &extents->sized.items[i];

                if (address - symbol->start < symbol->size) {
                        *extent = (struct extent){symbol->start, symbol->size,
                                                  without_version(extents, symbol->name)};
                        return true;
                }
        }
        return false;
}

static const char *name_indirect_function(struct extents *extents, uint64_t resolver)
{
        for (size_t i = count_up_to(BY_START(&extents->sized), resolver);
             i-- > 0 && extents->sized.items[i].start == resolver;) {
                if (extents->sized.items[i].is_indirect)
                        return without_version(extents, extents->sized.items[i].name);
        }
        return NULL;
}

static bool find_stub(struct extents *extents, uint64_t address, struct extent *extent)
{
        stub_vec *stubs = &extents->stubs;

        if (!symbol_list_is_stub(extents->binary, address))
                return false;
        if (!extents->stubs_read) {
                symbol_list_read_stubs(extents->binary, extents->names, stubs);
                sort_by_start(BY_START(stubs), NULL);
                extents->stubs_read = true;
        }
        size_t next = count_up_to(BY_START(stubs), address);

        if (next == 0)
                return false;
        const struct stub *stub = &stubs->items[next - 1];
        const char *target = stub->target ?: name_indirect_function(extents, stub->local_target);

        *extent = (struct extent){stub->start, stub->size};
        if (next < stubs->count && stub[1].start - stub->start < stub->size)
                extent->size = stub[1].start - stub->start;
        if (target)
                extent->symbol = names_printf(extents->names, "%s@plt", target);
        return address - extent->start < extent->size;
}

static bool find_unwound(struct extents *extents, uint64_t address, struct extent *extent)
{
        if (!extents->unwound)
                extents->unwound = eh_frame_index_create(extents->binary->elf);
        struct by_start starts = eh_frame_index_starts(extents->unwound);
        size_t next = count_up_to(starts, address);

        if (next == 0)
                return false;
        *extent = (struct extent){start_at(starts, next - 1),
                                  eh_frame_index_size(extents->unwound, next - 1)};
        if (address - extent->start >= extent->size)
                return false;
        next = count_up_to(BY_START(&extents->labels), extent->start);
        if (next > 0 && extents->labels.items[next - 1].start == extent->start)
                extent->symbol = without_version(extents, extents->labels.items[next - 1].name);
        return true;
}

/* Ends an extent where the next item starts. Fails if one starts between it and the address. */
static bool end_before(struct by_start array, uint64_t address, struct extent *extent)
{
        size_t next = count_up_to(array, extent->start);

        if (next == array.count)
                return true;
        uint64_t end = start_at(array, next);

        if (end - extent->start < extent->size)
                extent->size = end - extent->start;
        return end > address;
}

/* A symbol with no size reaches to whatever comes next, if the table leaves no function out. */
static bool find_label(struct extents *extents, uint64_t address, struct extent *extent)
{
        size_t next = count_up_to(BY_START(&extents->labels), address);

        if (!extents->has_locals || next == 0)
                return false;
        const struct symbol *label = &extents->labels.items[next - 1];

        if (address >= label->section_end || find_sized(extents, label->start, extent) ||
            find_unwound(extents, label->start, extent))
                return false;
        *extent = (struct extent){label->start, label->section_end - label->start,
                                  without_version(extents, label->name)};
        return end_before(BY_START(&extents->labels), address, extent) &&
               end_before(BY_START(&extents->sized), address, extent) &&
               end_before(eh_frame_index_starts(extents->unwound), address, extent);
}

static bool find_in_go_table(struct extents *extents, uint64_t address, struct extent *extent)
{
        struct go_place place;

        if (!extents->go || !go_table_find(extents->go, address, &place))
                return false;
        *extent = (struct extent){place.start, place.size,
                                  names_intern(extents->names, place.function)};
        return true;
}

bool extents_find(struct extents *extents, uint64_t address, struct extent *extent)
{
        return find_sized(extents, address, extent) || find_stub(extents, address, extent) ||
               find_in_go_table(extents, address, extent) ||
               find_unwound(extents, address, extent) || find_label(extents, address, extent);
}

bool extents_any_symbol(const struct extents *extents, bool (*matches)(const char *symbol))
{
        vec_each(symbol, &extents->sized)
                if (matches(symbol->name))
                        return true;
        vec_each(label, &extents->labels)
                if (matches(label->name))
                        return true;
        return false;
}

bool extents_is_unwound(struct extents *extents, uint64_t address)
{
        return find_unwound(extents, address, &(struct extent){0});
}

/* Aliases that a programmer made are mostly weak, or inner names such as __libc_malloc. The linker
 * folds any functions, and gcc those that are local to a file. */
static bool may_be_a_twin(const struct extents *extents, const struct symbol *symbol)
{
        bool is_mangled = text_starts_with(symbol->name, "_Z") ||
                          text_starts_with(symbol->name, "_R") ||
                          text_starts_with(symbol->name, "_Q") || strstr(symbol->name, "_MOD_");

        return (extents->may_be_folded || (symbol->is_local && extents->has_own_symbols)) &&
               !symbol->is_indirect && (is_mangled || (!symbol->is_weak && *symbol->name != '_'));
}

void extents_list_twins(struct extents *extents, struct extent extent, string_vec *symbols)
{
        const struct symbol *sized = extents->sized.items;
        size_t end = count_up_to(BY_START(&extents->sized), extent.start);

        if (end == 0 || !may_be_a_twin(extents, &sized[end - 1]))
                return;
        for (size_t i = end - 1; i-- > 0 && sized[i].start == extent.start;)
                if (sized[i].size == extent.size && may_be_a_twin(extents, &sized[i]))
                        *vec_push(symbols) = without_version(extents, sized[i].name);
}

const char *extents_slot_target(struct extents *extents, uint64_t address)
{
        struct extent extent;

        if (!symbol_list_is_slot(extents->binary, address))
                return NULL;
        if (!extents->slots_read) {
                symbol_list_read_slots(extents->binary, &extents->slots);
                sort_by_start(BY_START(&extents->slots), NULL);
                extents->slots_read = true;
        }
        size_t next = count_up_to(BY_START(&extents->slots), address);
        const struct stub *slot = next ? &extents->slots.items[next - 1] : NULL;

        if (!slot || slot->start != address)
                return NULL;
        if (slot->target)
                return without_version(extents, slot->target);
        if (!find_sized(extents, slot->local_target, &extent) || extent.start != slot->local_target)
                return NULL;
        return name_indirect_function(extents, extent.start) ?: extent.symbol;
}
