/* The groups that a split keeps apart, and their labels. */
#include <inttypes.h>
#include <string.h>

#include "psprocess/read/merge.h"

/* Until a second rank shows, workers are threads. Then all so far are the first rank's. */
static void regroup_by_rank(struct merge *merge)
{
        struct table by_thread = merge->tallies;
        struct group_key first = {.number = merge->first_rank};

        merge->profile->split = SPLIT_RANK;
        table_deinit(&merge->groups);
        table_insert(&merge->groups, &first, NULL);
        table_init(&merge->tallies, by_thread.key_size, by_thread.entry_size);
        for (size_t i = 0; i < by_thread.count; i++) {
                struct tally *old = table_at(&by_thread, i);

                old->group = 0;
                struct tally *tally = table_insert(&merge->tallies, old, NULL);
                tally->weight.samples += old->weight.samples;
                tally->weight.amount += old->weight.amount;
        }
        table_deinit(&by_thread);
        merge_samples_forget(merge);
}

void groups_see_rank(struct merge *merge, int32_t rank)
{
        if (merge->document == 0)
                merge->first_rank = rank;
        if (merge->options->split_by_workers && merge->profile->split == SPLIT_THREAD &&
            rank != merge->first_rank)
                regroup_by_rank(merge);
}

uint32_t groups_find(struct merge *merge, const struct parsed_task *task)
{
        struct profile *profile = merge->profile;
        const struct document *document = &profile->documents.items[merge->document];
        struct group_key key = {0};

        switch (profile->split) {
        case SPLIT_THREAD:
        case SPLIT_PROCESS:
                key.host = document->host;
                key.number = task->pid;
                key.program = names_intern(&profile->names, task->program);
                key.thread = profile->split == SPLIT_THREAD ? task->number : 0;
                break;
        case SPLIT_RANK:
                key.number = document->rank;
                break;
        case SPLIT_HOST:
                key.host = document->host;
                break;
        case SPLIT_RUN:
                key.number = document->run;
                break;
        case SPLIT_DOCUMENT:
                key.number = merge->document;
                break;
        case SPLIT_NONE:
                break;
        }
        struct group_entry *group = table_insert(&merge->groups, &key, NULL);
        if (profile->split == SPLIT_THREAD && names_compare(task->name, group->thread_name) > 0)
                group->thread_name = names_intern(&profile->names, task->name);
        return table_index_of(&merge->groups, group);
}

/* The kernel cuts a thread's name, which starts as its program's, to 15 bytes. */
static bool has_own_name(const struct group_entry *group)
{
        return group->thread_name && *group->thread_name &&
               !(group->key.program && text_starts_with(group->key.program, group->thread_name));
}

static struct group label_task(struct profile *profile, const struct group_entry *group,
                               bool several_hosts)
{
        const struct group_key *key = &group->key;
        AUTO_VEC text_buffer label = {0};
        AUTO_VEC text_buffer selector = {0};

        text_printf(&label, "%s (%" PRId64 ")", key->program ?: "process", key->number);
        if (profile->split == SPLIT_THREAD) {
                text_printf(&label, " thread %" PRIu64, key->thread);
                text_printf(&selector, "thread=%" PRId64 ".%" PRIu64, key->number, key->thread);
        } else {
                text_printf(&selector, "process=%" PRId64, key->number);
        }
        if (has_own_name(group))
                text_printf(&label, " [%s]", group->thread_name);
        if (several_hosts) {
                text_printf(&label, " on %s", key->host);
                text_printf(&selector, "@%s", key->host);
        }
        return (struct group){names_intern(&profile->names, text_string(&label)),
                              names_intern(&profile->names, text_string(&selector))};
}

static struct group label_group(struct profile *profile, const struct group_entry *group,
                                bool several_hosts)
{
        struct names *names = &profile->names;
        int64_t number = group->key.number;

        switch (profile->split) {
        case SPLIT_THREAD:
        case SPLIT_PROCESS:
                return label_task(profile, group, several_hosts);
        case SPLIT_RANK:
                if (number < 0)
                        return (struct group){names_intern(names, "no rank")};
                return (struct group){names_printf(names, "rank %" PRId64, number),
                                      names_printf(names, "rank=%" PRId64, number)};
        case SPLIT_HOST:
                return (struct group){group->key.host,
                                      names_printf(names, "host=%s", group->key.host)};
        case SPLIT_RUN:
                return (struct group){names_printf(names, "run %" PRId64, number + 1)};
        case SPLIT_DOCUMENT:
                return (struct group){profile->documents.items[number].source};
        default:
                return (struct group){names_intern(names, "all")};
        }
}

void groups_label(struct merge *merge, const struct group_entry *groups, size_t count)
{
        bool several_hosts = false;

        vec_each(document, &merge->profile->documents)
                several_hosts |= document->host != merge->profile->documents.items[0].host;
        for (size_t i = 0; i < count; i++)
                *vec_push(&merge->profile->groups) =
                        label_group(merge->profile, &groups[i], several_hosts);
}
