/* From an instruction's bytes to its effects, through libopcodes. */
#ifndef PSRUN_UNWIND_CODE_ARCH_DECODER_H
#define PSRUN_UNWIND_CODE_ARCH_DECODER_H

#include "psrun/stream/arch.h"
#include "psrun/unwind/code/effects.h"

#define DECODER_BYTES_MAX 16

struct effects_decoder;

/* NULL if code for that ABI cannot be decoded here. */
struct effects_decoder *effects_decoder_create(const struct abi *abi);
/* Takes NULL too. */
void effects_decoder_destroy(struct effects_decoder *decoder);

/* Of the instruction at address, with which the size bytes at code begin. Any bytes are harmless.
 */
struct effects effects_decode(struct effects_decoder *decoder, const unsigned char *code,
                              size_t size, uint64_t address);

#endif
