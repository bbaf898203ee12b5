/* The diagnostics on names. */
#include "psprocess/view/symbol_diagnostics.h"

#include <stdlib.h>

#include "psprof/text.h"

#define MODULES_LISTED_MAX 6
/* Nearly every run has a few samples in some stripped library. */
#define SHARE_WORTH_A_NOTE 0.01

static const struct wording wordings[SYMBOLS_COUNT] = {
        [SYMBOLS_NOT_RECORDED] = {DIAG_BINARY_NOT_RECORDED},
        [SYMBOLS_MISSING] = {DIAG_BINARY_MISSING},
        [SYMBOLS_CHANGED] = {DIAG_BINARY_CHANGED},
        [SYMBOLS_UNREADABLE] = {DIAG_BINARY_UNREADABLE},
        [SYMBOLS_OTHER_EXECUTABLE] = {DIAG_OTHER_EXECUTABLE},
        [SYMBOLS_UNVERIFIED] = {DIAG_BINARY_UNVERIFIED},
        [SYMBOLS_OTHER_DEBUG_FILE] = {DIAG_OTHER_DEBUG_FILE},
        [SYMBOLS_DWARF_UNREADABLE] = {DIAG_DWARF_UNREADABLE},
        [SYMBOLS_SHARED_DWARF_MISSING] = {DIAG_SHARED_DWARF_MISSING},
        [SYMBOLS_SPLIT_DWARF_MISSING] = {DIAG_SPLIT_DWARF_MISSING},
        [SYMBOLS_STRIPPED] = {DIAG_STRIPPED},
        [SYMBOLS_NO_LINES] = {DIAG_NO_LINES},
        [SYMBOLS_NO_SYMBOL] = {DIAG_NO_SYMBOL},
};

/* In samples, of whatever event. */
struct module_load {
        const struct module *module;
        struct symbol_errors *errors;
        uint64_t total;
        uint64_t affected[SYMBOLS_COUNT];
};

/* Stubs and start-up code have no lines, however the program was built. */
static bool comes_from_the_linker(const char *function)
{
        static const char *const start_up[] = {"_start",
                                               "_init",
                                               "_fini",
                                               "frame_dummy",
                                               "register_tm_clones",
                                               "deregister_tm_clones",
                                               "__do_global_dtors_aux"};

        for (size_t i = 0; i < ARRAY_COUNT(start_up); i++)
                if (strcmp(function, start_up[i]) == 0)
                        return true;
        return text_ends_with(function, "@plt");
}

static int compare_loads(const void *left, const void *right)
{
        const struct module_load *a = left;
        const struct module_load *b = right;

        return COMPARE(b->total, a->total) ?: module_compare(a->module, b->module);
}

static void weigh_modules(const struct report *report, struct module_load *loads)
{
        const struct profile *profile = report->profile;
        uint64_t total = 0;

        result_each(sampled, report->by_location) {
                const struct location *location = &profile->locations.items[sampled->id];
                uint32_t function = outermost_frame(profile, location)->function;
                struct module_load *load = &loads[location->module];
                uint64_t samples = 0;

                for (size_t event = 0; event < profile->events.count; event++)
                        samples += sampled->weights[event].samples;
                total += samples;
                load->total += samples;
                if (!load->module->binary)
                        continue;
                if (location->unknown == UNKNOWN_NO_SYMBOL)
                        load->affected[SYMBOLS_NO_SYMBOL] += samples;
                else if (!profile->functions.items[function].symbol)
                        load->affected[SYMBOLS_STRIPPED] += samples;
                else if (!innermost_frame(profile, location)->file &&
                         !comes_from_the_linker(profile->functions.items[function].name) &&
                         !load->errors->details[SYMBOLS_DWARF_UNREADABLE])
                        load->affected[SYMBOLS_NO_LINES] += samples;
        }
        for (size_t i = 0; i < profile->modules.count; i++) {
                for (int kind = 0; kind < SYMBOLS_COUNT; kind++) {
                        if ((double)loads[i].affected[kind] > SHARE_WORTH_A_NOTE * (double)total)
                                loads[i].errors->details[kind] = "";
                }
        }
}

static void list_modules(struct profile *profile, const struct module_load *loads, int kind)
{
        AUTO_VEC text_buffer list = {0};
        size_t count = 0;

        for (size_t i = 0; i < profile->modules.count; i++) {
                const char *detail = loads[i].errors->details[kind];

                if (!detail || ++count > MODULES_LISTED_MAX)
                        continue;
                text_printf(&list, "%s%s", count > 1 ? ", " : "", loads[i].module->path);
                if (*detail)
                        text_printf(&list, " (%s)", detail);
        }
        if (count > MODULES_LISTED_MAX)
                text_printf(&list, " and %zu more", count - MODULES_LISTED_MAX);
        if (count > 0)
                diagnostics_add(
                        &profile->diagnostics, &profile->names,
                        diagnostic_fill(&profile->names, wordings[kind], text_string(&list)));
}

void diagnose_symbols(struct report *report)
{
        struct profile *profile = report->profile;
        size_t count = profile->modules.count;
        AUTO_FREE struct module_load *loads = alloc_zeroed(count, sizeof(*loads));

        for (size_t i = 0; i < count; i++)
                loads[i] = (struct module_load){&profile->modules.items[i],
                                                &report->symbol_errors.items[i]};
        weigh_modules(report, loads);
        qsort(loads, count, sizeof(*loads), compare_loads);
        for (int kind = 0; kind < SYMBOLS_COUNT; kind++)
                list_modules(profile, loads, kind);
}
