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

/* For each site, a bit for each row of overheads that claims it. The caller frees it. */
static unsigned *classify_sites(const struct profile *profile)
{
        enum { CLASSIFIED = 1U << OVERHEAD_COUNT };
        unsigned *of_site = alloc_zeroed(profile->sites.count, sizeof(*of_site));
        AUTO_FREE unsigned *of_function =
                alloc_zeroed(profile->functions.count, sizeof(*of_function));

        vec_each(site, &profile->sites) {
                uint32_t function = site_outermost(profile, site)->function;
                unsigned *bits = &of_function[function];

                if (site->module == NO_INDEX)
                        continue;
                /* The unknown function is in many modules. */
                if (!*bits || function == UNKNOWN_FUNCTION) {
                        *bits = CLASSIFIED;
                        for (size_t i = 0; i < OVERHEAD_COUNT; i++)
                                if (claims(&overheads[i], &profile->functions.items[function],
                                           &profile->modules.items[site->module]))
                                        *bits |= 1U << i;
                }
                of_site[site - profile->sites.items] = *bits & ~CLASSIFIED;
        }
        return of_site;
}

void overheads_weigh(const struct profile *profile, struct weight sums[OVERHEAD_COUNT])
{
        AUTO_FREE unsigned *of_site = classify_sites(profile);
        AUTO_FREE unsigned *of_call = alloc_zeroed(profile->calls.count, sizeof(*of_call));
        unsigned inherited = 0;

        for (size_t i = 0; i < OVERHEAD_COUNT; i++)
                inherited |= (unsigned)overheads[i].with_callees << i;
        vec_each(call, &profile->calls)
                of_call[call - profile->calls.items] =
                        (of_site[call->site] & inherited) |
                        (call->parent == NO_INDEX ? 0 : of_call[call->parent]);
        vec_each(tally, &profile->tallies) {
                unsigned bits = of_site[tally->site] |
                                (tally->caller == NO_INDEX ? 0 : of_call[tally->caller]);

                if (tally->event == 0 && bits)
                        weight_add(&sums[__builtin_ctz(bits)], tally->weight);
        }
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
