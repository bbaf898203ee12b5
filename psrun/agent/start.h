/* Starting the agent in a new program. */
#ifndef PSRUN_AGENT_START_H
#define PSRUN_AGENT_START_H

/* Starts the agent, once, if psrun can be reached. */
void agent_start(void);

#endif
