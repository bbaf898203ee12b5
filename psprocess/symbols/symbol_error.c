/* The notes on names: one for each kind of trouble, naming the modules that have it. */
#include "psprocess/symbols/symbol_error.h"

#include <stdlib.h>
#include <string.h>

#include "psprof/text.h"

#define MODULES_LISTED_MAX 6
/* Nearly every run has a few samples in some stripped library. */
#define SHARE_WORTH_A_NOTE 0.01

static const struct {
        const char *finding;
        const char *remedy;
} wordings[SYMBOLS_COUNT] = {
        [SYMBOLS_NOT_RECORDED] =
                {"psrun could not open the binary, so samples are shown by file offset, for",
                 "Profile again with the file in place and readable."},
        [SYMBOLS_MISSING] = {"The binary is missing, so samples are shown by offset, for",
                             "Give its new place with -e FILE or --search-path DIR."},
        [SYMBOLS_CHANGED] = {"The binary has changed since the run, so samples are shown by "
                             "offset, for",
                             "Give the build that ran with -e FILE or --search-path DIR, or "
                             "profile again."},
        [SYMBOLS_UNREADABLE] = {"The binary cannot be read, so samples are shown by offset, for",
                                "Give a sound copy with -e FILE or --search-path DIR."},
        [SYMBOLS_OTHER_EXECUTABLE] = {"The file given with -e was not used, as it is not the "
                                      "build that ran as",
                                      "Give that build."},
        [SYMBOLS_UNVERIFIED] = {"The file given with -e has no build ID, and only its size shows "
                                "it to be",
                                "Link with -Wl,--build-id to have it checked."},
        [SYMBOLS_OTHER_DEBUG_FILE] = {"A debug file that does not match was refused for",
                                      "Give the matching one with --search-path DIR."},
        [SYMBOLS_DWARF_UNREADABLE] = {"The debug information is damaged, so lines are missing, for",
                                      "Rebuild or reinstall it."},
        [SYMBOLS_SHARED_DWARF_MISSING] = {"Inline chains are missing, as the DWARF that dwz moved "
                                          "out was not found, for",
                                          "Give its folder with --search-path DIR."},
        [SYMBOLS_SPLIT_DWARF_MISSING] = {"Inline chains are missing, as split DWARF was not found "
                                         "or is of another build, for",
                                         "Put the .dwo files back where they were built, or build "
                                         "without -gsplit-dwarf."},
        [SYMBOLS_STRIPPED] = {"Functions are named by their start, for want of symbols, in",
                              "Install the debug package, or give the unstripped file with "
                              "--search-path DIR, or try --debuginfod."},
        [SYMBOLS_NO_LINES] = {"There is no line information for",
                              "Building with -g gives lines, as does a library's debug package."},
        [SYMBOLS_NO_SYMBOL] = {"Neither a symbol nor an unwind table covers some code, which is "
                               "shown by offset, in",
                               "Use an unstripped build; in assembly, give functions a .size."},
};

/* In samples, of whatever event. */
struct module_load {
        const struct module *module;
        struct symbol_errors *errors;
        uint64_t total;
        uint64_t affected[SYMBOLS_COUNT];
};

int module_compare(const struct module *a, const struct module *b)
{
        return names_compare(a->path, b->path) ?: names_compare(a->build_id, b->build_id) ?:
               COMPARE(a->kind, b->kind) ?: COMPARE(a->is_mapped, b->is_mapped) ?:
               COMPARE(a->size_bytes, b->size_bytes) ?: COMPARE(a->modified_ns, b->modified_ns);
}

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

static void weigh_modules(const struct profile *profile, struct module_load *loads)
{
        uint64_t total = 0;

        vec_each(tally, &profile->tallies) {
                const struct site *site = &profile->sites.items[tally->site];
                uint32_t function = site_outermost(profile, site)->function;
                uint64_t samples = tally->weight.samples;

                total += samples;
                if (site->module == NO_INDEX)
                        continue;
                struct module_load *load = &loads[site->module];

                load->total += samples;
                if (!load->module->binary)
                        continue;
                if (site->unknown == UNKNOWN_NO_SYMBOL)
                        load->affected[SYMBOLS_NO_SYMBOL] += samples;
                else if (!profile->functions.items[function].symbol)
                        load->affected[SYMBOLS_STRIPPED] += samples;
                else if (!site_innermost(profile, site)->file &&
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

static void note_trouble(struct profile *profile, const struct module_load *loads, int kind)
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
                profile_note(profile, "%s %s. %s", wordings[kind].finding, text_string(&list),
                             wordings[kind].remedy);
}

void troubles_note(struct profile *profile, struct symbol_errors *errors)
{
        size_t count = profile->modules.count;
        AUTO_FREE struct module_load *loads = alloc_zeroed(count, sizeof(*loads));

        for (size_t i = 0; i < count; i++)
                loads[i] = (struct module_load){&profile->modules.items[i], &errors[i]};
        weigh_modules(profile, loads);
        qsort(loads, count, sizeof(*loads), compare_loads);
        for (int kind = 0; kind < SYMBOLS_COUNT; kind++)
                note_trouble(profile, loads, kind);
}
