/* Gathering the parts of the inventory. */
#include "psinv/inventory.h"

#include <ctype.h>
#include <gnu/libc-version.h>
#include <hwloc/autogen/config.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "psprof/event_open.h"
#include "psprof/version.h"

#define QUOTE(words) #words
#define EXPAND_AND_QUOTE(macro) QUOTE(macro)

static void add_component(struct inventory *inventory, const char *name, const char *version)
{
        struct component *component = vec_push(&inventory->software);

        component->name = name;
        snprintf(component->version, sizeof(component->version), "%s", version);
}

static void take_software(struct inventory *inventory)
{
        long xml = strtol(xmlParserVersion, NULL, 10);
        AUTO_FREE char *xml_version =
                alloc_printf("%ld.%ld.%ld", xml / 10000, xml / 100 % 100, xml % 100);
        AUTO_FREE char *libc_version = alloc_printf("glibc %s", gnu_get_libc_version());
        const char *bfd_version = EXPAND_AND_QUOTE(BFD_VERSION_FOUND);
        struct utsname system = {0};

        uname(&system);
        add_component(inventory, "psprof", PSPROF_VERSION);
        add_component(inventory, "BFD", isdigit(bfd_version[0]) ? bfd_version : "");
        add_component(inventory, "PAPI", event_papi_version());
        add_component(inventory, "libxml2", xml_version);
        add_component(inventory, "hwloc", HWLOC_VERSION);
        add_component(inventory, "C library", libc_version);
        add_component(inventory, "Kernel", system.release);
}

static void add_event(struct inventory *inventory, const struct event *event)
{
        struct available_event *available = vec_push(&inventory->events);

        available->event = *event;
        available->needs_kernel = event->part_count && event_part_is_kernel_only(event->parts);
        for (int i = 0; i < CLASS_COUNT; i++)
                available->sampled_by[i] = event_check_sampling(
                        event, i, available->needs_kernel ? DOMAIN_ALL : DOMAIN_USER,
                        ERROR_IGNORED);
}

static void take_events(struct inventory *inventory)
{
        AUTO_VEC event_vec countable = {0};
        struct event timer;

        event_list_countable(DOMAIN_USER, &countable);
        vec_each(event, &countable)
                add_event(inventory, event);
        /* Where perf events are forbidden, a timer can still sample. */
        if (countable.count == 0 &&
            event_check_class(CLASS_ITIMER, DOMAIN_USER, &timer, ERROR_IGNORED))
                add_event(inventory, &timer);
}

void inventory_take(struct inventory *inventory, const char *root)
{
        if (inventory->has_machine)
                machine_probe(&inventory->machine, root);
        if (inventory->has_software)
                take_software(inventory);
        if (inventory->has_events)
                take_events(inventory);
        for (int i = 0; inventory->has_checks && i < CLASS_COUNT; i++) {
                struct class_check *check = &inventory->checks[i];

                check->works =
                        event_check_class(i, DOMAIN_USER, &check->default_event, &check->reason);
        }
}

void inventory_deinit(struct inventory *inventory)
{
        machine_deinit(&inventory->machine);
        vec_deinit(&inventory->software);
        vec_deinit(&inventory->events);
}
