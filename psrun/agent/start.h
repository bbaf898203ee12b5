/* Starting the agent in a new program. */
#ifndef PSRUN_AGENT_START_H
#define PSRUN_AGENT_START_H

/* Starts the agent, once, if psrun can be reached. */
void agent_start(void);
/* In a child that has a copy of its parent's memory. */
void agent_restart_in_child(void);

#endif
