/* Reading the code around return addresses. */
#include "psrun/unwind/call_site.h"

#include "psrun/unwind/rules.h"

struct call_seen call_site_read(const struct process *process, uint64_t return_address)
{
        const struct range *mapping = ranges_find(&process->mappings, return_address - 1);
        struct image *image = mapping ? mapping->owner : NULL;
        struct elf_address site;
        struct elf_address target;

        if (mapping && (!image || image->kind == IMAGE_LOST_FILE))
                return (struct call_seen){CALL_INDIRECT};
        if (!mapping || !elf_layout_locate(&image->file.layout, mapping->start, mapping->offset,
                                           return_address - 1, &site))
                return (struct call_seen){CALL_NONE};

        enum call_form form =
                rules_call_before(image, (struct elf_address){site.value + 1}, &target);

        if (form == CALL_DIRECT && rules_is_stub(image, target))
                form = CALL_INDIRECT;
        return (struct call_seen){form, {image, site.value}, {image, target.value}};
}

static bool find_rules(const struct abi *abi, struct place place, struct rules_view *view)
{
        return place.image &&
               rules_find(place.image, abi, (struct elf_address){place.address}, view);
}

bool call_site_may_call_ruleless(const struct abi *abi, struct call_seen call)
{
        struct rules_view view;

        return call.form == CALL_INDIRECT ||
               (call.form == CALL_DIRECT && !find_rules(abi, call.target, &view));
}

bool call_site_ends_handler(const struct abi *abi, struct call_seen call)
{
        struct rules_view view;

        return find_rules(abi, call.site, &view) && view.frame.is_signal_frame;
}

/* Run-times also make up returns into the middle of a function, to preempt or to resume it. */
bool call_site_begins_fiber(const struct abi *abi, struct call_seen call)
{
        struct place start = {call.site.image, call.site.address + 1};
        struct rules_view view;

        if (call.form != CALL_NONE || !start.image || call_site_ends_handler(abi, call))
                return false;

        struct code_paths *paths = rules_code_paths(start.image, abi);

        if (find_rules(abi, start, &view))
                return rules_are_frameless(abi, &view) &&
                       (view.frame.row_start.value == start.address ||
                        code_paths_is_dead_end(paths, start.address));

        const struct recipe *recipe = code_paths_find(paths, start.address, WAY_RETURN);

        return recipe ? recipe_is_frameless(recipe, abi)
                      : code_paths_is_dead_end(paths, start.address);
}

bool call_site_on_stack(const struct process *process, const struct machine_frame *frame,
                        uint64_t start, uint64_t end, bool in_ruled_code)
{
        const struct user_context *context = frame->context;
        const struct abi *abi = frame->abi;
        struct rules_view view;
        uint64_t word;

        for (; start < end && frame_read_copy(abi, context->stack, context->stack_size,
                                              start - context->stack_address, &word);
             start += abi->word_bytes) {
                struct call_seen call = call_site_read(process, word & abi->code_mask);

                if (in_ruled_code ? call_site_may_call_ruleless(abi, call) &&
                                            find_rules(abi, call.site, &view)
                                  : call.form != CALL_NONE)
                        return true;
        }
        return false;
}
