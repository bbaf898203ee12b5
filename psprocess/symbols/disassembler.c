/* libopcodes prints an instruction piece by piece, and asks us to print the addresses in it. */
#include "psprocess/symbols/disassembler.h"

#include <ctype.h>
#include <dis-asm.h>
#include <inttypes.h>
#include <string.h>

#include "psprocess/symbols/arch.h"
#include "psprocess/symbols/demangle.h"
#include "psprof/text.h"

#define MNEMONIC_WIDTH 7

struct instruction_printer {
        struct module_files *files;
        const struct function *function;
        /* Of the current instruction: */
        text_buffer text; /* without the address */
        bool has_address;
        uint64_t address;
        size_t address_position;
};

PRINTF_LIKE(2) static int print_piece(void *stream, const char *format, ...)
{
        struct instruction_printer *printer = stream;

        text_printf_rest(&printer->text, format);
        return 0;
}

#ifdef HAVE_STYLED_DISASSEMBLER
PRINTF_LIKE(3)
static int print_styled_piece(void *stream, enum disassembler_style style, const char *format, ...)
{
        struct instruction_printer *printer = stream;

        (void)style;
        text_printf_rest(&printer->text, format);
        return 0;
}
#endif

static void note_address(bfd_vma address, struct disassemble_info *info)
{
        struct instruction_printer *printer = info->stream;

        printer->has_address = true;
        printer->address = address;
        printer->address_position = printer->text.count;
}

/* Appends "name+0x10", or the bare address. Gives the part that a rebuild leaves alone. */
static const char *append_address(const struct instruction_printer *printer, text_buffer *text)
{
        struct module_files *files = printer->files;
        const struct function *function = printer->function;
        uint64_t address = printer->address;
        const char *symbol = extents_slot_target(files->extents, address);
        const char *name = "";
        struct extent extent = {address};

        if (address - function->start < function->size) {
                extent.start = function->start;
                text_printf(text, "%s", function->name);
        } else if (symbol) {
                name = demangle_symbol(&files->names, symbol);
                text_printf(text, "%s@got", name);
        } else if (!extents_find(files->extents, address, &extent)) {
                extent.start = address;
                text_printf(text, "0x%" PRIx64, address);
        } else if (extent.symbol) {
                name = demangle_symbol(&files->names, extent.symbol);
                text_printf(text, "%s", name);
        } else {
                text_printf(text, "%s+0x%" PRIx64, text_base_name(files->search.module->path),
                            extent.start);
        }
        if (address != extent.start)
                text_printf(text, "+0x%" PRIx64, address - extent.start);
        return name;
}

/* Some CPUs' text has tabs. */
static void append_spaced(text_buffer *text, const char *bytes, size_t size)
{
        for (size_t i = 0; i < size; i++) {
                text_append(text, bytes[i] == '\t' ? " " : &bytes[i], 1);
                while (bytes[i] == '\t' && text->count < MNEMONIC_WIDTH)
                        text_append(text, " ", 1);
        }
}

/* An instruction that refers to an address encodes the distance to it, so its numbers go. */
static const char *shape_of(struct instruction_printer *printer, const char *target_name)
{
        AUTO_VEC text_buffer shape = {0};

        for (const char *at = text_string(&printer->text); *at;) {
                if (text_starts_with(at, "0x"))
                        at += 2 + strspn(at + 2, "0123456789abcdef");
                else
                        text_append(&shape, at++, 1);
        }
        return names_printf(&printer->files->names, "%s%s", text_string(&shape), target_name);
}

static void describe(struct instruction_printer *printer, const struct arch *arch,
                     struct instruction *instruction)
{
        AUTO_VEC text_buffer text = {0};
        text_buffer *plain = &printer->text;

        while (!printer->has_address && plain->count && isspace(plain->items[plain->count - 1]))
                plain->count--;
        size_t split = printer->has_address ? printer->address_position : plain->count;

        append_spaced(&text, text_string(plain), split);
        if (printer->has_address) {
                instruction->target = printer->address;
                instruction->shape = shape_of(printer, append_address(printer, &text));
        }
        append_spaced(&text, text_string(plain) + split, plain->count - split);
        instruction->text = names_intern(&printer->files->names, text_string(&text));
        instruction->shape = instruction->shape ?: instruction->text;
        arch->classify(text_string(plain), instruction);
}

static void start_disassembler(struct disassemble_info *info, struct instruction_printer *printer,
                               unsigned char *code)
{
        bfd *object = printer->files->binary->bfd;

#ifdef HAVE_STYLED_DISASSEMBLER
        init_disassemble_info(info, printer, print_piece, print_styled_piece);
#else
        init_disassemble_info(info, printer, print_piece);
#endif
        info->print_address_func = note_address;
        info->arch = bfd_get_arch(object);
        info->mach = bfd_get_mach(object);
        info->endian = info->endian_code = BFD_ENDIAN_LITTLE;
        info->buffer = code;
        info->buffer_vma = printer->function->start;
        info->buffer_length = printer->function->size;
        disassemble_init_for_target(info);
}

void disassemble(struct module_files *files, const struct function *function,
                 struct listing *listing)
{
        bfd *object = files->binary->bfd;
        const struct arch *arch = arch_of(files->binary);
        disassembler_ftype decode =
                disassembler(bfd_get_arch(object), false, bfd_get_mach(object), object);
        AUTO_FREE unsigned char *code =
                binary_read_code(files->binary, function->start, function->size);
        struct instruction_printer printer = {files, function};
        struct disassemble_info info;

        if (!arch || !decode) {
                listing->problem = "The binary is for a CPU that this psprocess cannot decode. "
                                   "Report on a machine of that kind.";
                return;
        }
        if (!code) {
                listing->problem = "Only the debug file was found, which holds no code. Give the "
                                   "binary with -e FILE or --search-path DIR.";
                return;
        }
        listing->instruction_set = arch->instruction_set;
        start_disassembler(&info, &printer, code);
        for (uint64_t at = 0; at < function->size;) {
                struct instruction *instruction = vec_push(&listing->instructions);

                printer.text.count = 0;
                printer.has_address = false;
                instruction->address = function->start + at;
                int size = decode(instruction->address, &info);

                if (size < 1 || size > INSTRUCTION_BYTES_MAX || at + size > function->size) {
                        size = 1;
                        printer.text.count = 0;
                        printer.has_address = false;
                        text_printf(&printer.text, ".byte  0x%x", code[at]);
                }
                instruction->size = (unsigned)size;
                memcpy(instruction->bytes, code + at, instruction->size);
                describe(&printer, arch, instruction);
                at += instruction->size;
        }
        vec_deinit(&printer.text);
}
