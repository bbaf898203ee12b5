/* Finding running processes and their threads in /proc. */
#ifndef PSRUN_PROC_PROCESSES_H
#define PSRUN_PROC_PROCESSES_H

#include "psrun/proc/tasks.h"

/* These replace the contents of ids, in ascending order. psrun itself is among the processes. */
void process_list(id_vec *ids);
void process_list_threads(int32_t pid, id_vec *ids);
/* Parents come before their children. psrun, and all under it, is left out. */
void process_list_descendants(const id_vec *ancestors, id_vec *ids);
bool id_is_listed(const id_vec *ids, int32_t id);

/* Whether /proc numbers processes as we do, and each of the target's pids is a live process. */
bool process_check_target(const struct target *target, struct error *err);
/* Whether the target is a set of pids that have all ended. */
bool process_target_is_gone(const struct target *target);

/* Whether the last part of path is among names. */
bool name_is_listed(const string_vec *names, const char *path);
/* Whether the name of the process, or of the file that it runs, is among names. Never psrun. */
bool process_is_named(int32_t pid, const string_vec *names);

/* Whether processes may be running that have no ID in our PID namespace. */
bool process_others_are_hidden(void);
/* An event is a descriptor, and it may be needed for each thread and each CPU. */
void process_allow_many_descriptors(void);

#endif
