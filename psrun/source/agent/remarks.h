/* What the report's Notes say when the agent could not sample everything. */
#ifndef PSRUN_SOURCE_AGENT_REMARKS_H
#define PSRUN_SOURCE_AGENT_REMARKS_H

#include "psrun/agent/channel.h"
#include "psrun/record/recorder.h"

void remark_on_failure(struct recorder *recorder, const struct measurement *measurement,
                       const struct message_thread *thread);
void remark_on_skipped(struct recorder *recorder, const struct skipped_program *program);
void remark_on_more_skipped(struct recorder *recorder);
void remark_on_threads_without_slot(struct recorder *recorder);
void remark_on_threads_without_address_space(struct recorder *recorder);
void remark_on_damage(struct recorder *recorder);
void remark_on_absence(struct recorder *recorder);

#endif
