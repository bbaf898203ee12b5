/* This process's place in a parallel job, as the launcher's variables tell it. */
#include "psrun/target/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "psprof/clock.h"
#include "psprof/launcher.h"
#include "psrun/proc/tasks.h"
#include "psrun/target/repetition.h"

#define HYDRA_PROXY_NAME "hydra_pmi_proxy"

/* MPICH's launcher puts no ID in the environment, but it tells its proxy on every node one address
 * to report to. */
static const char *find_hydra_address(char *words, size_t size)
{
        static const char option[] = "\0--control-port";
        struct task_stat stat;

        for (int32_t pid = getppid(); pid > 0 && task_stat_read(pid, 0, &stat); pid = stat.parent) {
                if (strcmp(stat.name, HYDRA_PROXY_NAME) != 0)
                        continue;
                memset(words, 0, size);
                proc_read_thread_file(pid, 0, "cmdline", words, size);
                const char *found = memmem(words, size - 1, option, sizeof(option));

                return found ? found + sizeof(option) : NULL;
        }
        return NULL;
}

static void find_id(struct job *job)
{
        const char *launch = launcher_launch_id();
        const char *batch = launcher_batch_id();
        const char *step = launcher_step();
        const char *given = getenv("PSPROF_JOB");
        char words[1024];

        if (!launch && job->rank >= 0)
                launch = find_hydra_address(words, sizeof(words));
        if (given && *given)
                snprintf(job->id, sizeof(job->id), "%s", given);
        else if (job->rank < 0 || job->rank_count == 1)
                snprintf(job->id, sizeof(job->id), "%.200s-%d-%" PRIx64, job->host, (int)getpid(),
                         clock_read_ns(CLOCK_REALTIME));
        else if (launch)
                snprintf(job->id, sizeof(job->id), "%s%s%s", batch ? batch : "", batch ? "/" : "",
                         launch);
        else if (batch)
                snprintf(job->id, sizeof(job->id), "%s%s%s", batch, step ? "." : "",
                         step ? step : "");
        else /* The launcher names no job, and the ranks must still agree. */
                snprintf(job->id, sizeof(job->id), "unnamed-%d-ranks", job->rank_count);
}

static void add_repetition(struct job *job)
{
        unsigned number = repetition_count(launcher_rank_variable(), job->host);
        size_t length = strnlen(job->id, sizeof(job->id) - sizeof("#4294967295"));

        if (number > 1)
                snprintf(job->id + length, sizeof(job->id) - length, "#%u", number);
}

void job_identify(struct job *job)
{
        const char *given = getenv("PSPROF_JOB");
        static struct job own;

        if (!own.host[0]) {
                if (gethostname(own.host, sizeof(own.host) - 1) != 0 || !own.host[0])
                        strcpy(own.host, "localhost");
                launcher_find_rank(&own.rank, &own.rank_count);
                find_id(&own);
                if (job_may_have_other_ranks(&own) && !(given && *given))
                        add_repetition(&own);
        }
        *job = own;
}

bool job_may_have_other_ranks(const struct job *job)
{
        return job->rank >= 0 && job->rank_count != 1;
}
