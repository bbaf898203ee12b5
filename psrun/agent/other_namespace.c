/* Following the threads of libraries that dlmopen loads.
 *
 * Their namespace has a C library of its own and no agent, so once they are loaded the agent writes
 * a pthread_create for that namespace into their global offset tables. */
#include "psrun/agent/other_namespace.h"

#include <string.h>

#include "psrun/agent/agent.h"
#include "psrun/agent/create.h"
#include "psrun/agent/dynamic.h"
#include "psrun/agent/next.h"

struct other_namespace {
        Lmid_t id;
        bool is_new;
        const struct link_map *library; /* the one that was asked for */
};

static void bind_thread_creation(const char *name, void **slot, void *wrapper)
{
        if (strcmp(name, "pthread_create") == 0 && *slot != wrapper)
                dynamic_bind(slot, wrapper);
}

static void *find_from(const struct link_map *library, const char *name)
{
        void *function = NULL;

        for (; library && !function; library = library->l_next)
                function = dynamic_find(library, name);
        return function;
}

/* Those that another thread is loading just now are not relocated yet, and will lose the change. */
static void rebind_namespace(void *opaque)
{
        const struct other_namespace *space = opaque;
        const struct link_map *first = space->library;

        while (first->l_prev)
                first = first->l_prev;
        struct thread_library threads = {
                find_from(first, "pthread_create"), find_from(first, "pthread_key_create"),
                find_from(first, "pthread_key_delete"), find_from(first, "pthread_setspecific")};
        void *wrapper = dynamic_is_replaced(first, "pthread_create")
                                ? NULL
                                : create_wrapper_for(space->id, space->is_new, threads);

        for (const struct link_map *each = space->library; wrapper && each; each = each->l_next)
                dynamic_each_import(each, bind_thread_creation, wrapper);
}

static void *open_and_rebind(Lmid_t id, const char *file, int flags)
{
        void *handle = next()->dlmopen(id, file, flags);
        int saved_errno = errno;
        struct other_namespace space = {.is_new = id == LM_ID_NEWLM};

        if (handle && dlinfo(handle, RTLD_DI_LMID, &space.id) == 0 &&
            dlinfo(handle, RTLD_DI_LINKMAP, &space.library) == 0) {
                dynamic_hold_lists(rebind_namespace, &space);
                maps_want_scan();
        }
        errno = saved_errno;
        return handle;
}

/* The dynamic linker goes by its caller's run path and $ORIGIN, unless it is given a plain path. */
__typeof__(dlmopen) *other_namespace_opener(Lmid_t space, const char *file)
{
        bool is_plain_path = file && strchr(file, '/') && !strchr(file, '$');

        return is_plain_path && space != LM_ID_BASE && agent_is_active() ? open_and_rebind
                                                                         : next()->dlmopen;
}
