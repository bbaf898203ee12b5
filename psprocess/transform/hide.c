/* Taking frames out of the stacks.
 *
 * Every node keeps its index, so samples and contexts stay valid. A node with no frame left becomes
 * a twin of its nearest caller that has one, and its callees move up to that caller. */
#include "psprocess/transform/transform.h"

/* Of the first event. */
struct hiding_effect {
        struct weight moved;
        struct weight stranded; /* no frame of their stacks is left */
};

enum leaf_fate { LEAF_STAYS, LEAF_MOVES, LEAF_STRANDED };

/* Drops the location's hidden frames, unless that is all of them. */
static enum leaf_fate drop_frames(struct profile *profile, struct location *location,
                                  const bool *hidden)
{
        struct frame *frames = &profile->frames.items[location->first_frame];
        uint32_t kept = 0;

        if (location->cut)
                return LEAF_STAYS;
        hidden += location->first_frame;
        for (uint32_t i = 0; i < location->frame_count; i++)
                if (!hidden[i])
                        frames[kept++] = frames[i];
        if (!kept)
                return LEAF_STRANDED;
        location->frame_count = kept;
        return hidden[0] ? LEAF_MOVES : LEAF_STAYS;
}

/* hidden has a flag for each of the profile's frames. A stranded sample keeps its place, or with
 * to_owner takes that of its context's owner. */
static struct hiding_effect hide_frames(struct profile *profile, const bool *hidden, bool to_owner)
{
        struct stack *stacks = profile->stacks.items;
        AUTO_FREE uint32_t *anchors = alloc_zeroed(profile->stacks.count, sizeof(*anchors));
        AUTO_FREE uint8_t *fates = alloc_zeroed(profile->stacks.count, sizeof(*fates));
        AUTO_VEC VEC(uint8_t) location_fates = {0};
        struct hiding_effect effect = {0};

        vec_each(location, &profile->locations)
                *vec_push(&location_fates) = drop_frames(profile, location, hidden);
        table_drop_index(&profile->stacks.table);
        for (uint32_t stack = 0; location_fates.items && stack < profile->stacks.count; stack++) {
                uint32_t parent = stacks[stack].parent;
                uint32_t anchor = parent == NO_INDEX ? NO_INDEX : anchors[parent];
                uint32_t owner = to_owner ? profile->contexts.items[stack].owner : NO_INDEX;

                fates[stack] = location_fates.items[stacks[stack].location];
                anchors[stack] = fates[stack] == LEAF_STRANDED ? anchor : stack;
                stacks[stack].parent = anchor;
                if (fates[stack] != LEAF_STRANDED)
                        continue;
                if (anchor != NO_INDEX && !stack_location(profile, anchor)->cut) {
                        stacks[stack] = stacks[anchor];
                        fates[stack] = LEAF_MOVES;
                } else if (owner != NO_INDEX) {
                        stacks[stack].location = stacks[owner].location;
                }
        }
        vec_each(sample, &profile->samples)
                if (sample->event == 0 && fates[sample->stack] != LEAF_STAYS)
                        weight_add(fates[sample->stack] == LEAF_MOVES ? &effect.moved
                                                                      : &effect.stranded,
                                   sample->weight);
        return effect;
}

static const char *part_of_all(struct profile *profile, struct weight part)
{
        return samples_describe_part(profile, part, profile->events.items[0].total);
}

void functions_hide(struct profile *profile, const bool *functions, const char *flags)
{
        AUTO_VEC VEC(bool) hidden = {0};

        vec_each(frame, &profile->frames)
                *vec_push(&hidden) = functions[frame->function];
        if (!hidden.items)
                return;

        struct hiding_effect effect = hide_frames(profile, hidden.items, false);

        diagnose(profile, DIAG_HIDDEN, flags, part_of_all(profile, effect.moved));
        if (effect.stranded.samples)
                diagnose(profile, DIAG_HIDDEN_ALONE, part_of_all(profile, effect.stranded),
                         profile->has_stacks ? "" : CLAUSE_RECORD_STACKS);
}

void own_code_keep(struct profile *profile)
{
        AUTO_VEC VEC(bool) hidden = {0};

        vec_each(frame, &profile->frames)
                *vec_push(&hidden) = !frame->is_own;
        if (!hidden.items)
                return;

        struct hiding_effect effect = hide_frames(profile, hidden.items, true);

        diagnose(profile, DIAG_NOT_OWN, part_of_all(profile, effect.moved));
        if (effect.stranded.samples)
                diagnose(profile, DIAG_NO_OWN_FRAME, part_of_all(profile, effect.stranded),
                         profile->has_stacks ? "" : CLAUSE_RECORD_STACKS);
}

void stacks_start_at_main(struct profile *profile)
{
        table_drop_index(&profile->stacks.table);
        for (uint32_t stack = 0; stack < profile->contexts.count; stack++)
                if (profile->contexts.items[stack].is_entry)
                        profile->stacks.items[stack].parent = NO_INDEX;
}
