/* One process's code that has no file, named from the perf-PID.map that its runtime may write. */
#ifndef PSRUN_SPACE_JIT_H
#define PSRUN_SPACE_JIT_H

#include <stdbool.h>

#include "psprof/profile.h"

struct jit;

/* A map that was last written before born_epoch_ns is an earlier process's. */
struct jit *jit_create(int32_t pid, uint64_t born_epoch_ns);
void jit_destroy(struct jit *jit);

/* A number that stands for the code that is at run_address now. */
uint64_t jit_note_sample(struct jit *jit, uint64_t run_address);
/* Reads the rest of the map, and names the samples that came before their lines. */
void jit_update(struct jit *jit);
/* The same at the end of the process, after which only the sampled names are held. */
void jit_finish(struct jit *jit);
/* The name for a number, with the address for the document; without a name, the run-time address.
 */
struct code_name jit_name(const struct jit *jit, uint64_t number, uint64_t *address);
/* Whether the map says that a Python function's trampoline is at run_address. */
bool jit_is_python(struct jit *jit, uint64_t run_address);
/* As code_pages_read. */
size_t jit_read_code(struct jit *jit, uint64_t run_address, unsigned char *bytes, size_t size);
/* The numbers given so far will not be used again. */
void jit_forget_samples(struct jit *jit);

#endif
