/* Parsing --only, and matching it. */
#include "psprocess/read/filter.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "psprof/cli.h"
#include "psprof/ranks.h"

static const char *const key_names[] = {"rank",  "thread",   "process", "host", "program", "module",
                                        "state", "activity", "file",    "lock", "holding", NULL};

bool filter_parse(const char *text, struct filter *filter, struct error *err)
{
        const char *equals = strchr(text, '=');
        AUTO_VEC rank_set ranks = {0};

        if (!equals || !equals[1])
                return error_set(err, "'%s' is not KEY=VALUE, such as rank=3 or module=libm", text);
        AUTO_FREE char *name = alloc_printf("%.*s", (int)(equals - text), text);
        int key = cli_choose(name, key_names, err);
        if (key < 0)
                return false;
        *filter = (struct filter){key, equals + 1};
        if (key == FILTER_STATE) {
                /* The second is how reports put it. */
                int state = strcasecmp(filter->value, "waiting for a CPU") == 0
                                    ? THREAD_RUNNABLE
                                    : cli_choose(filter->value, thread_state_words, err);

                filter->value = state < 0 ? NULL : thread_state_words[state];
                return filter->value;
        }
        return key != FILTER_RANK || ranks_parse(filter->value, &ranks, err);
}

void selection_init(struct selection *selection, const struct read_options *options)
{
        selection->options = options;
        selection->matched = alloc_zeroed(options->filters.count + 1, sizeof(bool));
}

void selection_deinit(struct selection *selection)
{
        free(selection->matched);
        selection->matched = NULL;
}

static bool matches_rank(const char *value, int32_t rank)
{
        AUTO_VEC rank_set ranks = {0};

        return ranks_parse(value, &ranks, ERROR_IGNORED) && ranks_hold(&ranks, rank);
}

/* Whether value is all of name, or what comes before one of the separators in it. */
static bool is_stem(const char *value, const char *name, const char *separators)
{
        return text_starts_with(name, value) && strchr(separators, name[strlen(value)]);
}

/* Whether value is word, followed by any of @HOST and @rank=RANK, in that order. */
static bool matches_word(const char *value, const char *word, const struct document *document)
{
        if (!word || !text_starts_with(value, word))
                return false;
        value += strlen(word);
        if (*value == '@' && document->host && is_stem(document->host, value + 1, "@"))
                value += 1 + strlen(document->host);
        return !*value || (text_starts_with(value, FILTER_RANK_MARK) &&
                           matches_rank(value + strlen(FILTER_RANK_MARK), document->rank));
}

static bool matches_process(const char *value, const struct task *task,
                            const struct document *document)
{
        char pid[16];

        snprintf(pid, sizeof(pid), "%" PRIu32, task->pid);
        return matches_word(value, pid, document) || matches_word(value, task->program, document);
}

/* The kernel cuts a program's name short. */
static bool matches_program(const char *value, const char *program)
{
        enum { NAME_BYTES_MAX = 15 };

        return program && (strlen(program) == NAME_BYTES_MAX ? text_starts_with(value, program)
                                                             : strcmp(value, program) == 0);
}

static bool matches_thread(const char *value, const struct task *task,
                           const struct document *document)
{
        char tid[16];
        char pid_and_number[40];

        snprintf(tid, sizeof(tid), "%" PRIu32, task->tid);
        snprintf(pid_and_number, sizeof(pid_and_number), "%" PRIu32 ".%" PRIu64, task->pid,
                 task->number);
        return matches_word(value, pid_and_number, document) ||
               matches_word(value, strchr(pid_and_number, '.') + 1, document) ||
               (task->tid && matches_word(value, tid, document)) ||
               matches_word(value, task->name, document);
}

static bool matches_task(const struct filter *filter, const struct document *document,
                         const struct task *task)
{
        switch (filter->key) {
        case FILTER_RANK:
                return matches_rank(filter->value, document->rank);
        case FILTER_HOST:
                return document->host && is_stem(filter->value, document->host, ".");
        case FILTER_PROCESS:
                return matches_process(filter->value, task, document);
        case FILTER_PROGRAM:
                return matches_program(filter->value, task->program);
        default:
                return matches_thread(filter->value, task, document);
        }
}

bool selection_keeps_task(struct selection *selection, const struct document *document,
                          const struct task *task)
{
        unsigned used = 0;
        unsigned satisfied = 0;

        for (size_t i = 0; i < selection->options->filters.count; i++) {
                const struct filter *filter = &selection->options->filters.items[i];

                if (filter->key >= FILTER_MODULE)
                        continue;
                used |= 1U << filter->key;
                if (matches_task(filter, document, task)) {
                        satisfied |= 1U << filter->key;
                        selection->matched[i] = true;
                }
        }
        return satisfied == used;
}

/* Whether name is value with a version before its ".so": glibc before 2.34 has libm-2.28.so. */
static bool is_library_version(const char *value, const char *name)
{
        const char *rest = text_starts_with(name, value) ? name + strlen(value) : "";

        return rest[0] == '-' && isdigit((unsigned char)rest[1]) && strstr(rest, ".so");
}

static bool keeps_text(struct selection *selection, enum filter_key key, const char *text)
{
        bool used = false;
        bool satisfied = false;

        for (size_t i = 0; i < selection->options->filters.count; i++) {
                const struct filter *filter = &selection->options->filters.items[i];

                if (filter->key != key)
                        continue;
                used = true;
                if (strcmp(filter->value, text) == 0 ||
                    is_stem(filter->value, text_base_name(text), ".") ||
                    is_library_version(filter->value, text_base_name(text)))
                        satisfied = selection->matched[i] = true;
        }
        return satisfied || !used;
}

bool selection_keeps_module(struct selection *selection, const char *path)
{
        return keeps_text(selection, FILTER_MODULE, path);
}

bool selection_keeps_state(struct selection *selection, const char *state)
{
        return keeps_text(selection, FILTER_STATE, state ?: thread_state_words[THREAD_RUNNING]);
}

bool selection_check(const struct selection *selection, struct error *err)
{
        for (size_t i = 0; i < selection->options->filters.count; i++) {
                const struct filter *filter = &selection->options->filters.items[i];
                const char *key = key_names[filter->key];

                if (selection->matched[i])
                        continue;
                error_set(err, "--only %s=%s matches no %s in these documents", key, filter->value,
                          key);
                if (filter->key == FILTER_STATE)
                        return error_advise(err,
                                            "only psrun --wall samples threads that do not run");
                return filter->key == FILTER_MODULE
                               ? error_advise(err, "the Module Summary lists them")
                               : error_advise(err, "--by %s lists them", key);
        }
        return true;
}

void selection_print(const struct selection *selection, text_buffer *text)
{
        vec_each(filter, &selection->options->filters)
                text_printf(text, "%s--only %s=%s",
                            filter == selection->options->filters.items ? "" : " ",
                            key_names[filter->key], filter->value);
}
