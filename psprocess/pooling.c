/* psrun's own documents are pooled only where the report's tables come out the same. A pack has no
 * choice, so a report from one says what it lacks. */
#include "psprocess/pooling.h"

#include <sys/param.h>

#include "psprocess/transform/transform.h"
#include "psprocess/view/attribution.h"
#include "psprocess/view/call_sites.h"
#include "psprocess/view/summaries.h"
#include "psprof/ranks.h"

/* A spread is over documents, so it is over ranks only if each has one. */
static bool has_one_document_a_rank(const struct profile *profile)
{
        GUARD(table_deinit) struct table ranks = table_of_keys(int32_t);

        vec_each(document, &profile->documents)
                if (document->rank >= 0)
                        table_insert(&ranks, &document->rank, NULL);
        return ranks.count == profile->documents.count;
}

static bool compares_sizes(const struct request *request)
{
        return request->arguments[view_index(&scaling_view)];
}

static bool needs_every_rank_whole(const struct report *report)
{
        const struct request *request = report->request;
        bool lists_stacks_by_group =
                request->has_split && (request->is_built[view_index(&group_stacks_view)] ||
                                       request->is_built[view_index(&stack_list_view)]);

        return request->cuts_stacks || request->has_range || request_hides_frames(request) ||
               lists_stacks_by_group ||
               (OWNER_LABELS & ~LABEL_BIT(LABEL_RANK) & LABEL_BIT(request->split)) ||
               (!compares_sizes(request) && !has_one_document_a_rank(report->profile));
}

/* A part is thinned as its whole job will be, or the parts together would be as large as the job.
 */
static size_t documents_of_largest_job(const struct profile *profile)
{
        size_t most = profile->documents.count;

        vec_each(run, &profile->runs) {
                AUTO_VEC rank_set sampled = {0};
                size_t size = (size_t)run->rank_count;

                if (run->sampled_ranks && ranks_parse(run->sampled_ranks, &sampled, ERROR_IGNORED))
                        size = MIN(size, (size_t)ranks_count(&sampled));
                most = MAX(most, size);
        }
        return most;
}

static bool pool(struct report *report, const struct activity_rules *rules, size_t job_documents,
                 struct error *err)
{
        struct profile *profile = report->profile;
        AUTO_VEC index_vec functions = {0};

        summaries_assign_row_ids(report);
        owners_find(report);
        vec_each(stack, &profile->stacks)
                *vec_push(&functions) = report->row_ids[SUMMARY_FUNCTION][stack->location];

        AUTO_FREE uint32_t *call_sites = call_sites_identify(report);

        return spool_pool(profile, rules, (struct spread_rows){functions.items, call_sites},
                          job_documents, err);
}

static bool empty_spool(struct report *report, const struct read_options *reading,
                        const struct activity_rules *rules, struct error *err)
{
        struct profile *profile = report->profile;
        bool for_pack = report->request->packs || profile->pool.is_packed;
        size_t documents = for_pack ? documents_of_largest_job(profile) : profile->documents.count;

        if (profile->pool.is_packed ||
            (documents > POOL_FROM_DOCUMENTS && (for_pack || !needs_every_rank_whole(report))))
                return pool(report, rules, documents, err);
        return spool_restore(profile,
                             reading->times == TIMES_ALL ? SIZE_MAX : read_timed_samples(documents),
                             err);
}

static void diagnose_pool(struct report *report)
{
        struct profile *profile = report->profile;
        const struct pool *pool = &profile->pool;
        AUTO_VEC rank_set whole = {0};
        AUTO_VEC text_buffer list = {0};

        vec_each(document, &profile->documents)
                if (!document->is_pooled && document->rank >= 0)
                        ranks_add(&whole, document->rank, document->rank);
        ranks_tidy(&whole);
        if (whole.count) {
                text_printf(&list, " (ranks ");
                ranks_print_all(&whole, &list);
                text_printf(&list, ")");
        }
        diagnose(profile, DIAG_POOLED, profile->documents.count - pool->document_count,
                 text_string(&list), pool->document_count);
        if (!(report->request->needs & NEEDS_TEAMS))
                return;
        if (pool->is_cut)
                diagnose(profile, DIAG_POOL_CUT);
        else if (!compares_sizes(report->request) &&
                 (pool->lacks_spreads ||
                  (report->request->has_split && report->request->split != LABEL_RANK)))
                diagnose(profile, DIAG_POOL_LACKS_SPREADS);
}

static void diagnose_packs(struct report *report)
{
        struct profile *profile = report->profile;
        bool used_bfd = profile->packed.flags & PACKED_WITH_BFD_LINES;

        if (profile->pool.is_packed || (report->request->packs && profile->pool.document_count))
                diagnose_pool(report);
        if (profile->packed.flags & PACKED_WITH_SKID)
                diagnose(profile, DIAG_PACKED_WITH_SKID);
        if (profile->packed.places.count && used_bfd != report->request->symbols.bfd_lines)
                diagnose(profile, DIAG_LINES_AS_PACKED, used_bfd ? "BFD" : "libdw");
}

bool pooling_settle(struct report *report, const struct read_options *reading,
                    const struct activity_rules *rules, struct error *err)
{
        const struct request *request = report->request;
        struct pool *pool = &report->profile->pool;

        if (read_spools(reading) && !empty_spool(report, reading, rules, err))
                return false;
        if (pool->document_count) {
                pool->is_cut = request->cuts_stacks || request->has_range ||
                               (pool->is_packed && request->activity_rules.count);
                pool->lacks_spreads = request_hides_frames(request) ||
                                      (pool->is_packed && request->innermost) ||
                                      !has_one_document_a_rank(report->profile);
        }
        if (pool->is_cut || pool->lacks_spreads)
                table_deinit(&pool->spreads.table);
        diagnose_packs(report);
        return true;
}
