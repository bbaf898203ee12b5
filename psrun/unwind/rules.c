/* Unwinding rules from .eh_frame and .debug_frame, and for the code that has neither. */
#include "psrun/unwind/rules.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>

#include "psprof/go_table.h"
#include "psprof/table.h"
#include "psprof/text.h"
#include "psrun/unwind/image_code.h"

/* The dynamic loader's first instructions have no rules. */
#define ENTRY_CODE_BYTES 128
#define RECENT_COUNT 4096

struct section_span {
        uint64_t start;
        uint64_t size;
};

struct call_site {
        struct elf_address return_address;
        struct elf_address target;
        enum call_form form;
};

struct image_rules {
        Elf *elf;
        Dwarf_CFI *eh_frame;
        bool has_debug_frame; /* and it is yet to be read */
        Elf *debug_elf;
        Dwarf *dwarf;
        uint64_t entry;
        struct go_table go;
        bool has_go_table; /* and no .debug_frame */
        VEC(struct section_span) stubs;
        struct section_span left_out;
        struct image_code *code; /* made when first needed */
        struct table frames;     /* of struct frame_rules */
        struct table calls;      /* of struct call_site */
        uint32_t
                recent[RECENT_COUNT]; /* guesses at an index into frames, by the low address bits */
        VEC(struct rule) rules;
        VEC(struct dwarf_operation) operations;
};

static void read_sections(struct image_rules *set)
{
        GElf_Shdr header;
        size_t names;

        if (elf_getshdrstrndx(set->elf, &names) != 0)
                return;
        for (Elf_Scn *section = NULL;
             (section = elf_nextscn(set->elf, section)) && gelf_getshdr(section, &header);) {
                const char *name = elf_strptr(set->elf, names, header.sh_name) ?: "";

                if (text_starts_with(name, ".plt") || strcmp(name, ".iplt") == 0)
                        *vec_push(&set->stubs) =
                                (struct section_span){header.sh_addr, header.sh_size};
                if (strcmp(name, LEFT_OUT_SECTION) == 0)
                        set->left_out = (struct section_span){header.sh_addr, header.sh_size};
                set->has_debug_frame |= text_ends_with(name, "debug_frame");
        }
}

static void rules_destroy(struct image_rules *set)
{
        dwarf_cfi_end(set->eh_frame);
        dwarf_end(set->dwarf);
        elf_end(set->debug_elf);
        elf_end(set->elf);
        image_code_destroy(set->code);
        vec_deinit(&set->stubs);
        table_deinit(&set->frames);
        table_deinit(&set->calls);
        vec_deinit(&set->rules);
        vec_deinit(&set->operations);
        free(set);
}

static struct image_rules *rules_of(struct image *image)
{
        if (image->unwinding)
                return image->unwinding;

        struct image_rules *set = alloc_zeroed(1, sizeof(*set));
        GElf_Ehdr header;

        image->unwinding = set;
        image->destroy_unwinding = rules_destroy;
        set->frames = table_empty(sizeof(struct elf_address), sizeof(struct frame_rules));
        set->calls = table_empty(sizeof(struct elf_address), sizeof(struct call_site));
        if (image->kind == IMAGE_ANONYMOUS)
                return set;
        set->elf = elf_file_open(image_descriptor(image), ELF_C_READ);
        if (!gelf_getehdr(set->elf, &header))
                return set;
        set->entry = header.e_entry;
        read_sections(set);
        set->has_go_table = !set->has_debug_frame && go_table_init_from(&set->go, set->elf);
        set->eh_frame = dwarf_getcfi_elf(set->elf);
        elf_cntl(set->elf, ELF_C_FDDONE);
        return set;
}

/* libdw reads all the debug sections for .debug_frame, so that waits until .eh_frame has failed. */
static Dwarf_Frame *find_row(struct image *image, struct image_rules *set, uint64_t address)
{
        Dwarf_Frame *row;

        if (dwarf_cfi_addrframe(set->eh_frame, address, &row) == 0)
                return row;
        if (set->has_debug_frame) {
                set->has_debug_frame = false;
                set->debug_elf = elf_file_open(image_descriptor(image), ELF_C_READ);
                if (set->debug_elf)
                        set->dwarf = dwarf_begin_elf(set->debug_elf, DWARF_C_READ, NULL);
                elf_cntl(set->debug_elf, ELF_C_FDDONE);
        }
        return dwarf_cfi_addrframe(dwarf_getcfi(set->dwarf), address, &row) == 0 ? row : NULL;
}

static bool fits_offset(uint64_t number)
{
        return (int64_t)number == (int32_t)number;
}

/* libdw gives every rule as an expression. The common ones get a shorter form. */
static struct rule convert(struct image_rules *set, const Dwarf_Op *ops, size_t count,
                           bool is_value)
{
        if (ops[count - 1].atom == DW_OP_stack_value) {
                is_value = true;
                count--;
        }
        if (count == 1 && ops[0].atom == DW_OP_regx && ops[0].number < REGISTER_COUNT)
                return (struct rule){RULE_REGISTER, .source = (uint8_t)ops[0].number};
        if (is_value && count == 1 && ops[0].atom == DW_OP_bregx &&
            ops[0].number < REGISTER_COUNT && fits_offset(ops[0].number2))
                return (struct rule){RULE_REGISTER, .source = (uint8_t)ops[0].number,
                                     .offset = (int32_t)ops[0].number2};
        if (is_value && count == 1 && ops[0].atom == DW_OP_call_frame_cfa)
                return (struct rule){RULE_CFA};
        if (!is_value && count == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
            ops[1].atom == DW_OP_plus_uconst && fits_offset(ops[1].number))
                return (struct rule){RULE_SAVED, .offset = (int32_t)ops[1].number};

        struct rule rule = {is_value ? RULE_VALUE_EXPRESSION : RULE_SAVED_EXPRESSION,
                            .operation_count = count <= UINT8_MAX ? (uint8_t)count : 0,
                            .offset = (int32_t)set->operations.count};

        for (size_t i = 0; i < rule.operation_count; i++)
                *vec_push(&set->operations) = (struct dwarf_operation){
                        ops[i].atom, (uint32_t)ops[i].offset, {ops[i].number, ops[i].number2}};
        return rule;
}

static struct rule register_rule(struct image_rules *set, Dwarf_Frame *row, int number)
{
        Dwarf_Op room[3];
        Dwarf_Op *ops;
        size_t count;

        if (dwarf_frame_register(row, number, room, &ops, &count) != 0 || (count == 0 && ops))
                return (struct rule){RULE_UNDEFINED};
        if (count == 0)
                return (struct rule){RULE_REGISTER, .source = (uint8_t)number};
        return convert(set, ops, count, false);
}

static void add_rule(struct image_rules *set, struct frame_rules *frame, unsigned target,
                     struct rule rule)
{
        rule.target = (uint8_t)target;
        *vec_push(&set->rules) = rule;
        frame->count++;
}

static bool translate_row(struct image_rules *set, Dwarf_Frame *row, struct frame_rules *frame)
{
        int column = dwarf_frame_info(row, &frame->row_start.value, NULL, &frame->is_signal_frame);
        Dwarf_Op *ops;
        size_t count;

        if (column < 0 || column >= REGISTER_COUNT || dwarf_frame_cfa(row, &ops, &count) != 0 ||
            count == 0)
                return false;
        frame->cfa = convert(set, ops, count, true);
        frame->return_address = register_rule(set, row, column);
        /* libdw's idea of the registers that keep their values is wrong for some processors. */
        for (int number = 0; number < REGISTER_COUNT; number++) {
                struct rule rule = register_rule(set, row, number);

                if (number != column && rule.kind != RULE_UNDEFINED &&
                    !(rule.kind == RULE_REGISTER && rule.source == number))
                        add_rule(set, frame, (unsigned)number, rule);
        }
        return true;
}

/* The kernel's return from a signal handler, where it comes without rules. address is the last
 * byte before it, or one of its instructions. */
static bool make_signal_rules(struct image *image, struct image_rules *set, const struct abi *abi,
                              struct frame_rules *frame)
{
        uint64_t start = (frame->address.value + 1) & ~UINT64_C(3);
        uint32_t code[3];

        if (abi->signal_registers_offset == 0 || image->kind != IMAGE_VDSO ||
            !elf_layout_read_bytes(&image->file.layout, image_descriptor(image),
                                   (struct elf_address){start - sizeof(*code)}, code,
                                   sizeof(code)) ||
            (memcmp(code, abi->signal_return, sizeof(abi->signal_return)) != 0 &&
             memcmp(code + 1, abi->signal_return, sizeof(abi->signal_return)) != 0))
                return false;
        frame->is_signal_frame = true;
        frame->cfa = (struct rule){RULE_REGISTER, .source = (uint8_t)abi->stack_pointer,
                                   .offset = (int32_t)abi->signal_registers_offset};
        for (unsigned number = 0; number < REGISTER_COUNT; number++)
                add_rule(set, frame, number, (struct rule){RULE_SAVED, .offset = 8 * number});
        frame->return_address = (struct rule){RULE_SAVED, .offset = 8 * REGISTER_COUNT};
        return true;
}

/* A stub only jumps, so all is as the call left it. */
static void make_stub_rules(const struct abi *abi, struct frame_rules *frame)
{
        int32_t pushed = abi->has_link_register ? 0 : (int32_t)abi->word_bytes;

        frame->cfa = (struct rule){RULE_REGISTER, .source = (uint8_t)abi->stack_pointer,
                                   .offset = pushed};
        frame->return_address =
                pushed ? (struct rule){RULE_SAVED, .offset = -pushed}
                       : (struct rule){RULE_REGISTER, .source = (uint8_t)abi->return_address};
}

/* A stripped Go program still has each frame's size. Where calls push nothing, the frame begins
 * with the saved link register. */
static bool make_go_rules(const struct image_rules *set, const struct abi *abi,
                          struct frame_rules *frame)
{
        struct go_place place;

        if (!set->has_go_table || !go_table_find(&set->go, frame->address.value, &place))
                return false;
        if (place.is_outermost || place.frame_bytes < 0)
                return place.is_outermost;
        make_stub_rules(abi, frame);
        frame->cfa.offset += place.frame_bytes;
        if (abi->has_link_register && place.frame_bytes > 0)
                frame->return_address = (struct rule){RULE_SAVED, .offset = -place.frame_bytes};
        return true;
}

/* Older linkers give a library's first function as its entry, and that one returns. */
static bool has_bare_entry(struct image *image, struct image_rules *set, const struct abi *abi)
{
        AUTO_FREE Dwarf_Frame *row = find_row(image, set, set->entry);

        return !row && !code_paths_find(rules_code_paths(image, abi), set->entry, WAY_RETURN);
}

static bool work_out(struct image *image, struct image_rules *set, const struct abi *abi,
                     struct frame_rules *frame)
{
        frame->first = (uint32_t)set->rules.count;
        frame->row_start = frame->address;
        if (make_signal_rules(image, set, abi, frame))
                return true;

        AUTO_FREE Dwarf_Frame *row = find_row(image, set, frame->address.value);

        if (row)
                return translate_row(set, row, frame);
        if (make_go_rules(set, abi, frame))
                return true;
        if (rules_is_stub(image, frame->address)) {
                make_stub_rules(abi, frame);
                return true;
        }
        return set->entry != 0 && frame->address.value - set->entry < ENTRY_CODE_BYTES &&
               has_bare_entry(image, set, abi);
}

/* Of a file or the vDSO. */
static struct frame_rules *find_frame(struct image *image, const struct abi *abi,
                                      struct elf_address address)
{
        struct image_rules *set = rules_of(image);
        uint32_t *recent = &set->recent[address.value % RECENT_COUNT];
        struct frame_rules *frame = set->frames.count ? table_at(&set->frames, *recent) : NULL;

        if (!frame || frame->address.value != address.value) {
                bool added;

                frame = table_insert(&set->frames, &address, &added);
                if (added)
                        frame->found = work_out(image, set, abi, frame);
                *recent = table_index_of(&set->frames, frame);
        }
        return frame;
}

bool rules_find(struct image *image, const struct abi *abi, struct elf_address address,
                struct rules_view *view)
{
        if (image->kind != IMAGE_FILE && image->kind != IMAGE_VDSO)
                return false;

        const struct frame_rules *frame = find_frame(image, abi, address);
        const struct image_rules *set = image->unwinding;

        *view = (struct rules_view){*frame, set->rules.items, set->operations.items};
        return frame->found;
}

/* Most addresses are only ever sampled, so the instructions are read when a return leads here. */
bool rules_allow_return(struct image *image, const struct abi *abi, struct elf_address address)
{
        struct frame_rules *frame = find_frame(image, abi, address);
        struct elf_address target;

        if (!frame->is_call_known)
                frame->ends_call = rules_call_before(image, (struct elf_address){address.value + 1},
                                                     &target) != CALL_NONE;
        frame->is_call_known = true;
        return frame->ends_call || frame->is_signal_frame;
}

bool rules_are_frameless(const struct abi *abi, const struct rules_view *view)
{
        const struct rule *cfa = &view->frame.cfa;

        return view->frame.return_address.kind == RULE_UNDEFINED ||
               (cfa->kind == RULE_REGISTER && cfa->source == abi->stack_pointer &&
                cfa->offset == (abi->has_link_register ? 0 : (int32_t)abi->word_bytes));
}

bool rules_is_left_out(struct image *image, struct elf_address address)
{
        const struct image_rules *set = image->kind == IMAGE_FILE ? rules_of(image) : NULL;

        return set && address.value - set->left_out.start < set->left_out.size;
}

struct code_paths *rules_code_paths(struct image *image, const struct abi *abi)
{
        if (image->kind != IMAGE_FILE && image->kind != IMAGE_VDSO &&
            image->kind != IMAGE_ANONYMOUS)
                return NULL;

        struct image_rules *set = rules_of(image);

        set->code = set->code ?: image_code_create(image, abi);
        return set->code->paths;
}

bool rules_is_stub(struct image *image, struct elf_address address)
{
        const struct image_rules *set = rules_of(image);

        vec_each(stubs, &set->stubs) {
                if (address.value - stubs->start < stubs->size)
                        return true;
        }
        return false;
}

enum call_form rules_call_before(struct image *image, struct elf_address return_address,
                                 struct elf_address *target)
{
        bool added;
        struct call_site *site = table_insert(&rules_of(image)->calls, &return_address, &added);
        unsigned char code[ARCH_CALL_BYTES];

        if (added &&
            elf_layout_read_bytes(&image->file.layout, image_descriptor(image),
                                  (struct elf_address){return_address.value - sizeof(code)}, code,
                                  sizeof(code)))
                site->form = arch_call_before(code, return_address.value, &site->target.value);
        *target = site->target;
        return site->form;
}
