/* The two variables that bring the agent into a program. */
#include "psrun/agent/environment.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "psrun/agent/agent.h"

#define PRELOAD "LD_PRELOAD"
/* The kernel's limit on one argument. */
#define ARGUMENT_BYTES_MAX (128 << 10)

static char *value_of(char *variable, const char *name)
{
        size_t length = strlen(name);

        return !strncmp(variable, name, length) && variable[length] == '=' ? variable + length + 1
                                                                           : NULL;
}

const char *environment_find(char *const *variables, const char *name)
{
        const char *value = NULL;

        for (; variables && *variables && !value; variables++)
                value = value_of(*variables, name);
        return value;
}

/* Cuts the agent off the front of the list. False if the user had set none. */
static bool take_library(char *libraries)
{
        char *colon = strchrnul(libraries, ':');
        size_t length = (size_t)(colon - libraries);

        if (length < sizeof(agent.library))
                memcpy(agent.library, libraries, length);
        if (!*colon)
                return false;
        size_t rest = strlen(colon + 1);

        memmove(libraries, colon + 1, rest);
        memset(libraries + rest, '\0', length + 1);
        return true;
}

/* In place, since main's third argument is the same array. */
bool environment_take(void)
{
        const char *address = environment_find(environ, CHANNEL_VARIABLE);
        char **kept = environ;
        char **each = environ;

        if (!address || strlen(address) >= sizeof(agent.address))
                return false;
        memcpy(agent.address, address, strlen(address) + 1);
        for (; *each; each++) {
                char *libraries = agent.library[0] ? NULL : value_of(*each, PRELOAD);

                if (libraries ? take_library(libraries) : !value_of(*each, CHANNEL_VARIABLE))
                        *kept++ = *each;
        }
        /* Some programs look for the auxiliary vector after the last variable. Two spare words make
         * an entry that they pass over. */
        bool has_spare_entry = each - kept == 2;

        while (kept < each)
                *kept++ = NULL;
        if (has_spare_entry)
                each[-1] = (char *)AT_IGNORE;
        return true;
}

static size_t count_variables(char *const *variables)
{
        size_t count = 0;

        while (variables && variables[count])
                count++;
        return count;
}

size_t environment_bytes(char *const *variables)
{
        const char *libraries = environment_find(variables, PRELOAD);

        return (count_variables(variables) + 3) * sizeof(char *) + sizeof(PRELOAD "=:") +
               strlen(agent.library) + (libraries ? strlen(libraries) : 0) +
               sizeof(CHANNEL_VARIABLE "=") + strlen(agent.address);
}

char **environment_with_agent(char *const *variables, void *room)
{
        const char *libraries = environment_find(variables, PRELOAD);
        size_t count = count_variables(variables);
        char **copy = room;
        char *address = (char *)(copy + count + 3);
        char *preload = stpcpy(stpcpy(address, CHANNEL_VARIABLE "="), agent.address) + 1;
        char *end = stpcpy(stpcpy(preload, PRELOAD "="), agent.library);

        if (libraries)
                stpcpy(stpcpy(end, ":"), libraries);
        for (size_t i = 0; i < count; i++)
                copy[i] = value_of(variables[i], PRELOAD) ? preload : variables[i];
        if (!libraries)
                copy[count++] = preload;
        copy[count++] = address;
        copy[count] = NULL;
        return copy;
}

/* Takes up to four times the text's length, and three bytes. */
static char *append_quoted(char *end, const char *text)
{
        for (*end++ = '\''; *text; text++) {
                if (*text == '\'')
                        end = stpcpy(end, "'\\'");
                *end++ = *text;
        }
        return stpcpy(end, "'");
}

char *environment_wrap_command(const char *command)
{
        char *wrapped =
                malloc(4 * (strlen(agent.library) + strlen(agent.address) + strlen(command)) + 128);

        if (!wrapped)
                return NULL;
        char *end = append_quoted(stpcpy(wrapped, "export " PRELOAD "="), agent.library);

        end = stpcpy(end, "\"${" PRELOAD "+:$" PRELOAD "}\" " CHANNEL_VARIABLE "=");
        end = stpcpy(append_quoted(end, agent.address), "; exec /bin/sh -c ");
        end = stpcpy(append_quoted(end, command), " sh");
        if (end - wrapped < ARGUMENT_BYTES_MAX)
                return wrapped;
        free(wrapped);
        return NULL;
}
