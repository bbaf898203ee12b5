/* libopcodes gives an instruction only as text, and asks us to print the address that it names. */
#include "psrun/unwind/code/arch_decoder.h"

#include <dis-asm.h>
#include <string.h>

#include "psprof/text.h"

struct effects_decoder {
        disassembler_ftype decode;
        void (*read_text)(const char *text, struct effects *effects);
        struct disassemble_info info;
        text_buffer text;
        struct effects effects;
};

/* Nearly every piece is a plain string, for which printf would take most of the time. */
__attribute__((format(printf, 2, 0))) static void take_piece(struct effects_decoder *decoder,
                                                             const char *format, va_list rest)
{
        const char *piece = strcmp(format, "%s") == 0 ? va_arg(rest, const char *)
                            : strchr(format, '%')     ? NULL
                                                      : format;

        if (piece)
                text_append(&decoder->text, piece, strlen(piece));
        else
                text_vprintf(&decoder->text, format, rest);
}

PRINTF_LIKE(2) static int take_plain(void *decoder, const char *format, ...)
{
        va_list rest;

        va_start(rest, format);
        take_piece(decoder, format, rest);
        va_end(rest);
        return 0;
}

#ifdef HAVE_STYLED_DISASSEMBLER
PRINTF_LIKE(3)
static int take_styled(void *decoder, __attribute__((unused)) enum disassembler_style style,
                       const char *format, ...)
{
        va_list rest;

        va_start(rest, format);
        take_piece(decoder, format, rest);
        va_end(rest);
        return 0;
}
#endif

static void take_address(bfd_vma address, struct disassemble_info *info)
{
        struct effects_decoder *decoder = info->stream;

        decoder->effects.has_destination = true;
        decoder->effects.destination = address;
}

struct effects_decoder *effects_decoder_create(const struct abi *abi)
{
        bool is_x86 = abi == &abi_x86_64;
        enum bfd_architecture arch = is_x86 ? bfd_arch_i386 : bfd_arch_aarch64;
        unsigned long machine = is_x86 ? bfd_mach_x86_64 : bfd_mach_aarch64;
        disassembler_ftype decode = disassembler(arch, false, machine, NULL);

        if (!decode || (!is_x86 && abi != &abi_aarch64))
                return NULL;

        struct effects_decoder *decoder = alloc_zeroed(1, sizeof(*decoder));
        struct disassemble_info *info = &decoder->info;

        decoder->decode = decode;
        decoder->read_text = is_x86 ? effects_of_x86_64 : effects_of_aarch64;
#ifdef HAVE_STYLED_DISASSEMBLER
        init_disassemble_info(info, decoder, take_plain, take_styled);
#else
        init_disassemble_info(info, decoder, take_plain);
#endif
        info->print_address_func = take_address;
        info->arch = arch;
        info->mach = machine;
        info->endian = info->endian_code = BFD_ENDIAN_LITTLE;
        disassemble_init_for_target(info);
        return decoder;
}

void effects_decoder_destroy(struct effects_decoder *decoder)
{
        if (decoder)
                vec_deinit(&decoder->text);
        free(decoder);
}

struct effects effects_decode(struct effects_decoder *decoder, const unsigned char *code,
                              size_t size, uint64_t address)
{
        struct effects *effects = &decoder->effects;

        *effects = (struct effects){.via = NO_REGISTER};
        decoder->text.count = 0;
        decoder->info.buffer = (bfd_byte *)code;
        decoder->info.buffer_vma = address;
        decoder->info.buffer_length = size;

        int length = size ? decoder->decode(address, &decoder->info) : 0;

        if (length < 1 || (size_t)length > size)
                return (struct effects){.transfer = TRANSFER_UNKNOWN};
        effects->size = (uint8_t)length;
        decoder->read_text(text_string(&decoder->text), effects);
        return *effects;
}
