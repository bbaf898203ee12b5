/* --stalls: where each block's cycles went, by the costs in stall-costs.txt. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "psprocess/view/listings.h"
#include "psprof/file.h"
#include "psprof/number.h"
#include "psprof/sampled_event.h"

#define COSTS_BYTES_MAX (1 << 20)

struct costs {
        struct profile *profile;
        double issue_width;
        uint32_t cycles; /* events */
        uint32_t instructions;
        VEC(struct miss_kind) kinds;
        VEC(uint32_t) runs; /* of each event */
};

static void costs_deinit(struct costs *costs)
{
        vec_deinit(&costs->kinds);
        vec_deinit(&costs->runs);
}

/* kind is a vendor or an architecture. */
static bool all_machines_are(const struct profile *profile, const char *kind)
{
        vec_each(machine, &profile->machines)
                if (strcasecmp(machine->vendor, kind) != 0 &&
                    strcasecmp(machine->architecture, kind) != 0)
                        return false;
        return true;
}

/* Each name is EVENT, or EVENT@KIND where its meaning depends on the CPU. */
static uint32_t first_sampled(const struct profile *profile, char *names)
{
        for (char *maker; (maker = strsep(&names, " \t"));) {
                const char *name = strsep(&maker, "@");

                if (maker && !all_machines_are(profile, maker))
                        continue;
                for (uint32_t i = 0; i < profile->events.count; i++) {
                        if (strcasecmp(profile->events.items[i].name, name) == 0)
                                return i;
                }
        }
        return NO_INDEX;
}

static bool read_miss(struct costs *costs, char **columns, struct error *err)
{
        struct miss_kind kind = {names_intern(&costs->profile->names, columns[2]),
                                 first_sampled(costs->profile, columns[3])};

        if (!number_parse_real(columns[1], &kind.cost_cycles, err))
                return false;
        if (kind.event != NO_INDEX)
                *vec_push(&costs->kinds) = kind;
        return true;
}

static bool read_line(struct costs *costs, char *line, struct error *err)
{
        AUTO_VEC VEC(char *) columns = {0};

        while (line)
                *vec_push(&columns) = text_trim(strsep(&line, "|"));
        const char *key = columns.items[0];

        if (columns.count == 2 && strcmp(key, "width") == 0)
                return number_parse_real(columns.items[1], &costs->issue_width, err);
        if (columns.count == 4 && strcmp(key, "miss") == 0)
                return read_miss(costs, columns.items, err);
        if (columns.count == 2 && strcmp(key, "cycles") == 0)
                costs->cycles = first_sampled(costs->profile, columns.items[1]);
        else if (columns.count == 2 && strcmp(key, "instructions") == 0)
                costs->instructions = first_sampled(costs->profile, columns.items[1]);
        else
                return error_set(err, "expected 'width | N', 'cycles | EVENTS', "
                                      "'instructions | EVENTS' or 'miss | N | COLUMN | EVENTS'");
        return true;
}

static bool read_costs(struct costs *costs, const char *path, struct error *err)
{
        AUTO_VEC text_buffer contents = {0};
        unsigned number = 1;

        if (!file_read(path, COSTS_BYTES_MAX, &contents, err))
                return error_wrap(err, "reading the stall costs");
        text_string(&contents);
        for (char *rest = contents.items; rest; number++) {
                char *line = strsep(&rest, "\n");

                if (!rest && line + strlen(line) < contents.items + contents.count)
                        return error_set(err,
                                         "reading %s: line %u: it has a NUL byte; save the file as "
                                         "UTF-8 text",
                                         path, number);
                line = text_trim(strsep(&line, "#"));
                if (*line && !read_line(costs, line, err))
                        return error_wrap(err, "reading %s: line %u", path, number);
        }
        return costs->issue_width > 0 ||
               error_set(err, "reading %s: it needs a line 'width | N', with N above 0", path);
}

static double amount_a_run(const struct costs *costs, const struct weight *weights, uint32_t event)
{
        return (double)weights[event].amount / costs->runs.items[event];
}

static struct cycle_account account_for(const struct costs *costs, const struct weight *weights)
{
        struct cycle_account account = {
                .cycles = amount_a_run(costs, weights, costs->cycles),
                .instructions = amount_a_run(costs, weights, costs->instructions),
                .misses = alloc_zeroed(costs->kinds.count, sizeof(double)),
        };

        account.executing = account.instructions / costs->issue_width;
        account.unexplained = account.cycles - account.executing;
        for (size_t i = 0; i < costs->kinds.count; i++) {
                const struct miss_kind *kind = &costs->kinds.items[i];

                account.misses[i] = amount_a_run(costs, weights, kind->event) * kind->cost_cycles;
                account.unexplained -= account.misses[i];
        }
        return account;
}

static bool build(struct report *report, const char *name, struct error *err)
{
        AUTO_FREE char *stock = file_installed_path("share/psprof/stall-costs.txt");
        GUARD(costs_deinit) struct costs costs = {report->profile, 0, NO_INDEX, NO_INDEX};

        (void)name;
        if (!listings_prepare(report, err) ||
            !read_costs(&costs, report->request->stall_costs ?: stock, err))
                return false;
        if (costs.cycles == NO_INDEX || costs.instructions == NO_INDEX)
                return error_set(err, "--stalls needs samples of both cycles and instructions; "
                                      "take them with psrun -e cycles,instructions, adding the "
                                      "kinds of miss that you suspect");
        for (uint32_t i = 0; i < report->profile->events.count; i++)
                *vec_push(&costs.runs) = events_count_runs(report->profile, i);
        vec_each(listing, &report->listings) {
                struct stalls *stalls = listing->stalls = alloc_zeroed(1, sizeof(*stalls));

                stalls->issue_width = costs.issue_width;
                vec_each(kind, &costs.kinds)
                        *vec_push(&stalls->kinds) = *kind;
                stalls->whole = account_for(&costs, listing->weights);
                vec_each(block, &listing->blocks)
                        *vec_push(&stalls->blocks) = account_for(&costs, block->weights);
        }
        return true;
}

const struct view stalls_view = {
        .flag = {.name = "stalls",
                 .value = "FUNC",
                 .set = cli_add_string,
                 .help = "where its cycles went"},
        .shows = SHOWS_STALLS,
        .needs = NEEDS_INLINE_CHAINS,
        .build = build,
};
