/* The diagnostics on names. */
#include "psprocess/view/symbol_diagnostics.h"

#include <stdlib.h>

#include "psprocess/view/rows.h"
#include "psprof/file.h"
#include "psprof/text.h"

#define LISTED_MAX 6
/* Nearly every run has a few samples in some stripped library. */
#define SHARE_WORTH_A_NOTE 0.01

static const struct wording wordings[SYMBOLS_COUNT] = {
        [SYMBOLS_NOT_RECORDED] = {DIAG_BINARY_NOT_RECORDED},
        [SYMBOLS_NOT_OPENED] = {DIAG_BINARY_NOT_OPENED},
        [SYMBOLS_FROM_MEMORY] = {DIAG_BINARY_FROM_MEMORY},
        [SYMBOLS_MISSING] = {DIAG_BINARY_MISSING},
        [SYMBOLS_CHANGED] = {DIAG_BINARY_CHANGED},
        [SYMBOLS_UNREADABLE] = {DIAG_BINARY_UNREADABLE},
        [SYMBOLS_OTHER_EXECUTABLE] = {DIAG_OTHER_EXECUTABLE},
        [SYMBOLS_UNVERIFIED] = {DIAG_BINARY_UNVERIFIED},
        [SYMBOLS_OTHER_DEBUG_FILE] = {DIAG_OTHER_DEBUG_FILE},
        [SYMBOLS_DOWNLOAD_FAILED] = {DIAG_DOWNLOAD_FAILED},
        [SYMBOLS_DWARF_UNREADABLE] = {DIAG_DWARF_UNREADABLE},
        [SYMBOLS_STRANGE_COMPRESSION] = {DIAG_STRANGE_COMPRESSION},
        [SYMBOLS_NO_MEMORY] = {DIAG_SYMBOLS_NO_MEMORY},
        [SYMBOLS_READER_FAILED] = {DIAG_READER_FAILED},
        [SYMBOLS_BFD_FAILED] = {DIAG_BFD_FAILED},
        [SYMBOLS_SHARED_DWARF_MISSING] = {DIAG_SHARED_DWARF_MISSING},
        [SYMBOLS_SPLIT_DWARF_MISSING] = {DIAG_SPLIT_DWARF_MISSING},
        [SYMBOLS_BFD_NO_SPLIT_DWARF] = {DIAG_BFD_NO_SPLIT_DWARF},
        [SYMBOLS_GO_TABLE_ONLY] = {DIAG_GO_TABLE_ONLY},
        [SYMBOLS_STRIPPED] = {DIAG_STRIPPED},
        [SYMBOLS_NO_LINES] = {DIAG_NO_LINES},
        [SYMBOLS_ASSEMBLY_LINES] = {DIAG_ASSEMBLY_LINES},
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

/* Whether another note says why the module has no lines. */
static bool has_reading_failed(const struct symbol_errors *errors)
{
        return errors->details[SYMBOLS_DWARF_UNREADABLE] ||
               errors->details[SYMBOLS_STRANGE_COMPRESSION] || errors->details[SYMBOLS_NO_MEMORY] ||
               errors->details[SYMBOLS_READER_FAILED] || errors->details[SYMBOLS_BFD_FAILED];
}

/* What the module's files lack at a location, or SYMBOLS_COUNT. */
static enum symbol_error lack_at(const struct profile *profile, const struct location *location,
                                 const struct module_load *load)
{
        const struct function *function =
                &profile->functions.items[outermost_frame(profile, location)->function];

        if (load->errors->details[SYMBOLS_FROM_MEMORY])
                return SYMBOLS_COUNT;
        if (location->unknown == UNKNOWN_NO_SYMBOL)
                return SYMBOLS_NO_SYMBOL;
        if (!function->symbol)
                return SYMBOLS_STRIPPED;
        if (innermost_frame(profile, location)->file || comes_from_the_linker(function->name) ||
            has_reading_failed(load->errors))
                return SYMBOLS_COUNT;
        return function->seems_assembly ? SYMBOLS_ASSEMBLY_LINES : SYMBOLS_NO_LINES;
}

static void weigh_modules(const struct report *report, struct module_load *loads)
{
        const struct profile *profile = report->profile;
        uint64_t total = 0;

        result_each(sampled, report->by_location) {
                const struct location *location = &profile->locations.items[sampled->id];
                struct module_load *load = &loads[location->module];
                uint64_t samples = 0;

                for (size_t event = 0; event < profile->events.count; event++)
                        samples += sampled->weights[event].samples;
                total += samples;
                load->total += samples;
                if (!load->module->binary)
                        continue;
                enum symbol_error lack = lack_at(profile, location, load);

                if (lack != SYMBOLS_COUNT)
                        load->affected[lack] += samples;
        }
        for (size_t i = 0; i < profile->modules.count; i++) {
                for (int kind = 0; kind < SYMBOLS_COUNT; kind++) {
                        if ((double)loads[i].affected[kind] > SHARE_WORTH_A_NOTE * (double)total)
                                loads[i].errors->details[kind] = "";
                }
        }
}

static bool has_package_wording(int kind)
{
        return kind == SYMBOLS_STRIPPED || kind == SYMBOLS_NO_LINES || kind == SYMBOLS_NO_SYMBOL;
}

/* The user cannot rebuild these. */
static void diagnose_packages(struct report *report, int kind, const char *list)
{
        const char *remedy = report->request->symbols.debuginfod
                                     ? CLAUSE_DEBUG_PACKAGE "."
                                     : CLAUSE_DEBUG_PACKAGE CLAUSE_OR_DEBUGINFOD ".";

        if (kind == SYMBOLS_STRIPPED)
                diagnose(report->profile, DIAG_PACKAGE_STRIPPED, list, remedy);
        else if (kind == SYMBOLS_NO_LINES)
                diagnose(report->profile, DIAG_PACKAGE_NO_LINES, list, remedy);
        else
                diagnose(report->profile, DIAG_PACKAGE_NO_SYMBOL, list, remedy);
}

static void list_modules(struct report *report, const struct module_load *loads, int kind,
                         bool packaged)
{
        struct profile *profile = report->profile;
        AUTO_VEC text_buffer list = {0};
        size_t count = 0;

        for (size_t i = 0; i < profile->modules.count; i++) {
                const char *detail = loads[i].errors->details[kind];
                const char *path = loads[i].module->path;

                if (!detail ||
                    packaged != (has_package_wording(kind) && file_is_from_a_package(path)) ||
                    ++count > LISTED_MAX)
                        continue;
                text_printf(&list, "%s%s", count > 1 ? ", " : "", path);
                if (*detail)
                        text_printf(&list, " (%s)", detail);
        }
        if (count > LISTED_MAX)
                text_printf(&list, " and %zu more", count - LISTED_MAX);
        if (count > 0 && packaged)
                diagnose_packages(report, kind, text_string(&list));
        else if (count > 0)
                diagnostics_add(
                        &profile->diagnostics, &profile->names,
                        diagnostic_fill(&profile->names, wordings[kind], text_string(&list)));
}

/* A caller with the wrong name misleads as much as a sampled function does. */
static void diagnose_twins(struct report *report)
{
        struct profile *profile = report->profile;
        AUTO_VEC index_vec ids = {0};
        AUTO_VEC row_vec rows = {0};
        AUTO_VEC text_buffer list = {0};
        bool has_twins = false;
        size_t count = 0;

        vec_each(function, &profile->functions)
                has_twins |= function->twins != NULL;
        if (!has_twins)
                return;
        vec_each(location, &profile->locations) {
                uint32_t function = outermost_frame(profile, location)->function;

                *vec_push(&ids) = profile->functions.items[function].twins ? function : NO_INDEX;
        }
        rows_add(report, &rows, (struct query){BY_LOCATION, ids.items, .inclusive = true},
                 row_describe_function);
        rows_sort(report, &rows, false);
        vec_each(row, &rows)
                if ((double)row->self->amount >
                            SHARE_WORTH_A_NOTE * (double)report->totals->amount &&
                    ++count <= LISTED_MAX)
                        text_printf(&list, "%s%s is also %s", count > 1 ? "; " : "", row->label,
                                    profile->functions.items[row->function].twins);
        if (count > LISTED_MAX)
                text_printf(&list, "; and %zu more", count - LISTED_MAX);
        if (count > 0)
                diagnose(profile, DIAG_FOLDED, text_string(&list));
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
        for (int kind = 0; kind < SYMBOLS_COUNT; kind++) {
                list_modules(report, loads, kind, false);
                list_modules(report, loads, kind, true);
        }
        diagnose_twins(report);
}
