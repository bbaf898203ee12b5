/* The table of views. */
#include "psprocess/view/view.h"

extern const struct view summaries_view, parallel_view, states_view, wait_summaries_view,
        source_view, disassembly_view, unknown_view, counts_view, sections_view, diagnostics_view,
        call_changes_view;

/* --help lists the flags in this order too. diagnostics_view follows all that add to the profile's
 * diagnostics, but the comparison. */
const struct view *const views[] = {
        &summaries_view,     &parallel_view,
        &activity_view,      &scaling_view,
        &timed_samples_view, &phases_view,
        &timeline_view,      &timed_stacks_view,
        &states_view,        &wait_summaries_view,
        &waits_view,         &groups_view,
        &inverted_view,      &tree_view,
        &callers_view,       &source_view,
        &disassembly_view,   &stalls_view,
        &unknown_view,       &counts_view,
        &whole_tree_view,    &group_stacks_view,
        &balance_view,       &hot_code_view,
        &loops_view,         &packed_code_view,
        &sections_view,      &diagnostics_view,
        &comparison_view,    &call_changes_view,
        &frame_changes_view, &findings_view,
        &overview_view,      &numbers_view,
        &mapped_lines_view,  &stack_list_view,
        &call_graph_view,    NULL,
};

_Static_assert(ARRAY_COUNT(views) <= VIEWS_MAX, "a request has room for every view");

size_t view_index(const struct view *view)
{
        size_t index = 0;

        while (views[index] != view)
                index++;
        return index;
}
