/* From the flags to the views, and from the views to what they need. */
#include "psprocess/request.h"

#include "psprof/text.h"

static bool are_same_names(const string_vec *a, const string_vec *b)
{
        for (size_t i = 0; i < a->count && a->count == b->count; i++)
                if (strcmp(a->items[i], b->items[i]) != 0)
                        return false;
        return a->count == b->count;
}

bool request_choose_functions(struct request *request, struct error *err)
{
        for (size_t i = 0; views[i]; i++) {
                const string_vec *names = &request->lists[i];

                if (!names->count ||
                    !(views[i]->shows & (SHOWS_SOURCE | SHOWS_DISASSEMBLY | SHOWS_STALLS)))
                        continue;
                if (request->functions.count && !are_same_names(&request->functions, names))
                        return error_set(err, "--source, --disasm and --stalls show the same "
                                              "functions; give them the same names");
                request->functions = *names;
        }
        return true;
}

static void choose_labels(struct report_options *options)
{
        struct request *request = &options->request;

        if (options->diff)
                request->needs &= ~(NEEDS_ACTIVITIES | NEEDS_TEAMS | NEEDS_TIMES);
        if (request->needs & NEEDS_TEAMS)
                request->needs |= NEEDS_ACTIVITIES | NEEDS_OWN_CODE;
        if (request->activities)
                request->needs |= NEEDS_ACTIVITIES;
        if (request->needs & NEEDS_ACTIVITIES)
                options->reading.labels |= ACTIVITY_LABELS;
        if (request->has_range)
                request->needs |= REFUSES_TIMELESS;
        if (request->needs & (NEEDS_ALL_TIMES | REFUSES_TIMELESS))
                request->needs |= NEEDS_TIMES;
        options->reading.times = request->has_range || request->needs & NEEDS_ALL_TIMES ? TIMES_ALL
                                 : request->needs & NEEDS_TIMES ? TIMES_THINNED
                                                                : TIMES_FOR_JOINING;
        if (request->split)
                options->reading.labels |= LABEL_BIT(request->split);
        options->reading.for_pack = request->packs;
        options->reading.leading_event = request->event;
        options->reading.splits_ranks = request->split == LABEL_RANK;
        if (request->arguments[view_index(&scaling_view)])
                options->reading.runs = &options->operands;
}

static void choose_frames(struct report_options *options)
{
        struct request *request = &options->request;
        bool shows_tree = request->arguments[view_index(&tree_view)];

        request->starts_at_main =
                request->arguments[view_index(&inverted_view)] || (options->diff && shows_tree);
        request->short_names |=
                request->own_code ||
                (options->format == &text_format &&
                 (request->starts_at_main ||
                  (options->diff && request->arguments[view_index(&callers_view)])));
        request->innermost |= request->own_code;
        request->cuts_stacks |= request->focus.count || request->ignore.count;
        request->cuts_threads |= request->cuts_stacks;
        if (request->own_code)
                request->needs |= NEEDS_OWN_CODE;
        request->symbols.inline_chains = request->innermost || request_filters_code(request) ||
                                         request->needs & (NEEDS_INLINE_CHAINS | NEEDS_OWN_CODE);
}

static void quote_values(text_buffer *line, const char *prefix, const string_vec *values)
{
        vec_each(value, values) {
                text_printf(line, "%s", prefix);
                text_append_shell_word(line, *value);
                text_printf(line, " ");
        }
}

/* Before one flag implies another. */
static void quote_lasting_flags(struct report_options *options)
{
        struct request *request = &options->request;
        text_buffer *line = &request->lasting_flags;
        const struct {
                bool is_given;
                const char *text;
        } switches[] = {{options->reading.keeps_going, "--keep-going"},
                        {request->symbols.debuginfod, "--debuginfod"},
                        {request->symbols.bfd_lines, "--lines bfd"},
                        {request->hide_interpreter, "--hide-interpreter"},
                        {request->own_code && !request->own_folders.count, "--own-code"},
                        {request->innermost, "--inline"},
                        {request->skid, "--skid"}};

        if (request->symbols.executable)
                quote_values(line, "-e ",
                             &(string_vec){.items = &request->symbols.executable, .count = 1});
        quote_values(line, "--search-path ", &request->symbols.search_paths);
        quote_values(line, "--source-path ", &request->source_paths);
        quote_values(line, "--activity-rules ", &request->activity_rules);
        quote_values(line, "--focus ", &request->focus);
        quote_values(line, "--ignore ", &request->ignore);
        quote_values(line, "--hide ", &request->hide);
        quote_values(line, "--own-code=", &request->own_folders);
        for (size_t i = 0; i < ARRAY_COUNT(switches); i++)
                if (switches[i].is_given)
                        text_printf(line, "%s ", switches[i].text);
}

void request_choose_views(struct report_options *options)
{
        struct request *request = &options->request;
        const char *by = request->arguments[view_index(&groups_view)];

        for (enum label label = LABEL_NONE + 1; by && label < LABEL_COUNT; label++)
                if (strcmp(by, label_kinds[label].name) == 0)
                        request->split = label;
        request->has_split = by;
        quote_lasting_flags(options);
        if (options->operands.count == 1 && !options->patterns.count)
                request->operand = options->operands.items[0];
        for (size_t i = 0; i < ARRAY_COUNT(options->format->includes); i++)
                if (options->format->includes[i])
                        request->is_built[view_index(options->format->includes[i])] = true;
        for (size_t i = view_index(NULL); i-- > 0;) {
                request->is_built[i] |= views[i]->always || request->arguments[i];
                if (!request->is_built[i])
                        continue;
                if (views[i]->uses)
                        request->is_built[view_index(views[i]->uses)] = true;
                request->shows |= request->arguments[i] ? views[i]->shows : 0;
                request->needs |= views[i]->needs;
                request->split = request->split ?: views[i]->split;
                options->reading.labels |= views[i]->labels;
        }
        choose_labels(options);
        choose_frames(options);
}
