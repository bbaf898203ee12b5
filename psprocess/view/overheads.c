/* Recognises overheads by the names of their functions and modules. */
#include "psprocess/view/overheads.h"

#include <fnmatch.h>

#include "psprof/text.h"

const struct overhead overheads[OVERHEAD_COUNT] = {
        {"mpi", "MPI takes", NULL, "@(libmpi@(|ch|_*).so*|libopen-pal.so*|mca_*.so)", true, 0.10,
         "Ranks spin there while they wait for each other, so look at the balance first."},
        {"allocator", "The memory allocator takes",
         "@(*(_)?(libc_|int_)@(malloc|calloc|realloc|free|cfree|memalign)|malloc_consolidate|"
         "posix_memalign|aligned_alloc|operator @(new|delete)?(\\[\\])\\(*)",
         "lib@(je|tc|mi)malloc*", true, 0.10, "Reuse buffers, or allocate many objects at once."},
        {"locks", "Locks take", "*(_)@(pthread_@(mutex|spin|rwlock)_*lock*|lll_lock_*)", NULL, true,
         0.10, "Hold them for less time, or give each thread its own data."},
        {"openmp", "The OpenMP runtime takes", NULL, "lib@(g|i|)omp?(5).so*", false, 0.10,
         "Threads spin there at barriers, so look at the balance and at serial parts."},
        {"copying", "Copying and clearing memory takes", "*(_)mem@(cpy|move|set)?(_*)", NULL, true,
         0.15, "Its callers show which copies to avoid."},
        {"kernel", "The kernel takes", NULL, NULL, false, 0.20,
         "That is system calls and page faults: make fewer and larger ones."},
};

static bool matches(const char *pattern, const char *name)
{
        return pattern && name && fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static bool claims(const struct overhead *overhead, const struct function *function,
                   const struct module *module)
{
        if (!overhead->functions && !overhead->modules)
                return module->kind == MODULE_KERNEL || module->kind == MODULE_HIDDEN_KERNEL;
        return matches(overhead->functions, function->name) ||
               (module->path && matches(overhead->modules, text_base_name(module->path)));
}

/* For each location, a bit for each row of overheads that claims it. The caller frees it. */
static unsigned *classify_locations(const struct profile *profile)
{
        enum { CLASSIFIED = 1U << OVERHEAD_COUNT };
        unsigned *of_location = alloc_zeroed(profile->locations.count, sizeof(*of_location));
        AUTO_FREE unsigned *of_function =
                alloc_zeroed(profile->functions.count, sizeof(*of_function));

        vec_each(location, &profile->locations) {
                uint32_t function = outermost_frame(profile, location)->function;
                unsigned *bits = &of_function[function];

                if (location->module == NO_INDEX)
                        continue;
                /* The unknown function is in many modules. */
                if (!*bits || function == UNKNOWN_FUNCTION) {
                        *bits = CLASSIFIED;
                        for (size_t i = 0; i < OVERHEAD_COUNT; i++)
                                if (claims(&overheads[i], &profile->functions.items[function],
                                           &profile->modules.items[location->module]))
                                        *bits |= 1U << i;
                }
                of_location[location - profile->locations.items] = *bits & ~CLASSIFIED;
        }
        return of_location;
}

struct result overheads_weigh(const struct profile *profile)
{
        AUTO_FREE unsigned *of_location = classify_locations(profile);
        AUTO_FREE unsigned *of_callers = alloc_zeroed(profile->stacks.count, sizeof(*of_callers));
        AUTO_VEC index_vec ids = {0};
        unsigned inherited = 0;

        for (size_t i = 0; i < OVERHEAD_COUNT; i++)
                inherited |= (unsigned)overheads[i].with_callees << i;
        vec_each(stack, &profile->stacks) {
                unsigned bits = of_location[stack->location] |
                                (stack->parent == NO_INDEX ? 0 : of_callers[stack->parent]);

                of_callers[ids.count] = bits & inherited;
                *vec_push(&ids) = bits ? (uint32_t)__builtin_ctz(bits) : NO_INDEX;
        }
        return query_run(profile, (struct query){BY_STACK, ids.items});
}

bool is_own_work(const struct profile *profile, uint32_t function)
{
        const struct function *code = &profile->functions.items[function];

        if (code->module == NO_INDEX)
                return false;
        for (size_t i = 0; i < OVERHEAD_COUNT; i++)
                if (claims(&overheads[i], code, &profile->modules.items[code->module]))
                        return false;
        return true;
}
