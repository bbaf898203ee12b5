/* Standing in front of C++'s new and delete.
 *
 * The C++ library's call malloc and free, which the agent sees anyway. jemalloc's and tcmalloc's
 * mostly do not. Where the operators are not the allocator's, the agent withdraws its own from its
 * symbol table: a plug-in that a C program loads must bind to the ones that it brings along. */
#include "psrun/agent/heap/operators.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "psrun/agent/dynamic.h"
#include "psrun/agent/heap/allocator.h"
#include "psrun/agent/heap/tracker.h"

/* Each form of new, with its form of delete: plain, nothrow, aligned, and aligned nothrow. */
/* clang-format off */
#define NEW_FORMS(X) \
        X(_Znwm, _ZdlPv) \
        X(_Znam, _ZdaPv) \
        X(_ZnwmRKSt9nothrow_t, _ZdlPv) \
        X(_ZnamRKSt9nothrow_t, _ZdaPv) \
        X(_ZnwmSt11align_val_t, _ZdlPvSt11align_val_t) \
        X(_ZnamSt11align_val_t, _ZdaPvSt11align_val_t) \
        X(_ZnwmSt11align_val_tRKSt9nothrow_t, _ZdlPvSt11align_val_t) \
        X(_ZnamSt11align_val_tRKSt9nothrow_t, _ZdaPvSt11align_val_t)
#define DELETE_FORMS(X) \
        X(_ZdlPv) X(_ZdaPv) \
        X(_ZdlPvm) X(_ZdaPvm) \
        X(_ZdlPvRKSt9nothrow_t) X(_ZdaPvRKSt9nothrow_t) \
        X(_ZdlPvSt11align_val_t) X(_ZdaPvSt11align_val_t) \
        X(_ZdlPvmSt11align_val_t) X(_ZdaPvmSt11align_val_t) \
        X(_ZdlPvSt11align_val_tRKSt9nothrow_t) X(_ZdaPvSt11align_val_tRKSt9nothrow_t)
/* clang-format on */

#define PROBE_BYTES 64

/* Every form takes at most three words, in registers. */
typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

struct cxx_operator {
        const char *name;
        void *own;
        const struct cxx_operator *deleter; /* of a form of new */
        void *next;                         /* NULL until it is needed */
        bool hides_blocks;                  /* a form of new that bypasses the agent's malloc */
};

/* Constructors may come before operators_start. */
static inline void *next_of(struct cxx_operator *form)
{
        return __builtin_expect(form->next != NULL, true)
                       ? form->next
                       : (form->next = dlsym(RTLD_NEXT, form->name));
}

static __attribute__((noinline)) void *consider_new(size_t size, uintptr_t second, uintptr_t third,
                                                    struct cxx_operator *form)
{
        return tracker_consider(((new_function *)form->next)(size, second, third), size);
}

#define DEFINE_DELETE(symbol)                                                                      \
        static delete_function own##symbol;                                                        \
        static struct cxx_operator form##symbol = {#symbol, own##symbol};                          \
        static void own##symbol(void *block, uintptr_t second, uintptr_t third)                    \
        {                                                                                          \
                if (blocks_might_hold(block))                                                      \
                        tracker_release(block);                                                    \
                ((delete_function *)next_of(&form##symbol))(block, second, third);                 \
        }                                                                                          \
        EXPORTED delete_function exported##symbol __asm__(#symbol)                                 \
                __attribute__((alias("own" #symbol)));

#define DEFINE_NEW(symbol, deleter)                                                                \
        static new_function own##symbol;                                                           \
        static struct cxx_operator form##symbol = {#symbol, own##symbol, &form##deleter};          \
        static void *own##symbol(size_t size, uintptr_t second, uintptr_t third)                   \
        {                                                                                          \
                if (form##symbol.hides_blocks && !choice_passes_over(size))                        \
                        return consider_new(size, second, third, &form##symbol);                   \
                return ((new_function *)next_of(&form##symbol))(size, second, third);              \
        }                                                                                          \
        EXPORTED new_function exported##symbol __asm__(#symbol)                                    \
                __attribute__((alias("own" #symbol)));

DELETE_FORMS(DEFINE_DELETE)
NEW_FORMS(DEFINE_NEW)

#define LIST(symbol, ...) &form##symbol,
static struct cxx_operator *const forms[] = {DELETE_FORMS(LIST) NEW_FORMS(LIST) NULL};

/* It holds the symbol table, and with some linkers the code too. */
static int first_segment_access(const ElfW(Ehdr) * library)
{
        const ElfW(Phdr) *header = (const void *)((const char *)library + library->e_phoff);

        while (header->p_type != PT_LOAD)
                header++;
        return PROT_READ | (header->p_flags & PF_X ? PROT_EXEC : 0);
}

/* The dynamic linker passes over a symbol without a value. What is bound already stays so. */
static void withdraw(const struct cxx_operator *form)
{
        ElfW(Sym) *symbol = NULL;
        Dl_info found;

        if (!dladdr1(form->own, &found, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
                return;
        uintptr_t page = (uintptr_t)&symbol->st_value & ~(getauxval(AT_PAGESZ) - 1);
        int access = first_segment_access(found.dli_fbase);

        if (kernel_call(SYS_mprotect, page, 1, access | PROT_WRITE) != 0)
                return;
        symbol->st_value = 0;
        kernel_call(SYS_mprotect, page, 1, access);
}

/* One that calls the agent's malloc would have its blocks counted twice. */
static bool hides_blocks(const struct cxx_operator *form)
{
        choice_countdown = UINT64_MAX;
        void *block = ((new_function *)form->next)(PROBE_BYTES, PROBE_BYTES, PROBE_BYTES);
        bool is_hidden = choice_countdown == UINT64_MAX;

        choice_countdown = 0;
        ((delete_function *)form->deleter->next)(block, PROBE_BYTES, 0);
        return is_hidden;
}

void operators_start(void)
{
        const struct link_map *later = dynamic_agent()->l_next;

        /* A look-up that failed would leave its error for the program to find. */
        for (struct cxx_operator *const *form = forms; *form; form++)
                if (dynamic_is_replaced(later, (*form)->name))
                        next_of(*form);

        bool are_allocators = allocator_holds(form_Znwm.next);

        for (struct cxx_operator *const *each = forms; *each; each++) {
                struct cxx_operator *form = *each;

                if (!form->next || !are_allocators)
                        withdraw(form);
                else if (form->deleter && form->deleter->next && allocator_holds(form->next))
                        form->hides_blocks = hides_blocks(form);
        }
}
