/* One process's code that has no file, named from the perf-PID.map or the jitdump file that its
 * run-time may write. */
#ifndef PSRUN_SPACE_JIT_H
#define PSRUN_SPACE_JIT_H

#include <stdbool.h>

#include "psprof/profile.h"

struct jit;

struct jit_origin {
        uint64_t
                born_epoch_ns; /* a map that was last written before then is an earlier process's */
        int32_t forked_from;   /* the process whose code it has inherited, or 0 */
};

struct jit *jit_create(int32_t pid, struct jit_origin origin);
void jit_destroy(struct jit *jit);

/* The process has mapped that dump. */
void jit_follow_dump(struct jit *jit, const char *path);
/* Whether there is a map, which was not taken as the process's own. */
bool jit_refused_map(const struct jit *jit);

/* A number that stands for the code that is at run_address now. */
uint64_t jit_note_sample(struct jit *jit, uint64_t run_address);
/* Reads the rest of the map, and names the samples that came before their lines. */
void jit_update(struct jit *jit);
/* The same at the end of the process, after which only the sampled names are held. */
void jit_finish(struct jit *jit);
/* The name for a number, with the address for the document; without a name, the run-time address.
 */
struct code_name jit_name(const struct jit *jit, uint64_t number, uint64_t *address);
/* The name of the code that is at run_address now, or NULL. It is valid until the next call. */
const char *jit_name_at(struct jit *jit, uint64_t run_address);
/* As code_pages_read. */
size_t jit_read_code(struct jit *jit, uint64_t run_address, unsigned char *bytes, size_t size);
/* The numbers given so far will not be used again. */
void jit_forget_samples(struct jit *jit);

#endif
