/* The two variables that bring the agent into a program. The program never sees them, so they
 * don't travel to other hosts or into containers; the agent puts them back for each exec. */
#ifndef PSRUN_AGENT_ENVIRONMENT_H
#define PSRUN_AGENT_ENVIRONMENT_H

#include <stdbool.h>
#include <stddef.h>

/* Moves them from environ into the agent's state. False if they aren't there. */
bool environment_take(void);

/* The value of a variable, or NULL. A shell replaces getenv with its own. */
const char *environment_find(char *const *variables, const char *name);

/* A copy of variables with the agent's added, built in room, which has environment_bytes. */
size_t environment_bytes(char *const *variables);
char **environment_with_agent(char *const *variables, void *room);

/* A shell command that runs command in a shell with the agent; or NULL. The caller frees it. */
char *environment_wrap_command(const char *command);

#endif
