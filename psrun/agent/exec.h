/* Following the program into the programs that it starts. */
#ifndef PSRUN_AGENT_EXEC_H
#define PSRUN_AGENT_EXEC_H

/* The system calls execve and execveat, with the agent added. */
int exec_by_number(const char *path, char *const arguments[], char *const variables[]);
int exec_at(int fd, const char *name, char *const arguments[], char *const variables[], int flags);

#endif
