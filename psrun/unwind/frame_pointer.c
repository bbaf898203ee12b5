/* Following and recovering frame pointers. */
#include "psrun/unwind/frame_pointer.h"

#include "psrun/unwind/rules.h"

#define ROWS_BACK_MAX 64

/* What made a frame. */
struct call_seen {
        enum call_form form;
        struct place target; /* of a direct call */
};

/* A call from code that has no file cannot be read, and counts as indirect. */
static struct call_seen call_before(const struct process *process, uint64_t return_address)
{
        const struct range *mapping = ranges_find(&process->mappings, return_address - 1);
        struct image *image = mapping ? mapping->owner : NULL;
        struct elf_address address;
        struct elf_address target;

        if (mapping && (!image || image->kind == IMAGE_LOST_FILE))
                return (struct call_seen){CALL_INDIRECT};
        if (!mapping || !elf_layout_locate(&image->file.layout, mapping->start, mapping->offset,
                                           return_address - 1, &address))
                return (struct call_seen){CALL_NONE};
        address.value++;

        enum call_form form = rules_call_before(image, address, &target);

        if (form == CALL_DIRECT && rules_is_stub(image, target))
                form = CALL_INDIRECT;
        return (struct call_seen){form, {image, target.value}};
}

/* In a function that sets no frame pointer, the register leads to the frame of one further out.
 * That shows when the call there is to code that has rules. */
static bool could_call_ruleless_code(const struct abi *abi, struct call_seen call)
{
        struct rules_view view;

        return call.form == CALL_INDIRECT ||
               (call.form == CALL_DIRECT &&
                !rules_find(call.target.image, abi, (struct elf_address){call.target.address},
                            &view));
}

bool frame_pointer_follow(const struct process *process, struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        uint64_t stack_pointer = 0;
        uint64_t pointer;
        uint64_t outer;
        uint64_t return_address;

        frame_get(frame, abi->stack_pointer, &stack_pointer);
        if (!frame_get(frame, abi->frame_pointer, &pointer) || pointer < stack_pointer ||
            pointer % abi->word_bytes != 0 || !frame_read(frame, pointer, &outer) ||
            !frame_read(frame, pointer + abi->word_bytes, &return_address) || outer == pointer)
                return false;
        return_address &= abi->code_mask;

        /* A runtime's stubs jump into its generated code, and make up return addresses. */
        if (process->anonymous
                    ? !ranges_find(&process->mappings, return_address - 1)
                    : !could_call_ruleless_code(abi, call_before(process, return_address)))
                return false;
        frame->known = 0;
        frame_set(frame, abi->frame_pointer, outer);
        /* With a link register, the pair need not be at the top of its frame. */
        if (!abi->has_link_register)
                frame_set(frame, abi->stack_pointer, pointer + 2 * abi->word_bytes);
        frame->pc = return_address;
        frame->interrupted = false;
        return true;
}

/* The row before the one in which the function has just pushed the frame pointer. */
static bool find_function_start(const struct abi *abi, struct place place,
                                struct elf_address *start)
{
        struct elf_address address = {place.address};
        struct rules_view view;
        bool has_pushed = false;

        for (int i = 0; i < ROWS_BACK_MAX && rules_find(place.image, abi, address, &view); i++) {
                const struct rule *cfa = &view.frame.cfa;

                *start = view.frame.row_start;
                if (has_pushed)
                        return true;
                has_pushed = cfa->kind == RULE_REGISTER && cfa->source == abi->stack_pointer &&
                             cfa->offset == 2 * (int32_t)abi->word_bytes;
                address.value = start->value - 1;
        }
        return false;
}

/* The prologue says where the frame pointer is, unless the function has since taken more of the
 * stack. Further up, only a call to this very function is proof enough. */
bool frame_pointer_recover(const struct process *process, struct place place,
                           struct machine_frame *frame)
{
        const struct abi *abi = frame->abi;
        unsigned char code[ARCH_PROLOGUE_BYTES];
        struct elf_address start;
        uint64_t pointer;
        uint64_t frame_bytes = 0;
        uint64_t return_address;

        if (abi->has_link_register || !frame_get(frame, abi->stack_pointer, &pointer) ||
            !find_function_start(abi, place, &start))
                return false;

        bool is_expected =
                elf_layout_read_bytes(&place.image->file.layout, image_descriptor(place.image),
                                      start, code, sizeof(code)) &&
                arch_frame_bytes(code, &frame_bytes);

        for (pointer += frame_bytes; frame_read(frame, pointer + abi->word_bytes, &return_address);
             pointer += abi->word_bytes, is_expected = false) {
                struct call_seen call = call_before(process, return_address);

                if ((is_expected && call.form == CALL_INDIRECT) ||
                    (call.form == CALL_DIRECT && call.target.image == place.image &&
                     call.target.address == start.value)) {
                        frame_set(frame, abi->frame_pointer, pointer);
                        return true;
                }
        }
        frame->left_copy = false;
        return false;
}
